"""What the workers and allocation queues have to offer one request, whichever job makes it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from jobexplain.model.report import Outcome
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.fit import BEST_FIRST, Fit, PlaceFit
from jobexplain.schedulers.hyperqueue import server
from jobexplain.schedulers.hyperqueue.facts import Allocation, Queue, Variant, Worker
from jobexplain.schedulers.hyperqueue.fit import capacity_checks, fit_on_queues, fit_on_workers
from jobexplain.schedulers.hyperqueue.usage import idle_seconds, last_task_end_by_worker, use_by_worker

FIRST_TO_TAKE_TASKS_BACK = (0, 24)
_STOPPING_SECONDS = 60  # a worker takes a moment to notice that it is idle
_MOST_WASTED_WORKERS = 200


@derived
def outlook_for(snapshot: Snapshot, variants: tuple[Variant, ...]) -> "Outlook":
    return Outlook(snapshot, variants)


def _best(outcomes: Iterable[Outcome]) -> Outcome:
    return min(outcomes, key=BEST_FIRST.index)


def _best_of_each(fits: Sequence[Fit]) -> list[PlaceFit]:
    rows = zip(*(fit.places for fit in fits), strict=True)
    return [min(row, key=lambda place: BEST_FIRST.index(place.outcome)) for row in rows]


@dataclass(frozen=True)
class Outlook:
    snapshot: Snapshot
    variants: tuple[Variant, ...]

    @cached_property
    def worker_fits(self) -> list[Fit]:
        return [fit_on_workers(self.snapshot, variant) for variant in self.variants]

    @cached_property
    def queue_fits(self) -> list[Fit]:
        return [fit_on_queues(self.snapshot, variant) for variant in self.variants]

    @cached_property
    def on_workers(self) -> Outcome | None:
        """None where the input does not show the workers."""
        shown = server.connected_workers(self.snapshot) or server.is_listed(self.snapshot, "workers")
        return _best(fit.outcome for fit in self.worker_fits) if shown else None

    @cached_property
    def on_queues(self) -> Outcome | None:
        """None where there is no queue, or the input shows none."""
        return _best(fit.outcome for fit in self.queue_fits) if server.queues(self.snapshot) else None

    @cached_property
    def best_places(self) -> list[PlaceFit]:
        """The workers or groups that come closest; those that were once fit come before those that never were."""
        places = [place for fit in self.worker_fits for place in fit.by_outcome[self.on_workers or "never"]]
        return sorted(places, key=lambda place: (_is_too_small(place), len(place.obstacles)))

    @property
    def workers_too_small(self) -> bool:
        return bool(self.best_places) and _is_too_small(self.best_places[0])

    @cached_property
    def queue_places(self) -> list[tuple[Queue, PlaceFit]]:
        return list(zip(server.queues(self.snapshot), _best_of_each(self.queue_fits), strict=True))

    @cached_property
    def suitable_queues(self) -> list[Queue]:
        return [queue for queue, place in self.queue_places if place.outcome != "never"]

    @cached_property
    def allocations(self) -> list[Sequence[Allocation]]:
        """Those of each queue that may serve the request."""
        if not server.queues(self.snapshot):
            return list(server.allocations_by_queue(self.snapshot).values())
        return [server.allocations_of(self.snapshot, queue) for queue in self.suitable_queues]

    @cached_property
    def pending(self) -> list[Allocation]:
        return [allocation for group in self.allocations for allocation in group if allocation.state == "queued"]

    @cached_property
    def running(self) -> list[Allocation]:
        return [allocation for group in self.allocations for allocation in group if allocation.state == "running"]

    @cached_property
    def failing(self) -> list[Allocation]:
        return max(map(server.failed_in_a_row, self.allocations), key=len, default=[])

    @cached_property
    def stranded(self) -> list[Worker]:
        """Workers that were fit for the request, grew too old for it, and outstay their idle timeout."""
        fixed = (server.version_of(self.snapshot) or (0, 0)) >= FIRST_TO_TAKE_TASKS_BACK
        if fixed or any(variant.nodes for variant in self.variants):
            return []
        pairs = zip(server.connected_workers(self.snapshot), _best_of_each(self.worker_fits), strict=True)
        aged = (worker for worker, place in pairs if place.outcome == "never" and not _is_too_small(place))
        return [worker for worker in aged if outstays(self.snapshot, worker)]

    @cached_property
    def wasted(self) -> list[Worker]:
        """The latest workers from allocations that could not run the request and left without running a task."""
        unused = (worker for worker in server.ended_workers(self.snapshot) if _left_unused(self.snapshot, worker))
        return [worker for worker in unused if all(_cannot(worker, v) for v in self.variants)][-_MOST_WASTED_WORKERS:]


def _is_too_small(place: PlaceFit) -> bool:
    return any(check.cause == "request_unsatisfiable" for check in place.checks)


def _cannot(worker: Worker, variant: Variant) -> bool:
    return any(check.cause for check in capacity_checks(variant, worker, worker))


def outstays(snapshot: Snapshot, worker: Worker) -> bool:
    """Whether a worker that runs nothing should have stopped, or holds tasks that keep it from stopping."""
    if worker.idle_timeout in (None, math.inf) or not use_by_worker(snapshot)[worker.id].idle:
        return False
    overdue = (idle_seconds(snapshot, worker) or 0) > (worker.idle_timeout or 0) + _STOPPING_SECONDS
    return overdue or bool(worker.assigned_tasks)


def life_span(worker: Worker) -> float | None:
    return (worker.ended_utc - worker.started_utc).total_seconds() if worker.started_utc and worker.ended_utc else None


def _left_unused(snapshot: Snapshot, worker: Worker) -> bool:
    """The JSON gives no reason for a worker's end, but one that lived for just its idle timeout did nothing."""
    if not worker.allocation or worker.ran_tasks or worker.id in last_task_end_by_worker(snapshot):
        return False
    if (lived := life_span(worker)) is None or worker.idle_timeout is None:
        return worker.end_reason == "idle timeout"
    return 0 <= lived - worker.idle_timeout <= _STOPPING_SECONDS
