"""The log of a server or a worker, and a client's complaint that it found no server."""

import re
from collections.abc import Iterator
from datetime import datetime

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.schedulers.hyperqueue.facts import Allocation, LogEntry, Queue, Server, Worker
from jobexplain.schedulers.hyperqueue.readers.fields import parse_version
from jobexplain.text.block import Block, reader
from jobexplain.text.dates import parse_time

REFUSAL = re.compile(
    r"No running instance of HQ found|Could not connect to server|Access token found but HQ server \S{1,300} is "
    r"unreachable|Server was started with version \S{1,80}, but the current version is [\w.-]{1,80}"
)
_ENTRY = re.compile(
    r"\s*+\[?(?P<time>\d{4}-\d\d-\d\dT[\d:.]{8,18}Z) ++(?:ERROR|WARN|INFO|DEBUG|TRACE) ++"
    r"(?P<module>(?:hyperqueue|tako|hq)[\w:]*+\] )?(?P<message>.*)"
)
_WORKER = re.compile(
    r"Worker (?P<id>\d{1,9}) (?:(?P<registered>registered) from|connected from allocation (?P<allocation>\S+)"
    r"|(?:\(\S+\) )?connection closed(?:: (?P<reason>[a-z ]+))?)"
)
_QUEUED = re.compile(r"Queued (\d{1,9}) worker\(s\) into queue (\d{1,9}): allocation ID (\S+)")
_GAVE_UP = re.compile(r"The queue (\d{1,9}) had (too many failed \w+), it will be (paused|removed)")
_REFUSED = re.compile(r"Failed to (?:submit allocation into|create allocation directory for) queue (\d{1,9}): (.*)")
_SWITCHED = re.compile(r"Allocation queue (\d{1,9}) successfully (created|paused|resumed|removed)")
_STARTED = re.compile(r"Starting hyperqueue worker (\S+)")
_OWN_END = re.compile(r"(Idle timeout|Time limit) reached$")
_MOST_CAUSE_LINES = 6


@reader("hq log", "hq")
def read_log(block: Block) -> Iterator[Fact]:
    lines, last = block.unread(), None
    for index, line in enumerate(lines):
        if entry := _ENTRY.match(line.text):
            time = parse_time(entry["time"])
            following = lines[index + 1 : index + 1 + _MOST_CAUSE_LINES]
            facts = list(_facts(entry["message"], line, time, following)) if time else []
            if time and (facts or entry["module"]):
                block.take(line)
                last = LogEntry(line=line, time_utc=time)
            yield from facts
        elif not block.live and (refusal := REFUSAL.search(line.text)):
            block.take(line)
            yield Server(line=line, refusal=refusal[0])
    if last:
        yield last


def _facts(message: str, line: Line, time: datetime, following: list[Line]) -> Iterator[Fact]:
    if said := _WORKER.match(message):
        yield from _worker_facts(said, line, time)
    elif said := _QUEUED.match(message):
        # The log does not say when an allocation starts or fails, so it gives no state.
        yield Allocation(line=line, id=said[3], queue=int(said[2]), workers=int(said[1]))
        yield LogEntry(line=line, time_utc=time, text=f"allocation queue {said[2]} submitted an allocation")
    elif said := _GAVE_UP.match(message):
        yield Queue(line=line, id=int(said[1]), paused=True, removed=said[3] == "removed", gave_up=said[2])
        yield LogEntry(line=line, time_utc=time, text=f"allocation queue {said[1]} was {said[3]}")
    elif said := _REFUSED.match(message):
        stderr = next((each for each in following if "Stderr: " in each.text), None)
        error = stderr.text.partition("Stderr: ")[2] if stderr else said[2]
        yield Queue(line=line, field_lines={"refusal": stderr or line}, id=int(said[1]), refusal=error)
    elif said := _SWITCHED.match(message):
        yield Queue(line=line, id=int(said[1]), paused=said[2] == "paused", removed=said[2] == "removed")
    elif said := _OWN_END.match(message):
        yield Worker(line=line, id=None, connected=False, end_reason=said[1].lower(), ended_utc=time)
    elif said := _STARTED.match(message):
        yield Server(line=line, version=parse_version(said[1]))
    elif said := REFUSAL.match(message):
        yield Server(line=line, refusal=said[0])


def _worker_facts(said: re.Match[str], line: Line, time: datetime) -> Iterator[Fact]:
    number = int(said["id"])
    if said["allocation"]:
        yield Worker(line=line, id=number, connected=True, allocation=said["allocation"])
    elif said["registered"]:
        yield Worker(line=line, id=number, connected=True, started_utc=time)
    else:
        yield Worker(line=line, id=number, connected=False, end_reason=said["reason"], ended_utc=time)
