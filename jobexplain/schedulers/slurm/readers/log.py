"""The logs of slurmctld and slurmd, and what slurmstepd and srun write into a job's output."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from msgspec import structs

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.model.jobs import Event
from jobexplain.schedulers.mentions import mentioned_job
from jobexplain.schedulers.slurm.history import LogEntry
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.readers.log_forms import FORMS
from jobexplain.schedulers.slurm.states import has_failed
from jobexplain.text.block import Block, reader
from jobexplain.text.dates import parse_time
from jobexplain.text.nodesets import expand

_LONGEST_MESSAGE = 2000
_NARROWEST_WRAP = 70
_ISO = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d"
# The stamp may follow a file name from grep, or have lost its bracket to the mouse.
_STAMP = re.compile(rf"\s*+(?:\S{{1,200}}?:)?\[?({_ISO})[\d.:+-]*+\]")
_SPEAKER = re.compile(
    r"\b(?:slurm(?:ctld|d|stepd)(?:-[\w.-]++|\[[\w.-]++\])?|srun|salloc): |\*\*\* (?:JOB|STEP) |/slurm\S{0,80}/job_\d"
)
_SYSLOG_TIME = re.compile(r"([A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d) ")
_JOB_TAG = re.compile(r"\] \[(?:job )?(\d{1,10})[.\]]")
_COMPLAINT = re.compile(r"\.\d{3}\] (?:\[[\w. ]++\] )?(?:error|fatal): ")
_RAW_ID = re.compile(r"JobId=\d++[_+]\d++\((\d++)\)")
_SUBMITTED = re.compile(r"\s*+Submitted batch job (\d{1,10})\b")
_ENDINGS = {
    "timeout": "TIMEOUT",
    "out of memory": "OUT_OF_MEMORY",
    "preempted": "PREEMPTED",
    "lost node": "NODE_FAIL",
    "cancelled": "CANCELLED",
    "exited": "FAILED",
    "signalled": "FAILED",
    "task exited": "FAILED",
    "task killed": "FAILED",
}
_BACK_IN_THE_QUEUE = ("submitted", "queued", "requeued", "requeued for node")


@reader("Slurm log", "tail")
def read_log(block: Block) -> Iterator[Fact]:
    messages = list(_messages(block))
    year = next((iso[0][:4] for _, text in messages if (iso := re.search(_ISO, text))), None)
    found = list(filter(None, (_entry(lines[0], text, year, block) for lines, text in messages)))
    if found and not any(entry.job for entry, _ in found) and not block.live and (job := mentioned_job(block)):
        found = [
            (entry if entry.kind.startswith("node ") else structs.replace(entry, job=job), t) for entry, t in found
        ]
    if found:
        routine = (lines for lines, text in messages if _STAMP.match(text) and not _COMPLAINT.search(text))
        block.take(*(line for lines in routine if not block.live for line in lines))
        block.take(*(entry.line for entry, _ in found))
    for entry, text in found:
        yield entry
        if entry.time and text:
            kind = "ended" if entry.kind in _ENDINGS else entry.kind
            yield Event(
                line=entry.line,
                time=entry.time,
                kind=kind,
                text=text,
                scheduler="slurm",
                job=entry.job,
                hosts=entry.hosts,
            )
    # A job can write anything into its output, so that says nothing of its state when Slurm itself was asked.
    if not block.live:
        yield from _jobs([entry for entry, _ in found])
        yield from _submitted(block)


def _messages(block: Block) -> Iterator[tuple[list[Line], str]]:
    """Each of Slurm's lines, with the line onto which a mail program has wrapped it."""
    lines = block.unread()
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        text = line.text[:_LONGEST_MESSAGE]
        if not _is_slurms(text):
            continue
        if following and not block.live and _is_rest_of(line, following):
            yield [line, following], f"{text} {following.text.strip()}"
        else:
            yield [line], text


def _is_slurms(text: str) -> bool:
    return bool(_STAMP.match(text) or _SPEAKER.search(text, 0, 200))


def _is_rest_of(line: Line, following: Line) -> bool:
    words = following.text.split(maxsplit=9)
    if not 0 < len(words) < 9 or following.number != line.number + 1 or _is_slurms(following.text):
        return False
    return len(line.text) <= 80 and len(line.text) + len(words[0]) >= _NARROWEST_WRAP and ": " not in following.text


