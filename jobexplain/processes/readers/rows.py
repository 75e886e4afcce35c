"""Turns the rows of ps, top and htop into processes, and tells where one listing ends and the next begins."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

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
_DRAWN_TWICE = re.compile(r"(?<!\S)(?>(?:\| ++){0,50})\\_ .{1,200}?\\_ (?P<arguments>.++)")  # in `comm` and in `args`
# All that shows a zombie where no column gives the state. A narrow window cuts it short.
DEFUNCT = re.compile(r"<(?<!\S<)(?:def(?:u|un|unc|unct>?)?|(?<=\] <)d?e?)$")
_ART_STARTS = frozenset("\\_|│`├└,")
_LEVEL_WIDTHS = {"_": 4, "`-": 4, "--": 2}
_HTOP_LEVEL_WIDTH = 3
_USUAL_FIELDS = ("pid", "command", "user", "state", "tty", "start", "time", "percent", "memory")
_RARE_FIELDS: dict[str, Callable[[str | None], Any]] = {
    "ppid": parse_int,
    "elapsed": seconds_in,
    "processor": parse_int,
    "wait_channel": word_in,
    "thread_count": lambda cell: parse_int((cell or "").partition("/")[0]),
}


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
    seen: dict[int | None, Process] = {}
    for row in rows:
        if table is None or row.layout is not table.layout:
            yield from [table] if table else []
            table, seen, columns = Table(row.layout), {}, _Columns(row, sampled)
        task = columns.task(row)
        key = task.tid or task.process.pid
        if key in seen and _begins_again(task, seen[key], table.tasks[-1].process):
            yield table
            table, seen = Table(row.layout), {}
        seen[key] = task.process
        table.tasks.append(task)
    yield from [table] if table else []


def _begins_again(task: Task, namesake: Process, previous: Process) -> bool:
    """A PID that comes again starts a later listing, unless it is a thread's row or the PID was reused."""
    process = task.process
    if process.pid is None or namesake.pid is None:
        return False
    if process.line.number - previous.line.number > 2:
        return True
    return process.command == namesake.command and (previous.pid != process.pid or task.tid is not None)


def _looks_dead(command: str, user: str | None) -> bool:
    """Markdown hides `<defunct>` as a tag. Of the brackets that remain, only a kernel thread has the like."""
    if command[-1] == "]":
        return command[0] == "[" and " " not in command and user not in (None, "root", "0")
    return bool(DEFUNCT.search(command))


class _Columns:
    """Which of a layout's columns gives each field."""

    def __init__(self, first: Row, sampled: bool) -> None:
        self.layout = layout = first.layout
        self.sampled = sampled
        self.name = {
            key: next((name for name in names.split() if name in layout.names), "")
            for key, (_, names) in FIELDS.items()
        }
        if self.name["percent"] == "C" and "." in (first.cells.get(self.name["time"] or self.name["clock"]) or ""):
            self.name["percent"] = ""  # macOS, known by its hundredths of a second, always prints 0 there
        for key, stand_in in (("state", "state_word"), ("tty", "short_tty"), ("time", "clock")):
            self.name[key] = self.name[key] or self.name[stand_in]
        # With `comm` and `args` both listed, the last has the arguments.
        if layout.names[-1] in FIELDS["command"][1].split():
            self.name["command"] = layout.names[-1]
        self.named_twice = sum(name in FIELDS["command"][1].split() for name in layout.names) > 1
        self.usual = operator.itemgetter(*(self.name[key] for key in _USUAL_FIELDS))
        self.rare = [(key, self.name[key], parse) for key, parse in _RARE_FIELDS.items() if self.name[key]]

    def task(self, row: Row) -> Task:
        cells, name = row.cells, self.name
        cells[""] = None  # what a field without a column reads
        pid, command, user, state, tty, start, time, percent, memory = self.usual(cells)
        more = {key: parse(cells[column]) for key, column, parse in self.rare} if self.rare else {}
        if self.named_twice and (twice := _DRAWN_TWICE.search(row.line.text)):
            command = twice["arguments"]
            _, more["drawn_depth"], more["depth_lost"] = self._undrawn(twice[0], row)
        elif command and command[0] in _ART_STARTS:
            command, more["drawn_depth"], more["depth_lost"] = self._undrawn(command, row)
        if state is None and command and _looks_dead(command, user):
            state = "Z"
        if command and "  " in command:
            command = " ".join(command.split())
        if (cgroup := cells[name["cgroup"]]) and (job := job_in_cgroup(cgroup)):
            more["scheduler"], more["job"] = job
        more["cpu_percent_now" if self.sampled else "cpu_percent"] = percent_in(percent)
        if percent is None and (per_mille := percent_in(cells[name["per_mille"]])) is not None:
            more["cpu_percent"] = per_mille / 10
        process = Process(
            line=row.line,
            pid=parse_int(pid),
            command=command if command and command != "-" else None,
            user=word_in(user),
            state=state_in(state),
            tty=word_in(tty),
            start=word_in(start),
            cpu_seconds=seconds_in(time),
            memory=bytes_in(memory),
            **more,
        )
        if not self.sampled:
            return Task(process, parse_int(cells[name["tid"]]) if name["tid"] else None)
        footprint = Footprint(process.user, cells[name["virtual"]], memory, cells[name["shared"]])
        return Task(process, process.pid, parse_int(cells[name["tgid"]]), footprint)

    def _undrawn(self, cell: str, row: Row) -> tuple[str, int | None, bool]:
        """The command without its forest art, the depth that the art gives, and whether its indent is lost."""
        if not (art := _ART.match(cell)):
            return cell, None, False
        text, branch = row.line.text, art["branch"]
        start = text.rfind(cell)
        before, at = text[:start].rstrip(), start + art.start("branch")
        bars = sum(map(cell[: art.start("branch")].count, "|│"))
        counted_from = len(before) if before[-1:].isdigit() else 0
        squeezed = branch.endswith(("_", "`-")) and bool(before) and "  " not in text[len(before) : at]
        if squeezed or any(counted_from <= seam < at for seam in row.seams):
            return cell[art.end() :], 1 + bars, True
        widths = {} if "CPU%" in self.layout.names else _LEVEL_WIDTHS  # htop's ASCII has the branch of top
        width = widths.get(branch[-2:].lstrip("\\"), _HTOP_LEVEL_WIDTH)
        return cell[art.end() :], 1 + max((at - self._column_start(before, start)) // width, bars), False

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
