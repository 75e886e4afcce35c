"""Whether a request can be spread over some nodes."""

import heapq
import math
from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct

from jobexplain.schedulers.slurm.nodes import Node
from jobexplain.schedulers.slurm.placement import features
from jobexplain.schedulers.slurm.placement.demand import Demand
from jobexplain.schedulers.slurm.placement.pools import Pool, Room
from jobexplain.schedulers.slurm.tres import Amounts


class Sharing(Struct, frozen=True):
    """How a partition lets jobs share a node."""

    whole_nodes: bool = False
    whole_cores: bool = False
    uncounted: tuple[str, ...] = ()  # resources of which jobs may together hold more than a node has
    max_cpus: float = math.inf


class Part:
    """A request's part on each node of one pool."""

    def __init__(self, demand: Demand, sharing: Sharing, pool: Pool) -> None:
        self.demand, self.sharing, self.pool = demand, sharing, pool
        known = pool.features
        self.has_features = not demand.features or (None if known is None else features.matches(demand.features, known))
        self._counted = {f"feature/{name}": known is None or name in known for name in features.counts(demand.features)}
        self._threads = pool.nodes[0].threads_per_core or 1
        # A job that uses one thread of a core still holds them all.
        self._thread_cost = max(self._threads / (demand.threads_per_core or self._threads), 1)
        task = {"cpu": demand.cpus_per_task * self._thread_cost, "mem": demand.cpus_per_task * demand.memory_per_cpu}
        self.per_task = self._with_gpu_needs(task | dict(demand.gres_per_task))
        self.least = self._least()
        self.when_empty = None if self.has_features is False else self.offer(pool.total)

    def _least(self) -> Amounts:
        """What a node must have to take any part in the job."""
        demand, total = self.demand, self.pool.total
        alone = demand.max_nodes == 1
        tasks = demand.tasks if alone else (demand.gres_per_task and demand.tasks_per_node) or 1
        held = max(demand.cpus_per_node, tasks * demand.cpus_per_task) * self._thread_cost
        if self.sharing.whole_cores:
            held = math.ceil(held / self._threads) * self._threads
        whole = demand.whole_nodes or self.sharing.whole_nodes
        # A job that has a node to itself is given memory for all its CPUs.
        charged = (max(held, total.get("cpu", 0)) if whole else held) / self._thread_cost
        memory = demand.memory_per_node if demand.memory_per_node < math.inf else total.get("mem", 0)
        amounts = {"cpu": held, "mem": memory or charged * demand.memory_per_cpu}
        amounts |= {name: amount if alone else 1 for name, amount in demand.gres_per_job}
        amounts |= {name: amount * tasks for name, amount in demand.gres_per_task} | dict(demand.gres_per_node)
        return self._with_gpu_needs(amounts | {"disk": demand.tmp_disk, "node": whole})

    def _with_gpu_needs(self, amounts: dict[str, float]) -> Amounts:
        if self.demand.cpus_per_gpu or self.demand.memory_per_gpu:
            gpus = sum(amount for name, amount in amounts.items() if name.partition(":")[0] == "gres/gpu")
            amounts["cpu"] = max(amounts["cpu"], gpus * self.demand.cpus_per_gpu)
            amounts["mem"] = max(amounts["mem"], gpus * self.demand.memory_per_gpu)
        return {name: amount for name, amount in amounts.items() if amount}

    def offer(self, room: Room) -> Amounts | None:
        """How much of each of the job's totals a node with this room can take. None if it can take no part."""
        for name, amount in self.least.items():
            if room[name] < amount:
                return None
        cpus, demand = min(room["cpu"], self.sharing.max_cpus), self.demand
        if cpus < self.least["cpu"]:
            return None
        fitting = [(cpus if name == "cpu" else room[name]) / amount for name, amount in self.per_task.items()]
        offer = {"tasks": min(*fitting, demand.tasks_per_node or demand.tasks, demand.tasks) // 1, **self._counted}
        for name, wanted in demand.gres_per_job:
            by_cpus = cpus / demand.cpus_per_gpu if demand.cpus_per_gpu else wanted
            by_memory = room["mem"] / demand.memory_per_gpu if demand.memory_per_gpu else wanted
            offer[name] = min(room[name], by_cpus, by_memory, wanted) // 1
        return offer

    def offers_now(self, freed: Collection[str] = ()) -> Iterator[tuple[Node, Amounts]]:
        """One for each node that has room, were the `freed` resources not in use at all."""
        restored = {name: self.pool.total[name] for name in (*freed, *self.sharing.uncounted)}
        for shelf in self.pool.shelves:
            if "cpu" not in restored and shelf[0][0]["cpu"] < self.least["cpu"]:
                return
            for count, (room, node) in enumerate(shelf):
                offer = self.offer(Room(room | restored) if restored else room)
                if not offer or count >= self.demand.max_nodes:
                    break
                yield node, offer


class Tally:
    """Adds up offers until they meet a request. Each total is met by its own best nodes, so a shortfall is sure."""

    def __init__(self, demand: Demand, mandatory: int) -> None:
        counted = {f"feature/{name}": count for name, count in features.counts(demand.features).items()}
        self.wanted: Amounts = {"tasks": demand.tasks, **dict(demand.gres_per_job), **counted}
        self.sums = dict.fromkeys(self.wanted, 0)
        self.nodes = 0
        self._demand = demand
        self._missing = mandatory
        self._places = demand.max_nodes - mandatory
        self._best: dict[str, list[float]] = {name: [] for name in self.wanted}

    def add(self, offer: Amounts, mandatory: bool) -> None:
        self.nodes += 1
        self._missing -= mandatory
        for name, amount in offer.items():
            best, dropped = self._best[name], 0.0
            if not mandatory:
                heapq.heappush(best, amount)
                dropped = heapq.heappop(best) if len(best) > self._places else 0
            self.sums[name] += int(amount - dropped)

    @property
    def met(self) -> bool:
        return self._missing <= 0 and self.nodes >= self._demand.min_nodes and not self.short_of

    @property
    def short_of(self) -> str | None:
        return next((name for name, amount in self.wanted.items() if self.sums[name] < amount), None)

    def fill(self, offers: Iterable[tuple[Amounts, bool]]) -> "Tally":
        """Add offers, each with whether its node is mandatory, and stop as soon as they are enough."""
        for offer, mandatory in offers:
            self.add(offer, mandatory)
            if self.met:
                break
        return self
