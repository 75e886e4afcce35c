import re
from datetime import timedelta

from django.contrib.auth.models import User

from benchmarks.cluster import MadeJob
from reports.models import StoredReport
from reports.summaries.models import Subscription
from tests.lab.smtp import body
from tests.reports.app import signed_in
from tests.survey.made import FAILED, on_drained

ALICE = "alice@example.org"
HOSTILE = "<img src=x onerror=alert(1)> \x1b[2J\rBcc: x@example.org {{ 7|add:7 }} é"


def report_paths(text):
    return re.findall(r"http://explain\.example\.org(/r/[\w-]+/)", text)


def test_the_mail_holds_the_top_twenty_each_with_a_report_for_its_owner_and_staff(site, smtp, staff, bob):
    site.jobs = [MadeJob(number, f"user{number}", **FAILED, cpus=number) for number in range(1, 24)]
    site.summarise()
    (mail,) = smtp.messages
    paths = report_paths(body(mail))
    rows = [StoredReport.objects.get(pk=path.split("/")[2]) for path in paths]
    assert [(row.job, row.owner, row.cause) for row in rows] == [
        (str(number), f"user{number}", "exit_code") for number in range(23, 3, -1)
    ]
    assert report_paths(body(mail, "html")) == paths
    assert "3 more are on the page" in body(mail)
    assert [visitor.get(paths[0]).status_code for visitor in (staff, signed_in("user23"), bob)] == [200, 200, 404]


def test_staff_get_it_once_at_each_address_unless_they_decline(site, smtp):
    User.objects.create(username="sam", is_staff=True, email="sam@example.org")
    User.objects.create(username="desk", is_staff=True, email="desk@example.org")
    User.objects.create(username="left", is_staff=True, is_active=False, email="left@example.org")
    User.objects.create(username="bob", email="bob@example.org")
    quiet = User.objects.create(username="quiet", is_staff=True)
    Subscription.objects.create(user=quiet, address="quiet@example.org", whole=False)
    site.jobs = [MadeJob(1, "bob", **FAILED)]
    site.summarise()
    assert sorted(message["To"] for message in smtp.messages) == ["desk@example.org", "sam@example.org"]


def test_a_user_gets_no_mail_when_nothing_is_wrong(site, smtp):
    site.opt_in("alice")
    site.jobs = [
        MadeJob(1, "alice", "RUNNING", node="n1"),
        MadeJob(2, "alice", reason="Priority", age_hours=40),
        MadeJob(3, "bob", **FAILED),
    ]
    site.summarise()
    assert smtp.to(ALICE) == []


def test_a_users_mail_page_and_reports_name_no_other_user(site, smtp, alice):
    site.opt_in("alice")
    site.jobs = [
        MadeJob(1, "bob", **FAILED, name="secret-plan"),
        MadeJob(2, "alice", reason="DependencyNeverSatisfied", dependency="afterok:1(failed)"),
        MadeJob(3, "bob", **on_drained("n4"), cpus=32, name="secret-plan"),
        MadeJob(4, "alice", **on_drained("n4")),
        MadeJob(5, "alice", **FAILED),
    ]
    site.drained = {"n4": "bad DIMM"}
    site.summarise()
    assert "bob" in body(smtp.to("desk@example.org")[0])
    (mail,) = smtp.to(ALICE)
    assert mail["Subject"] == "[jobexplain] 3 problems with your jobs"
    assert "Job 5 failed on n1 after 1 h with exit code 1." in body(mail)
    reports = [alice.get(path) for path in report_paths(body(mail))]
    assert [report.status_code for report in reports] == [200, 200]
    for text in (body(mail), body(mail, "html"), alice.get("/summaries").text, *(page.text for page in reports)):
        assert not re.search("bob|secret-plan", text)


def test_a_user_hears_of_a_job_once_in_a_week(site, smtp):
    def jobs_told(days_later, *jobs):
        smtp.messages.clear()
        site.now += timedelta(days=days_later)
        site.jobs = [MadeJob(job, "alice", reason="PartitionTimeLimit", limit_hours=100) for job in jobs]
        site.summarise()
        return {number for mail in smtp.to(ALICE) for number in re.findall(r"Job (70\d)", body(mail))}

    site.opt_in("alice")
    assert jobs_told(0, "701_[1-9]") == {"701"}
    assert jobs_told(1, "701_[2-9]") == set()
    assert jobs_told(5, "701_[2-9]", 702) == {"702"}
    assert jobs_told(1, "701_[2-9]", 702) == {"701"}


def test_job_names_and_drain_reasons_stay_text(site, smtp, staff):
    site.opt_in("alice")
    site.jobs = [MadeJob(1, "alice", **on_drained("n4"), name=HOSTILE)]
    site.drained = {"n4": HOSTILE}
    site.summarise()
    assert len(smtp.messages) == 2
    for mail in smtp.messages:
        assert not re.search("img|Bcc", str(mail.items()))
        assert "<img src=x onerror=alert(1)>" in body(mail)
        assert not re.search("\x1b|\r|^ *Bcc", body(mail), re.MULTILINE)
    for html in (*(body(mail, "html") for mail in smtp.messages), staff.get("/summaries").text):
        assert "&lt;img src=x" in html
        assert "<img" not in html