def _entry(line: Line, text: str, year: str | None, block: Block) -> tuple[LogEntry, str] | None:
    """With its words for the timeline."""
    form, match = next(((form, match) for form in FORMS if (match := form.pattern.search(text))), (None, None))
    if not form or not match:
        return None
    groups = match.groupdict()
    tag = _JOB_TAG.search(text, 0, 200)
    job = block.job if block.live else groups.get("job") or (tag[1] if tag else None)
    if form.kind.startswith("node "):
        if block.live:
            return None
        job = None
    value = (groups.get("value") or "").strip(" `")[:200] or None
    hosts = expand(groups.get("hosts"))
    if form.kind == "lost node" and "***" in text:
        hosts = expand(value)  # the node after ON is the one that survived to write the line
    kind = form.kind
    if kind == "script ended":  # with the status as wait(2) gives it
        code, signal = divmod(int(groups["value"]), 256)
        kind, value = ("signalled", str(signal % 128)) if signal else ("exited", str(code))
    entry = LogEntry(line=line, kind=kind, time=_time(text, year), job=job, hosts=hosts, value=value)
    return entry, form.text.format(value)


def _time(text: str, year: str | None) -> datetime | None:
    """Syslog gives no year, so its times count only where another line has one."""
    if iso := re.search(_ISO, text):
        return parse_time(iso[0])
    syslog = _SYSLOG_TIME.match(text)
    return parse_time(f"{syslog[1]} {year}") if syslog and year else None


def _jobs(entries: list[LogEntry]) -> Iterator[SlurmJob]:
    """Each job as its last entry leaves it."""
    jobs: dict[str, SlurmJob] = {}
    named = {entry.job for entry in entries if entry.job}
    only = named.pop() if len(named) == 1 else None
    for entry in entries:
        if not entry.kind.startswith("node ") and (job_id := entry.job or only):
            raw_id = _RAW_ID.search(entry.line.text)
            job = jobs.get(job_id) or SlurmJob(line=entry.line, id=job_id, hearsay=True)
            jobs[job_id] = structs.replace(job, raw_id=raw_id[1] if raw_id else job.raw_id, **_change(job, entry))
    yield from jobs.values()


def _change(job: SlurmJob, entry: LogEntry) -> dict[str, Any]:
    afresh = dict.fromkeys(("state", "failed", "ended", "elapsed", "exit_code", "signal", "cancelled_by"))
    if entry.kind in _BACK_IN_THE_QUEUE:
        return afresh | {"line": entry.line, "phase": "waiting", "hosts": None, "started": None}
    if entry.kind == "waits":
        return {"phase": "waiting", "reason": entry.value, "field_lines": {"reason": entry.line}}
    if entry.kind == "configuring":
        return {"line": entry.line, "state": "CONFIGURING", "phase": "starting"}
    if entry.kind == "ready":
        return {"line": entry.line, "state": None, "phase": "running", "hosts": entry.hosts}
    if entry.kind == "started":
        afresh |= {"reason": None, "field_lines": None}
        return afresh | {
            "line": entry.line,
            "phase": "running",
            "hosts": entry.hosts or None,
            "started": entry.time,
        }
    if entry.kind not in _ENDINGS or (
        job.state not in (None, "CONFIGURING", "CANCELLED") and entry.kind != "out of memory"
    ):
        return {}
    if job.state == "CANCELLED" and _ENDINGS[entry.kind] in ("FAILED", "CANCELLED"):
        return {"cancelled_by": job.cancelled_by or (entry.value if entry.kind == "cancelled" else None)}
    state = "COMPLETED" if (entry.kind, entry.value) == ("exited", "0") else _ENDINGS[entry.kind]
    return {
        "line": entry.line,
        "phase": "ended",
        "state": state,
        "failed": has_failed(state),
        "hosts": job.hosts or entry.hosts or None,
        "ended": entry.time,
        "elapsed": (entry.time - job.started).total_seconds() if entry.time and job.started else None,
        "exit_code": entry.exit_code,
        "signal": entry.signal,
        "cancelled_by": entry.value if entry.kind == "cancelled" else None,
    }


def _submitted(block: Block) -> Iterator[SlurmJob]:
    for line in block.unread():
        if submitted := _SUBMITTED.match(line.text):
            block.take(line)
            yield SlurmJob(line=line, id=submitted[1], hearsay=True)
