"""Reads top and htop. Each frame is one listing."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from jobexplain.model.processes import Listing, Process
from jobexplain.processes.readers.cells import COLUMNS
from jobexplain.processes.readers.invocation import Invocation, invocation_of
from jobexplain.processes.readers.rows import Footprint, Table, Task, tables_of, with_roots
from jobexplain.processes.readers.strays import OF_TOP
from jobexplain.processes.readers.threads import process_of
from jobexplain.processes.readers.top_summary import Summary, summaries_in
from jobexplain.text.block import Block, reader
from jobexplain.text.tables import TableFormat

_OWN_COLUMNS = {"TIME+", "VIRT", "RES", "%VSZ", "#TH", "CPU%", "WCPU", "WIRT"}
_USUAL_COLUMNS = (
    "PID USER PR NI VIRT RES SHR S %CPU %MEM TIME+ P COMMAND",
    "PID USER PR NI VIRT RES SHR S %CPU %MEM TIME+ COMMAND",
    "PID USER PR NI VIRT RES %CPU %MEM TIME+ S COMMAND",
    # People quote a row without its first columns, to leave out the user's name.
    "PID PR NI VIRT RES SHR S %CPU %MEM TIME+ COMMAND",
    "USER PR NI VIRT RES SHR S %CPU %MEM TIME+ COMMAND",
    "PR NI VIRT RES SHR S %CPU %MEM TIME+ COMMAND",
    "VIRT RES SHR S %CPU %MEM TIME+ COMMAND",
)
_FEWEST_UNANNOUNCED_THREADS = 3
_SECONDS_TO_DIVERGE = 60  # forks are alike until they work
_MOST_FOR_ONE_THREAD = 110  # top's sampling error takes a busy thread a little past 100%


def is_top_header(names: Sequence[str]) -> bool:
    return ("PID" in names or "进程号" in names) and not _OWN_COLUMNS.isdisjoint(names)


_TOP = TableFormat(COLUMNS, is_top_header, [names.split() for names in _USUAL_COLUMNS], strays=OF_TOP)


@reader("top", "top", "htop")
def read_top(block: Block) -> Iterator[Listing]:
    run = invocation_of("top", block)
    summaries = summaries_in(block)[::-1]
    tables = list(tables_of(_TOP.rows(block), sampled=True))
    if summaries and not tables and "tasks" in (alone := summaries[0]).by_kind:
        block.take(*alone.lines)
        yield Listing(line=alone.lines[0], tool="top", host=block.host, processes=(), load=alone.load, partial=True)
    for table in tables:
        summary = Summary()
        while summaries and summaries[-1].lines[0].number < table.line.number:
            summary = summaries.pop()
            block.take(*summary.lines)
        yield Listing(
            line=table.line,
            tool="top",
            host=block.host,
            job=block.job,
            processes=with_roots(list(_processes(table, summary, run))),
            load=summary.load,
            partial=summary.total is None or len(table.tasks) < summary.total,  # a screen shows only the busiest
        )


def _processes(table: Table, summary: Summary, run: Invocation) -> Iterator[Process]:
    announced = summary.counts_threads or (run.has("H") and (run.known or summary.counts_threads is None))
    if announced and run.only_pid and run.known:
        yield process_of(run.only_pid, table.tasks)
        return
    groups: dict[Hashable, list[Task]] = defaultdict(list)
    for position, task in enumerate(table.tasks):
        groups[task.tgid or (task.footprint if task.process.memory else (position,))].append(task)
    if not announced:
        groups = _evident_threads(groups) if summary.counts_threads is None else {}
    grouped = {id(task): tasks for tasks in groups.values() for task in tasks}
    for task in table.tasks:
        if not (tasks := grouped.get(id(task))):
            yield task.process
        elif task is tasks[0]:
            pid = task.tgid or min(thread.tid or 0 for thread in tasks)
            yield process_of(pid, tasks, main_may_sum="CPU%" in table.layout.names)


def _evident_threads(groups: dict[Hashable, list[Task]]) -> dict[Hashable, list[Task]]:
    """Threads share their memory to the kilobyte. Ranks and forked workers may too, but seldom all of them."""
    alike = {key: tasks for key, tasks in groups.items() if _could_be_threads(key, tasks)}
    apart = {task.process.command for key, tasks in groups.items() if key not in alike for task in tasks}
    return {
        key: tasks
        for key, tasks in alike.items()
        if isinstance(key, int) or Counter(task.process.command for task in tasks).most_common(1)[0][0] not in apart
    }


def _could_be_threads(key: Hashable, tasks: list[Task]) -> bool:
    if not isinstance(key, Footprint):
        return len(tasks) > 1
    exact = any(figure and figure.isdigit() and len(figure) > 3 for figure in (key.resident, key.shared))
    named_apart = len({task.process.command for task in tasks}) > 1  # as ranks are not
    percents = sorted(task.process.cpu_percent_now or 0 for task in tasks)
    uneven = percents[-1] > 2 * percents[len(percents) // 2]  # ranks that differ so in work differ in memory too
    # In htop the busiest row may be the whole process's.
    return (
        (exact or named_apart or uneven)
        and len(tasks) >= _FEWEST_UNANNOUNCED_THREADS
        and (percents[-1] > 0 or (tasks[0].process.cpu_seconds or 0) >= _SECONDS_TO_DIVERGE)
        and percents[-2] <= _MOST_FOR_ONE_THREAD
    )
