"""Jobs that fit, but not now: other jobs hold what they need, or a cap is full."""

import dataclasses
import itertools
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from msgspec import Struct

from jobexplain.model.capture import Line
from jobexplain.model.findings import Cause, Finding, Fix
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.fit import Check, Holder
from jobexplain.schedulers.gridengine.cluster import GLOBAL
from jobexplain.schedulers.gridengine.fit.conditions import STATE
from jobexplain.schedulers.gridengine.fit.placement import EMPTY, IN_SERVICE, NOW, Placement, World, placement_of
from jobexplain.schedulers.gridengine.fit.quotas import quota_stocks
from jobexplain.schedulers.gridengine.fit.stock import Site, Stock
from jobexplain.schedulers.gridengine.fit.table import checks_of
from jobexplain.schedulers.gridengine.fit.usage import holders, tenants
from jobexplain.schedulers.gridengine.fit.want import SLOTS, Want, want_of
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.lookup import request_of, sees_the_whole_cluster
from jobexplain.schedulers.gridengine.names import host_of, queue_of, short_host
from jobexplain.schedulers.gridengine.rules.line import say_place_in_line
from jobexplain.schedulers.gridengine.rules.subjects import argument, finding, is_eligible, label, waiting
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_count, say_list, say_time

_MOST_SITES = 200  # enough to name holders by


class _Shortage(Struct, frozen=True, kw_only=True):
    says: str  # follows "waits"
    root: str
    holders: list[Holder]
    until: datetime | None
    lines: list[Line | None]


def blocked_by(snapshot: Snapshot, cause: Cause) -> Iterator[tuple[GridJob, Placement, dict[str, Any]]]:
    """Each job that meets this obstacle, with its finding's weight: behind a hold, it is only what comes next."""
    for job in waiting(snapshot):
        placement = placement_of(snapshot, want_of(snapshot, job))
        if placement and cause in placement.obstacles and not request_of(snapshot, job).reservation:
            severity = "blocker" if is_eligible(snapshot, job) else "warning"
            confidence = "certain" if sees_the_whole_cluster(snapshot) else "likely"
            yield job, placement, {"cause": cause, "severity": severity, "confidence": confidence}


def waits(job: GridJob, weight: dict[str, Any]) -> str:
    return f"{label(job)} {'waits' if weight['severity'] == 'blocker' else 'would also have to wait'}"


@rule("gridengine.resources-busy", "Running jobs hold what it needs")
def resources_busy(snapshot: Snapshot) -> Iterator[Finding]:
    """The job fits the cluster, but running jobs hold the slots, memory or other resources that it needs.

    It starts by itself when enough of them have ended and its turn has come. Their time limits give the latest moment
    for that. A smaller request finds room sooner. Small jobs can keep overtaking a parallel one, unless it reserves
    slots with `-R y` and the site allows that.
    """
    for job, placement, weight in blocked_by(snapshot, "resources_busy"):
        fixes = []
        if placement.slots > 1 and not request_of(snapshot, job).reserves:
            text = "Let it keep slots as they come free. That works where the site allows reservations."
            fixes.append(Fix("user", text, f"qalter -R y {argument(job.number)}"))
        yield _short_of(snapshot, job, placement, weight, fixes)


@rule("gridengine.quota", "A quota is full")
def quota(snapshot: Snapshot) -> Iterator[Finding]:
    """A resource quota rule, or the slot cap of a parallel environment, is used up by running jobs.

    Free hosts do not help: the job starts when jobs that count against the same cap end. `qquota` shows your use of
    each rule. Only an administrator can raise one.
    """
    for job, placement, weight in blocked_by(snapshot, "limit"):
        fix = Fix("admin", "Ask an administrator if the cap is too low for your work.")
        yield _short_of(snapshot, job, placement, weight, [fix])


@rule("gridengine.licence", "A licence is in use")
def licence(snapshot: Snapshot) -> Iterator[Finding]:
    """The job needs a resource that is counted for the whole cluster, usually a licence, and too few are free.

    It starts by itself when the jobs that hold them end. Many such resources count once for each slot, so a parallel
    job may need more than its owner meant.
    """
    for job, placement, weight in blocked_by(snapshot, "license"):
        yield _short_of(snapshot, job, placement, weight, [])


def _short_of(
    snapshot: Snapshot, job: GridJob, placement: Placement, weight: dict[str, Any], fixes: list[Fix]
) -> Finding:
    shortage = _shortage(snapshot, placement.want, weight["cause"])
    ids = [holder.job for holder in shortage.holders]
    held_by = (
        f"; job{'s' if ids[1:] else ''} {say_list(ids, most=3)} {'are' if ids[1:] else 'is'} in the way" if ids else ""
    )
    by = (
        f" By their time limits, that is at {say_time(shortage.until, snapshot.now)} at the latest."
        if shortage.until
        else ""
    )
    states = [holder.at("state") for job_id in ids[:3] if (holder := snapshot.get(GridJob, job_id))]
    return finding(
        snapshot,
        job,
        [*shortage.lines, *states],
        action="wait",
        title=f"{waits(job, weight)} {shortage.says}{held_by}.",
        detail=f"Its request fits the cluster, and room is made when running jobs end.{by}"
        + say_place_in_line(snapshot, job),
        fixes=(Fix("wait", "Wait; it starts by itself."), *fixes),
        root=shortage.root,
        **weight,
    )


