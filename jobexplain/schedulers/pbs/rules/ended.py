"""How a job ended."""

import math
import re
from collections.abc import Iterator

from msgspec import structs

from jobexplain.model.findings import Evidence, Finding, Fix
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.pbs.facts import Kill, PbsJob
from jobexplain.schedulers.pbs.wording.endings import (
    ENDINGS,
    OUT_OF_CPU_TIME,
    OUT_OF_MEMORY,
    OUT_OF_TIME,
    PRO_STATUSES,
    TORQUE_STATUSES,
)
from jobexplain.schedulers.pbs.wording.phrasebook import SHOW_ENDED, TRACE, finding_of, quoting
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_duration, say_signal, say_size
from jobexplain.text.values import parse_size

_TERMINATED_BY = re.compile(r"and ?terminated ?by ?([\w.-]+)")
_LOST_NODE = re.compile(r"node \d++ \(([\w.-]++)\)")
_SIGKILL, _SIGTERM = 9, 15
_READ_ERRORS = Fix(
    "user", "Read the end of the job's error file, mend what it names, and submit the job again.", "tail {stderr}"
)

_FINISHED = Meaning(
    "healthy",
    "none",
    "finished with exit status 0{after}",
    "That is the status of the script's last command, so an earlier command may still have failed.",
)
_FAILED = Meaning(
    "exit_code",
    "user",
    "failed{on}{after}: {how}",
    "The status comes from the job's script, not from PBS.",
    (_READ_ERRORS,),
    confidence="certain",
)
_SIGNALLED = Meaning(
    "exit_code",
    "user",
    "was ended by {how}{on}{after}",
    "PBS does not record who sent the signal. SIGKILL often comes from the kernel when memory runs out.",
    (_READ_ERRORS,),
    (TRACE,),
)
_TERMINATED = Meaning(
    "cancelled",
    "user",
    "was ended from outside{after}, most likely with `qdel`",
    "PBS sends SIGTERM when a job is deleted and when it passes a limit. A limit is named in the job's error file.",
    (_READ_ERRORS,),
    (TRACE,),
)
_UNTOLD = Meaning(
    "unknown",
    "user",
    "has ended, and this output does not say how",
    "",
    next=(SHOW_ENDED, TRACE),
    confidence="possible",
)
_TWO_READINGS = Meaning(
    "unknown",
    "user",
    "was ended by PBS with a status that this output is not enough to read",
    "Statuses from -10 to -13 mean a broken limit in Torque, but a failed start or a requeue in PBS Pro and OpenPBS.",
    next=(SHOW_ENDED, TRACE),
    confidence="possible",
)


@rule("pbs.ended", "How a PBS job ended")
def ended(snapshot: Snapshot) -> Iterator[Finding]:
    """The job is over, and its exit status, PBS's mail or a `PBS: job killed` line says why.

    A status from 1 to 255 is the script's own. Above 256 it is 256 plus the signal that ended the job, so 271 is
    SIGTERM, which PBS sends for `qdel` and for a broken limit. A negative status is PBS's: the job could not start,
    lost a node or broke a limit.

    Raise the limit that was broken, or mend what the job's error file names, and submit the job again.
    """
    kills = _kills_by_job(snapshot)
    for job in snapshot.subjects(PbsJob):
        if job.phase == "ended" or job.id in kills:
            yield _ending(snapshot, job, kills.get(job.id))
    for number, kill in kills.items():
        if snapshot.get(PbsJob, number or "") is None:
            yield _ending(snapshot, PbsJob(line=kill.line, id=number), kill)


@derived
def _kills_by_job(snapshot: Snapshot) -> dict[str | None, Kill]:
    """A line that names no job belongs to the only job that has ended or may have."""
    suspects = [
        job.id for job in snapshot.all(PbsJob) if job.phase in ("ended", "ending", None) and job.failed is not False
    ]
    return {kill.job or (suspects[0] if len(suspects) == 1 else None): kill for kill in snapshot.all(Kill)}


def _ending(snapshot: Snapshot, job: PbsJob, kill: Kill | None) -> Finding:
    message = kill.text if kill else job.notice or ""
    if deleter := not message and _TERMINATED_BY.search(job.comment or ""):
        told = ENDINGS.meaning_of(f"deleted at request of {deleter[1]}")
    else:
        told = ENDINGS.meaning_of(message or job.comment or "")
    by_status = _by_status(job)
    # The scheduler deletes a job that is over its limit, and a failed start has a more exact status.
    overruled = (
        told
        and told[0].cause in ("cancelled", "launch_failed")
        and by_status.cause in ("timeout", "out_of_memory", "launch_failed")
    )
    meaning, picked = told if told and not overruled else (by_status, {})
    finding = finding_of(meaning, job, _evidence(snapshot, job, kill, meaning), **_words(job, meaning, picked, message))
    if job.exit_status:
        finding = structs.replace(finding, detail=f"Its exit status is {job.exit_status}. {finding.detail}".strip())
    if meaning.cause in ("node_failure", "launch_failed"):
        finding = structs.replace(finding, hosts=_blamed(job, message))
    return quoting(finding, message) if message and meaning.cause != "healthy" else finding


