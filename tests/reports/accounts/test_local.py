import getpass
import grp
import os
import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from reports.accounts.local import account, first_staff_account, sign_in_path
from reports.accounts.staff import is_staff
from reports.accounts.tokens import new_token, user_of_token
from tests.reports.app import configure

pytestmark = pytest.mark.django_db
PASSWORD = "a long and rare phrase"
NEW_PASSWORD = {"new_password1": PASSWORD, "new_password2": PASSWORD}


def sign_in(name, password, **request):
    return Client().post("/sign-in", {"username": name, "password": password}, **request).status_code


def test_a_link_signs_in_once():
    link = sign_in_path(account("alice"))
    first, second = Client(), Client()
    assert (first.get(link).status_code, second.get(link).status_code) == (302, 404)
    assert (first.get("/account").status_code, second.get("/account").status_code) == (200, 302)


def test_an_invited_user_sets_a_password_and_needs_it_to_change_it(staff, client):
    invitation = staff.post("/staff/accounts/invite", {"user": "carol"}).text
    client.get(re.search(r"/sign-in/[\w/-]+", invitation)[0])
    assert client.post("/account/password", NEW_PASSWORD).status_code == 302
    assert (sign_in("carol", PASSWORD), sign_in("carol", "wrong")) == (302, 200)
    assert client.post("/account/password", NEW_PASSWORD).status_code == 400


def test_attempts_are_limited_for_a_name_however_it_is_spelt_and_from_wherever(settings):
    configure(settings, sign_ins_per_minute=2)
    User.objects.create_user("alice", password=PASSWORD)
    assert [sign_in(name, "wrong") for name in ("ALICE", " alice")] == [200, 200]
    assert sign_in("alice", PASSWORD, REMOTE_ADDR="192.0.2.7") == 429
    assert sign_in("bob", "wrong") == 200


def test_attempts_are_limited_for_an_address_whatever_it_says_it_forwards(settings):
    configure(settings, sign_ins_per_minute=1)
    answers = [sign_in(f"user{n}", "wrong", headers={"X-Forwarded-For": f"192.0.2.{n}"}) for n in range(6)]
    assert answers == [200] * 5 + [429]


def test_sign_in_leads_on_only_within_the_site(client):
    User.objects.create_user("alice", password=PASSWORD)
    form = {"username": "alice", "password": PASSWORD}
    assert [client.post("/sign-in", {**form, "next": to}).url for to in ("/jobs", "//example.org")] == ["/jobs", "/"]


def test_the_first_staff_account_is_offered_until_staff_have_a_password():
    user = first_staff_account()
    assert (user.username, user.is_staff) == (getpass.getuser(), True)
    user.set_password(PASSWORD)
    user.save()
    assert first_staff_account() is None


def test_an_existing_account_is_not_made_staff_by_starting_the_server():
    account(getpass.getuser())
    assert first_staff_account() is None


def test_members_of_the_unix_group_are_staff(settings):
    member, other = account(getpass.getuser()), account("no-such-unix-user")
    assert not is_staff(member)
    configure(settings, staff_group=grp.getgrgid(os.getgid()).gr_name)
    assert (is_staff(member), is_staff(other)) == (True, False)


def test_a_token_is_shown_once_and_can_be_revoked(alice):
    token = re.search(r"jx_\w+", alice.post("/account/tokens", {"label": "cron"}).text)[0]
    assert token not in alice.get("/account").text
    assert user_of_token(f"Bearer {token}") == alice.user
    alice.post(f"/account/tokens/{alice.user.api_tokens.get().pk}/revoke")
    assert user_of_token(f"Bearer {token}") is None


def test_staff_promote_disable_and_revoke_but_do_not_lock_themselves_out(staff, alice):
    def change(client, what):
        return staff.post(f"/staff/accounts/{client.user.pk}", {"change": what}).status_code

    token = new_token(alice.user)
    change(alice, "revoke")
    assert user_of_token(f"Bearer {token}") is None
    change(alice, "promote")
    assert alice.get("/staff/accounts").status_code == 200
    change(alice, "disable")
    assert alice.get("/account").status_code == 302
    assert change(staff, "disable") == 400
