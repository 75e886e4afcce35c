"""Decides why each waiting request waits. The reasons exclude each other, and one rule words each of them."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.hyperqueue import server
from jobexplain.schedulers.hyperqueue.facts import HqJob, Worker
from jobexplain.schedulers.hyperqueue.outlook import Outlook, outlook_for
from jobexplain.schedulers.hyperqueue.tasks import (
    Demand,
    counts_of,
    demands_of,
    is_held_back,
    is_waiting,
    unfinished_dependencies,
    waiting_tasks,
)
from jobexplain.schedulers.hyperqueue.usage import running_jobs

Reason = Literal[
    "stranded",
    "loop",
    "unsatisfiable",
    "dependency",
    "paused",
    "allocations_fail",
    "allocation_pending",
    "no_worker",
    "busy",
    "least_use",
    "priority",
    "workers_idle",
    "unknown",
]
MOST_REQUESTS = 20
_LOOP_LENGTH = 2


@dataclass(frozen=True)
class Progress:
    """What is known of a job as a whole."""

    waits: bool  # False for a job that was submitted and not seen since
    runs: bool
    held_back: bool
    may_depend: bool  # a graph in progress, with no task known to be ready


@dataclass(frozen=True)
class Stall:
    snapshot: Snapshot
    job: HqJob
    progress: Progress
    demand: Demand
    outlook: Outlook

    @cached_property
    def reason(self) -> Reason:
        outlook = self.outlook
        if self.progress.waits and not self.progress.held_back and outlook.stranded:
            return "stranded"
        if outlook.on_workers == "never" or (outlook.on_workers is None and not self.progress.runs):
            return self._without_worker()
        if self.progress.held_back:
            return "dependency"
        if not self.progress.waits:
            return "unknown"
        if outlook.on_workers == "not_now":
            return "busy" if any(c.cause != "limit" for c in outlook.best_places[0].obstacles) else "least_use"
        return self._with_room() if outlook.on_workers == "fits" else self._with_workers_unmeasured()

    @cached_property
    def wasted_workers(self) -> list[Worker]:
        since = self.job.submitted_utc
        return [w for w in self.outlook.wasted if not (since and w.started_utc and w.started_utc < since)]

    def _without_worker(self) -> Reason:
        outlook = self.outlook
        queues_unseen = outlook.on_queues is None and not server.is_listed(self.snapshot, "queues")
        if (outlook.on_queues == "never" or queues_unseen) and len(self.wasted_workers) >= _LOOP_LENGTH:
            return "loop"
        if outlook.on_queues == "never" and (outlook.workers_too_small or not outlook.best_places):
            return "unsatisfiable"
        if outlook.on_queues is None and outlook.workers_too_small and not outlook.pending:
            return "unsatisfiable"
        return "dependency" if self.progress.held_back else self._until_a_worker_comes()

    def _until_a_worker_comes(self) -> Reason:
        outlook = self.outlook
        if outlook.on_workers is None and (outlook.running or running_jobs(self.snapshot)):
            return "unknown"  # there are workers that we do not see
        refused = any(queue.refusal for queue in outlook.suitable_queues)
        if outlook.on_queues == "not_now" and not outlook.pending:
            return "paused"
        if len(outlook.failing) >= (_LOOP_LENGTH if outlook.pending else 1) or (refused and not outlook.pending):
            return "allocations_fail"
        if outlook.pending:
            return "allocation_pending"
        return "no_worker" if outlook.on_workers else "unknown"

    def _with_room(self) -> Reason:
        if self.progress.may_depend:
            return "dependency"
        own = self.demand.request.priority if self.demand.request else None
        return "priority" if own is not None and own < first_in_line(self.snapshot)[0] else "unknown"

    def _with_workers_unmeasured(self) -> Reason:
        if self.progress.runs:
            return "busy" if self.job.graph is False else "unknown"
        if running_jobs(self.snapshot):
            return "busy" if self.demand.request else "unknown"
        return "workers_idle" if server.is_listed(self.snapshot, "jobs") and self._workers_seen() else "unknown"

    def _workers_seen(self) -> bool:
        return bool(server.connected_workers(self.snapshot)[0].connected)


@derived
def first_in_line(snapshot: Snapshot) -> tuple[float, HqJob | None]:
    """The highest priority among waiting tasks, and its job."""
    jobs = snapshot.all(HqJob)
    requests = ((demand.request, job) for job in jobs for demand in demands_of(snapshot, job))
    ranked = ((request.priority or 0, job) for request, job in requests if request)
    return max(ranked, key=lambda pair: pair[0], default=(0, None))


def stalls_of(snapshot: Snapshot, job: HqJob) -> list[Stall]:
    known = _stalls_by_job(snapshot)
    if (name := job.id or job.line) not in known:
        demands = sorted(demands_of(snapshot, job), key=lambda demand: -(demand.count or 0))[:MOST_REQUESTS]
        progress = _progress(snapshot, job)
        known[name] = [Stall(snapshot, job, progress, d, outlook_for(snapshot, d.variants)) for d in demands]
    return known[name]


def stalled(snapshot: Snapshot, reason: Reason) -> Iterator[Stall]:
    return (stall for job in snapshot.subjects(HqJob) for stall in stalls_of(snapshot, job) if stall.reason == reason)


@derived
def _stalls_by_job(snapshot: Snapshot) -> dict[Hashable, list[Stall]]:
    """Filled as jobs are asked about, since a live report explains few of the server's jobs."""
    return {}


def _progress(snapshot: Snapshot, job: HqJob) -> Progress:
    runs = job.state == "RUNNING" or bool(counts_of(snapshot, job).get("running"))
    ready = any(unfinished_dependencies(snapshot, task) == 0 for task in waiting_tasks(snapshot, job))
    return Progress(
        waits=is_waiting(snapshot, job),
        runs=runs,
        held_back=is_held_back(snapshot, job),
        may_depend=bool(job.graph) and runs and not ready,
    )
