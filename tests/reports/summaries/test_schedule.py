from datetime import UTC, date, datetime, timedelta

import pytest
from msgspec.structs import replace

from benchmarks.cluster import MadeJob
from reports.models import Status, StoredReport
from reports.retention import purge_old
from reports.summaries import schedule
from reports.summaries.models import Entry, Letter, Summary, Survey
from reports.summaries.schedule import begin_now, tick
from reports.work.attempts import claim
from tests.lab.smtp import body
from tests.reports.app import configure
from tests.survey.made import CLUSTER, FAILED

HOUR = timedelta(hours=1)


def times_made():
    return [f"{summary.created_at:%d %H:%M}" for summary in Summary.objects.order_by("created_at")]


@pytest.mark.parametrize(
    ("start", "in_utc"),
    [
        pytest.param(datetime(2026, 3, 27, 12), ["28 01:00", "29 01:00", "30 00:00"], id="02:00 is skipped"),
        pytest.param(datetime(2026, 10, 23, 12), ["24 00:00", "25 00:00", "26 01:00"], id="02:00 comes twice"),
    ],
)
def test_each_night_is_summarised_once_at_its_local_hour_when_the_clocks_change(site, smtp, settings, start, in_utc):
    configure(settings, time_zone="Europe/Prague", summary_hour=2)
    for hours in range(72):
        site.now = start.replace(tzinfo=UTC) + hours * HOUR
        tick()
    assert times_made() == in_utc
    assert len(smtp.messages) == 3


def test_a_missed_hour_is_made_up_once_even_after_midnight_and_covers_the_gap(site, settings):
    configure(settings, summary_hour=23)
    for site.now in (datetime(2026, 3, day, hour, tzinfo=UTC) for day, hour in ((1, 23), (4, 1), (4, 2))):
        tick()
    assert list(Summary.objects.values_list("night", flat=True)) == [date(2026, 3, 3), date(2026, 3, 1)]
    assert site.asked_for == [24 * HOUR, 50 * HOUR]


def test_a_new_installation_waits_for_its_first_night(site):
    site.now += 3 * HOUR
    tick()
    assert times_made() == []


def test_without_a_cluster_there_is_no_summary(site, settings):
    settings.CLUSTERS = {}
    tick()
    assert times_made() == []


def test_a_summary_on_request_stands_for_the_night_that_is_due_and_is_otherwise_an_extra_one(site):
    nights = [site.summarise().night, site.summarise().night]
    tick()
    assert nights == [date(2026, 3, 1), None]
    assert Summary.objects.count() == 2


def test_of_two_workers_that_both_find_the_night_due_one_begins_it(site, smtp, monkeypatch):
    monkeypatch.setattr(schedule, "_night_due", lambda: date(2026, 3, 1))
    tick()
    tick()
    assert (Summary.objects.count(), len(site.asked_for), len(smtp.messages)) == (1, 1, 1)


def test_a_survey_whose_worker_died_is_made_again_and_mailed_once(site, smtp):
    site.jobs = [MadeJob(1, "alice", **FAILED)]
    begin_now()
    claim(Survey, "lab")
    tick()
    assert smtp.messages == []
    site.now += HOUR
    tick()
    tick()
    assert (Entry.objects.count(), StoredReport.objects.count(), len(smtp.messages)) == (1, 1, 1)


def test_a_worker_that_was_taken_for_dead_stores_nothing(site, monkeypatch):
    def overtaken(*arguments):
        Survey.objects.update(attempts=2)
        return site.collect_all(*arguments)

    site.jobs = [MadeJob(1, "alice", **FAILED)]
    monkeypatch.setattr("reports.summaries.surveying.collect_all", overtaken)
    tick()
    assert (Survey.objects.get().status, Entry.objects.count(), StoredReport.objects.count()) == (Status.RUNNING, 0, 0)


def test_a_crash_while_the_mail_is_written_leaves_the_summary_to_be_finished_again(site, smtp, monkeypatch):
    site.jobs = [MadeJob(1, "alice", **FAILED)]
    site.opt_in("alice")
    with monkeypatch.context() as patch:
        patch.setattr("reports.summaries.letters.own_line", lambda *arguments: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            tick()
    assert not Letter.objects.exists()
    tick()
    assert [message["To"] for message in smtp.messages] == ["desk@example.org", "alice@example.org"]


def test_a_cluster_out_of_reach_is_named_and_the_others_are_summarised(site, smtp, settings, staff):
    settings.CLUSTERS = {"far": replace(CLUSTER, name="far"), "lab": CLUSTER}
    site.jobs = [MadeJob(1, "alice", **FAILED)]
    summary = site.summarise()
    (mail,) = smtp.messages
    assert mail["Subject"].endswith("2026-03-01: far not surveyed; 1 item, 1 new, 0 for administrators")
    for text in (body(mail), body(mail, "html"), staff.get(summary.get_absolute_url()).text):
        assert "Cluster far cannot be reached over SSH." in text
        assert "Job 1 failed" in text


def test_the_purge_takes_old_summaries_with_their_mail_and_reports(site):
    site.jobs = [MadeJob(1, "alice", **FAILED)]
    site.summarise()
    site.now += timedelta(days=91)
    latest = site.summarise()
    purge_old()
    assert list(Summary.objects.all()) == [latest]
    assert (Letter.objects.count(), StoredReport.objects.count()) == (1, 1)
