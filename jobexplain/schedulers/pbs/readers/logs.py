"""Reads the logs of the server, the scheduler and the nodes, the accounting log, and tracejob's digest of them."""

import re
from collections.abc import Iterator
from typing import Any

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.model.jobs import Event
from jobexplain.schedulers.pbs.facts import NUMBER, job_number
from jobexplain.schedulers.pbs.readers.attributes import hosts_in, job_of, pairs_in
from jobexplain.schedulers.pbs.wording.comments import COMMENTS
from jobexplain.schedulers.pbs.wording.endings import ENDINGS
from jobexplain.text.block import Block, reader
from jobexplain.text.dates import parse_time

_TIME = r"(?P<time>\d\d/\d\d/\d{4} \d\d:\d\d:\d\d)(?:\.\d++)?"
_LOGGED = re.compile(
    rf"(?:\S*?:)?\s*+{_TIME};(?:[0-9a-f]++; *+(?P<source>[^;]*+);(?P<kind>\w++)|[A-Z]);(?P<job>[^;]*+);(?P<text>.*)"
)
_TRACED = re.compile(rf"\s*+{_TIME} ++[SLMA] ++(?P<text>.*)")
_TRACE_HEADING = re.compile(rf"\s*+Job: ({NUMBER})\.\S++")
_WRAPPED_BY_TRACEJOB = " " * 20
_QUEUED = re.compile(r"Job Queued at request of \S+, owner = ([^@\s]++)\S*+ job name = (\S+), queue = (\S++)")
_RUN = re.compile(r"Job Run at request of \S++(?: on (?:exec_vnode|hosts?) (\S++))?")
_PLACED = re.compile(r"\bexec_host=(\S++)")
_COMPLAINT = re.compile(r"LOG_ERROR::|Node \S++ .{0,80}mark(?:ed|ing) (?:it )?(?:down|offline)")  # left to be quoted
_TOP_JOB = re.compile(r"Job is a top job and will run at (.++)")


@reader("PBS log", "tracejob")
def read_logs(block: Block) -> Iterator[Fact]:
    asked = (block.command or "").split()[-1:] if block.program == "tracejob" else []
    traced = job_number(asked[0]) if asked else None
    for line in _entries(block):
        if heading := _TRACE_HEADING.fullmatch(line.text):
            traced = heading[1]
        elif entry := _LOGGED.match(line.text):
            if entry["kind"] in ("Job", None) and (number := job_number(entry["job"])):
                yield from _facts(line, number, entry, "PBS_Server" in (entry["source"] or "") or None)
        elif entry := _TRACED.match(line.text):
            yield from _facts(line, traced, entry, None)


def _entries(block: Block) -> Iterator[Line]:
    """Take each entry, with the lines onto which it was wrapped."""
    entries: list[list[Line]] = []
    goes_on = False
    for line in block.unread():
        if _LOGGED.match(line.text) or _TRACED.match(line.text) or _TRACE_HEADING.fullmatch(line.text):
            entries.append([line])
            goes_on = True
        elif goes_on := goes_on and _is_rest_of(entries[-1][-1], line):
            entries[-1].append(line)
    for parts in entries:
        if not _COMPLAINT.search(parts[0].text):
            block.take(*parts)
        yield parts[0].with_text(" ".join(part.text.strip() for part in parts))


def _is_rest_of(entry: Line, line: Line) -> bool:
    """tracejob indents the rest of an entry. A mail program wraps a full line in mid-sentence."""
    return line.text.startswith(_WRAPPED_BY_TRACEJOB) or (line.text[:1].islower() and 60 < len(entry.text) <= 80)


def _facts(line: Line, number: str | None, entry: re.Match[str], torque: bool | None) -> Iterator[Fact]:
    time = parse_time(entry["time"])
    event, fields = _meaning(entry["text"])
    attributes = pairs_in(line) if "Exit_status=" in line.text else {}
    if attributes:
        event, fields = "ended", {"phase": "ended", "ended": time}
    job = job_of(line, number, attributes, torque=torque, **fields)
    yield job
    if event and time:
        yield Event(line=line, time=time, kind=event, text=event, scheduler="pbs", job=number, hosts=job.hosts or ())


def _meaning(text: str) -> tuple[str | None, dict[str, Any]]:
    """The event that a message reports, and what it says of the job."""
    if queued := _QUEUED.match(text):
        return "submitted", {"phase": "waiting", "owner": queued[1], "name": queued[2], "queue": queued[3]}
    if run := _RUN.match(text):
        return "started", {"phase": "running", "hosts": hosts_in(run[1] or "")}
    if (placed := _PLACED.search(text)) and "Exit_status" not in text:  # the accounting record of its start
        return None, {"hosts": hosts_in(placed[1])}
    if top := _TOP_JOB.match(text):
        return None, {"phase": "waiting", "estimated_start": parse_time(top[1])}
    if text.startswith("Job will never run"):
        return None, {"phase": "waiting", "never_runs": True}
    if text.startswith("Job preempted by"):
        return "preempted", {"phase": "suspended" if "suspension" in text else None, "notice": text}
    if ENDINGS.meaning_of(text):
        return "told to end", {"phase": "ended", "notice": text}
    if COMMENTS.meaning_of(text):
        return "passed over by the scheduler", {"phase": "waiting", "logged_reason": text}
    return None, {}
