"""One variant of a request against each worker and each allocation queue."""

import functools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

from jobexplain.model.capture import Line
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.fit import Check, Fit, PlaceFit, check_amount, check_condition
from jobexplain.schedulers.hyperqueue.facts import ALL, Queue, Variant, Worker
from jobexplain.schedulers.hyperqueue.resources import say_amount, say_variant
from jobexplain.schedulers.hyperqueue.server import connected_workers, latest_worker_by_queue, queues
from jobexplain.schedulers.hyperqueue.usage import Use, remaining_life, use_by_worker, waiting_cpus
from jobexplain.text.phrases import say_count, say_duration, say_share

TIME, NODES, LEAST_USE = "time request", "nodes", "minimum utilization"
DETECTED = ("cpus", "mem", "gpus/nvidia", "gpus/amd")  # a worker has any other resource only if it is told so
_FRACTION_DIGITS = 4


@derived
def fit_on_workers(snapshot: Snapshot, variant: Variant) -> Fit:
    """For a task on one worker, the places are in the order of `connected_workers`."""
    workers = connected_workers(snapshot)
    if variant.nodes:
        return Fit(f"Worker groups, for {say_variant(variant)}", list(_group_fits(snapshot, variant, workers)))
    places = [PlaceFit(worker.label, tuple(_worker_checks(snapshot, variant, worker))) for worker in workers]
    return Fit(f"Workers, for {say_variant(variant)}", places)


def _worker_checks(snapshot: Snapshot, variant: Variant, worker: Worker) -> Iterator[Check]:
    use = use_by_worker(snapshot)[worker.id]
    if not variant.amounts:
        yield check_condition("resources", None, "not shown", "unknown")
    for resource, amount in variant.amounts:
        yield _check_resource(resource, amount, *capacity(worker, resource), use)
    if variant.strict and not use.idle:
        yield check_condition("placement", None, "the fewest sockets", "unknown")
    if variant.time != 0:
        yield _check_life(snapshot, variant, worker)
    if worker.least_use and (cpus := capacity(worker, "cpus")[0]) and use.idle:
        most = waiting_cpus(snapshot) / cpus
        yield check_condition(
            LEAST_USE,
            None if most >= worker.least_use else False,
            f"{say_share(worker.least_use)} of its CPUs in use",
            f"work for {say_share(most)} of them" if most < worker.least_use else "unknown",
            otherwise="not_now",
            cause="limit",
            line=worker.at("least_use"),
        )


def capacity(place: Worker | Queue, resource: str) -> tuple[float | None, Line]:
    """How much of a resource a worker has, or a queue's workers will have, and the line that tells."""
    if place.resources:
        return place.resources.get(resource, 0), place.at("resources")
    from_options = place.some_resources is not None and (isinstance(place, Queue) or place.id is None)
    absent = 0 if from_options and resource not in DETECTED else None
    return (place.some_resources or {}).get(resource, absent), place.at("some_resources")


def _check_resource(resource: str, amount: float, total: float | None, line: Line, use: Use) -> Check:
    if amount == ALL and not total:
        return check_condition(
            resource, None if total is None else False, "all", _say_total(resource, total), line=line
        )
    needs = total if amount == ALL and total else amount
    holders = use.holders.get(resource, [])
    free = None if total is None else max(round(total - sum(h.amount for h in holders), _FRACTION_DIGITS), 0)
    if free is not None and needs <= free and not (use.complete and use.measured):
        free = None  # tasks that we do not see may hold it
    say = functools.partial(say_amount, resource)
    return check_amount(resource, needs, total, free, holders=holders, say=say, line=line)


def _say_total(resource: str, total: float | None) -> str:
    return "unknown" if total is None else say_amount(resource, total)


