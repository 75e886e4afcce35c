"""What the running tasks hold on each worker, and how long a worker has left."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.fit import Holder
from jobexplain.schedulers.hyperqueue.facts import ALL, HqJob, Request, Task, Worker
from jobexplain.schedulers.hyperqueue.server import (
    connected_workers,
    exact_now,
    is_gone,
    is_listed,
    on_cluster_clock,
    seconds_since,
    shifted,
)
from jobexplain.schedulers.hyperqueue.tasks import counts_of, demands_of, request_by_task, tasks_of


@dataclass
class Use:
    tasks: int = 0
    holders: dict[str, list[Holder]] = field(default_factory=lambda: defaultdict(list))
    jobs: list[Holder] = field(default_factory=list)
    measured: bool = True  # the amounts of those tasks are known
    complete: bool = False  # no other task runs there

    @property
    def idle(self) -> bool:
        return self.complete and not self.tasks


@derived
def running_jobs(snapshot: Snapshot) -> list[HqJob]:
    jobs = (job for job in snapshot.all(HqJob) if not is_gone(snapshot, "jobs", job) and job.phase != "ended")
    return [job for job in jobs if job.state == "RUNNING" or counts_of(snapshot, job).get("running")]


@derived
def use_by_worker(snapshot: Snapshot) -> dict[int | None, Use]:
    uses = {worker.id: Use() for worker in connected_workers(snapshot)}
    all_seen = is_listed(snapshot, "jobs")
    for job in running_jobs(snapshot):
        tasks, requests = tasks_of(snapshot, job, "running"), request_by_task(snapshot, job)
        all_seen &= bool(tasks) and len(tasks) == counts_of(snapshot, job).get("running")
        for task in tasks:
            workers = workers_of(snapshot, task)
            all_seen &= bool(workers)
            for worker in workers:
                _hold(snapshot, uses.setdefault(worker.id, Use()), worker, task, requests.get(task.id))
    for worker in connected_workers(snapshot):
        use = uses[worker.id]
        use.complete = all_seen if worker.running_tasks is None else worker.running_tasks <= use.tasks
    return uses


def _hold(snapshot: Snapshot, use: Use, worker: Worker, task: Task, request: Request | None) -> None:
    limit = request and request.time_limit
    end = shifted(task.started_utc, limit) if task.started_utc and limit else None
    job, until = task.job or "unknown", on_cluster_clock(snapshot, end)
    use.tasks += 1
    use.jobs.append(Holder(job, 1, until))
    if request is None or len(request.variants) > 1:  # the output does not say which variant runs
        use.measured = False
        return
    capacity, variant = worker.resources or {}, request.variants[0]
    for resource, amount in capacity.items() if variant.nodes else variant.amounts:
        use.holders[resource].append(Holder(job, capacity.get(resource, 1) if amount == ALL else amount, until))


def workers_of(snapshot: Snapshot, task: Task) -> list[Worker]:
    if task.workers:
        return [worker for number in task.workers if (worker := snapshot.get(Worker, number))]
    on_hosts = (_workers_by_host(snapshot).get(host, []) for host in task.hosts or ())
    return [workers[0] for workers in on_hosts if len(workers) == 1]


def hosts_of(snapshot: Snapshot, task: Task) -> tuple[str, ...]:
    return task.hosts or tuple(worker.host for worker in workers_of(snapshot, task) if worker.host)


@derived
def _workers_by_host(snapshot: Snapshot) -> dict[str | None, list[Worker]]:
    by_host = defaultdict(list)
    for worker in connected_workers(snapshot):
        by_host[worker.host].append(worker)
    return dict(by_host)


def remaining_life(snapshot: Snapshot, worker: Worker) -> tuple[float | None, bool]:
    """Seconds, and whether that is exact. Otherwise it is the most that the worker can have left."""
    if worker.remaining is not None:
        return worker.remaining, True
    if worker.time_limit is None or worker.time_limit == math.inf:
        return worker.time_limit, True
    age = seconds_since(snapshot, worker.started_utc)
    return max(worker.time_limit - (age or 0), 0), age is not None and exact_now(snapshot) is not None


@derived
def last_task_end_by_worker(snapshot: Snapshot) -> dict[int, datetime]:
    ends: dict[int, datetime] = {}
    for task in snapshot.all(Task):
        for number in task.workers or () if task.ended_utc else ():
            ends[number] = max(filter(None, (task.ended_utc, ends.get(number))))
    return ends


def idle_seconds(snapshot: Snapshot, worker: Worker) -> float | None:
    """The time since the last sign of work on an idle worker."""
    if worker.id is None or not use_by_worker(snapshot)[worker.id].idle:
        return None
    signs = (worker.started_utc, worker.last_task_utc, last_task_end_by_worker(snapshot).get(worker.id))
    return seconds_since(snapshot, max(filter(None, signs), default=None))


@derived
def waiting_cpus(snapshot: Snapshot) -> float:
    """The most CPUs that all waiting tasks together could use; infinite where the input does not tell."""
    total = 0.0 if is_listed(snapshot, "jobs") else math.inf
    for demand in (demand for job in snapshot.all(HqJob) for demand in demands_of(snapshot, job)):
        total += (demand.count or math.inf) * max(dict(v.amounts).get("cpus") or math.inf for v in demand.variants)
    return total
