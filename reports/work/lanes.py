"""Work waits in lanes: one for uploads and one for each cluster.

A cluster's lane has a fixed number of slots, and a worker has a process for each slot besides those for uploads.
So a cluster that hangs fills only its own slots.
"""

from collections import Counter
from contextlib import AbstractContextManager

from django.conf import settings

from reports.models import JobList, Status, StoredReport
from reports.models.work import UPLOADS
from reports.work.attempts import attempt, claim, recover
from reports.work.joblists import make_job_list
from reports.work.leases import one_of
from reports.work.making import make_report
from reports.work.wake import wake


def work_on(lane: str) -> None:
    """Do the lane's next piece of work, if it has one and a free slot."""
    if lane == UPLOADS:
        _do_next(lane)
    else:
        with slot_in(lane) as in_slot:
            if not in_slot:
                return
            _do_next(lane)
    # Wake-ups that found no slot were dropped. Looking only after the slot is free misses none of them.
    if any(model.objects.filter(lane=lane, status=Status.QUEUED).exists() for model in (StoredReport, JobList)):
        wake(lane)


def slot_in(lane: str) -> AbstractContextManager[bool]:
    return one_of(f"slot {number} of {lane}" for number in range(settings.CONFIG.lookups_per_cluster))


def sweep_lanes() -> None:
    """Make good whatever a dead worker or a lost message left undone."""
    waiting: Counter[str] = Counter()
    for model in (StoredReport, JobList):
        recover(model)
        waiting.update(model.objects.filter(status=Status.QUEUED).values_list("lane", flat=True))
    for lane, count in waiting.items():
        for _ in range(min(count, settings.CONFIG.lookups_per_cluster)):
            wake(lane)


def _do_next(lane: str) -> None:
    if report := claim(StoredReport, lane):
        attempt(report, make_report)
    elif job_list := claim(JobList, lane):
        attempt(job_list, make_job_list)
