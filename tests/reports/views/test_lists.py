from datetime import datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from jobexplain.model.errors import Unreachable
from jobexplain.model.jobs import Job
from reports.models import JobList, LookUp
from tests.lab.service import PS
from tests.reports.app import configure, row_of, run_worker, stored

pytestmark = pytest.mark.django_db


def job(job_id, name, phase, day, **more):
    return Job(
        line=None, scheduler="slurm", id=job_id, name=name, phase=phase, submitted=datetime(2026, 3, day), **more
    )


@pytest.fixture
def asked(cluster, monkeypatch):
    """The users whose jobs the cluster was asked for."""
    users = []

    def list_jobs(cluster, user):
        users.append(user)
        return [
            job("1", "old-mesh", "ended", 1),
            job("2", "<i>crash</i>", "ended", 2, failed=True),
            job("3", "solver", "running", 3),
            job("4", "new-mesh", "ended", 4, failed=True, state="CANCELLED"),
        ]

    monkeypatch.setattr("reports.work.joblists.list_jobs", list_jobs)
    return users


def listed_jobs(client, query=""):
    return [job.id for job in client.get(f"/jobs?{query}").context["page"]]


def found_reports(client, query=""):
    return list(client.get(f"/reports?{query}").context["page"])


def test_the_worker_and_not_the_page_asks_for_the_list_of_jobs(alice, asked):
    assert "Asking lab" in alice.get("/").text
    assert asked == []
    run_worker()
    home = alice.get("/").text
    run_worker()
    assert asked == ["alice"]
    assert "&lt;i&gt;crash" in home
    assert 'name="job" value="2"' in home


def test_failures_come_first_then_current_jobs_then_the_newest(alice, asked):
    alice.get("/")
    run_worker()
    assert listed_jobs(alice) == ["2", "3", "4", "1"]
    assert listed_jobs(alice, "q=MESH") == ["4", "1"]


def test_many_failures_do_not_push_current_jobs_off_the_home_page(alice, cluster, monkeypatch):
    jobs = [
        job("1", "still-running", "running", 1),
        *(job(str(n), "crash", "ended", 2, failed=True) for n in range(2, 40)),
    ]
    monkeypatch.setattr("reports.work.joblists.list_jobs", lambda cluster, user: jobs)
    alice.get("/")
    run_worker()
    home = alice.get("/").text
    assert ("still-running" in home, "All 39 jobs" in home) == (True, True)


def test_an_old_list_is_renewed_and_stays_on_show_if_the_cluster_is_down(alice, asked, monkeypatch):
    def down(cluster, user):
        raise Unreachable("The login host did not answer.")

    alice.get("/")
    run_worker()
    JobList.objects.update(finished_at=timezone.now() - timedelta(minutes=1))
    monkeypatch.setattr("reports.work.joblists.list_jobs", down)
    alice.get("/")
    run_worker()
    home = alice.get("/").text
    assert "The login host did not answer." in home
    assert "solver" in home


def test_a_list_is_renewed_on_request(alice, asked):
    for visit in (lambda: alice.get("/"), lambda: alice.post("/jobs/renew")):
        visit()
        run_worker()
    assert asked == ["alice", "alice"]


def test_staff_open_anyones_list_and_that_is_logged_once(staff, asked):
    staff.get("/jobs?user=bob")
    run_worker()
    assert (len(listed_jobs(staff, "user=bob")), asked) == (4, ["bob"])
    assert list(LookUp.objects.values_list("user", "jobs_of")) == [("sam", "bob")]
    assert "the jobs of bob" in staff.get("/staff/look-ups?q=sam").text
    assert "the jobs of bob" not in staff.get("/staff/look-ups?q=carol").text
    assert staff.get("/jobs?user=a;b").status_code == 400


def test_a_look_up_that_failed_is_not_listed_as_a_job_that_failed(alice):
    stored(status="failed", cause="", headline="", error="The cluster did not answer.")
    assert '<span class="tag">no report</span>' in alice.get("/reports").text


def test_users_find_only_their_own_reports(alice):
    own, others = stored(), stored(owner="bob", ticket="RT-1")
    assert found_reports(alice) == [own]
    assert found_reports(alice, "q=bob") == []
    home = alice.get("/").text
    assert (str(own.pk) in home, str(others.pk) in home) == (True, False)


@pytest.mark.parametrize("query", ["q=bob", "q=4711", "q=big", "q=rt-99", "q=timeout", "cause=timeout", "q=bob+big%00"])
def test_staff_search_by_user_job_cluster_ticket_and_cause(staff, query):
    stored()
    wanted = stored(owner="bob", job="4711", cluster="big", cause="timeout", ticket="RT-99")
    assert found_reports(staff, query) == [wanted]


def test_reports_are_paged_newest_first_without_loading_their_content(staff):
    rows = [stored(created_at=timezone.now() - timedelta(hours=age)) for age in range(52)]
    with CaptureQueriesContext(connection) as queries:
        assert found_reports(staff) == rows[:50]
    assert len(queries) < 6
    assert "reports_content" not in str(queries.captured_queries)
    assert found_reports(staff, "page=2") == rows[50:]


def test_a_refused_paste_is_still_in_its_box(alice, settings):
    configure(settings, submissions_per_minute=1)
    assert row_of(alice.post("/upload", {"text": PS})).owner == "alice"
    refused = alice.post("/upload", {"text": "my only copy"})
    assert (refused.status_code, "my only copy" in refused.text, "Too many" in refused.text) == (429, True, True)


def test_pages_carry_the_security_headers(client):
    headers = client.get("/").headers
    assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert (headers["Referrer-Policy"], headers["X-Frame-Options"]) == ("same-origin", "DENY")
