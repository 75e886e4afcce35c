"""Jobs that have ended."""

import math
import signal
from collections.abc import Iterator
from typing import Any

from jobexplain.model.findings import Cause, Finding, Fix
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.gridengine.amounts import spell_amount
from jobexplain.schedulers.gridengine.fit.usage import limit_of, memory_limit
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.lookup import logged_of, request_of
from jobexplain.schedulers.gridengine.paths import with_output
from jobexplain.schedulers.gridengine.rules.endings import Ending, ending_of, failure_of, signal_of
from jobexplain.schedulers.gridengine.rules.errors import Trouble, trouble_in
from jobexplain.schedulers.gridengine.rules.subjects import accounting_step, finding, label, subjects
from jobexplain.schedulers.output.tail import tail_steps
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_count, say_duration, say_share, say_signal, say_size

_OWN_FAULTS = {
    26: "its input or output file could not be opened",
    27: "its shell was not found on the host; check `-S`, and that the script has no Windows line ends",
    28: "the host could not enter its working directory",
}
_EXIT_CODES = {
    126: "a command was found but could not be run",
    127: "a command was not found",
    100: "Grid Engine takes that as a request to stop the job in an error state",
}
_KILLED = {"certain": "was killed", "likely": "was most likely killed", "possible": "may have failed"}
_MORE = 1.5  # for the next run's request
_JUDGED_AFTER_SECONDS = 600


def _ended(snapshot: Snapshot, *causes: Cause) -> Iterator[tuple[GridJob, Ending]]:
    def alike(job: GridJob) -> tuple[object, ...]:
        ending = ending_of(snapshot, job)
        return ending and (ending.cause, ending.resource), job.failure, job.exit_code

    for job in subjects(snapshot, "ended", None, alike=alike):
        if (ending := ending_of(snapshot, job)) and ending.cause in causes:
            yield job, ending


def _finding(
    snapshot: Snapshot, job: GridJob, ending: Ending, says: str, detail: str, *cited: str, **fields: Any
) -> Finding:
    logged = logged_of(snapshot, job)
    lines = [logged.at(field) for field in ("exceeded", "because", "deleted_by")] if logged else []
    lines += [job.at(field) for field in ("failure", "exit_code", *cited)]
    code = f"`failed {job.failure} : {job.failure_text}` and " if job.failure else ""
    record = f" Its record says {code}`exit_status {job.exit_code}`." if job.exit_code is not None else ""
    defaults = {
        "action": "user",
        "hosts": _hosts(snapshot, job),
        "cause": ending.cause,
        "confidence": ending.confidence,
    }
    return finding(
        snapshot, job, lines, title=f"{label(job)} {says}.", detail=f"{detail}{record}".strip(), **defaults | fields
    )


def _hosts(snapshot: Snapshot, job: GridJob) -> tuple[str, ...]:
    logged = logged_of(snapshot, job)
    return job.hosts or ((logged.host,) if logged and logged.host else ())


def _where(snapshot: Snapshot, job: GridJob) -> str:
    hosts = fold(_hosts(snapshot, job))
    return f" on {hosts}" if 0 < len(hosts) < 80 else ""


def _after(job: GridJob) -> str:
    return "" if job.elapsed is None else f" after {say_duration(job.elapsed)}" if job.elapsed >= 1 else " at once"


@rule("gridengine.not-started", "Could not be started")
def not_started(snapshot: Snapshot) -> Iterator[Finding]:
    """The host could not start the job, so its script never ran, although `exit_status` is 0.

    qacct's `failed` names the step. The working directory, the output files and the shell are the owner's to mend:
    each must exist on the host, and /tmp is not shared. A failed prolog or spool folder is for an administrator.
    """
    for job, ending in _ended(snapshot, "launch_failed"):
        logged, request = logged_of(snapshot, job), request_of(snapshot, job)
        failure = failure_of(job, logged)
        if logged and logged.because:
            trouble = trouble_in(logged.because)
        elif failure in _OWN_FAULTS:
            folder = f" {request.folder}" if failure == 28 and request.folder else ""
            trouble = Trouble(_OWN_FAULTS[failure] + folder, remedy="Use paths that exist on every host")
        else:
            trouble = Trouble(
                f"the host failed `{job.failure_text}`", "admin", "Have an administrator look at the host"
            )
        fix = Fix(trouble.action, f"{trouble.remedy}, then submit the job again.", trouble.command)
        says = f"never started{_where(snapshot, job)}, because {trouble.says}"
        root = f"host {fold(_hosts(snapshot, job))}" if trouble.action == "admin" else f"job {job.number}"
        detail = "Its script did not run at all."
        yield _finding(snapshot, job, ending, says, detail, action=trouble.action, fixes=(fix,), root=root)


