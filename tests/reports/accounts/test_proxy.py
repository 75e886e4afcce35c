import pytest
from django.contrib.auth.models import User

from tests.reports.app import configure

pytestmark = pytest.mark.django_db
ALICE = {"X-Remote-User": "alice", "X-Proxy-Secret": "sesame"}


@pytest.fixture
def proxy(settings):
    configure(
        settings,
        proxy_user_header="X-Remote-User",
        proxy_groups_header="X-Groups",
        proxy_secret="sesame",
        staff_group="hpc",
    )


def name_for(client, headers):
    return client.get("/", headers=headers).wsgi_request.user.get_username()


def test_the_header_counts_for_nothing_unless_it_is_configured(client, settings):
    configure(settings, proxy_secret="sesame")
    assert name_for(client, ALICE) == ""


def test_the_header_counts_only_with_the_secret_and_only_for_that_request(client, proxy):
    assert name_for(client, ALICE) == "alice"
    assert name_for(client, {**ALICE, "X-Proxy-Secret": "guess"}) == ""
    assert name_for(client, {"X-Remote-User": "alice"}) == ""


def test_a_malformed_or_disabled_name_is_nobody(client, proxy):
    User.objects.create(username="alice", is_active=False)
    assert name_for(client, ALICE) == name_for(client, {**ALICE, "X-Remote-User": "bob,alice"}) == ""


def test_staff_follow_the_groups_header(client, proxy):
    answers = [client.get("/staff/accounts", headers={**ALICE, "X-Groups": groups}) for groups in ("a, hpc", "hpc2")]
    assert [answer.status_code for answer in answers] == [200, 403]


def test_the_api_ignores_the_header_since_another_site_can_make_a_browser_pass_the_proxy(client, proxy):
    assert client.post("/api/v1/reports", {"text": "x"}, headers=ALICE).status_code == 401


def test_each_address_behind_the_proxy_has_its_own_allowance(client, proxy, settings):
    configure(settings, anonymous_uploads=True, submissions_per_minute=1)
    chains = ("192.0.2.1", "192.0.2.2", "192.0.2.9, 192.0.2.1")
    answers = [
        client.post("/upload", {"text": "x"}, headers={"X-Proxy-Secret": "sesame", "X-Forwarded-For": c})
        for c in chains
    ]
    assert [answer.status_code for answer in answers] == [302, 302, 429]
