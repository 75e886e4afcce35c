"""Fetches a user's recent jobs from a cluster."""

from datetime import datetime

import msgspec

from jobexplain.collect import list_jobs
from jobexplain.model.jobs import Job
from reports.joblists import ListedJob
from reports.models import JobList
from reports.submit import cluster_named
from reports.work.attempts import Outcome

MOST_JOBS = 2000


def make_job_list(row: JobList) -> Outcome:
    jobs = sorted(list_jobs(cluster_named(row.lane), row.user), key=_time_of, reverse=True)
    listed = sorted((_listed(row.lane, job) for job in jobs if job.id), key=ListedJob.urgency)
    return Outcome({"jobs": msgspec.to_builtins(listed[:MOST_JOBS]), "left_out": max(0, len(listed) - MOST_JOBS)})


def _time_of(job: Job) -> datetime:
    return (job.ended or job.started or job.submitted or datetime.min).replace(tzinfo=None)


def _listed(cluster: str, job: Job) -> ListedJob:
    return ListedJob(
        cluster=cluster,
        id=job.id or "",
        name=job.name or "",
        state=job.state or "",
        failed=bool(job.failed) and not (job.state or "").upper().startswith("CANCEL"),
        ended=job.phase == "ended",
        when=_when(job),
    )


def _when(job: Job) -> str:
    """On the cluster's clock. A scheduler also gives start and end times that it only expects."""
    times = {"ended": ("ended", job.ended), "running": ("started", job.started)}
    what, time = times.get(job.phase or "", ("", None))
    if time is None:
        what, time = "submitted", job.submitted
    return f"{what} {time:%Y-%m-%d %H:%M}" if time else ""
