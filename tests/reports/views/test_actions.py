import re
from datetime import timedelta
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from reports.models import Content, LookUp, ShareLink, StoredReport
from tests.documents import document, finding
from tests.lab.service import PS
from tests.reports.app import configure, row_of, stored

pytestmark = pytest.mark.django_db
MORE = PS.replace("101", "202").replace("100", "201")


def act(client, row, action, **form):
    return client.post(f"{row.get_absolute_url()}{action}", form)


def page(client, row):
    return unescape(client.get(row.get_absolute_url()).text)


def test_adding_output_makes_a_revision_and_leaves_the_old_report(alice):
    first = row_of(alice.post("/upload", {"text": PS}))
    before = alice.get(f"{first.get_absolute_url()}report.json").text
    second = row_of(act(alice, first, "add", file=SimpleUploadedFile("more.txt", MORE.encode())))
    assert [capture.name for capture in second.document.captures] == ["pasted text", "more.txt"]
    assert {process.pid for host in second.document.hosts for process in host.processes} >= {201, 202}
    assert alice.get(f"{first.get_absolute_url()}report.json").text == before
    assert first.get_absolute_url() in page(alice, second)


@pytest.mark.parametrize(("added", "is_unread"), [("Thanks in advance!", True), (MORE, False)], ids=["prose", "ps"])
def test_a_revision_says_when_nothing_that_was_added_could_be_read(alice, added, is_unread):
    revision = row_of(act(alice, row_of(alice.post("/upload", {"text": PS})), "add", text=added))
    assert ("Nothing in the added output was recognised." in page(alice, revision)) == is_unread


def test_what_staff_add_to_a_users_report_is_not_shown_to_that_user(alice, staff):
    revision = row_of(act(staff, stored(), "add", text=PS.replace("alice", "bob")))
    assert alice.get(revision.get_absolute_url()).status_code == 404


def test_adding_nothing_is_refused(alice):
    response = act(alice, stored(), "add", text=" ")
    assert (response.status_code, "Paste some output" in response.text) == (400, True)


def test_revisions_cannot_grow_past_the_limit(alice, monkeypatch):
    first = row_of(alice.post("/upload", {"text": PS}))
    monkeypatch.setattr("reports.submit.MOST_BYTES", len(PS) + 10)
    assert act(alice, first, "add", text=MORE).status_code == 413


def test_a_job_that_staff_pick_stays_the_owners_report(alice, staff):
    squeue = "JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n27 a x alice PD 0:00 1 (JobHeldUser)\n"
    first = row_of(alice.post("/upload", {"text": squeue + "28 a y alice PD 0:00 1 (BeginTime)\n", "job": "27"}))
    picked = row_of(act(staff, first, "other-job", job="28"))
    assert (picked.owner, picked.document.verdict.job, picked.changes) == ("alice", "28", [])


def test_checking_again_makes_a_new_look_up_and_shows_what_changed(alice, cluster):
    again = row_of(act(alice, stored(), "again"))
    assert "No longer found: Job 27 is held by its owner." in page(alice, again)
    assert LookUp.objects.get().report == again


@pytest.mark.parametrize("earlier", [{"from_cluster": False}, {"job": "28"}], ids=["a paste", "another's report"])
def test_a_look_up_tells_nothing_of_a_report_that_its_owner_may_not_see(staff, cluster, earlier):
    again = row_of(act(staff, stored(**earlier), "again"))
    assert (again.status, again.changes) == ("done", [])


def test_a_share_link_opens_the_report_until_it_is_revoked(alice, client):
    row = stored()
    act(alice, row, "share", days=7)
    link = ShareLink.objects.get()
    assert timedelta(days=6) < link.expires_at - timezone.now() <= timedelta(days=7)
    assert f"http://testserver{link.get_absolute_url()}" in page(alice, row)
    assert row.headline in page(client, link)
    act(alice, row, f"share/{link.pk}/revoke")
    assert client.get(link.get_absolute_url()).status_code == 404


def test_a_link_is_revoked_only_through_its_own_report(bob):
    link = ShareLink.objects.create(report=stored())
    assert act(bob, stored(owner="bob"), f"share/{link.pk}/revoke").status_code == 404


def test_support_is_offered_only_where_an_administrator_must_act(alice):
    assert "Ask support" in page(alice, stored(document(finding(action="admin"))))
    assert "Ask support" not in page(alice, stored())


def test_asking_support_prepares_the_text_with_one_share_link(alice, settings):
    configure(settings, help_desk="help@example.org")
    row = stored(document(finding("Node n4 is drained.", action="admin")))
    act(alice, row, "support")
    text = alice.get(act(alice, row, "support").url).text
    assert "Node n4 is drained." in text
    assert f"http://testserver{ShareLink.objects.get().get_absolute_url()}" in text
    assert "mailto:help@example.org?subject=Help%20with%20job%2027" in text


def test_a_staff_note_is_shown_to_others_only_when_marked_so(alice, staff, client):
    row = stored()
    link = ShareLink.objects.create(report=row)
    act(staff, row, "note", note="<b>Asked</b> the vendor", ticket="RT-4711")
    assert "&lt;b&gt;Asked" in staff.get(row.get_absolute_url()).text
    assert "the vendor" not in page(alice, row) + page(client, link)
    act(staff, row, "note", note="Asked the vendor", note_is_shown="on")
    assert "the vendor" in page(alice, row)
    assert "the vendor" in page(client, link)


def test_deleting_an_upload_removes_every_copy_of_its_text(alice):
    kept, first = (row_of(alice.post("/upload", {"text": PS})) for _ in range(2))
    second = row_of(act(alice, first, "add", text=MORE))
    act(alice, row_of(act(alice, second, "add", text=MORE)), "share")
    act(alice, first, "delete")
    assert (StoredReport.objects.get(), Content.objects.get().report, ShareLink.objects.count()) == (kept, kept, 0)


def test_the_share_panel_is_open_only_right_after_sharing(alice):
    row = stored(document(finding(cause="unknown")))
    open_panels = re.compile(r"<details [^>]*name=.action. open>\s*<summary>(\w+)")
    assert open_panels.findall(alice.get(act(alice, row, "share").url).text) == ["Share"]
    assert open_panels.findall(page(alice, row)) == ["Add"]
