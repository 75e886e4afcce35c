"""Lines of the daemons' messages files, and the answers of qsub and the mails that tell of a job's end."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import structs

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.model.jobs import Event
from jobexplain.schedulers.gridengine.amounts import parse_amount
from jobexplain.schedulers.gridengine.jobs import GridJob, Logged, signal_in
from jobexplain.schedulers.gridengine.names import JOB_NUMBER, NAME, job_id, queue_of
from jobexplain.schedulers.gridengine.read.records import Entry, Record, records
from jobexplain.text.block import Block, reader
from jobexplain.text.dates import parse_time
from jobexplain.text.values import parse_int

_STAMP = re.compile(r"(\d\d/\d\d/\d{4} \d\d:\d\d:\d\d)[\d.]*+\|[^|]{1,30}\|(?:\d++\|)?([^|]{1,255})\|[CEWIPD]\|")
_TASK = rf"(?P<number>{JOB_NUMBER})(?:\.(?P<task>\d{{1,10}}))?"
# Each with its words for the timeline.
_MESSAGES = [
    (re.compile(form), words)
    for form, words in (
        (
            rf'job {_TASK} exceeds (?:job |master )?(?:hard|soft) limit "(?P<exceeded>\w+)"[^(]*+'
            r"(?:\((?P<used>[\d.]++) > limit:(?P<limit>[\d.]++)\))?",
            "went over its {exceeded} limit",
        ),
        (rf"job {_TASK} exceeded (?P<exceeded>hard|soft) wallclock time", "reached its time limit"),
        (
            rf"job {_TASK} failed on host (?P<host>\S++) (?:general )?(?P<stage>.{{1,80}}?) because:(?P<because>.*)",
            "failed",
        ),
        (
            rf"(?<!\S)(?P<deleted_by>\S++) (?:has registered|has deleted|forced the deletion of) "
            rf"(?:the )?job(?:-array task)? {_TASK}",
            "deleted by {deleted_by}",
        ),
    )
]
_WALLCLOCK = {"hard": "h_rt", "soft": "s_rt"}
_SUBJECT = re.compile(
    rf"(?:Subject: )?(?:Job|(?P<array>Job-array task)) {_TASK} \((?P<name>.{{1,512}})\) "
    r"(?P<event>Aborted|Complete|Killed|Set in error state|Rescheduled|Migrates)"
)
_MAIL_ENTRY = re.compile(
    r"\s*+(Exit Status|Signal|User|Queue|Host|(?:Start|End|User|System|Wallclock) Time|CPU|Max (?:vmem|rss)) *+= *+(.*)"
)
_ANSWER = re.compile(
    rf"\s*+(?:Your job(?:-array)?|Job) (?P<number>{JOB_NUMBER})"
    r'(?:\S*+ \("(?P<name>[^"]*+)"\) has been submitted| exited with exit code (?P<status>\d{1,3}))'
)
_MAIL_FAILURE = re.compile(r"\s*+failed (?:general )?(.{1,80}?)(?: because)?:(.*)")


@reader("Grid Engine messages", "grep")
def read_messages(block: Block) -> Iterator[Fact]:
    for line in block.unread():
        stamp = _STAMP.search(line.text)
        if stamp and not stamp[0].endswith(("|C|", "|E|")):  # an error that is not known here is still quoted
            block.take(line)
        if "job" not in line.text:
            continue
        text = line.text[stamp.end() if stamp else 0 :][:2000].strip()
        for form, words in _MESSAGES:
            if message := form.match(text):
                block.take(line)
                yield from _logged(line, message.groupdict(), words, stamp)
                break


def _logged(line: Line, said: dict[str, Any], words: str, stamp: re.Match[str] | None) -> Iterator[Fact]:
    number, task = said["number"], said["task"] or "1"
    tasks = None if task == "1" else task  # a plain job is logged as task 1
    host = said.get("host") or (stamp[2] if stamp and said.get("exceeded") else None)
    yield GridJob(line=line, id=job_id(number, tasks), number=number, tasks=tasks)
    logged = Logged(
        line=line,
        number=number,
        task=task,
        exceeded=_WALLCLOCK.get(said.get("exceeded", ""), said.get("exceeded")),
        limit=parse_amount(said.get("limit")),
        used=parse_amount(said.get("used")),
        stage=said.get("stage"),
        because=said.get("because", "").strip() or None,
        host=host,
        deleted_by=said.get("deleted_by"),
    )
    yield logged
    if time := stamp and parse_time(stamp[1]):
        text, hosts = words.format(**said), (host,) if host else ()
        yield Event(
            line=line, time=time, kind="logged", text=text, scheduler=NAME, job=job_id(number, tasks), hosts=hosts
        )


@reader("qsub's answers", "qsub")
def read_answers(block: Block) -> Iterator[GridJob]:
    """That a job was submitted, and with `-sync y` how it ended."""
    for line in block.unread():
        if answer := _ANSWER.match(line.text):
            block.take(line)
            job = GridJob(line=line, id=answer["number"], number=answer["number"], name=answer["name"])
            if (status := parse_int(answer["status"])) is not None:
                state = "failed" if status else "finished"
                job = structs.replace(
                    job, state=state, phase="ended", failed=bool(status), exit_code=status, signal=signal_in(status)
                )
            yield job


@reader("Grid Engine mail")
def read_mails(block: Block) -> Iterator[Fact]:
    mails: list[tuple[re.Match[str], list[Line]]] = []
    for line in block.unread():
        if subject := _SUBJECT.fullmatch(line.text.strip()):
            mails.append((subject, [line]))
        elif mails and line.text:
            mails[-1][1].append(line)
    for subject, lines in mails:
        block.take(lines[0])
        for body in list(records(Block(lines), _mail_entry, lambda name: False))[:1] or [Record()]:
            block.take(*body.span)
            yield _mailed_job(subject, lines[0], body)
        yield from _mailed_failure(block, subject, lines)


def _mail_entry(text: str) -> Entry | None:
    entry = _MAIL_ENTRY.fullmatch(text)
    return (entry[1], entry[2]) if entry else None


def _mailed_job(subject: re.Match[str], line: Line, body: Record) -> GridJob:
    values = {name: value for name, value in body.values.items() if "unknown" not in value.lower()}
    status = parse_int(values.get("Exit Status"))
    started, ended = parse_time(values.get("Start Time")), parse_time(values.get("End Time"))
    in_error = subject["event"] == "Set in error state"
    failed = subject["event"] != "Complete" or (None if status is None else status != 0)
    return GridJob(
        line=line,
        field_lines=body.lines_of(
            exit_code="Exit Status", peak_memory="Max vmem", cpu_seconds="CPU", master_host="Host"
        ),
        id=job_id(subject["number"], subject["task"]),
        number=subject["number"],
        tasks=subject["task"],
        name=subject["name"],
        owner=values.get("User"),
        state="Eqw" if in_error else "failed" if failed else "finished",
        phase="waiting" if in_error else "ended",
        failed=None if in_error else failed,
        queue=queue_of(values.get("Queue", "")) or None,
        hosts=(values["Host"],) if "Host" in values else None,
        master_host=values.get("Host"),
        started=started,
        ended=ended,
        elapsed=(ended - started).total_seconds() if started and ended else None,
        cpu_seconds=parse_amount(values.get("CPU")),
        peak_memory=parse_amount(values.get("Max vmem")),
        exit_code=status if status is None or status >= 0 else None,
        signal=signal_in(status),
    )


def _mailed_failure(block: Block, subject: re.Match[str], lines: list[Line]) -> Iterator[Logged]:
    """`failed STAGE because:`, with the cause on the same line or the next."""
    for index, line in enumerate(lines[:30]):
        if failure := _MAIL_FAILURE.fullmatch(line.text):
            cause = line if failure[2].strip() else lines[min(index + 1, len(lines) - 1)]
            block.take(line, cause)
            because = failure[2].strip() if cause is line else cause.text.strip()
            task = subject["task"] or "1"
            yield Logged(line=cause, number=subject["number"], task=task, stage=failure[1], because=because or None)
