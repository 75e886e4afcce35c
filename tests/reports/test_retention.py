from datetime import timedelta

import pytest
from django.utils import timezone

from jobexplain.celery import app
from reports.models import Content, LookUp, ShareLink, StoredReport
from reports.tasks import purge
from tests.reports.app import stored

pytestmark = pytest.mark.django_db


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def test_old_reports_go_unless_a_share_link_lasts():
    young = stored(created_at=days_ago(89))
    _, shared, shared_for_good, once_shared = (stored(created_at=days_ago(91)) for _ in range(4))
    for row, expires_at in ((shared, days_ago(-1)), (shared_for_good, None), (once_shared, days_ago(1))):
        ShareLink.objects.create(report=row, expires_at=expires_at)
    purge()
    assert set(StoredReport.objects.all()) == {young, shared, shared_for_good}
    assert Content.objects.count() == 3


def test_the_log_outlives_its_reports_for_its_own_time():
    for age in (364, 366):
        LookUp.objects.create(at=days_ago(age), user="alice", job=str(age), report=stored(created_at=days_ago(age)))
    purge()
    assert list(LookUp.objects.values_list("job", "report")) == [("364", None)]


def test_beat_schedules_the_purge_and_only_tasks_that_exist():
    scheduled = {entry["task"] for entry in app.conf.beat_schedule.values()}
    assert purge.name in scheduled
    assert scheduled <= set(app.tasks)
