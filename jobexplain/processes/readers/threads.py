"""Makes one process of the rows of its threads."""

from collections.abc import Sequence

from msgspec import structs

from jobexplain.model.processes import Process, Thread
from jobexplain.processes.readers.rows import Task

_BUSIEST_FIRST = "RD"
_CLEAR_LEAD = 3
_TWIN_RATIO = 1.1


def process_of(
    pid: int | None, tasks: Sequence[Task], whole: Process | None = None, main_may_sum: bool = False
) -> Process:
    """`whole` is the process's own row, where it has one. `main_may_sum` is for tools that may give the main
    thread the whole process's time, as procps 4 and htop do."""
    threads = tuple(map(_thread, tasks))
    rows = [task.process for task in tasks]
    main = next((task.process for task in tasks if task.tid == pid), rows[0])
    has_main = any(task.tid in (pid, None) for task in tasks)
    others = [row for row in rows if row is not main]
    may_hold_all = main_may_sum and has_main and _may_hold_all(main, others)
    ambiguous = may_hold_all and not (_leads_either_way(main, others) or _has_a_twin(main, others))
    if whole:
        within_total = (_sum([row.cpu_seconds for row in rows]) or 0) <= (whole.cpu_seconds or 0)
        ambiguous = ambiguous and not (within_total and main.cpu_seconds != whole.cpu_seconds)
        return structs.replace(
            whole, state=whole.state or _state(main, rows), threads=threads, main_thread_ambiguous=ambiguous
        )
    counted = [main] if may_hold_all else rows
    return structs.replace(
        main,
        pid=pid,
        state=_state(main, rows),
        cpu_seconds=_sum([row.cpu_seconds for row in counted]),
        cpu_percent=_sum([row.cpu_percent for row in counted]),
        cpu_percent_now=_sum([row.cpu_percent_now for row in counted]),
        threads=threads,
        main_thread_ambiguous=ambiguous,
    )


def _thread(task: Task) -> Thread:
    row = task.process
    return Thread(
        line=row.line,
        tid=task.tid,
        name=row.command if row.command and len(row.command) <= 15 else None,  # longer, it is the process's arguments
        state=row.state,
        cpu_seconds=row.cpu_seconds,
        cpu_percent=row.cpu_percent,
        cpu_percent_now=row.cpu_percent_now,
        processor=row.processor,
    )


def _may_hold_all(main: Process, others: list[Process]) -> bool:
    """The main row is at least the sum of the rest, and the rest may have done enough for that to matter."""
    if not others:
        return False
    times = [row.cpu_seconds or 0 for row in others]
    percents = [row.cpu_percent or row.cpu_percent_now or 0 for row in others]
    main_percent = main.cpu_percent if main.cpu_percent_now is None else main.cpu_percent_now
    if main.cpu_seconds is None:
        return 0 < sum(percents) <= (main_percent or 0)
    # Times are cut to whole seconds, so without %CPU a column of zeros may still add up to the main row.
    hidden = len(others) if main_percent is None else 0
    others_worked = any(times) or any(percents) or 0 < main.cpu_seconds <= hidden
    return others_worked and main.cpu_seconds >= sum(times) and bool(main.cpu_seconds or main_percent)


def _leads_either_way(main: Process, others: list[Process]) -> bool:
    """Even if the main row holds the rest's time, what is left to it is several times any other thread's."""
    times = [(row.cpu_seconds or 0) + 1 for row in others]  # each may have lost almost a second
    return (main.cpu_seconds or 0) - sum(times) > _CLEAR_LEAD * max(times)


def _has_a_twin(main: Process, others: list[Process]) -> bool:
    """Either the two work alike, or the main thread only waits for the other. Neither is imbalance."""
    return 0 < (main.cpu_seconds or 0) <= _TWIN_RATIO * max(row.cpu_seconds or 0 for row in others)


def _state(main: Process, rows: list[Process]) -> str | None:
    """A process runs when any of its threads does."""
    states = {row.state[0]: row.state for row in reversed(rows) if row.state}
    return next((states[letter] for letter in _BUSIEST_FIRST if letter in states), main.state)


def _sum(values: list[float | None]) -> float | None:
    return None if None in values else round(sum(value for value in values if value), 2)
