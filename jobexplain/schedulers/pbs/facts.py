"""What PBS says of jobs and nodes. A job's ID is its number: qstat cuts the server's name short."""

import re
from collections.abc import Hashable
from datetime import datetime
from typing import Self

from msgspec import Struct

from jobexplain.model.fact import Fact
from jobexplain.model.jobs import Job, Phase

NUMBER = r"\d{1,12}+(?:\[\d{0,9}+\])?"
PHASES: dict[str, Phase] = {
    **dict.fromkeys("QHWTM", "waiting"),
    **dict.fromkeys("RB", "running"),
    **dict.fromkeys("SU", "suspended"),
    "E": "ending",
    **dict.fromkeys("CFX", "ended"),
}
_OUT_OF_SERVICE = ("down", "offline", "unknown", "state-unknown", "stale", "maintenance", "unresolvable")


def job_number(text: str | None) -> str | None:
    """`41[2]` for `41[2].server`."""
    return number[0] if (number := re.match(NUMBER, text or "")) else None


class Chunk(Struct, frozen=True):
    """What a job needs on one node, and how many times."""

    count: int
    cpus: int | None
    memory: int | None
    gpus: int | None


class PbsJob(Job, frozen=True, kw_only=True):
    scheduler: str = "pbs"
    torque: bool | None = None  # its exit statuses differ from those of PBS Pro and OpenPBS
    comment: str | None = None
    logged_reason: str | None = None  # the scheduler's log words a comment differently
    never_runs: bool | None = None
    holds: str | None = None  # u for the user's, o for an operator's, s for the system's
    depend: str | None = None
    not_before: datetime | None = None
    estimated_start: datetime | None = None
    run_count: int | None = None
    request: str | None = None  # as qsub takes it: `select=2:ncpus=8` or `nodes=2:ppn=8`
    chunk: Chunk | None = None
    scattered: bool | None = None  # each chunk needs a node of its own
    node_count: int | None = None
    memory_used: int | None = None
    exit_status: int | None = None
    notice: str | None = None  # what a mail or a log says about its end

    @property
    def key(self) -> Hashable:
        """Fragments that have lost their ID are taken for one job's."""
        return self.id or ""

    def outdated(self, earlier: Self) -> frozenset[str]:
        if None not in (self.phase, earlier.phase) and self.phase != earlier.phase:
            of_the_phase = {"comment", "logged_reason", "never_runs", "holds", "estimated_start"}
            return (
                super().outdated(earlier)
                | of_the_phase
                | (set() if self.phase == "ended" else {"exit_status", "notice"})
            )
        changed = self.state and earlier.state and self.state != earlier.state
        return frozenset({"comment", "holds"} if changed else ())

    def answers_to(self, job_id: str) -> bool:
        number = job_number(job_id)
        return number is not None and (number == self.id or number.removesuffix("[]") == self.array)

    @property
    def array(self) -> str:
        return (self.id or "").partition("[")[0]

    @property
    def dependencies(self) -> list[tuple[str, str]]:
        """Each job that it waits for, with the condition. PBS lists the reverse links, `before...`, too."""
        return [
            (condition, number)
            for condition, jobs in re.findall(r"(?:^|,) ?(after\w*+):([^,]*+)", self.depend or "")
            for number in re.findall(rf"(?:^|(?<!\\):)({NUMBER})", jobs)
        ]


class Kill(Fact, frozen=True, kw_only=True):
    """A line that PBS wrote into a job's error file as it ended the job."""

    job: str | None
    text: str


class Refusal(Fact, frozen=True, kw_only=True):
    """What qsub said instead of giving a job ID."""

    text: str


class PbsQueue(Fact, frozen=True, kw_only=True):
    name: str
    started: bool  # its jobs may run

    @property
    def key(self) -> Hashable:
        return self.name


class PbsNode(Fact, frozen=True, kw_only=True):
    name: str
    state: str | None = None
    note: str | None = None
    queue: str | None = None  # the only one that it serves
    cpus: int | None = None
    free_cpus: int | None = None
    memory: int | None = None
    free_memory: int | None = None
    gpus: int | None = None
    free_gpus: int | None = None

    @property
    def key(self) -> Hashable:
        return self.name

    def outdated(self, earlier: Self) -> frozenset[str]:
        return frozenset({"note", "free_cpus", "free_memory", "free_gpus"} if self.state != earlier.state else ())

    @property
    def is_out(self) -> bool:
        return any(state.lower() in _OUT_OF_SERVICE for state in (self.state or "").split(","))
