import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.utils import timezone

from jobexplain.model.capture import Capture
from reports.models import SharedAnswer
from reports.work.shared import SharedInDatabase
from tests.reports.app import configure

pytestmark = pytest.mark.django_db


def fetch(answer, cluster="lab", command="sinfo", newer_than=None, error=None):
    """The text that a look-up gets, when the cluster would now answer `answer`."""
    captures = [Capture(name=command, text=answer, error=error)]
    return SharedInDatabase().fetch(cluster, [command], newer_than, lambda: captures)[0].text


def test_an_answer_serves_the_same_commands_on_the_same_cluster():
    answers = [fetch("1"), fetch("2"), fetch("3", cluster="other"), fetch("4", command="squeue")]
    assert answers == ["1", "1", "3", "4"]


def test_an_answer_serves_for_the_set_time(settings):
    configure(settings, shared_seconds=600)
    fetch("1")
    for expected in ("1", "2"):
        SharedAnswer.objects.update(good_until=F("good_until") - timedelta(seconds=301))
        assert fetch("2") == expected


def test_no_time_means_no_sharing(settings):
    configure(settings, shared_seconds=0)
    assert [fetch("1"), fetch("2")] == ["1", "2"]


def test_an_answer_from_before_the_jobs_last_change_is_not_used():
    before = timezone.now()
    assert [fetch("1"), fetch("2", newer_than=before), fetch("3", newer_than=timezone.now())] == ["1", "1", "3"]


def test_a_failure_is_not_kept_for_later_look_ups():
    assert [fetch("1", error="timed out"), fetch("2")] == ["1", "2"]


@pytest.mark.django_db(transaction=True)
def test_of_many_at_once_one_asks_and_the_rest_wait():
    together, asked = threading.Barrier(8), []

    def ask():
        asked.append(True)
        threading.Event().wait(0.3)
        return [Capture(name="sinfo", text="idle")]

    def look_up(_):
        together.wait()
        try:
            return SharedInDatabase().fetch("lab", ["sinfo"], None, ask)[0].text
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert (list(pool.map(look_up, range(8))), len(asked)) == (["idle"] * 8, 1)
