"""The fit test as the report shows it, node by node."""

import math
from collections.abc import Iterator, Sequence

from msgspec import structs

from jobexplain.model.findings import Cause
from jobexplain.model.report import FitTable
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.fit import Check, Fit, Holder, PlaceFit, check_amount, check_condition
from jobexplain.schedulers.slurm.nodes import Node
from jobexplain.schedulers.slurm.placement.holders import held, jobs_by_node, latest_end
from jobexplain.schedulers.slurm.placement.packing import Part
from jobexplain.schedulers.slurm.placement.pools import Room, members
from jobexplain.schedulers.slurm.placement.trial import Trial
from jobexplain.schedulers.slurm.tres import say_tres
from jobexplain.text.phrases import say_count, say_list, say_number, say_size

_LABELS = {"cpu": "CPUs", "mem": "Memory", "disk": "Temporary disk", "gres/gpu": "GPUs"}
_NOT_READY: dict[str | None, Cause] = {"out": "nodes_unavailable", "booting": "nodes_booting", "cleaning": "preparing"}
_READY = {"up": "in service", "asleep": "powered down until needed", None: "unknown"}


def table_of(
    snapshot: Snapshot, job_id: str | None, title: str, trial: Trial | None, gates: Sequence[Check]
) -> FitTable:
    if trial is None:
        return Fit(title, [], 0, [*gates, check_condition("Nodes", None, "enough room", "not shown")]).table(job_id)
    places = [place for part in trial.parts for place in _places(snapshot, trial, part)]
    tested = {place.place for place in places}
    why = "named or reserved nodes" if not trial.demand.excluded else "nodes that it does not exclude"
    ruled_out = (check_condition("Choice of nodes", False, why, "another node"),)
    places += [PlaceFit(name, ruled_out) for name in members(snapshot, trial.partition) if name not in tested]
    unchecked = [check_condition("Other demands", None, say_list(trial.demand.unchecked), "not known")]
    overall = [*gates, *_together(trial), *(unchecked if trial.demand.unchecked else ())]
    return Fit(title, places, trial.demand.min_nodes, overall).table(job_id)


def _together(trial: Trial) -> Iterator[Check]:
    """A job that may span nodes needs the sum of their parts."""
    demand = trial.demand
    if demand.max_nodes == 1:
        return
    totals = [say_tres("cpu", demand.tasks * demand.cpus_per_task), *(say_tres(*pair) for pair in demand.gres_per_job)]
    needs = f"{say_list(totals)} on {'' if demand.min_nodes == demand.max_nodes else 'at least '}"
    needs += say_count(demand.min_nodes, "node")
    if cause := trial.obstacle:
        never = cause == "request_unsatisfiable"
        has = "too little, even when empty" if never else "too little at present"
        yield check_condition("In all", False, needs, has, otherwise="never" if never else "not_now", cause=cause)
    else:
        yield check_condition("In all", trial.fits_now or None, needs, "enough" if trial.fits_now else "perhaps enough")


def _places(snapshot: Snapshot, trial: Trial, part: Part) -> Iterator[PlaceFit]:
    fixed = tuple(_fixed_checks(trial, part))
    for shelf in part.pool.shelves:
        for room, node in shelf:
            amounts = (_amount(snapshot, part, node, room, name) for name in part.least)
            yield PlaceFit(node.name, (_state(part, node), *amounts, *fixed))


def _state(part: Part, node: Node) -> Check:
    service = part.pool.service
    if service in _READY:
        return check_condition("State", True if service else None, "in service", _READY[service])
    has = ": ".join(filter(None, (node.state, node.reason)))
    return check_condition("State", False, "in service", has, otherwise="not_now", cause=_NOT_READY[service])


def _fixed_checks(trial: Trial, part: Part) -> Iterator[Check]:
    if wanted := trial.demand.features:
        known = part.pool.features
        has = "unknown" if known is None else ",".join(sorted(known)) or "none of them"
        yield check_condition("Features", part.has_features, wanted, has)
    if part.least["cpu"] > part.sharing.max_cpus:
        yield check_condition("CPU limit", False, say_number(part.least["cpu"]), f"at most {part.sharing.max_cpus}")
    if any(other.pool.reservations & trial.reserved for other in trial.parts):
        names = sorted(part.pool.reservations & trial.reserved)
        has = say_list(names) or "none"
        yield check_condition(
            "Reservations", not names, "none while it runs", has, otherwise="not_now", cause="reservation"
        )


def _amount(snapshot: Snapshot, part: Part, node: Node, room: Room, name: str) -> Check:
    needs, total = part.least[name], part.pool.total[name]
    free = total if name in part.sharing.uncounted else room[name]
    jobs = jobs_by_node(snapshot).get(node.name, ()) if free < needs <= total else ()
    holders = [
        Holder(job.id, amount, latest_end(snapshot, job)) for job in jobs if job.id and (amount := held(job, name))
    ]
    if name == "node":
        until = holders[-1].until if holders else None
        met, has = (None, "unknown") if free == math.inf else (free > 0, "empty" if free else "shared")
        check = check_condition(
            "Whole node", met, "empty", has, otherwise="not_now", cause="resources_busy", until=until
        )
        return structs.replace(check, held_by=tuple(holder.job for holder in holders))
    label = _LABELS.get(name) or name.removeprefix("gres/").replace("gpu:", "GPUs of type ")
    say = say_size if name in ("mem", "disk") else say_number
    return check_amount(label, needs, _known(total), _known(free), holders=holders, say=say)


def _known(amount: float) -> float | None:
    return None if amount == math.inf else amount
