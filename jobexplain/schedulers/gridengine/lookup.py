"""Finds what belongs to a job among the snapshot's facts."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

from msgspec import structs

from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.gridengine.jobs import GridJob, Logged, OfOneJob, Remarks, Request
from jobexplain.schedulers.gridengine.names import task_ranges
from jobexplain.schedulers.gridengine.remarks import Kind, Remark

F = TypeVar("F", bound=OfOneJob)
_MOST_TASKS_COMPARED = 100_000


@derived
def sees_the_whole_cluster(snapshot: Snapshot) -> bool:
    asked = [capture for capture in snapshot.captures if capture.live and capture.cluster_wide]
    return any(capture.name.startswith("qstat -F") for capture in asked) and not any(capture.error for capture in asked)


def request_of(snapshot: Snapshot, job: GridJob) -> Request:
    return _about(snapshot, Request, job) or Request(line=job.line, number=job.number)


def remarks_of(snapshot: Snapshot, job: GridJob) -> Remarks:
    return _about(snapshot, Remarks, job) or Remarks(line=job.line, number=job.number)


def said(snapshot: Snapshot, job: GridJob, *kinds: Kind) -> list[Remark]:
    return [remark for remark in remarks_of(snapshot, job).scheduling or () if remark.kind in kinds]


def _about(snapshot: Snapshot, kind: type[F], job: GridJob) -> F | None:
    own = snapshot.get(kind, job.number or "")
    stray = snapshot.get(kind, "") if job.number == heir(snapshot) else None
    return own.joined(stray) if own and stray else own or stray


@derived
def heir(snapshot: Snapshot) -> str | None:
    """The job that a fragment with no number is about: the only one, or else the only one in trouble."""
    jobs = [job for job in snapshot.all(GridJob) if job.number]
    stray = snapshot.get(GridJob, "")
    if stray and stray.phase == "ended":  # its own facts would be lost
        return None
    in_error = (
        [job for job in jobs if "E" in (job.state or "")] if (r := snapshot.get(Remarks, "")) and r.errors else []
    )
    for candidates in (jobs, [job for job in jobs if job.phase == "waiting"], in_error):
        if len(numbers := {job.number for job in candidates}) == 1:
            return numbers.pop()
    return None


@derived
def parts_by_number(snapshot: Snapshot) -> dict[str | None, Sequence[GridJob]]:
    """Each job, or its tasks as they stand now. An array's tasks regroup from one listing to the next."""
    parts: dict[str | None, list[GridJob]] = defaultdict(list)
    for job in snapshot.all(GridJob):
        parts[job.number].append(job)
    return {number: _present(jobs) if len(jobs) > 1 else jobs for number, jobs in parts.items()}


def _present(jobs: list[GridJob]) -> list[GridJob]:
    whole = next((job for job in jobs if job.tasks is None), None)
    listed = set(whole.listed_parts) if whole and whole.listed_parts else None
    current = [job for job in jobs if job.tasks and job.phase != "ended" and (listed is None or job.id in listed)]
    ended = [job for job in jobs if job.tasks and job.phase == "ended"]
    # A task that could not start has an accounting record, and yet it waits.
    spans = (span for job in current if "E" in (job.state or "") for span in task_ranges(job.tasks))
    in_error = {str(task) for span in spans for task in span[:_MOST_TASKS_COMPARED]} if ended else set()
    first_task = [structs.replace(whole, tasks="1")] if whole and not whole.is_array else []
    return [*first_task, *current, *(job for job in ended if job.tasks not in in_error)] or jobs


def logged_of(snapshot: Snapshot, job: GridJob) -> Logged | None:
    return snapshot.get(Logged, (job.number, str(next(task_ranges(job.tasks), range(1, 2)).start)))
