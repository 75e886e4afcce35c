"""Reads ps, with any columns: by its header, else by the command at the prompt, else by the shape of its rows."""

import itertools
from collections.abc import Iterator, Sequence

from msgspec import structs

from jobexplain.model.processes import Listing, Process
from jobexplain.processes.readers.cells import COLUMNS
from jobexplain.processes.readers.invocation import Invocation, invocation_of
from jobexplain.processes.readers.rows import Table, Task, tables_of, with_roots
from jobexplain.processes.readers.strays import OF_PS
from jobexplain.processes.readers.threads import process_of
from jobexplain.processes.readers.top import is_top_header
from jobexplain.text.block import Block, reader
from jobexplain.text.tables import TableFormat

_THREAD_IDS = {"LWP", "SPID", "TID"}
_FEWEST_MENTIONED_COLUMNS = 3  # fewer would fit any line that begins with a number
_USUAL_COLUMNS = {
    "aux": "USER PID %CPU %MEM VSZ RSS TTY STAT START CPUTIME COMMAND",
    "-ef": "UID PID PPID C STIME TTY CPUTIME CMD",
    "-ef f": "UID PID PPID C STIME TTY STAT CPUTIME CMD",
    "-eLf": "UID PID PPID LWP C NLWP STIME TTY CPUTIME CMD",
    "-eTf": "UID PID SPID PPID C STIME TTY CPUTIME CMD",
    "-eF": "UID PID PPID C SZ RSS PSR STIME TTY CPUTIME CMD",
    "-eLF": "UID PID PPID LWP C NLWP SZ RSS PSR STIME TTY CPUTIME CMD",
    "-elf": "F S UID PID PPID C PRI NI ADDR SZ WCHAN STIME TTY CPUTIME CMD",
    "-elfL": "F S UID PID PPID LWP C NLWP PRI NI ADDR SZ WCHAN STIME TTY CPUTIME CMD",
    "-el": "F S UID PID PPID C PRI NI ADDR SZ WCHAN TTY CPUTIME CMD",
    "-ely": "S UID PID PPID C PRI NI RSS SZ WCHAN TTY CPUTIME CMD",
    "-elfy": "S UID PID PPID C PRI NI RSS SZ WCHAN STIME TTY CPUTIME CMD",
    "-eLl": "F S UID PID PPID LWP C PRI NI ADDR SZ WCHAN TTY CPUTIME CMD",
    "-eTF": "UID PID SPID PPID C SZ RSS PSR STIME TTY CPUTIME CMD",
    "axv": "PID TTY STAT CPUTIME MAJFL TRS DRS RSS %MEM COMMAND",
    "aux -L": "USER PID LWP %CPU NLWP %MEM VSZ RSS TTY STAT START CPUTIME COMMAND",
    "aux -T": "USER PID SPID %CPU %MEM VSZ RSS TTY STAT START CPUTIME COMMAND",
    "axj": "PPID PID PGID SID TTY TPGID STAT UID CPUTIME COMMAND",
    "axl": "F UID PID PPID PRI NI VSZ RSS WCHAN STAT TTY CPUTIME COMMAND",
    "ax": "PID TTY STAT CPUTIME COMMAND",
    "ax -L": "PID LWP TTY STAT CPUTIME COMMAND",
    "-e": "PID TTY CPUTIME CMD",
    "-eL": "PID LWP TTY CPUTIME CMD",
    "aux, without the user": "PID %CPU %MEM VSZ RSS TTY STAT START CPUTIME COMMAND",
    "-ef, without the user": "PID PPID C STIME TTY CPUTIME CMD",
}
# These have the shapes of others, so only an option at the prompt can tell.
_COLUMNS_BY_OPTION = {
    "j": (
        "UID PID PPID PGID SID C STIME TTY CPUTIME CMD",
        "PID PGID SID TTY CPUTIME CMD",
        "PID PGID SID LWP TTY CPUTIME CMD",
    ),
    "T": (
        "F S UID PID SPID PPID C PRI NI ADDR SZ WCHAN TTY CPUTIME CMD",
        "F S UID PID SPID PPID C PRI NI ADDR SZ WCHAN STIME TTY CPUTIME CMD",
    ),
    "L": ("F UID PID PPID LWP PRI NI VSZ RSS WCHAN STAT TTY CPUTIME COMMAND", "PID LWP PSR TTY CPUTIME CMD"),
    "P": ("UID PID PPID PSR C STIME TTY CPUTIME CMD",),
    "c": (
        "UID PID PPID CLS PRI STIME TTY CPUTIME CMD",
        "PID CLS PRI TTY CPUTIME CMD",
        "PID LWP CLS PRI TTY CPUTIME CMD",
    ),
}