@rule("gridengine.time-limit", "Ran out of time")
def time_limit(snapshot: Snapshot) -> Iterator[Finding]:
    """The job was killed at its limit on run time (`h_rt`, `s_rt`) or on CPU time (`h_cpu`).

    The limit is the job's own request, or else its queue's. All work that was not saved is lost. Ask for more time,
    or have the program save its state and go on in a later job.
    """
    for job, ending in _ended(snapshot, "timeout"):
        limit = f" of {say_duration(ending.limit)}" if ending.limit else ""
        kind = "CPU time" if "cpu" in (ending.resource or "") else "time"
        known = ending.limit or job.elapsed
        more = (
            f"#$ -l {ending.resource}={spell_amount('time', math.ceil(known * 2 / 60) * 60)}"
            if known and known < math.inf
            else None
        )
        fix = Fix(
            "user", "Ask for more time in the script, within the queue's limit. It may wait longer to start.", more
        )
        says = f"{_KILLED[ending.confidence]}{_after(job)} at its {kind} limit{limit} (`{ending.resource}`)"
        yield _finding(
            snapshot,
            job,
            ending,
            says,
            "Work that it had not saved is lost.",
            "elapsed",
            fixes=(fix,),
            root=ending.resource,
        )


@rule("gridengine.memory-limit", "Ran out of memory")
def out_of_memory(snapshot: Snapshot) -> Iterator[Finding]:
    """The job was killed, or failed, at its memory limit.

    `h_vmem` counts virtual memory, which for Java and threaded libraries is far more than they really use. It is
    asked for each slot. `maxvmem` is sampled, so it can miss the last peak. Ask for more, or use less.
    """
    for job, ending in _ended(snapshot, "out_of_memory"):
        logged = logged_of(snapshot, job)
        peak = (logged and logged.used) or job.peak_memory
        limit = f" of {say_size(ending.limit)}" if ending.limit else ""
        used = f", having reached {say_size(peak)}" if peak else ""
        known = max(ending.limit or 0, peak or 0) * _MORE / (job.cpus or 1)
        more = f"#$ -l {ending.resource}={spell_amount('size', math.ceil(known / 2**28) * 2**28)}" if known else None
        fix = Fix(
            "user", "Ask for more memory in the script; the figure is for each slot. It may wait longer to start.", more
        )
        says = f"{_KILLED[ending.confidence]}{_after(job)} at its memory limit{limit} (`{ending.resource}`){used}"
        detail = "It may need more than it had reached when it was stopped."
        yield _finding(snapshot, job, ending, says, detail, "peak_memory", fixes=(fix,), root=ending.resource)


@rule("gridengine.ended-from-outside", "Deleted, rescheduled or lost with its host")
def ended_from_outside(snapshot: Snapshot) -> Iterator[Finding]:
    """The job did not end by its own doing: someone deleted it, it was rescheduled, or its host failed under it.

    Univa and Altair Grid Engine record who deleted a job. The others record only that it died of SIGKILL, so a
    deletion is inferred when none of the job's limits was near. The kernel's out-of-memory killer leaves the same mark.
    """
    for job, ending in _ended(snapshot, "cancelled", "node_failure", "preempted"):
        logged, where = logged_of(snapshot, job), _where(snapshot, job)
        again = Fix("user", "Submit it again, if it is still needed. It starts from the beginning.")
        if ending.cause == "node_failure":
            says = f"was lost{where}: the host or its Grid Engine daemon failed while the job ran"
            fixes = (again, Fix("admin", "Check the host's system log and its `messages` file."))
            root = f"host {fold(_hosts(snapshot, job))}"
            yield _finding(snapshot, job, ending, says, "", action="admin", fixes=fixes, root=root)
        elif ending.cause == "preempted":
            says = f"was stopped{where}{_after(job)} to be run again"
            detail = "An exit status of 99, `qmod -rj` or a checkpoint does that."
            yield _finding(snapshot, job, ending, says, detail, action="wait", root="rescheduling")
        elif by := job.deleted_by or (logged and logged.deleted_by):
            yield _finding(
                snapshot,
                job,
                ending,
                f"was deleted by {by}{_after(job)}",
                "",
                "deleted_by",
                fixes=(again,),
                root="qdel",
            )
        else:
            says = f"was killed{where}{_after(job)}, most likely with `qdel`"
            detail = "It died of SIGKILL with no limit near. The kernel does the same when a host runs out of memory."
            yield _finding(snapshot, job, ending, says, detail, "peak_memory", fixes=(again,), root="qdel")


