"""The running jobs that hold what a waiting job needs, and when enough of it is back."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from msgspec import Struct

from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.nodes import Node
from jobexplain.schedulers.slurm.placement.packing import Part, Tally
from jobexplain.schedulers.slurm.placement.pools import Pool, Room, free_of
from jobexplain.schedulers.slurm.placement.trial import Trial
from jobexplain.schedulers.slurm.tres import Amounts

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


@derived
def _ends(snapshot: Snapshot, pool: Pool) -> list[tuple[datetime, str, int]]:
    """When the first, second and later jobs of each node end."""
    jobs = jobs_by_node(snapshot)
    return sorted(
        (latest_end(snapshot, job) or datetime.max, node.name, index)
        for node in pool.nodes
        for index, job in enumerate(jobs.get(node.name, ()))
    )


@derived
def release_of(snapshot: Snapshot, trial: Trial) -> Release | None:
    """End the running jobs one by one, until the request fits. None if the input shows too few of them."""
    jobs = jobs_by_node(snapshot)
    parts = {part.pool: part for part in trial.open}
    offers: dict[str, tuple[Amounts, bool]] = {}
    for part in trial.open:
        rooms = (entry for shelf in part.pool.shelves if shelf[0][0]["cpu"] for entry in shelf)
        offers |= {node.name: (offer, part.pool.mandatory) for room, node in rooms if (offer := part.offer(room))}
    rough = Tally(trial.demand, trial.mandatory).fill(offers.values())
    ended: dict[str, tuple[Node, int]] = {}
    recounts = 0
    timeline = heapq.merge(*(_labelled(_ends(snapshot, pool), pool) for pool in parts), key=lambda end: end[0])
    for time, name, index, pool in timeline:
        node = snapshot.get(Node, name)
        offer = parts[pool].offer(_after(parts[pool], node, jobs[name], index + 1)) if node else None
        if not node or not offer or offers.get(name, (None,))[0] == offer:
            continue
        offers[name], ended[name] = (offer, pool.mandatory), (node, index + 1)
        rough.add(offer, pool.mandatory)  # counts a node again when it grows, so it is only a sign
        if (
            rough.met
            and (recounts := recounts + 1) <= _MOST_RECOUNTS
            and Tally(trial.demand, trial.mandatory).fill(offers.values()).met
        ):
            makers = {job.id: job for name, (_, count) in ended.items() for job in jobs[name][:count]}
            return Release(
                list(makers.values()), [node for node, _ in ended.values()], None if time == datetime.max else time
            )
    return None


def _labelled(ends: Iterable[tuple[datetime, str, int]], pool: Pool) -> Iterable[tuple[datetime, str, int, Pool]]:
    return ((*end, pool) for end in ends)


def _after(part: Part, node: Node, jobs: Sequence[SlurmJob], count: int) -> Room:
    """What a node has free once the first `count` of its jobs have ended."""
    total, free = part.pool.total, free_of(node, part.pool.total)
    if count == len(jobs) and sum(held(job, "cpu") for job in jobs) >= (node.cpus_used or 0) / 2:
        return total
    back = {name: sum(held(job, name) for job in jobs[:count]) for name in part.least if name != "node"}
    return Room(free | {name: min(free[name] + amount, total[name]) for name, amount in back.items()})