def _is_ps_header(names: Sequence[str]) -> bool:
    identifies = not {"PID", *_THREAD_IDS}.isdisjoint(names) or {"%CPU", "COMMAND"} <= set(names)
    return identifies and sum(name in COLUMNS for name in names) >= 0.7 * len(names) and not is_top_header(names)


_PS = TableFormat(
    COLUMNS, _is_ps_header, [names.split() for names in _USUAL_COLUMNS.values()], unfinished=("\\_", " |"), strays=OF_PS
)


@reader("ps", "ps", "pgrep")
def read_ps(block: Block) -> Iterator[Listing]:
    run = invocation_of("ps", block)
    named = run.columns if run.known or len(run.columns) >= _FEWEST_MENTIONED_COLUMNS else None
    implied = (names for option, sets in _COLUMNS_BY_OPTION.items() if run.has(option) for names in sets)
    expected = [named] if named else [names.split() for names in implied]
    if block.program == "pgrep" and invocation_of("pgrep", block).has("al"):
        run, expected = Invocation(filtered=True), [["PID", "COMMAND"]]
    for table in tables_of(_PS.rows(block, expected)):
        partial = run.filtered or run.selects or block.elided or not (table.layout.header or run.known)
        for processes in _moments(table, run):
            yield Listing(
                line=processes[0].line,
                tool="ps",
                host=block.host,
                job=block.job,
                processes=with_roots(processes),
                partial=partial,
            )


def _moments(table: Table, run: Invocation) -> list[list[Process]]:
    """The table's processes. One process listed over and over, as a loop prints it, is a listing each time."""
    if not _THREAD_IDS.isdisjoint(table.layout.names) or _has_unnumbered_threads(table, run):
        return [list(_threaded(table, run))]
    processes = [task.process for task in table.tasks]
    first = processes[0]
    if first.pid and all((process.pid, process.command) == (first.pid, first.command) for process in processes):
        return [[process] for process in processes]
    plain = table.layout.names[:2] == ("PID", "TTY") and first.pid in (1, 2)
    return [_indented(processes) if run.has("H") or plain else processes]


def _has_unnumbered_threads(table: Table, run: Invocation) -> bool:
    """`ps H` repeats the PID for each thread, and `ps m` puts a dash in its place."""
    if "PID" not in table.layout.names:
        return False
    if run.has("m") or run.has("Hm", dashed=False):
        return any(b.process.pid in (None, a.process.pid) for a, b in itertools.pairwise(table.tasks))
    return not run.known and any(
        b.process.pid is None or (a.process.pid == b.process.pid and "l" in (b.process.state or ""))
        for a, b in itertools.pairwise(table.tasks)
    )


def _threaded(table: Table, run: Invocation) -> Iterator[Process]:
    groups: dict[int | None, list[Task]] = {}
    pid = None if "PID" in table.layout.names else run.only_pid or table.tasks[0].tid
    for task in table.tasks:
        pid = task.process.pid or pid
        groups.setdefault(pid, []).append(task)
    for pid, tasks in groups.items():
        own_row = len(tasks) > 1 and tasks[0].process.pid is not None and tasks[1].process.pid is None
        yield process_of(pid, tasks[own_row:], tasks[0].process if own_row else None, main_may_sum=True)


def _indented(processes: list[Process]) -> list[Process]:
    """`ps -H` indents each command by two spaces for each level."""
    gaps = []
    for process in processes:
        text = process.line.text
        before = text[: text.rfind(process.command or text)]
        gaps.append(len(before) - len(before.rstrip()))
    is_tree = all(gap % 2 for gap in gaps) and all(b - a <= 2 for a, b in itertools.pairwise([-1, *gaps]))
    if not is_tree or any(process.drawn_depth for process in processes):
        return processes
    return [structs.replace(p, drawn_depth=gap // 2 or None) for p, gap in zip(processes, gaps, strict=True)]
