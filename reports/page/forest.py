"""A host's processes as flat rows that carry a depth, so that nothing recurses."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from jobexplain.model.report import HostEntry, ProcessEntry, Report

_FOLDED_AWAY = {"system": "system daemon", "kernel": "kernel thread"}
_COLUMNS = ("ppid", "user", "state", "cpu_seconds", "cpu_percent", "memory", "job")
_TROUBLED_STATES = {"D": "waiting for I/O", "Z": "zombie", "T": "stopped"}


class Row(NamedTuple):
    number: int  # indexes the host's processes
    process: ProcessEntry
    depth: int  # among the rows of its own table
    in_job: bool

    @property
    def trouble(self) -> str | None:
        return _TROUBLED_STATES.get((self.process.state or "")[:1])


class Table(NamedTuple):
    folded_as: str | None  # what one of its processes is called, where the table is folded away
    size: int
    rows: Sequence[Row]  # fewer than `size` in a window


@dataclass(frozen=True)
class Forest:
    number: int  # indexes the report's hosts
    host: HostEntry
    tables: Sequence[Table]
    in_job: int
    job_cpu_percent: float | None
    troubles: Sequence[tuple[str, int]]

    @property
    def size(self) -> int:
        return sum(table.size for table in self.tables)

    @property
    def left_out(self) -> int:
        return sum(table.size - len(table.rows) for table in self.tables)

    @property
    def columns(self) -> set[str]:
        """Listings differ in what they give, and an empty column is noise."""
        processes = [row.process for table in self.tables for row in table.rows]
        return {name for name in _COLUMNS if any(getattr(process, name) is not None for process in processes)}

    def window(self, start: int, stop: int) -> "Forest":
        """A stretch of the rows, counted through all tables."""
        tables = []
        for table in self.tables:
            tables.append(table._replace(rows=table.rows[max(start, 0) : max(stop, 0)]))
            start, stop = start - table.size, stop - table.size
        return replace(self, tables=tables)


def forest_of(report: Report, host: int, search: str = "") -> Forest:
    """Kernel threads and daemons are folded away, unless they belong to a job or lead to a process that is shown.

    A search keeps only what it finds, with the ancestors.
    """
    processes = report.hosts[host].processes
    parents = list(_parents(processes))
    if words := search.lower().split():
        shown = [all(word in text for word in words) for text in map(_searched, processes)]
    else:
        shown = [bool(process.job) or process.role not in _FOLDED_AWAY for process in processes]
    for number in reversed(range(len(processes))):
        if shown[number] and (parent := parents[number]) is not None:
            shown[parent] = True
    homes = [None if is_shown else _FOLDED_AWAY.get(p.role, "") for p, is_shown in zip(processes, shown, strict=True)]
    rows: list[Row] = []
    for number, (process, parent) in enumerate(zip(processes, parents, strict=True)):
        depth = rows[parent].depth + 1 if parent is not None and homes[parent] == homes[number] else 0
        rows.append(Row(number, process, depth, process.job is not None and process.job == report.verdict.job))
    tables = {
        home: [row for row in rows if homes[row.number] == home]
        for home in ([None] if words else [None, *_FOLDED_AWAY.values()])
    }
    in_job = [row.process for row in tables[None] if row.in_job]
    percents = [process.cpu_percent for process in in_job if process.cpu_percent is not None]
    return Forest(
        host,
        report.hosts[host],
        tables=[Table(home, len(table), table) for home, table in tables.items() if table],
        in_job=len(in_job),
        job_cpu_percent=sum(percents) if percents else None,
        troubles=Counter(filter(None, (row.trouble for row in tables[None]))).most_common(),
    )


def within(forests: Iterable[Forest], most_rows: int, most_forests: float = math.inf) -> list[Forest]:
    """As many whole forests as there is room for, and of the first at least its beginning."""
    fitted: list[Forest] = []
    for forest in forests:
        has_room = forest.size <= most_rows and len(fitted) < most_forests
        rows = min(forest.size, most_rows) if not fitted or has_room else 0
        fitted.append(forest.window(0, rows))
        most_rows -= rows
    return fitted


def _parents(processes: Sequence[ProcessEntry]) -> Iterator[int | None]:
    """By order and depth, since a PID may be missing or used twice."""
    lineage: list[int] = []
    for number, process in enumerate(processes):
        del lineage[process.depth :]
        yield lineage[-1] if lineage else None
        lineage.append(number)


def _searched(process: ProcessEntry) -> str:
    values = (process.command, process.pid, process.user, process.state, process.job)
    return " ".join(str(value) for value in values if value is not None).lower()
