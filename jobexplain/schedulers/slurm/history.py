"""What accounting and the logs remember of a job: its steps, its earlier runs, and what happened to it."""

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from datetime import datetime
from signal import strsignal

from jobexplain.model.fact import Fact
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.text.values import parse_int

MOST_NODE_ENTRIES = 40


class JobStep(Fact, frozen=True, kw_only=True):
    job: str | None
    step: str  # "batch", "extern", "0"
    name: str | None = None
    state: str | None = None
    exit_code: int | None = None
    signal: int | None = None
    hosts: tuple[str, ...] | None = None
    nodes: int | None = None
    tasks: int | None = None
    cpu_seconds: float | None = None
    max_rss: int | None = None  # of its largest task

    @property
    def key(self) -> Hashable:
        return self.job, self.step


class EarlierRun(Fact, frozen=True, kw_only=True):
    """A run after which the job was requeued."""

    job: str
    state: str | None
    hosts: tuple[str, ...] | None
    elapsed: float | None


class LogEntry(Fact, frozen=True, kw_only=True):
    """A message of a daemon or of srun. Unlike an event, it may lack a time."""

    kind: str
    time: datetime | None = None
    job: str | None = None
    hosts: tuple[str, ...] = ()
    value: str | None = None  # an exit code, a UID, a drain reason or a path

    @property
    def exit_code(self) -> int | None:
        return parse_int(self.value) if self.kind in ("exited", "task exited") else None

    @property
    def signal(self) -> int | None:
        if self.kind == "task killed":
            return next((number for number in range(1, 32) if strsignal(number) == self.value), None)
        return parse_int(self.value) if self.kind == "signalled" else None


class Rejection(Fact, frozen=True, kw_only=True):
    """One line of what sbatch, srun or salloc said when it refused a job."""

    program: str
    message: str
    final: bool  # the summary that ends one refusal


class UserName(Fact, frozen=True, kw_only=True):
    uid: str
    name: str

    @property
    def key(self) -> Hashable:
        return self.uid


def steps_of(snapshot: Snapshot, job: SlurmJob) -> Sequence[JobStep]:
    return _steps(snapshot).get(job.id, ())


def earlier_runs(snapshot: Snapshot, job: SlurmJob) -> Sequence[EarlierRun]:
    return _runs(snapshot).get(job.id, ())


def logged(snapshot: Snapshot, job: SlurmJob, *kinds: str, ever: bool = False) -> list[LogEntry]:
    """The entries of these kinds about the job's latest run, or about any run."""
    entries = _entries(snapshot).get(job.id, [])
    starts = (index for index in reversed(range(len(entries))) if entries[index].kind == "started")
    return [entry for entry in entries[0 if ever else next(starts, 0) :] if entry.kind in kinds]


def logged_of_nodes(snapshot: Snapshot, hosts: Sequence[str], *kinds: str) -> list[LogEntry]:
    by_host = _node_entries(snapshot)
    entries = {id(entry): entry for host in hosts for entry in by_host.get(host, ()) if entry.kind in kinds}
    return sorted(entries.values(), key=lambda entry: (entry.line.capture, entry.line.number))


@derived
def _steps(snapshot: Snapshot) -> dict[str | None, list[JobStep]]:
    by_job = defaultdict(list)
    for step in snapshot.all(JobStep):
        by_job[step.job].append(step)
    return by_job


@derived
def _runs(snapshot: Snapshot) -> dict[str | None, list[EarlierRun]]:
    by_job: dict[str | None, list[EarlierRun]] = defaultdict(list)
    for run in snapshot.all(EarlierRun):
        by_job[run.job].append(run)
    return by_job


@derived
def _entries(snapshot: Snapshot) -> dict[str | None, list[LogEntry]]:
    """By the job's printed ID. What srun says names no job: it is about the only one, or the only one that failed."""
    jobs = snapshot.all(SlurmJob)
    suspects = [job for job in jobs if job.failed] or jobs
    printed = {job.raw_id: job.id for job in jobs if job.raw_id} | {
        None: suspects[0].id if len(suspects) == 1 else None
    }
    by_job = defaultdict(list)
    for entry in snapshot.all(LogEntry):
        if not entry.kind.startswith("node "):
            by_job[printed.get(entry.job, entry.job)].append(entry)
    return by_job


@derived
def _node_entries(snapshot: Snapshot) -> dict[str, deque[LogEntry]]:
    """Only the latest of each node, since every job on it looks through them."""
    by_host: dict[str, deque[LogEntry]] = defaultdict(lambda: deque(maxlen=MOST_NODE_ENTRIES))
    for entry in snapshot.all(LogEntry):
        for host in entry.hosts if entry.kind.startswith("node ") else ():
            by_host[host].append(entry)
    return by_host
