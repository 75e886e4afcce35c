"""A placement as the shared fit table."""

from collections.abc import Iterator

from jobexplain.model.jobs import Job
from jobexplain.model.report import FitTable
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.fit import BEST_FIRST, Check, Fit, PlaceFit, check_amount, check_condition
from jobexplain.schedulers.gridengine.fit.placement import EMPTY, NOW, Placement, placement_of
from jobexplain.schedulers.gridengine.fit.stock import Site, Stock
from jobexplain.schedulers.gridengine.fit.usage import holders
from jobexplain.schedulers.gridengine.fit.want import want_of
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.lookup import parts_by_number
from jobexplain.schedulers.gridengine.names import host_of, queue_of
from jobexplain.text.phrases import say_list


def fit_tables(snapshot: Snapshot, job: Job) -> Iterator[FitTable]:
    """One for each queue; one for all when the job's slots may be spread over them."""
    assert isinstance(job, GridJob)
    waiting = next((part for part in parts_by_number(snapshot)[job.number] if part.phase == "waiting"), None)
    placement = waiting and job.phase != "ended" and placement_of(snapshot, want_of(snapshot, waiting))
    if not placement:
        return
    queues: dict[str, list[Site]] = {}
    for site in placement.sites:
        queues.setdefault(queue_of(site.instance.name) if placement.on_one_host else "", []).append(site)
    for sites in queues.values():
        names = list(dict.fromkeys(queue_of(site.instance.name) for site in sites))
        places = [
            PlaceFit(
                site.instance.name if names[1:] else host_of(site.instance.name), checks_of(snapshot, placement, site)
            )
            for site in sites
        ]
        title = f"Queue{'s' if names[1:] else ''} {say_list(names)}"
        yield Fit(title, places, overall=() if placement.on_one_host else _overall(placement)).table(job.id)


def checks_of(snapshot: Snapshot, placement: Placement, site: Site) -> tuple[Check, ...]:
    """Where several levels keep a resource, the tightest speaks for it."""
    worst: dict[str, Check] = {}
    tightest_first = sorted(site.stocks, key=lambda stock: stock.free if stock.free is not None else float("inf"))
    for check in (*site.conditions, *(_check(snapshot, stock, placement.slots_on_a_host) for stock in tightest_first)):
        known = worst.setdefault(check.requirement, check)
        worst[check.requirement] = max(known, check, key=lambda one: BEST_FIRST.index(one.outcome))
    order = dict.fromkeys(part.requirement for parts in (site.conditions, site.stocks) for part in parts)
    return tuple(worst[requirement] for requirement in order)


def _check(snapshot: Snapshot, stock: Stock, slots: int) -> Check:
    need = stock.need
    amount = (need.amount or 0) * (slots if stock.counted == "slot" else 1)
    if stock.counted is None and stock.total is not None and stock.total == stock.free:
        has = f"at most {need.say(stock.total)}"
        return check_condition(stock.requirement, amount <= stock.total, need.say(amount), has, line=stock.line)
    short = stock.free is not None and amount > stock.free
    held_by = holders(snapshot, stock.pool, need.resource) if short else ()
    return check_amount(
        stock.requirement, amount, stock.total, stock.free, holders=held_by, say=need.say, line=stock.line
    )


def _overall(placement: Placement) -> list[Check]:
    checks = [check_amount("slots in all", placement.slots, *_enough_or_most(placement))]
    if placement.per_host:
        needs = f"{placement.slots} slots"
        checks.append(
            check_condition("allocation rule", placement.divides, needs, f"{placement.per_host} on each host")
        )
    return checks


def _enough_or_most(placement: Placement) -> tuple[int | None, int]:
    """A placement stops counting at the job's own number, so a total that suffices is not shown."""
    ever = placement.most_slots(EMPTY)
    return ever if ever < placement.slots else None, placement.most_slots(NOW)
