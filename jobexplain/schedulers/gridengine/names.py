"""How Grid Engine spells jobs, array tasks, hosts and queue instances."""

import re
from collections.abc import Iterable, Iterator

NAME = "gridengine"
JOB_NUMBER = r"\d{1,18}"
_RANGE = r"(\d{1,10})(?:-(\d{1,10})(?::(\d{1,10}))?)?"
_WIDTH_OF_QUEUE_COLUMN = 30


def job_id(number: str | None, tasks: str | None) -> str | None:
    return f"{number}.{tasks}" if number and tasks else number


def is_tasks(text: str) -> bool:
    """`7`, `1-9:2` or `3,5-9:1`."""
    return all(re.fullmatch(_RANGE, part) for part in text.rstrip(",").split(","))


def task_ranges(tasks: str | None) -> Iterator[range]:
    for first, last, step in re.findall(_RANGE, tasks or ""):
        yield range(int(first), int(last or first) + 1, int(step or 1) or 1)


def count_tasks(tasks: str | None) -> int:
    return sum(map(len, task_ranges(tasks)))


def fold_tasks(lists: Iterable[str | None]) -> str:
    """`1-3,7`, from several task lists."""
    runs: list[range] = []
    for span in sorted((span for tasks in lists for span in task_ranges(tasks) if span), key=lambda span: span.start):
        if runs and runs[-1].step == span.step == 1 and span.start <= runs[-1].stop:
            runs[-1] = range(runs[-1].start, max(span.stop, runs[-1].stop))
        else:
            runs.append(span)
    return ",".join(map(_spell, runs))


def _spell(run: range) -> str:
    return str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" + (f":{run.step}" if run.step > 1 else "")


def short_host(host: str) -> str:
    """One command prints a host with its domain, and the next without."""
    label = host.partition(".")[0]
    return host if label.isdecimal() else label.lower()


def queue_of(instance: str) -> str:
    return instance.partition("@")[0]


def host_of(instance: str) -> str:
    return instance.partition("@")[2]


def place_key(place: str) -> str:
    """The one spelling of a host or a queue instance by which facts are joined."""
    queue, at, host = place.rpartition("@")
    return queue + at + short_host(host)


def mend_instance(printed: str) -> str:
    """qstat's table cuts a long name short, and half a domain is worse than none."""
    return place_key(printed) if len(printed) == _WIDTH_OF_QUEUE_COLUMN else printed


def split_list(text: str | None) -> tuple[str, ...]:
    return tuple(word for word in re.split(r"[\s,]+", text or "") if word and word.upper() != "NONE")


def split_settings(text: str | None) -> dict[str, str]:
    """`h_rt=600,gpu` as a mapping. A bare name is true, and Univa's `gpu=2(0 1)` loses its list."""
    items = (item.partition("=") for item in split_list(re.sub(r"(?<=\w) ?\([^()]*+\)", "", text or "")))
    return {name: value if equals else "TRUE" for name, equals, value in items}
