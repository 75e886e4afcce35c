"""What a scheduler's folder provides. Nothing above it knows which scheduler answered."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from jobexplain.model.capture import Capture
from jobexplain.model.fact import Fact
from jobexplain.model.findings import Step
from jobexplain.model.jobs import Job, Link
from jobexplain.model.outcome import Outcome
from jobexplain.model.report import FitTable
from jobexplain.model.rule import Rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.session import Session
from jobexplain.text.block import Reader


@dataclass(frozen=True)
class Probe:
    """One run of the node probe. `arguments` say whose processes it lists; see probe.sh."""

    host: str
    arguments: tuple[str, ...]


@dataclass(frozen=True)
class Found:
    """What a look-up learned, beyond its captures."""

    owner: str
    probes: Sequence[Probe] = ()  # the master first
    elsewhere: Sequence[Link] = ()  # jobs of another scheduler on the same cluster, to look up too


@dataclass(frozen=True)
class Checked:
    outcomes: Sequence[Outcome]
    probes: Sequence[Probe] = ()  # one for each node that is up


@dataclass(frozen=True, kw_only=True)
class Collector:
    """The live side. Each function only reads, and leaves its captures in the session."""

    job_id: str  # a pattern for every ID that a user may give
    look_up: Callable[[Session, str], Found]  # calls `session.admit` as soon as it knows the owner
    list_jobs: Callable[[Session, str, timedelta], None]  # a user's current jobs, and those that ended that recently
    survey: Callable[[Session, timedelta], None]  # everyone's, in a fixed number of queries
    probes: Callable[[Snapshot, Job], Sequence[Probe]]  # for a running job that a survey found
    # Of a survey's captures, what is needed to explain these jobs.
    narrow: Callable[[Sequence[Capture], Sequence[Job]], Sequence[Capture]] = lambda captures, jobs: captures
    anonymise: Callable[[Capture, str], Capture]  # takes out all users but this one, and keeps the line numbers
    checks: Callable[[Session], Checked]  # whether look-ups can work, and what they cannot see


@dataclass(frozen=True, kw_only=True)
class Scheduler:
    name: str
    title: str
    readers: Sequence[Reader] = ()
    complaints: Mapping[str, Meaning] = field(default_factory=dict)  # its own errors, by pattern; see complaints.py
    complete: Callable[[Snapshot], Iterable[Fact]] = lambda snapshot: ()  # what only several outputs together tell
    rules: Sequence[Rule] = ()
    links: Callable[[Snapshot, Job], Iterable[Link]] = lambda snapshot, job: ()
    fit: Callable[[Snapshot, Job], Iterable[FitTable]] = lambda snapshot, job: ()
    next_steps: Callable[[str | None], Iterable[Step]] = lambda job_id: ()  # when no finding has better ones
    collector: Collector | None = None
