"""Every route, for every kind of visitor."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse
from django.utils import timezone

from jobexplain.catalogue import RULES
from jobexplain.model.capture import Capture
from jobexplain.model.report import CaptureEntry, HostEntry
from jobexplain.survey.items import Item
from reports.accounts.tokens import new_token
from reports.health import record_heartbeat
from reports.models import ShareLink, Status
from reports.summaries.models import Mute, Summary, Survey
from reports.summaries.surveying import entry_of
from tests.documents import document, process
from tests.reports.app import configure, signed_in, stored

VISITORS = ("anonymous", "other user", "owner", "share link", "staff")
IN, ON, NO, GONE = "sent to sign in", "redirected", 403, 404

PUBLIC = (200, 200, 200, 200, 200)
SIGNED_IN = (IN, 200, 200, IN, 200)
STAFF = (IN, NO, NO, IN, 200)
READERS = (GONE, GONE, 200, 200, 200)
KEEPERS = (GONE, GONE, ON, GONE, ON)
STAFF_READERS = (GONE, GONE, GONE, GONE, 200)
REPORT = {"key": "KEY"}

# The route's name, its arguments, the query (a string) or the form (a dict), and what each of VISITORS gets.
TABLE = [
    ("home", {}, "", PUBLIC),
    ("healthz", {}, "", PUBLIC),
    ("probe", {}, "", PUBLIC),
    ("how-to-collect", {}, "", PUBLIC),
    ("rules", {}, "", PUBLIC),
    ("rule", {"code": next(iter(RULES))}, "", PUBLIC),
    ("sign-in", {}, "", PUBLIC),
    ("sign-in-link", {"user_id": "OWNER", "token": "wrong"}, "", (GONE,) * 5),
    ("sign-out", {}, {}, (ON,) * 5),
    ("upload", {}, {"text": "x"}, (401, ON, ON, 401, ON)),
    ("lookup", {}, {"job": "27"}, (401, ON, ON, 401, ON)),
    ("jobs", {}, "", SIGNED_IN),
    ("jobs", {}, "user=alice", (IN, NO, 200, IN, 200)),
    ("jobs-brief", {}, "", SIGNED_IN),
    ("renew-jobs", {}, {"user": "alice"}, (IN, NO, ON, IN, ON)),
    ("reports", {}, "", SIGNED_IN),
    ("account", {}, "", SIGNED_IN),
    ("set-password", {}, {}, (IN, GONE, GONE, IN, GONE)),
    ("add-token", {}, {}, SIGNED_IN),
    ("revoke-token", {"token_id": "TOKEN"}, {}, (IN, GONE, ON, IN, GONE)),
    ("accounts", {}, "", STAFF),
    ("invite", {}, {"user": "carol"}, STAFF),
    ("change-account", {"user_id": "OWNER"}, {"change": "promote"}, (IN, NO, NO, IN, ON)),
    ("look-ups", {}, "", STAFF),
    ("summaries", {}, "", SIGNED_IN),
    ("summary", {"number": "SUMMARY"}, "user=carol", SIGNED_IN),
    ("summary-mail", {}, "", SIGNED_IN),
    ("summary-mail", {}, {}, (IN, ON, ON, IN, ON)),
    ("mute", {"entry_id": "ENTRY"}, {"until": "2999-01-01"}, (IN, NO, NO, IN, ON)),
    ("unmute", {"mute_id": "MUTE"}, {}, (IN, NO, NO, IN, ON)),
    ("report", REPORT, "", READERS),
    ("report-status", REPORT, "", READERS),
    ("report-html", REPORT, "", READERS),
    ("report-json", REPORT, "", READERS),
    ("ticket", {**REPORT, "markup": "txt"}, "", READERS),
    ("capture", {**REPORT, "number": 0}, "", READERS),
    ("capture", {**REPORT, "number": 1}, "", STAFF_READERS),
    ("capture-text", {**REPORT, "number": 0}, "", READERS),
    ("capture-text", {**REPORT, "number": 1}, "", STAFF_READERS),
    ("host", {**REPORT, "number": 0}, "", READERS),
    ("process", {**REPORT, "host": 0, "number": 0}, "", READERS),
    ("heatmap", REPORT, "", READERS),
    ("whole-list", {**REPORT, "name": "findings"}, "", READERS),
    ("other-job", REPORT, {"job": "27"}, KEEPERS),
    ("check-again", REPORT, {}, KEEPERS),
    ("add-output", REPORT, {"text": "x"}, KEEPERS),
    ("share", REPORT, {}, KEEPERS),
    ("revoke-link", {**REPORT, "link_id": "LINK"}, {}, KEEPERS),
    ("ask-support", REPORT, {}, KEEPERS),
    ("support-text", {**REPORT, "link_id": "LINK"}, "", (GONE, GONE, 200, GONE, 200)),
    ("annotate", REPORT, {"note": "x"}, (GONE, GONE, NO, GONE, ON)),
    ("delete", REPORT, {}, (GONE, GONE, NO, GONE, ON)),
    ("api:api-root", {}, "", (GONE,) * 5),
    ("api:openapi-view", {}, "", PUBLIC),
    ("api:openapi-json", {}, "", PUBLIC),
    ("api:submit", {}, {"text": "x"}, (401, 202, 202, 401, 202)),
    ("api:progress", {"id": "KEY"}, "", (401, GONE, 200, 200, 200)),
]


def names_in(patterns, namespace=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from names_in(pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else namespace)
        else:
            yield f"{namespace}{pattern.name}"


def live_report():
    captures = (Capture(name="own", text="JobId=27\n"), Capture(name="all", text="bobs-secret\n", cluster_wide=True))
    entries = tuple(
        CaptureEntry(name=c.name, host=None, captured_at=None, cluster_wide=c.cluster_wide) for c in captures
    )
    hosts = (HostEntry(name="n1", processes=tuple(process(pid, times=(5, 9)) for pid in range(100, 500, 10))),)
    return stored(document(captures=entries, hosts=hosts), captures, note="for-staff-only")


def summary_rows():
    summary = Summary.objects.create(finished_at=timezone.now())
    survey = Survey.objects.create(summary=summary, lane="lab", status=Status.DONE)
    about = {"user": "carol", "users": ("carol",), "jobs": ("5",), "title": "for-staff-only", "is_private": True}
    entry = entry_of(survey, Item(kind="failed", cause="timeout", root="", action="user", **about), {})
    entry.save()
    mute = Mute.objects.create(key="other", until="2999-01-01", label="for-staff-only")
    return {"SUMMARY": summary.pk, "ENTRY": entry.pk, "MUTE": mute.pk}


def outcome_of(response):
    if response.status_code != 302:
        return response.status_code
    return IN if response.url.startswith("/sign-in") else ON


def test_the_table_has_every_route():
    assert {name for name, *_ in TABLE} == set(names_in(get_resolver().url_patterns))


@pytest.mark.parametrize(("name", "arguments", "data", "expected"), TABLE, ids=[row[0] for row in TABLE])
def test_each_visitor_gets_what_the_table_says(db, settings, cluster, name, arguments, data, expected):
    configure(settings, anonymous_uploads=False)
    record_heartbeat()
    clients = [Client(), signed_in("bob"), owner := signed_in("alice"), Client(), signed_in("sam", staff=True)]
    tokens = {client: new_token(client.user) for client in clients if hasattr(client, "user")}
    row = live_report()
    link = ShareLink.objects.create(report=row)
    of_summary = summary_rows()
    outcomes = {}
    for visitor, client in zip(VISITORS, clients, strict=True):
        key = link.token if visitor == "share link" else row.pk
        known = {"KEY": key, "LINK": link.pk, "OWNER": owner.user.pk, "TOKEN": owner.user.api_tokens.get().pk}
        known |= of_summary
        path = reverse(name, kwargs={argument: known.get(value, value) for argument, value in arguments.items()})
        headers = {"Authorization": f"Bearer {tokens[client]}"} if "api:" in name and client in tokens else {}
        with transaction.atomic():
            send = client.get if isinstance(data, str) else client.post
            response = (
                send(f"{path}?{data}", headers=headers) if isinstance(data, str) else send(path, data, headers=headers)
            )
            transaction.set_rollback(True)
        outcomes[visitor] = outcome_of(response)
        if visitor != "staff":
            assert "bobs-secret" not in response.text
            assert "for-staff-only" not in response.text
        if visitor == "share link":
            assert str(row.pk) not in response.text + str(response.headers)
    assert outcomes == dict(zip(VISITORS, expected, strict=True))


def test_an_anonymous_upload_is_open_to_whoever_has_its_address(bob, client):
    address = stored(owner="", anonymous=True, from_cluster=False).get_absolute_url()
    assert [visitor.get(address).status_code for visitor in (client, bob)] == [200, 200]


def test_a_look_up_by_staff_is_not_open_while_it_has_no_owner(db, client):
    assert client.get(stored(owner="").get_absolute_url()).status_code == 404


def test_a_share_link_ends_when_it_expires(db, client):
    link = ShareLink.objects.create(report=stored(), expires_at=timezone.now() + timedelta(minutes=1))
    assert client.get(link.get_absolute_url()).status_code == 200
    ShareLink.objects.update(expires_at=timezone.now())
    assert client.get(link.get_absolute_url()).status_code == 404


def test_a_hidden_report_and_a_missing_one_are_refused_alike(bob):
    row = stored()
    hidden = bob.get(f"/api/v1/reports/{row.pk}", headers={"Authorization": f"Bearer {new_token(bob.user)}"})
    missing = bob.get(f"/api/v1/reports/{'0' * 40}", headers={"Authorization": f"Bearer {new_token(bob.user)}"})
    assert (hidden.status_code, hidden.json()) == (missing.status_code, missing.json())


def test_a_form_needs_its_csrf_token(db):
    assert Client(enforce_csrf_checks=True).post("/upload", {"text": "x"}).status_code == 403