def _by_status(job: PbsJob) -> Meaning:
    status = job.exit_status
    if status is None or status == 0:
        return _UNTOLD if status is None else _FINISHED
    if status < 0:
        tables = {True: [TORQUE_STATUSES], False: [PRO_STATUSES], None: [TORQUE_STATUSES, PRO_STATUSES]}[
            _is_torque(job)
        ]
        readings = {table[status] for table in tables if status in table}
        if len(readings) == 1:
            return readings.pop()
        return _broken_limit(job) or (_TWO_READINGS if readings else _UNTOLD)
    signal = job.signal or status - 128
    if signal in (_SIGKILL, _SIGTERM) and (broken := _broken_limit(job)):
        return broken
    if job.signal == _SIGTERM:
        return _TERMINATED
    return _SIGNALLED if job.signal or signal in (_SIGKILL, _SIGTERM) else _FAILED


def _is_torque(job: PbsJob) -> bool | None:
    return job.torque if job.torque is not None or job.state is None else job.state == "C"


def _broken_limit(job: PbsJob) -> Meaning | None:
    if job.elapsed and job.time_limit and job.elapsed >= job.time_limit:
        return structs.replace(OUT_OF_TIME, confidence="likely")
    if job.memory_used and job.memory and job.memory_used >= 0.99 * job.memory:
        return structs.replace(OUT_OF_MEMORY, confidence="likely")
    return None


def _evidence(snapshot: Snapshot, job: PbsJob, kill: Kill | None, meaning: Meaning) -> tuple[Evidence, ...]:
    figures = {"timeout": ["elapsed", "time_limit"], "out_of_memory": ["memory_used", "memory"]}.get(meaning.cause, [])
    fields = [
        field
        for field in ("notice", "exit_status", "comment", *figures, "state", "hosts")
        if getattr(job, field) is not None
    ]
    return snapshot.cite(kill.line if kill else None, *map(job.at, fields), job.line)


def _blamed(job: PbsJob, message: str) -> tuple[str, ...]:
    return (lost[1],) if (lost := _LOST_NODE.search(message)) else job.hosts or ()


def _words(job: PbsJob, meaning: Meaning, picked: dict[str, str], message: str) -> dict[str, str]:
    hosts = _blamed(job, message)
    signal = job.signal or max((job.exit_code or 0) - 128, 0)
    return {
        **picked,
        **(_memory_words(job, picked) if meaning.cause == "out_of_memory" else _time_words(job, meaning, picked)),
        "on": f" ({fold(hosts)})"
        if hosts and meaning.cause == "node_failure"
        else f" on {fold(hosts)}"
        if hosts
        else "",
        "by": f" by {picked['deleter']}" if "deleter" in picked else "",
        "after": f" after {say_duration(job.elapsed)}" if job.elapsed is not None else "",
        "how": _how(job.exit_code, signal, meaning),
        "stderr": job.stderr or f"{job.name or 'NAME'}.e{job.array or 'JOBID'}",
    }


def _how(code: int | None, signal: int, meaning: Meaning) -> str:
    if meaning is _SIGNALLED:
        return say_signal(signal)
    usual = {126: "a command could not be executed", 127: "a command was not found"}.get(code or 0)
    usual = f"a command died of {say_signal(signal)}" if 0 < signal < 32 else usual
    return f"its script exited with status {code}" + (f", which means that {usual}" if usual else "")


def _time_words(job: PbsJob, meaning: Meaning, picked: dict[str, str]) -> dict[str, str]:
    limit = parse_size(picked.get("allowed")) or (job.time_limit if meaning is not OUT_OF_CPU_TIME else None)
    if not limit or limit == math.inf:
        return {"limit": "", "more": "HH:MM:SS"}
    hours, minutes = divmod(math.ceil(2 * limit / 60), 60)
    return {"limit": f" of {say_duration(limit)}", "more": f"{hours:02}:{minutes:02}:00"}


def _memory_words(job: PbsJob, picked: dict[str, str]) -> dict[str, str]:
    resource = picked.get("resource", "mem").lower()
    limit = parse_size(picked.get("allowed")) or (job.memory if resource == "mem" else None)
    used = parse_size(picked.get("amount")) or (job.memory_used if resource == "mem" else None)
    growth = 1.5 * max(used or 0, limit or 0) / limit if limit else None
    request = f"{resource}={math.ceil(growth * limit / 2**30)}gb" if growth and limit else f"{resource}=SIZE"
    if (
        resource == "mem" and growth and job.chunk and job.chunk.memory and job.request
    ):  # qsub refuses mem beside select
        request = re.sub(r"(?<=:)mem=\w+", f"mem={math.ceil(growth * job.chunk.memory / 2**30)}gb", job.request)
    return {
        "limit": f" of {say_size(limit)}" if limit else "",
        "used": f"It had reached {say_size(used)} of `{resource}`. " if used else "",
        "request": request,
    }
