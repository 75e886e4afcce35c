from importlib.util import find_spec

import pytest
from django.contrib.auth.models import Group, User
from django.test import Client

from tests.lab.servers import slapd
from tests.reports.app import configure
from tests.support import free_port, unavailable

pytestmark = pytest.mark.django_db
BASE = "dc=example,dc=org"
ENTRIES = "\n".join(
    [
        f"dn: {BASE}\nobjectClass: domain\ndc: example\n",
        *(
            f"dn: uid={name},{BASE}\nobjectClass: inetOrgPerson\nuid: {name}\ncn: {name}\nsn: {name}\n"
            f"mail: {name}@example.org\nuserPassword: {name}-password\n"
            for name in ("alice", "sam", "Pat")
        ),
        f"dn: cn=posix,{BASE}\nobjectClass: posixGroup\ncn: posix\ngidNumber: 7\nmemberUid: sam\n",
        f"dn: cn=names,{BASE}\nobjectClass: groupOfNames\ncn: names\nmember: uid=sam,{BASE}\n",
    ]
)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    if not find_spec("django_auth_ldap"):
        unavailable("needs the ldap extra: install libldap2-dev and libsasl2-dev, then pip install django-auth-ldap")
    with slapd(tmp_path_factory.mktemp("slapd"), BASE, ENTRIES) as url:
        yield url


@pytest.fixture(autouse=True)
def directory(url, settings):
    configure(settings, ldap_url=url, ldap_base=BASE)
    settings.AUTHENTICATION_BACKENDS = [
        *settings.AUTHENTICATION_BACKENDS,
        "reports.accounts.directory.DirectoryBackend",
    ]


def session_of(name, password):
    client = Client()
    return client if client.post("/sign-in", {"username": name, "password": password}).status_code == 302 else None


def test_the_account_takes_the_directorys_spelling_and_no_local_password():
    client = session_of("pAT", "Pat-password")
    assert list(User.objects.values_list("username", "email")) == [("Pat", "Pat@example.org")]
    assert client.post("/account/password").status_code == 404


@pytest.mark.parametrize(("name", "password"), [("alice", "wrong"), ("alice", ""), ("al*", "alice-password")])
def test_a_wrong_password_or_a_pattern_does_not_sign_in(name, password):
    assert session_of(name, password) is None


@pytest.mark.parametrize("group", ["posix", "names"])
def test_members_of_the_group_are_staff_and_former_members_are_not(settings, group):
    configure(settings, staff_group=group, ldap_bind_dn=f"uid=Pat,{BASE}", ldap_bind_password="Pat-password")
    User.objects.create(username="alice").groups.add(Group.objects.create(name=group))
    answers = [session_of(name, f"{name}-password").get("/staff/accounts") for name in ("sam", "alice")]
    assert [answer.status_code for answer in answers] == [200, 403]


def test_disabling_an_account_ends_its_session():
    client = session_of("alice", "alice-password")
    User.objects.update(is_active=False)
    assert client.get("/account").status_code == 302
    assert session_of("alice", "alice-password") is None


def test_local_accounts_still_sign_in_while_the_directory_is_down(settings):
    configure(settings, ldap_url=f"ldap://127.0.0.1:{free_port()}")
    User.objects.create_user("local", password="local-password")
    assert session_of("local", "local-password")
    assert session_of("alice", "alice-password") is None
