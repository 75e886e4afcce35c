"""Settles how a job ended, from its state, its steps and the logs."""

from collections.abc import Iterator

from msgspec import Struct, structs

from jobexplain.model.capture import Line
from jobexplain.model.findings import Cause, Confidence
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.ended.usage import usage_of
from jobexplain.schedulers.slurm.history import LogEntry, logged, steps_of
from jobexplain.schedulers.slurm.jobs import SlurmJob

KILLED = 9
CANNOT_OPEN_OUTPUT = 53  # no real signal: slurmstepd's own error number, cut to fit an exit status

_BY_STATE: dict[str | None, Cause] = {
    "OUT_OF_MEMORY": "out_of_memory",
    "TIMEOUT": "timeout",
    "DEADLINE": "timeout",
    "NODE_FAIL": "node_failure",
    "BOOT_FAIL": "node_failure",
    "PREEMPTED": "preempted",
}
_BY_REASON: dict[str | None, Cause] = {"NodeDown": "node_failure", "OutOfMemory": "out_of_memory"}
_STATES = {"timeout": "TIMEOUT", "preempted": "PREEMPTED"}  # by the kind of a log's entry
_FAILURES = ("out of memory", "lost node", "no output file", "not launched", "task exited", "task killed")


class Ending(Struct, frozen=True):
    cause: Cause
    confidence: Confidence
    lines: tuple[Line, ...] = ()


def ended_by(snapshot: Snapshot, cause: Cause) -> Iterator[tuple[SlurmJob, Ending]]:
    for job in _subjects(snapshot):
        if (ending := ending_of(snapshot, job)) and ending.cause == cause:
            yield job, ending


def ending_of(snapshot: Snapshot, job: SlurmJob) -> Ending | None:
    """None unless it ended badly. Every rule asks, so the answer is kept, and with it the job whose `id` is the key."""
    settled = _settled(snapshot)
    if id(job) not in settled:
        settled[id(job)] = job, _ending(snapshot, job)
    return settled[id(job)][1]


@derived
def _settled(snapshot: Snapshot) -> dict[int, tuple[SlurmJob, Ending | None]]:
    return {}


def _ending(snapshot: Snapshot, job: SlurmJob) -> Ending | None:
    if not job.failed and not (job.state is None and job.phase != "waiting" and logged(snapshot, job, *_FAILURES)):
        return None
    sure: Confidence = "likely" if job.hearsay else "certain"
    if job.state in _BY_STATE:
        return Ending(_BY_STATE[job.state], sure)
    if job.state == "FAILED" and job.reason in _BY_REASON:
        return Ending(_BY_REASON[job.reason], "likely", (job.at("reason"),))
    if signs := memory_kills(snapshot, job):
        return Ending("out_of_memory", "likely", signs)
    memory_share = usage_of(snapshot, job).memory_share or 0
    if job.state == "CANCELLED":
        if memory_share > 1 and job.cancelled_by in (None, "0"):  # as Slurm recorded such a kill before 17.11
            return Ending("out_of_memory", "possible")
        return Ending("dependency_failed" if job.reason == "DependencyNeverSatisfied" else "cancelled", sure)
    if lost := logged(snapshot, job, "lost node"):
        return Ending("node_failure", "likely", (lost[-1].line,))
    unlaunched = tuple(entry.line for entry in logged(snapshot, job, "no output file", "not launched"))
    # Before 23.02 the reason JobLaunchFailure was given for every signal.
    if unlaunched or job.signal == CANNOT_OPEN_OUTPUT or (job.reason == "JobLaunchFailure" and not job.signal):
        return Ending("launch_failed", "likely", unlaunched)
    if memory_share >= snapshot.thresholds.high_memory_share and signal_of(job) == KILLED:
        return Ending("out_of_memory", "likely")
    return Ending("exit_code", "likely")


def memory_kills(snapshot: Snapshot, job: SlurmJob) -> tuple[Line, ...]:
    """The step `extern` runs none of the script, and some versions of Slurm mark it although nothing was killed."""
    killed = (step for step in steps_of(snapshot, job) if step.state == "OUT_OF_MEMORY")
    steps = (step.line for step in killed if job.failed or not step.step.startswith("ex"))
    return (*steps, *(entry.line for entry in logged(snapshot, job, "out of memory")))


def signal_of(job: SlurmJob) -> int | None:
    """A shell reports a signal that ended its last command as 128 plus the number."""
    return job.signal or (job.exit_code - 128 if job.exit_code and 128 < job.exit_code < 160 else None)


def _subjects(snapshot: Snapshot) -> list[SlurmJob]:
    """What srun says names no job, yet tells of one."""
    if snapshot.live or snapshot.all(SlurmJob):
        return snapshot.subjects(SlurmJob)
    entries = snapshot.all(LogEntry)
    entry = next((entry for kinds in (_STATES, _FAILURES) for entry in entries if entry.kind in kinds), None)
    if entry is None:
        return []
    state = _STATES.get(entry.kind)
    job = SlurmJob(line=entry.line, id=None, state=state, failed=bool(state), hosts=entry.hosts or None, hearsay=True)
    return [structs.replace(job, exit_code=entry.exit_code, signal=entry.signal)]