def _check_life(snapshot: Snapshot, variant: Variant, worker: Worker) -> Check:
    """A worker that was too short-lived from its start is another matter than one that has grown too old."""
    left, exact = remaining_life(snapshot, worker)
    line = worker.at("time_limit" if worker.remaining is None else "remaining")
    needs = "not shown" if variant.time is None else say_duration(variant.time)
    if left == math.inf:
        return check_condition(TIME, True, needs, "no time limit", line=line)
    has = "unknown" if left is None else f"{'' if exact else 'at most '}{say_duration(left)} left"
    if left is None or variant.time is None:
        return check_condition(TIME, None, needs, has, line=line)
    if worker.time_limit and variant.time >= worker.time_limit:
        return check_condition(TIME, False, needs, f"a time limit of {say_duration(worker.time_limit)}", line=line)
    met = False if variant.time > left else exact or None
    return check_condition(TIME, met, needs, has, cause="nodes_unavailable", line=line)


def _group_fits(snapshot: Snapshot, variant: Variant, workers: Sequence[Worker]) -> Iterator[PlaceFit]:
    groups = defaultdict(list)
    for worker in workers:
        # Without the name, workers are in the group of their allocation, or else in the default one.
        told = f"of {worker.group_size}" if worker.group_size else None
        groups[worker.group or worker.allocation or told or "default"].append(worker)
    for name, members in groups.items():
        yield PlaceFit(f"group {name}", tuple(_group_checks(snapshot, variant, members)))


def _group_checks(snapshot: Snapshot, variant: Variant, members: list[Worker]) -> Iterator[Check]:
    lives = [_check_life(snapshot, variant, worker) for worker in members if variant.time != 0]
    lasting = [worker for worker, life in zip(members, lives, strict=False) if life.outcome != "never"]
    uses = [use_by_worker(snapshot)[worker.id] for worker in (lasting if len(lasting) >= variant.nodes else members)]
    free = sum(not use.tasks for use in uses)
    known = free < variant.nodes or sum(use.idle for use in uses) >= variant.nodes
    holders = [use.jobs[0] for use in uses if use.jobs]
    size = members[0].group_size or len(members)
    yield check_amount(NODES, variant.nodes, size, free if known else None, holders=holders, line=members[0].line)
    if lives:  # the group lasts as long as the shortest-lived of its best members
        lives.sort(key=lambda life: ("fits", "not_checked", "never").index(life.outcome))
        yield lives[: variant.nodes][-1]


@derived
def fit_on_queues(snapshot: Snapshot, variant: Variant) -> Fit:
    """The places are in the order of `queues`."""
    places = [PlaceFit(queue.label, tuple(_queue_checks(snapshot, variant, queue))) for queue in queues(snapshot)]
    return Fit(f"Allocation queues, for {say_variant(variant)}", places)


def _queue_checks(snapshot: Snapshot, variant: Variant, queue: Queue) -> Iterator[Check]:
    yield check_condition(
        "state",
        not queue.paused,
        "active",
        "paused" if queue.paused else "active",
        otherwise="not_now",
        cause="partition_unavailable",
        line=queue.at("paused"),
    )
    if variant.nodes:
        size = None if queue.group else queue.workers_per_allocation  # a named group spans allocations
        has = f"{say_count(size, 'worker')} in one allocation" if size else "unknown"
        yield check_condition(NODES, variant.nodes <= size if size else None, str(variant.nodes), has, line=queue.line)
    elif not variant.amounts:
        yield check_condition("resources", None, "not shown", "unknown")
    sample = None if queue.resources else latest_worker_by_queue(snapshot).get(queue.id)
    yield from capacity_checks(variant, sample or queue, queue)


def capacity_checks(variant: Variant, size: Worker | Queue, life: Worker | Queue) -> Iterator[Check]:
    """Against a fresh worker with the resources of `size` and the time limit of `life`."""
    for resource, amount in variant.amounts:
        total, line = capacity(size, resource)
        met = None if total is None else (total > 0 if amount == ALL else amount <= total)
        yield check_condition(resource, met, say_amount(resource, amount), _say_total(resource, total), line=line)
    if variant.time != 0:
        limit = life.time_limit
        yield check_condition(
            TIME,
            None if limit is None or variant.time is None else variant.time < limit,  # a worker needs time to start
            "not shown" if variant.time is None else say_duration(variant.time),
            "unknown" if limit is None else f"a time limit of {say_duration(limit)}",
            line=life.at("time_limit"),
        )
