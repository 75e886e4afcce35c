"""Fills in what no single output says: a job's owner, hosts and local times, and which batch jobs are allocations."""

import re
from collections.abc import Iterator

from msgspec import structs

from jobexplain.model.fact import Fact
from jobexplain.model.jobs import Event, Job, Share
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.hyperqueue.facts import NAME, Allocation, HqJob, LogEntry, Server, Worker
from jobexplain.schedulers.hyperqueue.failures import failures_of
from jobexplain.schedulers.hyperqueue.server import on_cluster_clock
from jobexplain.schedulers.hyperqueue.tasks import tasks_of
from jobexplain.schedulers.hyperqueue.usage import hosts_of, workers_of
from jobexplain.text.values import parse_int

_ALLOCATION_NAME = re.compile(r"hq-(?:(\d{1,9})-\d*\+?|alloc\S*)")
_ALLOCATION_STATES = {"waiting": "queued", "starting": "queued", "running": "running", "ended": "finished"}


def complete(snapshot: Snapshot) -> Iterator[Fact]:
    jobs = [job for job in snapshot.all(HqJob) if job.id]
    yield from (_completed(snapshot, job) for job in jobs)
    yield from _allocations_among_batch_jobs(snapshot) if jobs else ()
    for worker in snapshot.all(Worker):
        yield from _worker_events(snapshot, worker)
    for entry in snapshot.all(LogEntry) if len(jobs) == 1 else ():
        if entry.text and (time := on_cluster_clock(snapshot, entry.time_utc)):
            yield Event(line=entry.line, time=time, kind="queue", text=entry.text, scheduler=NAME, job=jobs[0].id)


def _completed(snapshot: Snapshot, job: HqJob) -> HqJob:
    server, tasks = snapshot.get(Server, NAME), tasks_of(snapshot, job)
    placed = tasks if job.phase == "ended" else tasks_of(snapshot, job, "running")
    hosts = tuple(dict.fromkeys(host for task in placed for host in hosts_of(snapshot, task)))
    workers = {worker.id: worker for task in placed for worker in workers_of(snapshot, task)}
    failure = next((failure for failure, _ in failures_of(snapshot, job)), None)
    return structs.replace(
        job,
        owner=server.owner if server else None,
        hosts=hosts or None,
        master_host=hosts[0] if hosts else None,
        shares=tuple(Share(host=w.host, place=f"worker {w.id}") for w in workers.values() if w.host) or None,
        submitted=on_cluster_clock(snapshot, job.submitted_utc),
        started=on_cluster_clock(snapshot, min((task.started_utc for task in tasks if task.started_utc), default=None)),
        ended=on_cluster_clock(snapshot, job.ended_utc),
        exit_code=failure.exit_code if failure else None,
        signal=failure.signal if failure else None,
    )


def _allocations_among_batch_jobs(snapshot: Snapshot) -> Iterator[Allocation]:
    """People paste `squeue` more often than `hq alloc info`, and HyperQueue's batch jobs are known by their names."""
    for job in snapshot.all(Job):
        named = _ALLOCATION_NAME.fullmatch(job.name or "") if job.scheduler != NAME else None
        state = "failed" if job.state == "FAILED" else _ALLOCATION_STATES.get(job.phase or "")
        known = snapshot.get(Allocation, job.id)
        if job.id and state and (known.state is None if known else named and not snapshot.live):
            queue = known.queue if known else parse_int(named[1] if named else None)
            yield Allocation(line=job.at("state"), id=job.id, queue=queue, state=state)


def _worker_events(snapshot: Snapshot, worker: Worker) -> Iterator[Event]:
    ending = f"a worker left ({worker.end_reason})" if worker.end_reason else "a worker left"
    for field, text in (("started_utc", "a worker connected"), ("ended_utc", ending)):
        if worker.host and (time := on_cluster_clock(snapshot, getattr(worker, field))):
            yield Event(line=worker.at(field), time=time, kind="worker", text=text, hosts=(worker.host,))
