"""The cluster's clock, by which every age and deadline in a report is reckoned."""

from collections.abc import Iterator
from datetime import datetime

from jobexplain.model.jobs import Clock
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.session import Query
from jobexplain.text.block import Block, reader
from jobexplain.text.dates import parse_time

CLOCK = Query("date +%Y-%m-%dT%H:%M:%S%z")


@reader("date", "date")
def read_clock(block: Block) -> Iterator[Clock]:
    for line in block.unread()[:3] if block.program == "date" else ():
        if now := parse_time(line.text):
            block.take(line)
            yield Clock(line=line, now=now, utc_offset=_offset(line.text))


def seconds_since(snapshot: Snapshot, time: datetime | None) -> float | None:
    return (snapshot.now - time).total_seconds() if snapshot.now and time and time <= snapshot.now else None


def moment_of(snapshot: Snapshot, time: datetime | None) -> datetime | None:
    """A time of the cluster on this machine's clock, which dates captures and may be set differently."""
    for clock in snapshot.all(Clock):
        if time and (read_at := snapshot.captures[clock.line.capture].captured_at):
            return read_at - (clock.now - time)
    return None


def _offset(text: str) -> float | None:
    try:
        offset = datetime.fromisoformat(text.strip()).utcoffset()
    except ValueError:
        return None
    return None if offset is None else offset.total_seconds()
