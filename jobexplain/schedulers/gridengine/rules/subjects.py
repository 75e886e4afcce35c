"""The jobs that rules speak of, and the parts that their findings share."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any

from msgspec import structs

from jobexplain.model.capture import Line
from jobexplain.model.findings import Finding, Step
from jobexplain.model.jobs import Phase
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.gridengine.jobs import GridJob, master_first
from jobexplain.schedulers.gridengine.lookup import heir, parts_by_number, remarks_of, request_of, said
from jobexplain.schedulers.gridengine.names import NAME, count_tasks, fold_tasks
from jobexplain.text.phrases import say_job

_LONGEST_TASK_LIST = 24


def families(snapshot: Snapshot) -> Iterator[list[GridJob]]:
    """The parts of each subject. Those of an array that is asked about as a whole go by its number."""
    asked: dict[str | None, list[GridJob]] = defaultdict(list)
    for job in snapshot.subjects(GridJob):
        asked[job.number].append(job)
    for number, jobs in asked.items():
        parts = parts_by_number(snapshot)[number]
        if number is None and heir(snapshot):
            continue
        if any(job.tasks is None for job in jobs):
            yield [structs.replace(part, id=number) if part.tasks else part for part in parts]
        else:
            ids = {job.id for job in jobs}
            yield [part for part in parts if part.id in ids] or jobs


def subjects(
    snapshot: Snapshot, *phases: Phase | None, alike: Callable[[GridJob], Hashable] = lambda job: job.state
) -> Iterator[GridJob]:
    """Jobs in these phases. An array's tasks that are `alike` come as one job."""
    for parts in families(snapshot):
        groups: dict[Hashable, list[GridJob]] = defaultdict(list)
        for part in parts:
            if part.phase in phases:
                groups[part.id, alike(part)].append(part)
        yield from map(merged, groups.values())


def merged(tasks: Sequence[GridJob]) -> GridJob:
    """The first of some tasks, with the numbers and hosts of all."""
    if len(tasks) == 1:
        return tasks[0]
    hosts = master_first(None, (host for task in tasks for host in task.hosts or ()))
    return structs.replace(tasks[0], tasks=fold_tasks(task.tasks for task in tasks), hosts=hosts or None)


def waiting(snapshot: Snapshot) -> Iterator[GridJob]:
    """With those whose state is not shown, when the scheduler's remarks tell that they wait."""
    for job in subjects(snapshot, "waiting", None):
        remarks = remarks_of(snapshot, job)
        if job.phase or remarks.scheduling or remarks.errors or request_of(snapshot, job).predecessors:
            yield job


def is_in_error(snapshot: Snapshot, job: GridJob) -> bool:
    return "E" in job.state if job.state else bool(remarks_of(snapshot, job).errors or said(snapshot, job, "error"))


def is_held(snapshot: Snapshot, job: GridJob) -> bool:
    """By a person or by a dependency: qstat shows both as `h`."""
    if job.state:
        return "h" in job.state
    return bool(said(snapshot, job, "hold", "dependency") or request_of(snapshot, job).predecessors)


def starts_later(snapshot: Snapshot, job: GridJob) -> bool | None:
    """None when the job has a start time, and the input does not tell whether that has come."""
    start = request_of(snapshot, job).start_after
    if said(snapshot, job, "start time"):
        return True
    if start is None:
        return False
    return start > snapshot.now if snapshot.now else None


def is_eligible(snapshot: Snapshot, job: GridJob) -> bool:
    return not (is_in_error(snapshot, job) or is_held(snapshot, job) or starts_later(snapshot, job))


def label(job: GridJob) -> str:
    """The opening of a sentence: `Job 7`, `Job 7 (task 3)`, `Job 7 (80 tasks)`."""
    if not job.tasks:
        return say_job(job.number)
    count = count_tasks(job.tasks)
    tasks = fold_tasks([job.tasks])
    which = (
        f"task {tasks}" if count == 1 else f"tasks {tasks}" if len(tasks) <= _LONGEST_TASK_LIST else f"{count:,} tasks"
    )
    return f"{say_job(job.number)} ({which})"


def argument(number: str | None) -> str:
    return shlex.quote(number) if number else "JOB_ID"


def finding(snapshot: Snapshot, job: GridJob, lines: Iterable[Line | None], **fields: Any) -> Finding:
    """A blocker, unless `fields` say otherwise, that cites `lines` and then the job's state."""
    evidence = snapshot.cite(*lines, job.at("state"))
    return Finding(scheduler=NAME, job=job.id, evidence=evidence, **{"severity": "blocker", **fields})


def details_step(number: str | None) -> Step:
    return Step(f"qstat -j {argument(number)}", "It shows the job's request, its errors and the scheduler's remarks.")


def accounting_step(number: str | None) -> Step:
    return Step(f"qacct -j {argument(number)}", "Once the job has ended, it shows how, with its limits and its use.")


QUEUES_STEP = Step("qstat -F -r -explain aE -u '*'", "It shows each queue's state and resources, and who holds them.")


def next_steps(job_id: str | None) -> tuple[Step, ...]:
    number = job_id and job_id.partition(".")[0]
    return details_step(number), QUEUES_STEP, accounting_step(number)
