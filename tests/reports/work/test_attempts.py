from datetime import timedelta

import pytest
from celery.exceptions import SoftTimeLimitExceeded
from django.utils import timezone

from reports.models import Lock, Status, StoredReport
from reports.work import attempts
from reports.work.attempts import Outcome, attempt, claim, recover
from reports.work.lanes import sweep_lanes, work_on
from reports.work.leases import lease_end, one_of
from tests.reports.app import configure, stored
from tests.support import wait_for

pytestmark = pytest.mark.django_db


@pytest.fixture
def woken(monkeypatch):
    lanes = []
    monkeypatch.setattr("reports.work.lanes.wake", lanes.append)
    return lanes


def queued(**columns):
    return stored(status=Status.QUEUED, **columns)


def lose_worker():
    StoredReport.objects.update(lease_until=timezone.now())
    recover(StoredReport)


def raising(error):
    def work(row):
        raise error

    return work


def test_rows_are_claimed_oldest_first_and_each_once():
    new, old, _ = queued(), queued(created_at=timezone.now() - timedelta(hours=1)), queued(lane="lab")
    assert [claim(StoredReport, "") for _ in range(3)] == [old, new, None]


def test_a_worker_that_was_taken_for_dead_records_nothing():
    queued()
    slow = claim(StoredReport, "")
    lose_worker()
    successor = claim(StoredReport, "")
    attempt(slow, lambda row: Outcome({"headline": "late"}))
    assert StoredReport.objects.get().status == "running"
    attempt(successor, lambda row: Outcome({"headline": "once"}))
    attempt(slow, raising(ValueError()))
    assert StoredReport.objects.values_list("status", "headline").get() == ("done", "once")


def test_a_row_whose_lease_lasts_is_left_alone():
    queued()
    claim(StoredReport, "")
    recover(StoredReport)
    assert StoredReport.objects.get().status == "running"


def test_a_report_deleted_meanwhile_stays_deleted():
    queued()
    attempt(claim(StoredReport, ""), lambda row: StoredReport.objects.all().delete() and Outcome({}, {"document": b""}))
    assert not StoredReport.objects.exists()


def test_a_defect_fails_the_report_and_its_text_is_not_logged(caplog):
    queued()
    attempt(claim(StoredReport, ""), raising(ValueError("hunter" + "2")))
    assert StoredReport.objects.get().error == attempts.DEFECT
    assert ("ValueError" in caplog.text, "hunter2" in caplog.text) == (True, False)


def test_running_out_of_time_is_told_as_that():
    queued()
    attempt(claim(StoredReport, ""), raising(SoftTimeLimitExceeded()))
    assert "stopped after 300 s" in StoredReport.objects.get().error


@pytest.mark.django_db(transaction=True)
def test_the_lease_moves_on_while_the_work_lasts(settings):
    configure(settings, lease_seconds=0.4)
    queued()
    row = claim(StoredReport, "")
    first = StoredReport.objects.get().lease_until
    attempt(row, lambda row: wait_for(lambda: StoredReport.objects.get().lease_until > first) and Outcome({}))
    assert StoredReport.objects.get().status == "done"


def test_a_lock_has_one_holder_until_it_is_let_go_or_its_lease_ends():
    with one_of(["a"]) as first, one_of(["a"]) as second, one_of(["a", "b"]) as third:
        assert (first, second, third) == (True, False, True)
    with one_of(["a"]) as again:
        Lock.objects.update(lease_until=timezone.now())
        with one_of(["a"]) as after_lease:
            assert (again, after_lease) == (True, True)


def test_a_look_up_waits_for_a_slot_and_each_that_ends_wakes_the_next(settings, cluster, woken):
    configure(settings, lookups_per_cluster=1)
    queued(lane="lab"), queued(lane="lab")
    with one_of(["slot 0 of lab"]):
        work_on("lab")
    assert not StoredReport.objects.exclude(status="queued").exists()
    work_on("lab")
    work_on("lab")
    assert (StoredReport.objects.filter(status="done").count(), woken) == (2, ["lab"])


def test_the_sweep_wakes_the_lanes_where_work_waits(woken):
    queued(lane="lab")
    stored(status=Status.RUNNING, attempts=1, lease_until=timezone.now())
    stored(status=Status.RUNNING, attempts=1, lease_until=lease_end(), lane="busy")
    sweep_lanes()
    assert sorted(woken) == ["", "lab"]


def test_a_look_up_on_a_cluster_that_was_removed_fails_with_the_reason(cluster):
    queued(lane="old")
    work_on("old")
    assert "lab" in StoredReport.objects.get(status="failed").error
