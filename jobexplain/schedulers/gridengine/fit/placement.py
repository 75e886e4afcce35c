"""How many slots a request can get, on the cluster as it is or with some of its obstacles taken away."""

import bisect
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from jobexplain.model.findings import Cause
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.gridengine.cluster import QueueInstance, Settings
from jobexplain.schedulers.gridengine.fit.settings import any_of, is_instance, settings_of
from jobexplain.schedulers.gridengine.fit.sites import site_of
from jobexplain.schedulers.gridengine.fit.stock import Site, Stock
from jobexplain.schedulers.gridengine.fit.want import Want
from jobexplain.schedulers.gridengine.lookup import sees_the_whole_cluster
from jobexplain.schedulers.gridengine.names import host_of, short_host
from jobexplain.text.values import parse_int

PASSING: tuple[Cause, ...] = ("nodes_unavailable", "limit", "license", "resources_busy")
_ROUNDING = 1e-3  # qstat prints what is left to three decimals
_MOST_SPLITS = 64


@dataclass(frozen=True)
class World:
    """The default is an empty cluster with every host in service."""

    present: Collection[Cause] = ()  # the passing obstacles that count
    heeds: Callable[[str], bool] = lambda requirement: True
    asking: tuple[str, float] | None = None  # another amount of one resource

    def admits(self, site: Site) -> bool:
        return not any(
            check.cause and (check.outcome == "never" or check.cause in self.present) and self.heeds(check.requirement)
            for check in site.conditions
        )

    def supply(self, stock: Stock) -> float:
        amount = stock.free if stock.cause in self.present and stock.free is not None else stock.total
        return math.inf if amount is None or not self.heeds(stock.requirement) else amount

    def demand(self, stock: Stock) -> float:
        return self.asking[1] if self.asking and self.asking[0] == stock.need.resource else stock.need.amount or 0


EMPTY = World()
IN_SERVICE = World(["nodes_unavailable"])
NOW = World(PASSING)


@dataclass(frozen=True)
class Placement:
    """One request, in one parallel environment, against the queue instances that its -q allows."""

    want: Want
    pe: str | None
    environment: Settings | None
    sites: Sequence[Site]

    @property
    def rule(self) -> str:
        return self.environment.values.get("allocation_rule", "") if self.environment else ""

    @cached_property
    def per_host(self) -> int | None:
        """What a fixed allocation rule puts on each host."""
        return max(parse_int(self.rule) or 0, 0) or None

    @cached_property
    def slots(self) -> int:
        return self.want.fewest_slots(self.per_host or 1) or self.want.fewest_slots() or 1

    @property
    def on_one_host(self) -> bool:
        return self.slots == 1 or self.rule == "$pe_slots"

    @property
    def slots_on_a_host(self) -> int:
        """The fewest that a host must give to be of any use."""
        return self.slots if self.on_one_host else self.per_host or 1

    @property
    def divides(self) -> bool:
        return self.want.fewest_slots(self.per_host or 1) is not None

    @cached_property
    def possible(self) -> bool:
        return self.divides and self.fits(EMPTY)

    @cached_property
    def obstacles(self) -> list[Cause]:
        """Each passing obstacle that would keep the job waiting by itself."""
        if not self.possible or self.fits(NOW):
            return []
        down: list[Cause] = [] if self.fits(IN_SERVICE) else [PASSING[0]]
        others = [cause for cause in PASSING[1:] if not self.fits(World([cause] if down else [cause, PASSING[0]]))]
        return down + others or ["resources_busy"]

    def fits(self, world: World) -> bool:
        return self.most_slots(world) >= self.slots

    def most_slots(self, world: World) -> int:
        """Up to the number that the job needs."""
        drawn: Counter[tuple[str, str]] = Counter()
        total, led = 0, False
        for sites in self._by_host:
            wanted = self.slots if self.on_one_host else self.per_host or self.slots - total
            taken, debits, leads = _take(world, sites, wanted, drawn)
            if self.on_one_host:
                total, led = max(total, taken if leads else 0), True
            elif taken >= self.slots_on_a_host:
                total, led = min(total + taken, self.slots - (not (led or leads))), led or leads
                drawn.update(debits)
            if total >= self.slots:
                break
        return total if led else 0

    def suffices(self, stock: Stock, amount: float | None) -> bool:
        """Whether that much is enough for one host's part of the job."""
        slots = self.slots_on_a_host if stock.counted == "slot" else 1
        return amount is None or amount >= (stock.need.amount or 0) * slots

    def large_enough(self, sites: list[Site]) -> list[Site]:
        """Without those that are too small anyway, unless the job needs several of them together."""
        return [site for site in sites if all(self.suffices(stock, stock.total) for stock in site.stocks)] or sites

    def largest(self, resource: str) -> float | None:
        """The most of a resource that the job could ask for and still fit an empty cluster."""
        stocks = {(s.total, s.counted) for site in self.sites for s in site.stocks if s.need.resource == resource}
        splits = {*range(1, min(self.slots, _MOST_SPLITS) + 1), self.slots}
        amounts = sorted(
            {total / split for total, counted in stocks if total for split in (splits if counted == "slot" else [1])}
        )
        fitting = bisect.bisect(amounts, False, key=lambda amount: not self.fits(World(asking=(resource, amount))))
        return amounts[fitting - 1] if fitting else None

    @cached_property
    def _by_host(self) -> list[list[Site]]:
        hosts: dict[str, list[Site]] = defaultdict(list)
        for site in sorted(self.sites, key=lambda site: not site.may_lead):
            hosts[short_host(host_of(site.instance.name))].append(site)
        return list(hosts.values())


def _take(
    world: World, sites: list[Site], wanted: int, drawn: Counter[tuple[str, str]]
) -> tuple[int, Counter[tuple[str, str]], bool]:
    """The slots that one host gives, how many each stock is drawn on for, and whether the master can be there."""
    debits: Counter[tuple[str, str]] = Counter()
    taken, leads = 0, False
    for site in filter(world.admits, sites):
        room, may_lead = float(wanted - taken), site.may_lead
        for stock in site.stocks:
            demand = world.demand(stock)
            times = world.supply(stock) / demand + _ROUNDING if 0 < demand < math.inf else world.supply(stock) >= demand
            if stock.counted == "slot" and demand:
                key = stock.pool, stock.requirement
                room = min(room, times - drawn[key] - debits[key])
            elif times < 1 and stock.counted == "job":  # only the master's host is charged
                may_lead = False
            elif times < 1:
                room = 0
        if room >= 1:
            debits.update({(stock.pool, stock.requirement): int(room) for stock in site.stocks})
            taken, leads = taken + int(room), leads or may_lead
    return taken, debits, leads


@derived
def placement_of(snapshot: Snapshot, want: Want) -> Placement | None:
    """The best among the parallel environments that the request matches. None when the input lists no queue for it."""
    patterns = (*want.queues, *want.master_queues) if want.queues else ("*",)
    instances = [
        instance
        for instance in snapshot.all(QueueInstance)
        if any_of(is_instance(snapshot, pattern, instance.name) for pattern in patterns) is not False
    ]
    if not instances and not sees_the_whole_cluster(snapshot):
        return None
    named: list[str | None] = [
        one.name for one in snapshot.all(Settings) if one.kind == "pe" and fnmatchcase(one.name, want.pe or "")
    ]
    placements = [
        Placement(want, pe, settings_of(snapshot, "pe", pe or ""), [site_of(snapshot, want, pe, i) for i in instances])
        for pe in named or [want.pe]
    ]
    return min(placements, key=lambda placement: (not placement.possible, len(placement.obstacles)))
