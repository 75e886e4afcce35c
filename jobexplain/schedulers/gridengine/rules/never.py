"""Requests that even an empty cluster cannot meet."""

import shlex
from collections.abc import Iterator, Mapping

from msgspec import Struct, structs

from jobexplain.model.capture import Line
from jobexplain.model.findings import Cause, Finding, Fix
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.gridengine.amounts import spell_amount
from jobexplain.schedulers.gridengine.fit.conditions import ACCESS, JOB_TYPE, STATE
from jobexplain.schedulers.gridengine.fit.placement import EMPTY, Placement, World, placement_of
from jobexplain.schedulers.gridengine.fit.settings import full_name
from jobexplain.schedulers.gridengine.fit.sites import NOT_OFFERED
from jobexplain.schedulers.gridengine.fit.stock import Stock
from jobexplain.schedulers.gridengine.fit.want import SLOTS, Want, want_of
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.lookup import request_of, sees_the_whole_cluster
from jobexplain.schedulers.gridengine.names import queue_of
from jobexplain.schedulers.gridengine.rules.subjects import QUEUES_STEP, argument, finding, label, waiting
from jobexplain.text.phrases import say_count, say_list


class _Blame(Struct, frozen=True, kw_only=True):
    says: str  # follows the job's name
    root: str
    lines: tuple[Line | None, ...] = ()
    cause: Cause = "request_unsatisfiable"
    resource: str | None = None
    instead: str | None = None  # a value of the resource that fits
    slots: int | None = None  # a number that fits


@rule("gridengine.never-fits", "Can never start")
def never_fits(snapshot: Snapshot) -> Iterator[Finding]:
    """No queue could run the job, even if every host were empty and in service.

    Grid Engine accepts such a job and keeps it in `qw` for ever, with the same remarks as for a busy cluster. The
    request is set against each host's capacity, each queue's limits, parallel environments, quota rules and access
    lists. Memory and other consumables count once for each slot, which is the usual surprise.

    Lower the request with `qalter`, or choose another queue. `qsub -w e` refuses such jobs at once.
    """
    for job in waiting(snapshot):
        want = want_of(snapshot, job)
        placement = placement_of(snapshot, want)
        if not placement or placement.possible or not placement.sites:
            continue
        blame, request = _blame(snapshot, want), request_of(snapshot, job)
        whole_picture = sees_the_whole_cluster(snapshot)
        asked = (request.field_lines or {}).get(f"-l {blame.resource}") or request.at(
            "resources" if blame.resource else "pe"
        )
        yield finding(
            snapshot,
            job,
            [asked, *blame.lines[:4]],
            cause=blame.cause,
            confidence="certain" if whole_picture else "likely",
            action="user",
            title=f"{label(job)} can never start: {blame.says}.",
            detail="It would not fit even an empty cluster, so waiting does not help."
            + ("" if whole_picture else " That holds if this output lists all the queues."),
            fixes=tuple(_fixes(snapshot, job, want, blame)),
            next=() if whole_picture else (QUEUES_STEP,),
            root=blame.root,
        )


