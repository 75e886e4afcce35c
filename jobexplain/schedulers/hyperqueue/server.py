"""The state of one server as a whole: its time, and the workers, queues and allocations that it has now."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from jobexplain.model.fact import Fact
from jobexplain.model.jobs import Clock
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.hyperqueue.facts import (
    NAME,
    Allocation,
    HqJob,
    Inventory,
    Listed,
    LogEntry,
    Queue,
    Server,
    Task,
    Worker,
)


def version_of(snapshot: Snapshot) -> tuple[int, int] | None:
    server = snapshot.get(Server, NAME)
    return server.version if server else None


def can_explain(snapshot: Snapshot) -> bool:
    """Whether `hq task explain` exists, which came with 0.23. A nightly build gives no number."""
    version = version_of(snapshot)
    return version is None or version >= (0, 23)


def shifted(time: datetime, seconds: float) -> datetime | None:
    try:
        return time + timedelta(seconds=seconds)
    except OverflowError:
        return None


@derived
def utc_offset(snapshot: Snapshot) -> float | None:
    return next((clock.utc_offset for clock in snapshot.all(Clock) if clock.utc_offset is not None), None)


def on_cluster_clock(snapshot: Snapshot, time_utc: datetime | None) -> datetime | None:
    """Where the cluster's zone is not known, the time stays in UTC."""
    return time_utc and shifted(time_utc, utc_offset(snapshot) or 0)


@derived
def exact_now(snapshot: Snapshot) -> datetime | None:
    offset = utc_offset(snapshot)
    return shifted(snapshot.now, -offset) if snapshot.now and offset is not None else None


@derived
def earliest_now(snapshot: Snapshot) -> datetime | None:
    """The present in UTC. Without a clock, the latest time that the text names: the present is no earlier."""
    return exact_now(snapshot) or max(filter(None, _times(snapshot)), default=None)


def _times(snapshot: Snapshot) -> Iterator[datetime | None]:
    for job in snapshot.all(HqJob):
        yield from (job.submitted_utc and shifted(job.submitted_utc, job.makespan or 0), job.ended_utc)
    for task in snapshot.all(Task):
        yield from (task.started_utc, task.ended_utc)
    for worker in snapshot.all(Worker):
        yield from (worker.started_utc, worker.ended_utc, worker.last_task_utc)
    yield from (entry.time_utc for entry in snapshot.all(LogEntry))


def seconds_since(snapshot: Snapshot, time_utc: datetime | None) -> float | None:
    """At least this many, where the present is not known exactly."""
    now = earliest_now(snapshot)
    return max((now - time_utc).total_seconds(), 0) if now and time_utc else None


def is_listed(snapshot: Snapshot, kind: Listed) -> bool:
    return snapshot.get(Inventory, kind) is not None


def is_gone(snapshot: Snapshot, kind: Listed, fact: Fact) -> bool:
    """Whether a whole list that came later leaves it out."""
    inventory = snapshot.get(Inventory, kind)
    if inventory is None or (inventory.line.capture, inventory.line.number) < (fact.line.capture, fact.line.number):
        return False
    return str(fact.key) not in inventory.ids


@derived
def connected_workers(snapshot: Snapshot) -> Sequence[Worker]:
    """An `hq worker start` command stands in only where nothing else tells of workers."""
    workers = snapshot.all(Worker)
    if is_listed(snapshot, "workers") or any(worker.connected is not None for worker in workers):
        return [worker for worker in workers if worker.connected and not is_gone(snapshot, "workers", worker)]
    return workers


@derived
def ended_workers(snapshot: Snapshot) -> Sequence[Worker]:
    return [worker for worker in snapshot.all(Worker) if worker.connected is False]


@derived
def queues(snapshot: Snapshot) -> Sequence[Queue]:
    """An `hq alloc add` command without an ID stands in only where the queues are not listed."""
    listed = is_listed(snapshot, "queues")
    known = (queue for queue in snapshot.all(Queue) if not (listed and queue.id is None))
    return [queue for queue in known if not queue.removed and not is_gone(snapshot, "queues", queue)]


@derived
def allocations_by_queue(snapshot: Snapshot) -> dict[int | None, list[Allocation]]:
    """Oldest first. `hq` sorts the IDs as text."""
    by_queue = defaultdict(list)
    for allocation in sorted(snapshot.all(Allocation), key=lambda allocation: (len(allocation.id), allocation.id)):
        by_queue[allocation.queue].append(allocation)
    return dict(by_queue)


def allocations_of(snapshot: Snapshot, queue: Queue) -> Sequence[Allocation]:
    by_queue = allocations_by_queue(snapshot)
    if len(queues(snapshot)) == 1 and (queue.id is None or queue.id not in by_queue):
        return next(iter(by_queue.values()), []) if queue.id is None else by_queue.get(None, [])
    return by_queue.get(queue.id, [])


@derived
def latest_worker_by_queue(snapshot: Snapshot) -> dict[int | None, Worker]:
    """A queue's last worker shows what its next one will have. The only queue is taken to have started them all."""
    only = queues(snapshot)[0] if len(queues(snapshot)) == 1 and not snapshot.all(Allocation) else None
    latest = {}
    for worker in snapshot.all(Worker):
        allocation = snapshot.get(Allocation, worker.allocation)
        if worker.resources and allocation:
            latest[allocation.queue] = worker
        elif worker.resources and worker.allocation and only and not snapshot.live:
            latest[only.id] = worker
    return latest


def failed_in_a_row(allocations: Sequence[Allocation]) -> list[Allocation]:
    """The failures since the last allocation that worked."""
    failed: list[Allocation] = []
    for allocation in allocations:
        if allocation.state == "failed":
            failed.append(allocation)
        elif allocation.state in ("running", "finished"):
            failed = []
    return failed
