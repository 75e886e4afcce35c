"""What Grid Engine says about jobs."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, Self

from msgspec import structs

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.model.jobs import Job, Phase
from jobexplain.schedulers.gridengine.names import NAME, task_ranges
from jobexplain.schedulers.gridengine.remarks import Remark

STATE = r"(?:[dEhR]{0,4}(?:qw|wq|[rtsSTqw]{1,3})|z)"
_PHASE_LETTERS: tuple[tuple[str, Phase], ...] = (
    ("z", "ended"),
    ("d", "ending"),
    ("qw", "waiting"),
    ("sST", "suspended"),
    ("t", "starting"),
    ("r", "running"),
)
_MOST_TELLING_FIRST = ("waiting", "ending", "suspended", "starting", "running", "ended", None)


def phase_of(state: str) -> Phase | None:
    return next((phase for letters, phase in _PHASE_LETTERS if any(letter in state for letter in letters)), None)


def signal_in(exit_status: int | None) -> int | None:
    return exit_status - 128 if exit_status and 128 < exit_status <= 192 else None


class GridJob(Job, frozen=True, kw_only=True):
    """A job; some tasks of an array, with an ID such as `7.3-9:1`; or an array as a whole, under its number."""

    scheduler: str = NAME
    number: str | None
    tasks: str | None = None
    is_array: bool | None = None
    listed_parts: tuple[str, ...] | None = None  # of an array: the IDs in the latest full listing
    priority: float | None = None
    failure: int | None = None  # qacct's `failed`
    failure_text: str | None = None
    deleted_by: str | None = None
    peak_memory: float | None = None

    @property
    def key(self) -> Hashable:
        return self.id or ""

    def answers_to(self, job_id: str) -> bool:
        number, _, task = job_id.partition(".")
        if number != self.number or not task or task == self.tasks:
            return number == self.number
        if not re.fullmatch(r"\d{1,10}", task):
            return False
        if self.tasks is None:
            return task == "1" and not self.is_array  # logs and spool folders call a plain job's only task 1
        return any(int(task) in span for span in task_ranges(self.tasks))

    def joined(self, earlier: Self) -> Self:
        if self.failure and "E" in (earlier.state or ""):  # accounting has a record of a job that still waits in Eqw
            return Job.joined(earlier, self)
        job = self
        if job.state is None and job.phase == "running" and earlier.phase in ("starting", "suspended", "ending"):
            job = structs.replace(job, phase=earlier.phase)  # `qstat -j` tells only that the job has started
        job = Job.joined(job, earlier)
        if job.hosts is None:
            return job
        # One listing names the master, and another the hosts.
        known = [share.host for share in job.shares] if job.shares else [*self._still_held(earlier), *job.hosts]
        return structs.replace(job, hosts=master_first(job.master_host, known))

    def _still_held(self, earlier: Self) -> tuple[str, ...]:
        return () if self.is_array or "hosts" in self.outdated(earlier) else earlier.hosts or ()


def master_first(master: str | None, hosts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, [master, *hosts])))


def with_whole_arrays(jobs: Iterable[GridJob], listed_in_full: bool = False) -> Iterator[GridJob]:
    """The jobs, and for the tasks of each array one more that stands for them all."""
    arrays: dict[str | None, list[GridJob]] = defaultdict(list)
    for job in jobs:
        yield job
        if job.tasks:
            arrays[job.number].append(job)
    for number, parts in arrays.items():
        lead = min(parts, key=lambda part: (_MOST_TELLING_FIRST.index(part.phase), not part.failed))
        shown = ("line", "name", "owner", "state", "phase", "failed", "queue", "submitted", "started", "ended")
        fields: dict[str, Any] = {name: getattr(lead, name) for name in shown}
        active = [part for part in parts if part.phase != "ended"] or parts
        yield GridJob(
            id=number,
            number=number,
            is_array=True,
            listed_parts=tuple(part.id or "" for part in parts) if listed_in_full else None,
            hosts=master_first(None, (host for part in active for host in part.hosts or ())) or None,
            **fields,
        )


class OfOneJob(Fact, frozen=True, kw_only=True):
    """Holds for all tasks of a job. `number` is None when a paste has lost it."""

    number: str | None

    @property
    def key(self) -> Hashable:
        return self.number or ""


class Request(OfOneJob, frozen=True, kw_only=True):
    """What the job was submitted with. An empty value means that it asked for none."""

    resources: Mapping[str, str] | None = None  # hard requests
    queues: tuple[str, ...] | None = None
    master_queues: tuple[str, ...] | None = None
    pe: str | None = None
    slots: str | None = None  # with `pe`: "4", "2-8"
    project: str | None = None
    group: str | None = None
    predecessors: tuple[str, ...] | None = None  # -hold_jid, as far as they have not ended
    array_predecessors: tuple[str, ...] | None = None  # -hold_jid_ad
    start_after: datetime | None = None
    reservation: str | None = None  # -ar
    reserves: bool | None = None  # -R y
    most_tasks_at_once: int | None = None
    folder: str | None = None


class Remarks(OfOneJob, frozen=True, kw_only=True):
    """The scheduler's own words on the job."""

    scheduling: tuple[Remark, ...] | None = None
    errors: tuple[Line, ...] | None = None
    fails_when_empty: bool | None = None  # `-w v` found no queue, and it assumes an empty cluster


class Hold(Fact, frozen=True, kw_only=True):
    job: str
    kind: str  # "user", "operator" or "system"

    @property
    def key(self) -> Hashable:
        return self.job, self.kind


class Logged(Fact, frozen=True, kw_only=True):
    """What a messages file or a mail says about the end of one task."""

    number: str
    task: str
    exceeded: str | None = None  # "h_vmem"
    limit: float | None = None
    used: float | None = None
    stage: str | None = None  # the words of qacct's `failed`
    because: str | None = None
    host: str | None = None
    deleted_by: str | None = None

    @property
    def key(self) -> Hashable:
        return self.number, self.task


class Rejection(Fact, frozen=True, kw_only=True):
    """qsub refused a job."""

    message: str
