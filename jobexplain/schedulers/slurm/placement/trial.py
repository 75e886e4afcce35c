"""One request against one partition's nodes: whether it fits now, and if not, what is the deepest obstacle."""

import itertools
import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import structs

from jobexplain.model.findings import Cause
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.cluster import Partition, Reservation, setting
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.placement import features
from jobexplain.schedulers.slurm.placement.demand import Demand
from jobexplain.schedulers.slurm.placement.packing import Part, Sharing, Tally
from jobexplain.schedulers.slurm.placement.pools import Pool, members, partition_pools, pools_of
from jobexplain.schedulers.slurm.placement.reserved import in_the_way

MILDEST_FIRST: tuple[Cause | None, ...] = (
    *(None, "preparing", "nodes_booting", "resources_busy"),
    *("reservation", "nodes_unavailable", "request_unsatisfiable"),
)


@dataclass(eq=False)
class Trial:
    """What is not known counts in the job's favour, so an obstacle is real, while having none proves less."""

    partition: str
    demand: Demand
    parts: Sequence[Part]
    mandatory: int  # how many nodes the job names
    reserved: frozenset[str]  # the reservations in its way

    @cached_property
    def suited(self) -> list[Part]:
        return [part for part in self.parts if part.when_empty]

    @cached_property
    def in_service(self) -> list[Part]:
        return [part for part in self.suited if part.pool.service != "out"]

    @cached_property
    def open(self) -> list[Part]:
        return self.outside(self.reserved)

    def outside(self, reservations: frozenset[str]) -> list[Part]:
        return [part for part in self.in_service if reservations.isdisjoint(part.pool.reservations)]

    def when_empty(self, parts: Iterable[Part]) -> Tally:
        offers = (
            itertools.repeat((offer, part.pool.mandatory), int(min(len(part.pool.nodes), self.demand.max_nodes)))
            for part in parts
            if (offer := part.when_empty)
        )
        return Tally(self.demand, self.mandatory).fill(itertools.chain.from_iterable(offers))

    def now(self, parts: Iterable[Part], freed: Collection[str] = ()) -> Tally:
        offers = ((offer, part.pool.mandatory) for part in parts for _, offer in part.offers_now(freed))
        return Tally(self.demand, self.mandatory).fill(offers)

    @cached_property
    def obstacle(self) -> Cause | None:
        if not self.when_empty(self.open).met:
            if self.when_empty(self.in_service).met:
                return "reservation"
            return "nodes_unavailable" if self.when_empty(self.suited).met else "request_unsatisfiable"
        ready = [part for part in self.open if part.pool.service not in ("booting", "cleaning")]
        if self.now(ready).met:
            return None
        if len(ready) == len(self.open) or not self.now(self.open).met:
            return "resources_busy"
        return "nodes_booting" if any(part.pool.service == "booting" for part in self.open) else "preparing"

    @cached_property
    def fits_now(self) -> bool:
        """Whether it is sure to fit on nodes that are up, with all that it asks for checked."""
        known = (part for part in self.open if part.pool.service == "up" and _all_known(part))
        return self.obstacle is None and not self.demand.unchecked and self.now(known).met


def _all_known(part: Part) -> bool:
    rooms = (shelf[0][0] for shelf in part.pool.shelves)
    return bool(part.has_features) and all(room[name] < math.inf for room in rooms for name in part.least)


def trial_of(snapshot: Snapshot, job: SlurmJob, demand: Demand, partition: str) -> Trial | None:
    """None when the input shows none of the nodes in question."""
    return _best_trial(snapshot, demand, partition, job.reservation or "", in_the_way(snapshot, job))


@derived
def _best_trial(snapshot: Snapshot, demand: Demand, name: str, own: str, reserved: frozenset[str]) -> Trial | None:
    partition = snapshot.get(Partition, name)
    pools = _pools(snapshot, demand, name, snapshot.get(Reservation, own))
    if not pools and not (partition and partition.nodes):
        return None
    if partition and partition.max_nodes and demand.min_nodes <= partition.max_nodes < demand.max_nodes:
        demand = structs.replace(demand, max_nodes=partition.max_nodes)
    mandatory = len(demand.required) if len(demand.required) <= demand.max_nodes else 0
    sharing = _sharing(snapshot, name)
    variants = (structs.replace(demand, features=variant) for variant in features.variants(demand.features))
    trials = (Trial(name, one, [Part(one, sharing, pool) for pool in pools], mandatory, reserved) for one in variants)
    return min(trials, key=lambda trial: MILDEST_FIRST.index(trial.obstacle))


def _pools(snapshot: Snapshot, demand: Demand, name: str, own: Reservation | None) -> list[Pool]:
    partition = snapshot.get(Partition, name)
    whole_list = partition is not None and partition.nodes is not None
    named = [node for node in demand.required if node in members(snapshot, name) or not whole_list]
    mattering = features.names(demand.features)
    pools = pools_of(snapshot, named, mattering, mandatory=len(demand.required) <= demand.max_nodes)
    if len(demand.required) < demand.max_nodes:
        pools += partition_pools(snapshot, name, demand.required + demand.excluded, mattering)
    if own and own.nodes and not {"FLEX", "ANY_NODES"} & {*own.flags}:
        return [pool for pool in pools if own.name in pool.reservations]
    return pools


@derived
def _sharing(snapshot: Snapshot, name: str) -> Sharing:
    partition = snapshot.get(Partition, name)
    mode = (partition and partition.oversubscribe) or ""
    own = partition and partition.select_parameters
    counted = ((own if own != "NONE" else None) or setting(snapshot, "SelectTypeParameters") or "").upper()
    uncounted = {"cpu": mode.startswith("FORCE") and mode != "FORCE:1", "mem": counted and "MEMORY" not in counted}
    return Sharing(
        whole_nodes=mode == "EXCLUSIVE" or setting(snapshot, "SelectType") == "select/linear",
        whole_cores="CR_CORE" in counted,
        uncounted=tuple(name for name, holds in uncounted.items() if holds),
        max_cpus=(partition and partition.max_cpus_per_node) or math.inf,
    )
