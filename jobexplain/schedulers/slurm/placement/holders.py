"""The running jobs that hold what a waiting job needs, and when enough of it is back."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from operator import attrgetter

from msgspec import Struct

from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.nodes import Node
from jobexplain.schedulers.slurm.placement.packing import Part, Tally
from jobexplain.schedulers.slurm.placement.pools import Pool, Room, free_of
from jobexplain.schedulers.slurm.placement.trial import Trial

_MOST_RECOUNTS = 50


class Release(Struct, frozen=True):
    """The jobs whose end makes room, on these nodes, and when the last of them reaches its time limit."""

    jobs: Sequence[SlurmJob]
    nodes: Sequence[Node]
    time: datetime | None


@derived
def running_jobs(snapshot: Snapshot) -> list[SlurmJob]:
    """Those that hold resources, the first to end first."""
    holding = (job for job in snapshot.all(SlurmJob) if job.phase in ("running", "starting", "ending", "suspended"))
    return sorted(holding, key=lambda job: latest_end(snapshot, job) or datetime.max)


def latest_end(snapshot: Snapshot, job: SlurmJob) -> datetime | None:
    if job.time_limit is None or job.expected_end:
        return job.expected_end if job.time_limit != math.inf else None
    start, left = (job.started, job.time_limit) if job.started else (snapshot.now, job.time_limit - (job.elapsed or 0))
    return start + timedelta(seconds=left) if start and start.year < 9000 and abs(left) < 1e9 else None


@derived
def jobs_by_node(snapshot: Snapshot) -> dict[str, list[SlurmJob]]:
    jobs = defaultdict(list)
    for job in running_jobs(snapshot):
        for host in job.hosts or ():
            jobs[host].append(job)
    return dict(jobs)


def held(job: SlurmJob, resource: str) -> float:
    """A job's part of a resource on each of its nodes, taking it to be spread evenly."""
    if resource == "node":
        return 1
    total = {"cpu": job.cpus, "mem": job.memory}.get(resource) or (job.tres or {}).get(resource)
    if total is None and resource.startswith("gres/"):
        name = resource.removeprefix("gres/")
        kind = name.partition(":")[0]
        if each := (job.gres_per_node or {}).get(kind):
            return each
        total = (job.tres or {}).get(f"gres/{kind}") or (job.gres_per_job or {}).get(kind)
    return (total or 0) / len(job.hosts or "1")


class _End(Struct, frozen=True, gc=False):
    """A moment at which a node's first `count` jobs have ended, and it has this many CPUs free."""

    time: datetime
    cpus: float
    count: int
    node: Node
    pool: Pool


@derived
def _ends(snapshot: Snapshot, pools: tuple[Pool, ...]) -> list[_End]:
    ends = (end for pool in pools for end in _pool_ends(snapshot, pool))
    return sorted(ends, key=attrgetter("time"))


@derived
def _pool_ends(snapshot: Snapshot, pool: Pool) -> list[_End]:
    ends = []
    for room, node in itertools.chain.from_iterable(pool.shelves):
        jobs, cpus = jobs_by_node(snapshot).get(node.name, ()), room["cpu"]
        for count, job in enumerate(jobs, 1):
            cpus = cpus + held(job, "cpu") if count < len(jobs) else math.inf
            ends.append(_End(latest_end(snapshot, job) or datetime.max, cpus, count, node, pool))
    return sorted(ends, key=attrgetter("time"))


@derived
def release_of(snapshot: Snapshot, trial: Trial) -> Release | None:
    """End the running jobs one by one, until the request fits. None if the input shows too few of them."""
    jobs = jobs_by_node(snapshot)
    parts = {part.pool: part for part in trial.open}
    cpus = {pool: pool.total["cpu"] if "node" in part.least else part.least["cpu"] for pool, part in parts.items()}
    offers = {node.name: (offer, pool.mandatory) for pool, part in parts.items() for node, offer in part.offers_now()}
    # This one counts a node again each time that it grows, so it only tells when a true count is worth making.
    hopeful = Tally(trial.demand, trial.mandatory).fill(offers.values())
    ended: dict[str, _End] = {}
    recounts = 0
    for end in _ends(snapshot, tuple(parts)):
        if end.cpus < cpus[end.pool]:
            continue
        part, name = parts[end.pool], end.node.name
        offer = part.offer(_after(part, end.node, jobs[name], end.count))
        if not offer or offers.get(name) == (offer, end.pool.mandatory):
            continue
        offers[name], ended[name] = (offer, end.pool.mandatory), end
        hopeful.add(*offers[name])
        if not hopeful.met:
            continue
        if (hopeful := Tally(trial.demand, trial.mandatory).fill(offers.values())).met:
            makers = {job.id: job for name, last in ended.items() for job in jobs[name][: last.count]}
            time = None if end.time == datetime.max else end.time
            return Release(list(makers.values()), [last.node for last in ended.values()], time)
        if (recounts := recounts + 1) > _MOST_RECOUNTS:
            break
    return None


def _after(part: Part, node: Node, jobs: Sequence[SlurmJob], count: int) -> Room:
    """What a node has free once the first `count` of its jobs have ended."""
    total = part.pool.total
    # If most of its CPUs in use are unaccounted for, the input does not show all its jobs.
    if count == len(jobs) and sum(held(job, "cpu") or math.inf for job in jobs) >= (node.cpus_used or 0) / 2:
        return total
    free = free_of(node, total)
    back = {name: sum(held(job, name) for job in jobs[:count]) for name in part.least if name != "node"}
    return Room(free | {name: min(free[name] + amount, total[name]) for name, amount in back.items()})
