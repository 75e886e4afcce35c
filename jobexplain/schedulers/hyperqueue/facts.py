"""What HyperQueue tells. Its own times are UTC, so each field that holds one ends in `_utc`."""

import math
from collections.abc import Hashable, Mapping
from datetime import datetime
from typing import Literal, Self

from msgspec import Struct

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.model.jobs import Job

NAME = "hyperqueue"
ALL = math.inf  # the amount of a request for all of a resource
TASK_STATES = ("running", "waiting", "failed", "aborted", "canceled", "finished")  # the first present is the job's

Listed = Literal["jobs", "workers", "queues"]
Amounts = Mapping[str, float]  # by resource, in HyperQueue's units: `mem` is MiB


class Variant(Struct, frozen=True, kw_only=True):
    """One way to run a task. Variants that ask the same are equal, wherever they were read."""

    amounts: tuple[tuple[str, float], ...] = ()
    nodes: int = 0  # 0 for a task on one worker
    time: float | None = None  # the time request, 0 without one; the job and task tables do not show it
    strict: bool = False  # must lie within the fewest sockets


class Request(Struct, frozen=True, kw_only=True):
    variants: tuple[Variant, ...]
    line: Line
    time_line: Line | None = None
    priority: int | None = None
    time_limit: float | None = None


class HqJob(Job, frozen=True, kw_only=True):
    scheduler: str = NAME
    counts: Mapping[str, int] | None = None  # tasks by state
    requests: tuple[Request, ...] | None = None  # one for each array, and one for each task of a graph
    typed: Request | None = None  # as the `hq submit` command gave it
    graph: bool | None = None  # its tasks may depend on each other
    cancel_reason: str | None = None
    max_fails: int | None = None
    submitted_utc: datetime | None = None
    ended_utc: datetime | None = None
    makespan: float | None = None  # since it was submitted

    @property
    def key(self) -> Hashable | None:
        """Outputs that have lost the ID are taken for one job's, but each `hq submit` is a job of its own."""
        return self.id or (None if self.typed else "")

    def outdated(self, earlier: Self) -> frozenset[str]:
        changed = self.state is not None and self.state != earlier.state
        return super().outdated(earlier) | ({"counts", "makespan", "ended_utc"} if changed else set())


class Task(Fact, frozen=True, kw_only=True):
    job: str | None
    id: int
    state: str | None = None
    workers: tuple[int, ...] | None = None
    hosts: tuple[str, ...] | None = None  # the tables name a task's workers by host
    started_utc: datetime | None = None
    ended_utc: datetime | None = None
    error: str | None = None
    stderr: str | None = None
    request: Request | None = None
    explained: Request | None = None  # as `hq task explain` gave it
    dependencies: tuple[int, ...] | None = None
    unfinished_dependencies: int | None = None
    called_ready: bool | None = None  # by the sentence that `hq task explain` gets the wrong way round

    @property
    def key(self) -> Hashable:
        return self.job, self.id

    def outdated(self, earlier: Self) -> frozenset[str]:
        restarted = self.state == "waiting" and earlier.state != "waiting"
        return frozenset({"workers", "hosts", "started_utc"} if restarted else ())


class Worker(Fact, frozen=True, kw_only=True):
    id: int | None  # None for an `hq worker start` command
    connected: bool | None = None
    end_reason: str | None = None  # in lower case: "idle timeout"
    host: str | None = None
    group: str | None = None
    resources: Amounts | None = None  # all that it has
    some_resources: Amounts | None = None  # it may have others
    time_limit: float | None = None  # math.inf without one
    idle_timeout: float | None = None  # math.inf without one
    least_use: float | None = None  # --min-utilization
    manager: str | None = None  # "slurm" or "pbs"
    allocation: str | None = None
    started_utc: datetime | None = None
    ended_utc: datetime | None = None
    last_task_utc: datetime | None = None
    ran_tasks: bool | None = None
    assigned_tasks: int | None = None
    running_tasks: int | None = None
    remaining: float | None = None  # this and the next as `hq task explain` gave them
    group_size: int | None = None

    @property
    def key(self) -> Hashable | None:
        return self.id

    @property
    def label(self) -> str:
        """`worker 3 on n12`."""
        return ("the worker" if self.id is None else f"worker {self.id}") + (f" on {self.host}" if self.host else "")


class Queue(Fact, frozen=True, kw_only=True):
    """An allocation queue: it submits batch jobs that start workers."""

    id: int | None
    paused: bool | None = None
    manager: str | None = None
    time_limit: float | None = None  # of its workers
    workers_per_allocation: int | None = None
    most_workers: int | None = None
    resources: Amounts | None = None  # as its first worker reported them
    some_resources: Amounts | None = None  # as its options declare them
    group: str | None = None
    batch_arguments: tuple[str, ...] | None = None
    gave_up: str | None = None  # why the server paused it: "too many failed submissions"
    refusal: str | None = None  # what sbatch or qsub last answered
    removed: bool | None = None

    @property
    def key(self) -> Hashable | None:
        return self.id

    def outdated(self, earlier: Self) -> frozenset[str]:
        return frozenset({"gave_up", "refusal"} if earlier.paused and self.paused is False else ())

    @property
    def label(self) -> str:
        return "the allocation queue" if self.id is None else f"allocation queue {self.id}"


class Allocation(Fact, frozen=True, kw_only=True):
    id: str  # the batch job's
    queue: int | None = None
    state: str | None = None  # queued, running, finished or failed
    workers: int | None = None
    folder: str | None = None

    @property
    def key(self) -> Hashable:
        return self.id


class Inventory(Fact, frozen=True, kw_only=True):
    """A whole list, so that what it does not name is not there."""

    of: Listed
    ids: frozenset[str]

    @property
    def key(self) -> Hashable:
        return self.of


class Server(Fact, frozen=True, kw_only=True):
    version: tuple[int, int] | None = None
    folder: str | None = None  # as the commands name it
    owner: str | None = None
    refusal: str | None = None  # why a client or a worker could not reach it

    @property
    def key(self) -> Hashable:
        return NAME


class LogEntry(Fact, frozen=True, kw_only=True):
    time_utc: datetime
    text: str | None = None  # for the timeline; None for a line that only tells the time


def state_of(counts: Mapping[str, int]) -> str:
    """A job's state, as `hq job list` derives it from its tasks."""
    return next((state for state in TASK_STATES if counts.get(state)), "finished").upper()
