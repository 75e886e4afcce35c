"""Jobs and tasks in the tables of `hq job list`, `job info`, `task list` and `task info`."""

import re
from collections.abc import Iterator

from jobexplain.model.fact import Fact
from jobexplain.model.hosts import is_host_name
from jobexplain.schedulers.hyperqueue.facts import TASK_STATES, HqJob, Request, Task, Variant, state_of
from jobexplain.schedulers.hyperqueue.readers.boxes import Entry
from jobexplain.schedulers.hyperqueue.readers.fields import in_state
from jobexplain.schedulers.hyperqueue.resources import parse_span, parse_variant
from jobexplain.text.dates import parse_time
from jobexplain.text.values import parse_int

_COUNT = re.compile(r"([A-Z]+) \((\d{1,12})\)")


def job_of(entry: Entry) -> HqJob:
    number = (entry.text("id") or "").removeprefix("*")
    counts = {match[1].lower(): int(match[2]) for text in entry.all("state") if (match := _COUNT.fullmatch(text))}
    state = state_of(counts) if counts else entry.text("state")
    total = parse_int((entry.text("tasks") or "").partition(";")[0])
    if not counts and state and total and (total == 1 or state == "FINISHED") and state.lower() in TASK_STATES:
        counts = {state.lower(): total}
    request = _request(entry)
    return HqJob(
        line=entry.line,
        field_lines=entry.at(state="state", cancel_reason="cancel reason", submitted_utc="submission date"),
        id=number if number.isdecimal() else None,
        name=entry.text("name"),
        **in_state(state),
        counts=counts or None,
        requests=(request,) if request else None,
        graph=False if request or total == 1 else None,  # only an array shows its request
        cancel_reason=entry.text("cancel reason"),
        submitted_utc=parse_time(entry.text("submission date")),
        makespan=parse_span(entry.text("makespan")),
    )


def _request(entry: Entry) -> Request | None:
    wishes: list[list[tuple[str, str]]] = [[]]
    for text in entry.all("resources"):
        if text.startswith("# Variant"):
            wishes.append([])
        elif not text.startswith("["):  # a weight or a pin
            name, _, wish = text.removesuffix(" [pin]").partition(": ")
            wishes[-1].append((name, wish))
    variants: list[Variant | None] = [parse_variant(variant) for variant in wishes if variant]
    if not variants or None in variants:
        return None
    return Request(
        variants=tuple(filter(None, variants)),
        line=entry.lines["resources"],
        priority=parse_int(entry.text("priority")),
        time_limit=parse_span(entry.text("task time limit", "time limit")),
    )


def task_facts(entries: list[Entry], job: str | None, introduced: bool = False) -> Iterator[Fact]:
    """`introduced` says that the job has its own fact already. The list of failures under a job has no state column."""
    jobs = {job} if introduced else set()
    for entry in entries:
        if (number := parse_int(entry.text("task id"))) is None:
            continue
        owner = entry.text("job id") or job
        if owner not in jobs:
            jobs.add(owner)
            yield HqJob(line=entry.line, id=owner)
        dependencies = re.findall(r"\d{1,12}", " ".join(entry.all("dependencies")))
        yield Task(
            line=entry.lines.get("error", entry.line) if entry.all("error") else entry.line,
            field_lines=entry.at(dependencies="dependencies"),
            job=owner,
            id=number,
            state=(entry.text("state") or "failed").lower(),
            hosts=tuple(filter(is_host_name, entry.all("worker"))) or None,
            error="\n".join(entry.all("error") or entry.all("message")) or None,
            stderr=entry.text("stderr"),
            request=_request(entry),
            dependencies=tuple(map(int, dependencies)) if "dependencies" in entry else None,
        )
