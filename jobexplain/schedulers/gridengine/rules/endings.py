"""Works out why a job ended, from qacct's `failed` and `exit_status`, its limits and the daemons' messages."""

import math
import re
import signal

from msgspec import Struct

from jobexplain.model.findings import Cause, Confidence
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.gridengine.fit.usage import limit_of, memory_limit
from jobexplain.schedulers.gridengine.jobs import GridJob, Logged
from jobexplain.schedulers.gridengine.lookup import logged_of, request_of

# The values of `failed`, from sge_status(5).
_NOT_STARTED = {1, 3, 4, 5, 6, 7, 8, 9, 10, 11, 26, 27, 28, 29, 31, 32, 33, 34, 35, 36, 38}
_HOST_FAILED = {18, 19, 20, 21, 22}
_RESCHEDULED = {24, 25}
_OVER_A_LIMIT = 37
_SIGNALLED = {17, 100}
# The same, as logs and mails word them.
_STAGES = (
    (r"enforced h_rt, ", _OVER_A_LIMIT),
    (r"assumedly after job|through signal", 100),
    (r"before writing exit_status|shepherd returned|recognizing job|unexpected error file", 19),
    (r"migrating|rescheduling", 25),
    (r"application error", 30),
    (r"epilog|pestop", 15),
    (r"", 1),
)
_TIME_LIMITS = ("h_rt", "s_rt", "d_rt", "h_cpu", "s_cpu")
_WARNING_SIGNALS = {signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU}
_ROUND_SECONDS, _KILL_DELAY_SECONDS = 600, 5


class Ending(Struct, frozen=True):
    cause: Cause
    confidence: Confidence
    resource: str | None = None  # the limit that it ran into
    limit: float | None = None


def ending_of(snapshot: Snapshot, job: GridJob) -> Ending | None:
    """None for a job that is not known to have ended."""
    logged = logged_of(snapshot, job)
    if job.phase != "ended" and not (job.phase is None and logged):
        return None
    failure, sent = failure_of(job, logged), signal_of(job, logged)
    named = re.search(r"execd enforced (\w+) limit", job.failure_text or (logged and logged.stage) or "")
    if resource := named[1] if named else logged and (job.failed is not False) and logged.exceeded:
        return _over(snapshot, job, resource, "certain", logged.limit if logged else None)
    if job.deleted_by or (logged and logged.deleted_by):
        return Ending("cancelled", "certain")
    if failure in _NOT_STARTED:
        return Ending("launch_failed", "certain")
    if failure in _HOST_FAILED or failure in _RESCHEDULED:
        return Ending("node_failure", "likely") if failure in _HOST_FAILED else Ending("preempted", "likely")
    if not (failure or job.failed):
        return Ending("healthy", "likely") if job.exit_code == 0 else Ending("unknown", "possible")
    return _at_a_limit(snapshot, job, failure, sent) or _by_itself(snapshot, job, failure, sent)


def failure_of(job: GridJob, logged: Logged | None) -> int | None:
    if job.failure is None and logged and logged.stage:
        return next(code for words, code in _STAGES if re.search(words, logged.stage))
    return job.failure


def signal_of(job: GridJob, logged: Logged | None) -> int | None:
    named = re.search(r"died through signal \w+ \((\d{1,2})\)", (logged and logged.because) or "")
    return job.signal or (int(named[1]) if named else None)


def _over(
    snapshot: Snapshot, job: GridJob, resource: str, confidence: Confidence, limit: float | None = None
) -> Ending:
    if resource in _TIME_LIMITS:
        return Ending("timeout", confidence, resource, limit or limit_of(snapshot, job, resource))
    return Ending("out_of_memory", confidence, resource, limit or memory_limit(snapshot, job, resource))


def _at_a_limit(snapshot: Snapshot, job: GridJob, failure: int | None, sent: int | None) -> Ending | None:
    """Grid Engine has one code for three limits, and older versions have none, so the figures must tell."""
    enforced = failure == _OVER_A_LIMIT
    kinds = "h" if enforced or sent == signal.SIGKILL else "sh" if sent in _WARNING_SIGNALS else ""
    for kind in kinds:
        for resource, used, slots in ((f"{kind}_rt", job.elapsed, 1), (f"{kind}_cpu", job.cpu_seconds, job.cpus or 1)):
            if used is not None and (limit := limit_of(snapshot, job, resource)) and used >= limit * slots - 1:
                return _over(snapshot, job, resource, "certain" if enforced else "likely")
    for resource in ("h_vmem", "s_vmem"):
        limit = memory_limit(snapshot, job, resource)
        if limit and (job.peak_memory or 0) >= limit * snapshot.thresholds.high_memory_share:
            return _over(snapshot, job, resource, "certain" if enforced else "likely" if kinds else "possible")
        if kinds and not job.cpus and (job.peak_memory or 0) >= (limit_of(snapshot, job, resource) or math.inf):
            return _over(snapshot, job, resource, "possible")  # the limit is for each slot, and slots are not shown
    return _at_an_unseen_limit(snapshot, job, enforced) if kinds == "h" else None


def _at_an_unseen_limit(snapshot: Snapshot, job: GridJob, enforced: bool) -> Ending | None:
    """People choose round time limits, while memory runs out at any moment."""
    if job.elapsed is None:
        return Ending("unknown", "possible") if enforced else None
    if limit_of(snapshot, job, "h_rt"):
        return _over(snapshot, job, "h_vmem", "likely") if enforced else None
    if job.elapsed >= _ROUND_SECONDS and job.elapsed % _ROUND_SECONDS <= _KILL_DELAY_SECONDS:
        return _over(snapshot, job, "h_rt", "likely")
    return _over(snapshot, job, "h_vmem", "possible") if enforced else None


def _by_itself(snapshot: Snapshot, job: GridJob, failure: int | None, sent: int | None) -> Ending:
    """qdel leaves no mark but SIGKILL, so it is inferred only where the job's limits are known and were not near."""
    if sent == signal.SIGKILL and failure in _SIGNALLED and request_of(snapshot, job).resources is not None:
        return Ending("cancelled", "likely" if snapshot.live else "possible")
    plain = job.exit_code and sent != signal.SIGKILL and sent not in _WARNING_SIGNALS
    return Ending("exit_code", "certain" if plain else "likely")