@rule("gridengine.exit-status", "Failed with an exit status or a signal")
def exit_status(snapshot: Snapshot) -> Iterator[Finding]:
    """The job ran, and its script ended with an error or died of a signal.

    The status is that of the script's last command. Above 128, it is 128 plus the number of a signal. The reason is
    usually in the last lines of the job's own output.
    """
    for job, ending in _ended(snapshot, "exit_code"):
        sent, place = signal_of(job, logged_of(snapshot, job)), _where(snapshot, job) + _after(job)
        detail = "Grid Engine did not stop it, so the reason is in the job's own output."
        if sent:
            says = f"was killed by {say_signal(sent)}{place}"
            if sent == signal.SIGKILL:
                detail = "A memory or time limit, `qdel` and the kernel's out-of-memory killer all send that signal."
            elif sent in (signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU):
                detail = "Grid Engine sends that signal at a soft limit, or before a kill if the job has `-notify`."
        elif job.exit_code:
            meaning = f": {_EXIT_CODES[job.exit_code]}" if job.exit_code in _EXIT_CODES else ""
            says = f"failed{place} with exit status {job.exit_code}{meaning}"
        else:
            says, detail = f"ended abnormally{place}", "The script gave no error status of its own."
        steps = tail_steps(with_output(snapshot, job))
        read = "Read the end of its output. This is the usual file, unless the job had `-o`, `-e` or `-cwd`."
        yield _finding(
            snapshot,
            job,
            ending,
            says,
            detail,
            fixes=(Fix("user", read, steps[0].command) if steps else Fix("user", "Read the end of its output files."),),
            next=() if request_of(snapshot, job).resources is not None or not sent else (accounting_step(job.number),),
            root=say_signal(sent) if sent else f"exit status {job.exit_code}",
        )


@rule("gridengine.finished", "Finished")
def finished(snapshot: Snapshot) -> Iterator[Finding]:
    """The job ran to its end with exit status 0, or its record is too short to tell how it ended.

    The status is that of the script's last command, so an earlier one may still have failed; `set -e` shows that.
    The job's use of CPUs, memory and time is set against its request, since a closer request starts sooner.
    """
    for job, ending in _ended(snapshot, "healthy", "unknown"):
        if ending.cause == "unknown":
            says = "was stopped at a time or memory limit" if job.failure else "has ended"
            steps = (accounting_step(job.number),)
            yield _finding(
                snapshot,
                job,
                ending,
                f"{says}, and this output does not show {'which' if job.failure else 'how'}",
                "",
                severity="note",
                next=steps,
            )
            continue
        says = f"finished{_where(snapshot, job)}{_after(job)} with no error"
        yield _finding(snapshot, job, ending, says, _efficiency(snapshot, job), severity="note", action="none")
        slots, elapsed = job.cpus or 1, job.elapsed or 0
        if (
            job.cpu_seconds is not None
            and elapsed > _JUDGED_AFTER_SECONDS
            and slots > 1
            and job.cpu_seconds < elapsed * 1.05
        ):
            says = f"had {slots:,} slots, and on average kept at most one of them busy"
            fix = Fix("user", "Tell the program to use `$NSLOTS` threads or processes, or ask for one slot.")
            wasted = (slots * elapsed - job.cpu_seconds) / 3600
            detail = "Work that was started with ssh or that ran on a GPU is not counted."
            weak = Ending("job_idle", "possible")
            yield _finding(
                snapshot,
                job,
                weak,
                says,
                detail,
                "cpu_seconds",
                severity="note",
                fixes=(fix,),
                wasted_core_hours=wasted,
            )


def _efficiency(snapshot: Snapshot, job: GridJob) -> str:
    parts = []
    if job.cpu_seconds is not None and job.elapsed and job.cpus and job.elapsed >= snapshot.thresholds.young_seconds:
        parts.append(
            f"CPU: {say_duration(job.cpu_seconds)} of {say_count(job.cpus, 'slot')} × {say_duration(job.elapsed)} "
            f"is {say_share(job.cpu_seconds / job.cpus / job.elapsed)}."
        )
    if job.peak_memory and (memory := memory_limit(snapshot, job)):
        parts.append(
            f"Memory: {say_size(job.peak_memory)} of {say_size(memory)} is {say_share(job.peak_memory / memory)}."
        )
    if job.elapsed and (time := limit_of(snapshot, job, "h_rt")):
        parts.append(f"Time: {say_duration(job.elapsed)} of {say_duration(time)} is {say_share(job.elapsed / time)}.")
    return " ".join(parts)
