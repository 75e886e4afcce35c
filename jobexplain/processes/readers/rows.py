"""Turns the rows of ps, top and htop into processes, and tells where one listing ends and the next begins."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from msgspec import Struct, structs

from jobexplain.model.capture import Line
from jobexplain.model.processes import Process
from jobexplain.processes.attribution import job_in_cgroup
from jobexplain.processes.readers.cells import FIELDS, bytes_in, percent_in, seconds_in, state_in, word_in
from jobexplain.text.layout import Layout
from jobexplain.text.tables import Row
from jobexplain.text.values import parse_int

# ps draws `\_`, of which Markdown eats the backslash; top draws "`-"; htop and BSD draw the others.
_ART = re.compile(r"[|│\s]*?(?P<branch>\\{0,2}_|`-|[|`]--|[├└]─|[|,]-)(?: +|$)")
_ART_STARTS = frozenset("\\_|│`├└,")
_LEVEL_WIDTHS = {"_": 4, "`-": 4, "--": 2}
_HTOP_LEVEL_WIDTH = 3


class Footprint(Struct, frozen=True, gc=False):
    """The memory figures as printed, which all threads of a process share."""

    user: str | None
    virtual: str | None
    resident: str | None
    shared: str | None


class Task(Struct, gc=False):
    """One row: a process, or a thread of one."""

    process: Process
    tid: int | None = None
    tgid: int | None = None
    footprint: Footprint | None = None


@dataclass
class Table:
    layout: Layout
    tasks: list[Task] = field(default_factory=list)

    @property
    def line(self) -> Line:
        return self.tasks[0].process.line


def tables_of(rows: Iterable[Row], sampled: bool = False) -> Iterator[Table]:
    """`sampled` says that %CPU is over a short window, as in top, and not over the process's life."""
    table: Table | None = None
    seen: dict[tuple[int | None, int | None], Process] = {}
    for row in rows:
        if table is None or row.layout is not table.layout:
            yield from [table] if table else []
            table, seen, columns = Table(row.layout), {}, _Columns(row.layout, sampled)
        task = columns.task(row)
        key = task.process.pid, task.tid
        if key in seen and _begins_again(task, seen[key], table.tasks[-1].process):
            yield table
            table, seen = Table(row.layout), {}
        seen[key] = task.process
        table.tasks.append(task)
    yield from [table] if table else []


def _begins_again(task: Task, namesake: Process, previous: Process) -> bool:
    """A PID that comes again starts a later listing, unless it is a thread's row or the PID was reused."""
    process = task.process
    if process.pid is None:
        return False
    if process.line.number - previous.line.number > 2:
        return True
    return process.command == namesake.command and (previous.pid != process.pid or task.tid is not None)


class _Columns:
    """Which of a layout's columns gives each field."""

    def __init__(self, layout: Layout, sampled: bool) -> None:
        self.layout = layout
        self.sampled = sampled
        self.name = {
            key: next((name for name in names.split() if name in layout.names), "")
            for key, (_, names) in FIELDS.items()
        }
        for key, stand_in in (("state", "state_word"), ("tty", "short_tty"), ("time", "clock")):
            self.name[key] = self.name[key] or self.name[stand_in]
        # With `comm` and `args` both listed, the last has the arguments.
        if layout.names[-1] in FIELDS["command"][1].split():
            self.name["command"] = layout.names[-1]

    def task(self, row: Row) -> Task:
        name, cell = self.name, row.cells.get
        command, depth = cell(name["command"]), None
        if command and command[0] in _ART_STARTS:
            command, depth = self._undrawn(command, row.line.text)
        percent = percent_in(cell(name["percent"]))
        process = Process(
            line=row.line,
            pid=parse_int(cell(name["pid"])),
            command=" ".join(command.split()) if command and command != "-" else None,
            ppid=parse_int(cell(name["ppid"])) if name["ppid"] else None,
            drawn_depth=depth,
            user=word_in(cell(name["user"])),
            state=state_in(cell(name["state"])),
            tty=word_in(cell(name["tty"])),
            start=word_in(cell(name["start"])),
            elapsed=seconds_in(cell(name["elapsed"])),
            cpu_seconds=seconds_in(cell(name["time"])),
            cpu_percent=None if self.sampled else percent,
            cpu_percent_now=percent if self.sampled else None,
            memory=bytes_in(cell(name["memory"])),
            processor=parse_int(cell(name["processor"])) if name["processor"] else None,
            wait_channel=word_in(cell(name["wait_channel"])),
            thread_count=parse_int(count.partition("/")[0]) if (count := cell(name["thread_count"])) else None,
        )
        if (cgroup := cell(name["cgroup"])) and (job := job_in_cgroup(cgroup)):
            process = structs.replace(process, scheduler=job[0], job=job[1])
        if not self.sampled:
            return Task(process, parse_int(cell(name["tid"])) if name["tid"] else None)
        footprint = Footprint(process.user, cell(name["virtual"]), cell(name["memory"]), cell(name["shared"]))
        return Task(process, process.pid, parse_int(cell(name["tgid"])), footprint)

    def _undrawn(self, cell: str, text: str) -> tuple[str, int | None]:
        """The command without its forest art, and the depth that the art gives."""
        if not (art := _ART.match(cell)):
            return cell, None
        branch, start = art["branch"], text.rfind(cell)
        width = _LEVEL_WIDTHS.get(branch[-2:].lstrip("\\"), _HTOP_LEVEL_WIDTH)
        indent = start + art.start("branch") - self._column_start(text[:start].rstrip(), start)
        bars = sum(map(cell[: art.start("branch")].count, "|│"))  # all that is left where spaces were squeezed
        return cell[art.end() :], 1 + max(indent // width, bars)

    def _column_start(self, before: str, otherwise: int) -> int:
        """Wide figures shift a row, so count from the figure before. After a padded word, only the header tells."""
        header = self.layout.header
        if before[-1:].isdigit():
            return len(before) + 1
        return header.text.upper().rfind(self.name["command"]) if header else otherwise


def with_roots(processes: list[Process]) -> tuple[Process, ...]:
    """In a listing with forest art, a row that has none is a root."""
    if not any(process.drawn_depth for process in processes):
        return tuple(processes)
    return tuple(process if process.drawn_depth else structs.replace(process, drawn_depth=0) for process in processes)
