"""Makes jobs of the rows of qstat and qhost, which may give one job many rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime

from msgspec import Struct

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.model.jobs import Share
from jobexplain.schedulers.gridengine.jobs import GridJob, Hold, master_first, phase_of, with_whole_arrays
from jobexplain.schedulers.gridengine.names import host_of, job_id, queue_of

_HOLDS = {"hu": "user", "ho": "operator", "hs": "system"}


class Row(Struct, kw_only=True):
    line: Line
    number: str
    state: str
    priority: float | None = None
    name: str | None = None
    owner: str | None = None
    time: datetime | None = None
    instance: str | None = None
    under_instance: bool = False  # listed below a queue instance, so `slots` are those that it holds there
    role: str | None = None  # MASTER or SLAVE, in a listing with a row for each slot
    slots: int | None = None
    tasks: str | None = None


def jobs_in(rows: Iterable[Row], command: str | None, now: datetime | None = None) -> Iterator[Fact]:
    groups: dict[tuple[str, str | None], list[Row]] = defaultdict(list)
    for row in rows:
        groups[row.number, row.tasks].append(row)
    jobs = [_job([row for row in group if row.state == group[-1].state], now) for group in groups.values()]
    only = re.search(r" -s (\w+)", command or "")
    if only and only[1] in _HOLDS:
        yield from (Hold(line=job.line, job=job.id or "", kind=_HOLDS[only[1]]) for job in jobs)
    yield from with_whole_arrays(jobs, listed_in_full=not only and "|" not in (command or ""))


def _job(rows: list[Row], now: datetime | None) -> GridJob:
    row = rows[0]
    phase = phase_of(row.state)
    waits = phase == "waiting"
    shares = _shares(rows)
    masters = (row for row in rows if row.role == "MASTER" or not (row.role or row.under_instance))
    master = next((row.instance for row in masters), None) or (shares[0].place if len(shares) == 1 else None)
    master_host = host_of(master or "") or None
    slots = sum(share.cpus or 0 for share in shares) if row.under_instance and not row.role else row.slots
    return GridJob(
        line=row.line,
        id=job_id(row.number, row.tasks),
        number=row.number,
        tasks=row.tasks,
        name=row.name,
        owner=row.owner,
        state=row.state,
        phase=phase,
        priority=row.priority,
        queue=queue_of(master or row.instance or "") or None,
        hosts=master_first(master_host, (share.host for share in shares)) or None,
        master_host=master_host,
        shares=tuple(sorted(shares, key=lambda share: share.place != master)) or None,
        submitted=row.time if waits else None,
        started=None if waits else row.time,
        elapsed=max((now - row.time).total_seconds(), 0) if now and row.time and not waits else None,
        cpus=slots or None,
    )


def _shares(rows: list[Row]) -> list[Share]:
    """A plain row names only the master, so it tells where the slots are only when there is one."""
    slots: Counter[str] = Counter()
    for row in rows:
        if row.instance and host_of(row.instance):
            if row.role:
                slots[row.instance] += 1
            elif row.slots and (row.under_instance or row.slots == 1):
                slots[row.instance] = row.slots
    return [Share(host=host_of(place), place=place, state=rows[0].state, cpus=held) for place, held in slots.items()]