@derived
def _shortage(snapshot: Snapshot, want: Want, cause: Cause) -> _Shortage:
    placement = placement_of(snapshot, want)
    assert placement
    world = IN_SERVICE if placement.fits(IN_SERVICE) else EMPTY
    sites = placement.large_enough([site for site in placement.sites if world.admits(site)])
    stocks = ((site, stock) for site in sites for stock in site.stocks if stock.cause == cause)
    drawn = [(site, stock) for site, stock in stocks if stock.free not in (None, stock.total)]
    lacking = [stock.requirement for _, stock in drawn if not placement.suffices(stock, stock.free)]
    closed = [(site, check) for site in sites for check in site.conditions if check.cause == cause]
    if closed and not lacking:
        return _closed(snapshot, closed)
    if not drawn:
        return _Shortage(says="for room under several limits at once", root=SLOTS, holders=[], until=None, lines=[])
    # Blame what would keep the job waiting by itself, or else what some host lacks.
    names = sorted({stock.requirement for _, stock in drawn}, key=lambda name: (name != SLOTS, name))
    usable = dataclasses.replace(placement, sites=sites)
    alone = (name for name in names if not usable.fits(World([cause], heeds=name.__eq__)))
    requirement = next(itertools.chain(alone, lacking, names))
    return _used_up(snapshot, placement, [pair for pair in drawn if pair[1].requirement == requirement])


def _closed(snapshot: Snapshot, blocked: list[tuple[Site, Check]]) -> _Shortage:
    """Hosts that other jobs have overloaded, or that a job has or wants to itself."""
    hosts = [host_of(site.instance.name) for site, _ in blocked]
    check = blocked[0][1]
    needs = "a host" if check.requirement == STATE else check.needs
    return _Shortage(
        says=f"for {needs}, since {fold(hosts)} {'are' if len(set(hosts)) > 1 else 'is'} {check.has}",
        root=f"queue {queue_of(blocked[0][0].instance.name)}",
        holders=[holder for host in hosts[:_MOST_SITES] for holder in holders(snapshot, short_host(host), SLOTS)],
        until=None,
        lines=[line for site, one in blocked[:3] for line in (one.line, *(site.instance.explanations or ())[:1])],
    )


def _used_up(snapshot: Snapshot, placement: Placement, drawn: list[tuple[Site, Stock]]) -> _Shortage:
    tight = [pair for pair in drawn if not placement.suffices(pair[1], pair[1].free)] if placement.on_one_host else []
    drawn = tight or drawn
    best = max((stock for _, stock in drawn), key=lambda stock: stock.free or 0)
    need, queues = best.need, say_list(queue_of(site.instance.name) for site, _ in drawn)
    amount = (need.amount or 0) * (placement.slots if best.counted == "slot" else 1)
    needs = say_count(amount, "slot") if need.resource == SLOTS else f"{need.say(amount)} of {need.resource}"
    root = f"{need.resource} in queue {queues}"
    if best.cause != "resources_busy":
        cap = f"allows {need.say(best.total)}, with" if best.total is not None else "has"
        says = f"for {needs}, but {best.keeper} {cap} {need.say(best.free or 0)} free"
        root = best.keeper if best.cause == "limit" else f"licence {need.resource}"
    elif placement.on_one_host:
        most = f"more than {need.say(best.free)}" if best.free else "any"
        says = (
            f"for {needs}{' on one host' if placement.slots > 1 else ''}, but no host of queue {queues} has {most} free"
        )
    else:
        room = f"{placement.most_slots(NOW):,} of its {placement.slots:,} slots"
        says = f"for {needs}, but queue {queues} has room for only {room}"
    stocks = list({stock.pool: stock for _, stock in drawn[:_MOST_SITES]}.values())
    holding = {holder.job: holder for stock in stocks for holder in _holders(snapshot, placement, stock)}
    return _Shortage(
        says=says,
        root=root,
        holders=list(holding.values()),
        until=_room_by(snapshot, placement, [site for site, _ in drawn[:_MOST_SITES]], list(holding.values())),
        lines=[stock.line for stock in (best, *stocks[:3])],
    )


def _holders(snapshot: Snapshot, placement: Placement, stock: Stock) -> Iterator[Holder]:
    """Of a quota, only the owner's own jobs: other users cannot be told apart."""
    if not stock.keeper.startswith("quota"):
        yield from holders(snapshot, stock.pool, stock.need.resource)
        return
    own = (tenant for tenant in tenants(snapshot).get(GLOBAL, ()) if tenant.job.owner == placement.want.owner)
    for tenant in itertools.islice(own, _MOST_SITES):
        want = want_of(snapshot, tenant.job)
        counted = quota_stocks(snapshot, want, want.pe, tenant.instance)
        if any((other.pool, other.requirement) == (stock.pool, stock.requirement) for other in counted):
            yield Holder(tenant.job.id or "", tenant.slots, tenant.until)


def _room_by(snapshot: Snapshot, placement: Placement, sites: list[Site], holding: list[Holder]) -> datetime | None:
    """When the first host has room at the latest, or else when all the holders have ended."""
    times = []
    for site in sites if placement.on_one_host else ():
        ends = [check.until for check in checks_of(snapshot, placement, site) if check.cause]
        times += [max(filter(None, ends))] if ends and all(ends) else []
    ends = [holder.until for holder in holding]
    return min(times, default=max(filter(None, ends)) if ends and all(ends) and len(sites) < _MOST_SITES else None)
