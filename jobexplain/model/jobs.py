"""Facts that every scheduler gives. A scheduler's folder subclasses `Job` and adds facts of its own."""

from collections.abc import Hashable
from datetime import datetime
from typing import Literal, Self

from msgspec import Struct

from jobexplain.model.fact import Fact

Phase = Literal["waiting", "starting", "running", "suspended", "ending", "ended"]
OTHER = "(other)"  # the owner of another user's job in a live report
_SENT_SIGNALS = {1, 2, 9, 10, 12, 15, 24}  # HUP, INT, KILL, USR1, USR2, TERM, XCPU


class Share(Struct, frozen=True, kw_only=True):
    """What a job holds on one host."""

    host: str
    place: str | None = None  # the queue instance or worker, where that is not the host itself
    state: str | None = None
    cpus: int | None = None
    memory: int | None = None
    gpus: int | None = None


class Job(Fact, frozen=True, kw_only=True):
    scheduler: str
    id: str | None  # None when a paste has lost it
    raw_id: str | None = None  # the number of an array task or component, as in cgroups and logs
    name: str | None = None
    owner: str | None = None
    state: str | None = None  # the scheduler's own word, in full
    phase: Phase | None = None
    failed: bool | None = None  # ended, and not well
    reason: str | None = None
    queue: str | None = None  # or partition
    hosts: tuple[str, ...] | None = None
    master_host: str | None = None
    shares: tuple[Share, ...] | None = None
    submitted: datetime | None = None
    started: datetime | None = None
    ended: datetime | None = None
    elapsed: float | None = None
    time_limit: float | None = None  # math.inf when unlimited
    cpus: int | None = None  # this and the next two are totals: asked for, or held once it runs
    memory: int | None = None
    gpus: int | None = None
    cpu_seconds: float | None = None
    exit_code: int | None = None
    signal: int | None = None
    stdout: str | None = None
    stderr: str | None = None

    @property
    def key(self) -> Hashable | None:
        return self.id

    @property
    def crashed(self) -> bool:
        """Whether it failed by its own doing, rather than on a signal that a scheduler or a person sends."""
        signal = self.signal or (self.exit_code or 0) - 128
        return bool(self.failed and (self.signal or 0 < (self.exit_code or 0) < 256)) and signal not in _SENT_SIGNALS

    def outdated(self, earlier: Self) -> frozenset[str]:
        if None in (self.phase, earlier.phase) or self.phase == earlier.phase:
            return frozenset()
        of_the_state = {"state", "reason", "failed", "elapsed", "ended", "exit_code", "signal"}
        if "waiting" in (self.phase, earlier.phase):
            return frozenset(of_the_state | {"hosts", "master_host", "shares", "started"})
        return frozenset(of_the_state)

    def answers_to(self, job_id: str) -> bool:
        """Whether a user who gives `job_id` means this job, as an array's ID means each of its tasks."""
        return job_id == self.id


class Link(Struct, frozen=True, kw_only=True):
    """A job's fate hangs on another job, which is then explained too."""

    scheduler: str
    job: str
    relation: str  # reads after the first job's ID: "waits for the success of", "runs inside"


class Event(Fact, frozen=True, kw_only=True):
    """Something that happened to a job or to hosts. Runs of one `text` fold into one row of the timeline."""

    time: datetime
    kind: str  # for rules
    text: str  # for people, without the host names: "powered up"
    scheduler: str | None = None
    job: str | None = None
    hosts: tuple[str, ...] = ()


class Clock(Fact, frozen=True, kw_only=True):
    """What the cluster's clock read when the text was made."""

    now: datetime
    utc_offset: float | None = None
