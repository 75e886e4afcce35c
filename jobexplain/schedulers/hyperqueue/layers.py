"""The batch jobs that a HyperQueue job hangs on."""

from collections.abc import Iterator

from jobexplain.model.jobs import Job, Link
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.hyperqueue.facts import NAME, Allocation, HqJob, Queue, Worker
from jobexplain.schedulers.hyperqueue.server import connected_workers, queues
from jobexplain.schedulers.hyperqueue.stalls import stalls_of
from jobexplain.schedulers.hyperqueue.tasks import tasks_of
from jobexplain.schedulers.hyperqueue.usage import workers_of

MANAGER_TITLES = {"slurm": "Slurm", "pbs": "PBS"}
_MOST_OF_A_KIND = 4


def links(snapshot: Snapshot, job: Job) -> list[Link]:
    found = _links(snapshot, job) if isinstance(job, HqJob) else ()
    return list({(link.scheduler, link.job): link for link in found}.values())


def _links(snapshot: Snapshot, job: HqJob) -> Iterator[Link]:
    for stall in stalls_of(snapshot, job):
        waited_for = [(allocation, "waits for a worker from") for allocation in stall.outlook.pending[:_MOST_OF_A_KIND]]
        failed = [(allocation, "got no worker from") for allocation in stall.outlook.failing[-1:]]
        for allocation, relation in [*waited_for, *failed]:
            if manager := manager_of(snapshot, allocation):
                yield Link(scheduler=manager, job=allocation.id, relation=relation)
    for worker, relation in workers_concerned(snapshot, job):
        if worker.manager and worker.allocation:
            yield Link(scheduler=worker.manager, job=worker.allocation, relation=relation)


def workers_concerned(snapshot: Snapshot, job: HqJob) -> list[tuple[Worker, str]]:
    """The workers that run the job's tasks or leave them waiting, each with the job's relation to its allocation."""
    concerned: dict[int | None, tuple[Worker, str]] = {}
    for stall in stalls_of(snapshot, job):
        idle = connected_workers(snapshot) if stall.reason == "workers_idle" else stall.outlook.stranded
        concerned |= {worker.id: (worker, "is not started by the worker in") for worker in idle[:_MOST_OF_A_KIND]}
    for task in tasks_of(snapshot, job, "running"):
        concerned |= {worker.id: (worker, "runs inside") for worker in workers_of(snapshot, task)}
    return list(concerned.values())


def manager_of(snapshot: Snapshot, allocation: Allocation) -> str | None:
    queue = snapshot.get(Queue, allocation.queue) or next(iter(queues(snapshot)), None)
    return (queue and queue.manager) or _managers_by_job(snapshot).get(allocation.id)


@derived
def _managers_by_job(snapshot: Snapshot) -> dict[str | None, str]:
    return {job.id: job.scheduler for job in snapshot.all(Job) if job.scheduler in MANAGER_TITLES}


def say_allocation(manager: str | None, allocation: str) -> str:
    return f"{MANAGER_TITLES.get(manager or NAME, 'batch')} job {allocation}"
