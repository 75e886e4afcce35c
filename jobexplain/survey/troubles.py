"""Each job's verdict, and whether a summary should speak of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from jobexplain.document.verdict import can_lead
from jobexplain.explain import findings_of
from jobexplain.model.findings import Cause, Finding
from jobexplain.model.jobs import Job
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.clock import seconds_since
from jobexplain.survey.items import Kind

_OF_WAITING_JOBS: dict[Cause, Kind] = {
    "dependency_failed": "never",
    "request_unsatisfiable": "never",
    "not_permitted": "never",
    "budget_exhausted": "never",
    "nodes_unavailable": "blocked",
    "partition_unavailable": "blocked",
    "launch_failed": "stuck",
    "node_failure": "stuck",
    "stuck_configuring": "stuck",
}
_WASTEFUL = {"job_idle", "gpu_idle", "worker_idle", "thread_imbalance", "rank_imbalance", "oversubscribed"}
_UNLIMITED_SECONDS = 3600  # what a job with no time limit is taken to ask for


@dataclass(frozen=True, slots=True)
class Judged:
    job: Job
    finding: Finding
    kind: Kind | None  # None when nothing is wrong
    waited: float
    wasted_core_hours: float

    @property
    def user(self) -> str:
        return self.job.owner or ""

    @property
    def blocked_core_hours(self) -> float:
        limit = self.job.time_limit or math.inf
        seconds = limit if limit < math.inf else _UNLIMITED_SECONDS
        return (self.job.cpus or 1) * seconds / 3600 if self.kind == "blocked" else 0

    @property
    def badness(self) -> tuple[float, float]:
        return self.wasted_core_hours + self.blocked_core_hours, self.waited


def recent_jobs(snapshot: Snapshot, within: timedelta) -> list[Job]:
    """Accounting may give more than was asked for."""

    def is_old(job: Job) -> bool:
        return job.phase == "ended" and (seconds_since(snapshot, job.ended) or 0) > within.total_seconds()

    return [job for job in snapshot.all(Job) if job.id and not is_old(job)]


def judge(snapshot: Snapshot, jobs: Sequence[Job], long_wait: timedelta) -> list[Judged]:
    subjects = {job.id: job for job in jobs if job.phase != "ended" or job.failed or job.cpu_seconds is not None}
    leads: dict[str | None, Finding] = {}
    wasted: dict[str | None, float] = {}
    for finding in findings_of(snapshot.about(subjects.values())):
        job = subjects.get(finding.job)
        if job and finding.scheduler == job.scheduler and can_lead(finding) and not _sums_up_tasks(finding, job):
            leads.setdefault(job.id, finding)
            wasted[job.id] = max(wasted.get(job.id, 0), finding.wasted_core_hours or 0)  # they overlap
    return [_judged(snapshot, subjects[name], lead, wasted[name], long_wait) for name, lead in leads.items()]


def _sums_up_tasks(finding: Finding, job: Job) -> bool:
    """Tasks that have rows of their own are counted there."""
    return finding.whole and job.state is None


def _judged(snapshot: Snapshot, job: Job, finding: Finding, wasted: float, long_wait: timedelta) -> Judged:
    waited = (seconds_since(snapshot, job.submitted) or 0) if job.phase == "waiting" else 0
    kind = _kind(job, finding, waited >= long_wait.total_seconds())
    if kind == "failed" or finding.cause == "stuck_configuring":
        wasted = (job.cpus or 0) * (job.elapsed or 0) / 3600
    elif finding.cause == "stuck_completing":
        wasted = (job.cpus or 0) * (seconds_since(snapshot, job.ended) or 0) / 3600
    return Judged(job, finding, kind, waited, wasted if kind else 0)


def _kind(job: Job, finding: Finding, waited_long: bool) -> Kind | None:
    needs_someone = finding.severity != "note" and finding.action in ("user", "admin")
    if job.phase == "waiting":
        if needs_someone and finding.cause in _OF_WAITING_JOBS:
            return _OF_WAITING_JOBS[finding.cause]
        return "waiting" if waited_long and finding.cause != "begin_time" else None
    if finding.cause in ("cancelled", "unknown", "healthy"):
        return None
    if finding.cause in _WASTEFUL:
        return "wasteful" if needs_someone else None
    if job.phase == "ended":
        return "failed" if job.failed else None
    return "stuck" if needs_someone else None
