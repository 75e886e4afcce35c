"""A job's tasks, and what each of them asks for."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec import structs

from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.hyperqueue.facts import HqJob, Request, Task, Variant
from jobexplain.schedulers.hyperqueue.server import is_gone


@dataclass(frozen=True)
class Demand:
    """Waiting tasks of one job that ask for the same."""

    request: Request | None
    count: int | None
    sure: bool = True  # False where the output leaves open which tasks have this request

    @property
    def variants(self) -> tuple[Variant, ...]:
        return self.request.variants if self.request else (Variant(),)


@derived
def _tasks_by_job(snapshot: Snapshot) -> dict[str | None, list[Task]]:
    by_job = defaultdict(list)
    for task in sorted(snapshot.all(Task), key=lambda task: task.id):
        by_job[task.job].append(task)
    return dict(by_job)


def tasks_of(snapshot: Snapshot, job: HqJob, *states: str | None) -> list[Task]:
    tasks = [] if job.key is None else _tasks_by_job(snapshot).get(job.id, [])
    return [task for task in tasks if task.state in states] if states else tasks


def waiting_tasks(snapshot: Snapshot, job: HqJob) -> list[Task]:
    """A task that someone had explained is taken to wait, unless its state is known."""
    return [] if job.phase == "ended" else tasks_of(snapshot, job, "waiting", None)


def counts_of(snapshot: Snapshot, job: HqJob) -> Mapping[str, int]:
    return job.counts or Counter(task.state for task in tasks_of(snapshot, job) if task.state)


def is_waiting(snapshot: Snapshot, job: HqJob) -> bool:
    """Whether the input shows that some of its tasks wait."""
    if job.counts:
        return "waiting" in job.counts
    return job.phase == "waiting" or bool(waiting_tasks(snapshot, job))


def request_by_task(snapshot: Snapshot, job: HqJob) -> dict[int, Request]:
    """A graph's requests carry no task IDs, but follow the tasks' order where those count from 0."""
    tasks, requests = tasks_of(snapshot, job), job.requests or ()
    shared = _shared_request(job)
    ordered = len(tasks) == len(requests) and all(task.id == index for index, task in enumerate(tasks))
    found = {}
    for task in tasks:
        if request := task.request or shared or task.explained or (requests[task.id] if ordered else None):
            found[task.id] = _with_time(request, task.explained or job.typed)
    return found


def _shared_request(job: HqJob) -> Request | None:
    if not job.requests:
        return job.typed
    alike = all(request.variants == job.requests[0].variants for request in job.requests)
    return _with_time(job.requests[0], job.typed) if alike else None


def _with_time(request: Request, source: Request | None) -> Request:
    """The tables leave the time request out; the command line and `hq task explain` show it."""
    if source is None or request.variants[0].time is not None or len(source.variants) != len(request.variants):
        return request
    pairs = zip(request.variants, source.variants, strict=True)
    variants = tuple(structs.replace(variant, time=other.time) for variant, other in pairs)
    return structs.replace(request, variants=variants, time_line=source.time_line or source.line)


def demands_of(snapshot: Snapshot, job: HqJob) -> list[Demand]:
    """Also for a job that was submitted and whose state the input does not show."""
    tasks = waiting_tasks(snapshot, job)
    just_submitted = job.phase is None and not tasks_of(snapshot, job)
    if not (is_waiting(snapshot, job) or just_submitted) or (job.id and is_gone(snapshot, "jobs", job)):
        return []
    counts = counts_of(snapshot, job)
    known = request_by_task(snapshot, job)
    if shared := _shared_request(job):
        explained = next((known[task.id] for task in tasks if task.explained), shared)
        return [Demand(explained, counts.get("waiting"))]
    if job.requests and set(counts) == {"waiting"}:
        return _folded(job.requests, counted=len(job.requests) == counts["waiting"], sure=True)
    if requests := [known[task.id] for task in tasks if task.id in known]:
        told = all(task.request or task.explained for task in tasks if task.id in known)
        return _folded(requests, counted=len(requests) == len(tasks), sure=told)
    return _folded(job.requests, counted=False, sure=False) if job.requests else [Demand(None, counts.get("waiting"))]


def _folded(requests: Sequence[Request], *, counted: bool, sure: bool) -> list[Demand]:
    alike = defaultdict(list)
    for request in requests:
        alike[request.variants].append(request)
    return [Demand(group[0], len(group) if counted else None, sure) for group in alike.values()]


def unfinished_dependencies(snapshot: Snapshot, task: Task) -> int | None:
    """None where the input does not tell."""
    if task.unfinished_dependencies is not None or task.dependencies is None:
        return task.unfinished_dependencies
    states = [other.state if (other := snapshot.get(Task, (task.job, n))) else None for n in task.dependencies]
    return sum(state in ("waiting", "running") for state in states) or (None if None in states else 0)


def is_held_back(snapshot: Snapshot, job: HqJob) -> bool:
    """Whether dependencies are all that is known to hold the job. A graph with nothing running has a ready task."""
    unfinished = {unfinished_dependencies(snapshot, task) for task in waiting_tasks(snapshot, job)}
    return any(unfinished) and 0 not in unfinished and job.phase != "waiting"
