"""A user's recent jobs. Pages show the stored lists, and have a worker renew those that are old."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby, islice

import msgspec
from django.conf import settings
from django.utils import timezone
from msgspec import Struct

from reports.models import JobList, Status
from reports.work.wake import wake

FRESH_FOR = timedelta(seconds=30)
FEW = 6


class ListedJob(Struct, frozen=True, kw_only=True):
    cluster: str
    id: str
    name: str
    state: str
    failed: bool
    ended: bool
    when: str

    def urgency(self) -> tuple[bool, bool]:
        """Failures first, then current jobs."""
        return not self.failed, self.ended


@dataclass(frozen=True)
class RecentJobs:
    lists: list[JobList]
    jobs: list[ListedJob]

    @property
    def pending(self) -> bool:
        return any(job_list.pending for job_list in self.lists)

    @property
    def first_of_each_kind(self) -> list[ListedJob]:
        """So that a week of failures does not push the current jobs off the home page."""
        return [job for _, kind in groupby(self.jobs, ListedJob.urgency) for job in islice(kind, FEW)]

    @property
    def complete(self) -> bool:
        return all(job_list.status == Status.DONE for job_list in self.lists)


def recent_jobs(user: str, search: str = "") -> RecentJobs:
    lists = [_current(cluster, user) for cluster in settings.CLUSTERS]
    jobs = (job for job_list in lists for job in msgspec.convert(job_list.jobs, list[ListedJob]))
    found = (job for job in jobs if search.casefold() in f"{job.id} {job.name} {job.state}".casefold())
    return RecentJobs(lists, sorted(found, key=ListedJob.urgency))


def renew_lists(user: str) -> None:
    for job_list in JobList.objects.filter(user=user, lane__in=settings.CLUSTERS).defer("jobs"):
        _renew(job_list)


def _current(cluster: str, user: str) -> JobList:
    job_list, made = JobList.objects.get_or_create(lane=cluster, user=user)
    if made:
        wake(cluster)
    elif job_list.finished_at and job_list.finished_at < timezone.now() - FRESH_FOR:
        _renew(job_list)
    return job_list


def _renew(job_list: JobList) -> None:
    """The old jobs stay on show until the new ones are in."""
    finished = JobList.objects.filter(pk=job_list.pk, status__in=[Status.DONE, Status.FAILED])
    if not job_list.pending and finished.update(status=Status.QUEUED, attempts=0, error="", created_at=timezone.now()):
        job_list.status, job_list.error = Status.QUEUED, ""
        wake(job_list.lane)