@derived
def _blame(snapshot: Snapshot, want: Want) -> _Blame:
    placement = placement_of(snapshot, want)
    assert placement
    if not placement.divides and placement.environment and placement.per_host:
        says = f"{_asks_slots(placement)}, which gives slots only in multiples of {placement.per_host}"
        slots = max(placement.slots // placement.per_host, 1) * placement.per_host
        rule_line = placement.environment.at("allocation_rule")
        return _Blame(says=says, root=f"parallel environment {placement.pe}", lines=(rule_line,), slots=slots)
    requirement = _culprit(placement)
    # The sites that only this requirement rules out say most about it.
    others = World(heeds=lambda name: name != requirement)
    sites = [site for site in placement.sites if others.admits(site)] or placement.sites
    stocks = [stock for site in sites for stock in site.stocks if stock.requirement == requirement]
    if stocks:
        return _too_much(placement, stocks)
    failed = [(s, check) for s in sites for check in s.conditions if check.requirement == requirement and check.cause]
    if not failed or requirement is None:
        return _Blame(says="no queue instance that its -masterq allows can take it", root="master queue")
    check, queues = failed[0][1], say_list(queue_of(site.instance.name) for site, _ in failed)
    lines = tuple(check.line for _, check in failed[:4])
    if requirement == ACCESS:
        says = f"you may not use queue {queues}, which is {check.has}"
        return _Blame(says=says, root=f"queue {queues}", lines=lines, cause="not_permitted")
    if requirement == "hostname" or check.has == NOT_OFFERED:
        among = f"of queue {queues}" if want.queues else "that it may use"
        says = f"it asks for {check.needs}, which no host {among} offers"
    else:
        says = f"it needs {check.needs}, but queue {queues} is {say_list(check.has for _, check in failed)}"
    return _Blame(says=says, root=requirement, lines=lines, resource=None if requirement == JOB_TYPE else requirement)


def _culprit(placement: Placement) -> str | None:
    """The requirement that fails by itself, or else the one without which the job would fit."""
    parts = {part.requirement: part for site in placement.sites for part in site.stocks}
    conditions = (check.requirement for site in placement.sites for check in site.conditions if check.cause)
    defaults = {name for name, stock in parts.items() if stock.need.by_default}
    names = sorted(
        {*parts, *conditions} - {STATE}, key=lambda name: (name in defaults, name == ACCESS, name != SLOTS, name)
    )
    if not placement.fits(World(heeds=lambda name: False)):
        return None
    alone = (name for name in names if not placement.fits(World(heeds=name.__eq__)))
    spared = (name for name in sorted(names, key=SLOTS.__eq__) if placement.fits(World(heeds=name.__ne__)))
    return next(alone, None) or next(spared, SLOTS)


def _asks_slots(placement: Placement) -> str:
    within = f" in parallel environment {placement.pe}" if placement.pe else ""
    return f"it asks for {say_count(placement.slots, 'slot')}{within}"


def _too_much(placement: Placement, stocks: list[Stock]) -> _Blame:
    need, most_slots = stocks[0].need, placement.most_slots(EMPTY)
    amount = need.amount or 0
    short = [s for s in stocks if s.total is not None and s.total < amount * (placement.slots if s.counted else 1)]
    best = max(short or stocks, key=lambda stock: stock.total or 0)
    lines = tuple(dict.fromkeys(stock.line for stock in (best, *short[:3])))
    if need.resource == SLOTS:
        if best.cause == "limit":
            has = f"{best.keeper} allows at most {need.say(best.total or 0)}"
        elif placement.on_one_host and placement.slots > 1:
            has = f"they must all be on one host, and no host can give it more than {most_slots:,}"
        else:
            has = f"the queues that it may use can give it at most {most_slots:,}"
        root = (
            best.keeper if best.cause == "limit" else f"parallel environment {placement.pe}" if placement.pe else SLOTS
        )
        return _Blame(says=f"{_asks_slots(placement)}, but {has}", root=root, lines=lines, slots=most_slots)
    asks = f"{'it gets a default of' if need.by_default else 'it asks for'} {need.say(amount)} of {need.resource}"
    if need.unit == "time":
        asks += f" ({spell_amount(need.unit, amount)})"
    multiplied = best.counted == "slot" and placement.slots > 1
    if multiplied:
        asks += f" for each of {placement.slots:,} slots, {need.say(amount * placement.slots)} in all"
    most = need.say(best.total or 0) + (
        f" ({spell_amount('time', best.total)})" if need.unit == "time" and best.total else ""
    )
    has = f"{best.keeper} {'has' if best.counted and best.cause != 'limit' else 'allows'} at most {most}"
    has += ", and no other more" if len({stock.keeper for stock in short}) > 1 else ""
    largest = placement.largest(need.resource)
    return _Blame(
        says=f"{asks}, but {has}",
        root=need.resource,
        lines=lines,
        resource=need.resource,
        instead=spell_amount(need.unit, largest) if largest and largest >= 1 else None,
        slots=most_slots if multiplied else None,
    )


def _fixes(snapshot: Snapshot, job: GridJob, want: Want, blame: _Blame) -> Iterator[Fix]:
    number = argument(job.number)
    asked = {full_name(snapshot, name): text for name, text in (request_of(snapshot, job).resources or {}).items()}
    elsewhere = want.queues and placement_of(snapshot, structs.replace(want, queues=(), master_queues=()))
    if elsewhere and elsewhere.possible and not want.master_queues:
        yield Fix("user", "Let it run in any queue; another one can take it as it is.", f"qalter -q '*' {number}")
    if blame.resource and blame.instead:
        text = f"Ask for {blame.instead}, the most that fits. The job may fail or be killed if it needs more."
        yield Fix("user", text, alter_resources(asked | {blame.resource: blame.instead}, number))
    elif blame.resource in asked:
        rest = {name: text for name, text in asked.items() if name != blame.resource}
        yield Fix("user", f"Do without `{blame.resource}`, if the job can.", alter_resources(rest, number))
    if blame.slots and want.pe:
        text = (
            f"Ask for {say_count(blame.slots, 'slot')}. The job must then start no more processes or threads than that."
        )
        yield Fix("user", text, f"qalter -pe {shlex.quote(want.pe)} {blame.slots} {number}")
    if blame.cause == "not_permitted":
        yield Fix("admin", f"Ask an administrator for access to {blame.root}.")
    yield Fix("user", "Delete the job, and submit it again with a request that fits.", f"qdel {number}")


def alter_resources(resources: Mapping[str, str], number: str) -> str:
    """`qalter -l` replaces the whole list."""
    return f"qalter -l {shlex.quote(','.join(f'{name}={text}' for name, text in resources.items()))} {number}"
