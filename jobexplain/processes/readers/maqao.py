"""Reads the topology table of a MAQAO ONE View report: nodes, their processes, and each thread's time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from jobexplain.model.capture import Line
from jobexplain.model.processes import Listing, Process, Thread
from jobexplain.text.block import Block, reader
from jobexplain.text.values import parse_int, parse_number

_ROW = re.compile(
    r"[|\s]*+(?P<mark>[►▼▶○●]?) *+(?P<kind>Node|Process|Thread) ++(?P<name>[\w.-]*\w)(?: ?[+-])?(?P<rest>.*)"
)
_FIGURES = re.compile(r"[|\s]++\d[\d.,|\sE%+-]*+")
_HEADER = re.compile(r"[|\s]*+ID[|\s]++Observed ")
_TITLES = re.compile(r"Observed \w+|[A-Z][^()|]{0,60}+(?>(?:\([^()]{0,30}\) ?)+)")
_TIME_TITLE = re.compile(r"(?:Active )?Time ?\(s\)")
_RUN = re.compile(r"\s*+(?:Number (?:processes|nodes)[\w ]{0,20}|Run Directory|MPI Command|Run Command):|\|[-| :]++$")
_COMMAND = re.compile(r"Run Command:(.{1,2000}?)(?:MPI Command:|Run Directory:|Dataset:|$)")


@dataclass
class _Process:
    line: Line
    pid: int | None
    thread_count: int | None = None
    threads: list[Thread] = field(default_factory=list)


@dataclass
class _Node:
    line: Line
    name: str | None
    processes: list[_Process] = field(default_factory=list)


@reader("MAQAO", "maqao")
def read_maqao(block: Block) -> Iterator[Listing]:
    nodes: list[_Node] = []
    surroundings: list[Line] = []
    time_column, headed = 0, False
    for line in block.unread():
        if _HEADER.match(line.text):
            time_column, headed = _time_column(line.text), True
            surroundings.append(line)
        elif _RUN.match(line.text):
            surroundings.append(line)
        elif (row := _ROW.match(line.text)) and (headed or row["mark"]) and _FIGURES.fullmatch(row["rest"]):
            _add(nodes, line, row, time_column, block.host)
            block.take(line)
    if not nodes:
        return
    block.take(*surroundings)
    command = next((" ".join(run[1].split()) for line in surroundings if (run := _COMMAND.search(line.text))), None)
    for node in nodes:
        processes = tuple(_finished(process, command) for process in node.processes)
        yield Listing(line=node.line, tool="maqao", host=node.name, processes=processes, partial=block.elided)


def _time_column(header: str) -> int:
    """Counted among the columns that a thread's row fills, since empty cells do not survive every paste."""
    titles = [title.strip() for title in _TITLES.findall(header.partition("ID")[2]) if not title.startswith("Observed")]
    return next((index for index, title in enumerate(titles) if _TIME_TITLE.fullmatch(title)), 0)


def _add(nodes: list[_Node], line: Line, row: re.Match[str], time_column: int, host: str | None) -> None:
    figures = row["rest"].replace("|", " ").replace(" E", "E").split()
    number = parse_int(row["name"])
    if row["kind"] == "Node" or not nodes:
        nodes.append(_Node(line, row["name"] if row["kind"] == "Node" else host))
    processes = nodes[-1].processes
    if row["kind"] == "Process":
        processes.append(_Process(line, number, parse_int(figures[0]) if len(figures) > 1 else None))
    elif row["kind"] == "Thread":
        if not processes:
            processes.append(_Process(line, number))
        seconds = _seconds(figures[time_column]) if time_column < len(figures) else None
        processes[-1].threads.append(Thread(line=line, tid=number, cpu_seconds=seconds))


def _seconds(figure: str) -> float | None:
    """A thousand is printed as `1.00 E3`."""
    digits, _, exponent = figure.partition("E")
    number = parse_number(digits)
    return number and round(number * 10.0 ** (parse_int(exponent[:2]) or 0), 2)


def _finished(process: _Process, command: str | None) -> Process:
    """A process's own time in the table is its slowest thread's, so its CPU time is summed here."""
    times = [thread.cpu_seconds for thread in process.threads if thread.cpu_seconds is not None]
    return Process(
        line=process.line,
        pid=process.pid,
        command=command or None,
        cpu_seconds=round(sum(times), 2) if times else None,
        thread_count=process.thread_count,
        threads=tuple(process.threads),
    )
