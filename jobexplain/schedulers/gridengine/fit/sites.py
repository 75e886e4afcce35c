"""Sets one request against one queue instance. A resource may be kept by the queue, by its host and by the cluster."""

import operator
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from msgspec import Struct, structs

from jobexplain.model.capture import Line
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.fit import Check, check_condition
from jobexplain.schedulers.gridengine.amounts import parse_amount
from jobexplain.schedulers.gridengine.cluster import GLOBAL, Host, Offer, QueueInstance, Resource, Settings
from jobexplain.schedulers.gridengine.fit.conditions import check_access, check_job_type, check_state
from jobexplain.schedulers.gridengine.fit.quotas import quota_stocks
from jobexplain.schedulers.gridengine.fit.settings import (
    any_of,
    is_host,
    is_instance,
    satisfies,
    setting,
    settings_of,
    values_in,
)
from jobexplain.schedulers.gridengine.fit.stock import Site, Stock
from jobexplain.schedulers.gridengine.fit.usage import held, holders, pe_pool, slots_in_use
from jobexplain.schedulers.gridengine.fit.want import ONE_SLOT, SLOTS, Need, Want
from jobexplain.schedulers.gridengine.names import host_of, place_key, queue_of, short_host

NOT_OFFERED = "without it"
_QUEUE_SETTING = re.compile(r"[sh]_[a-z]+|d_rt|calendar|tmpdir|seq_no|rerun")
_CEILINGS = {"mem_free": "mem_total", "virtual_free": "virtual_total", "swap_free": "swap_total"}
_CONSTANT_LOADS = {"arch", "num_proc", "m_core", "m_socket", "m_thread", "m_topology", *_CEILINGS.values()}
_RELATIONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">": operator.gt, ">=": operator.ge}


class _Level(Struct, frozen=True):
    pool: str
    keeper: str
    settings: Settings | None
    host: str
    capacities: dict[str, str]
    loads: dict[str, str]


class _Value(Struct, frozen=True):
    """What one level has of a resource. `source` is as in `Offer`."""

    level: _Level
    source: str
    text: str | None  # None for a consumable whose capacity is not shown
    line: Line


def site_of(snapshot: Snapshot, want: Want, pe: str | None, instance: QueueInstance) -> Site:
    levels = _levels(snapshot, instance.name)
    environment = settings_of(snapshot, "pe", pe or "")
    guards = [settings for settings in (*(level.settings for level in levels), environment) if settings]
    conditions = [
        check_state(instance),
        *check_access(snapshot, want, instance, guards),
        *check_job_type(snapshot, instance, levels[0].settings, pe),
        *_unasked(snapshot, want, levels),
    ]
    stocks = [*_slots(snapshot, instance, levels, environment), *quota_stocks(snapshot, want, pe, instance.name)]
    for need in want.needs:
        values = [value for level in levels for value in _values(snapshot, need, level)]
        if values and need.amount is not None and need.relation == "<=":
            stocks += [_stock(snapshot, need, value) for value in values]
        elif not need.by_default:
            conditions.append(_check_value(snapshot, need, instance, levels, values))
    may_lead = not want.master_queues or any_of(is_instance(snapshot, q, instance.name) for q in want.master_queues)
    return Site(instance, tuple(conditions), tuple(stocks), may_lead is not False)


@derived
def _levels(snapshot: Snapshot, instance: str) -> list[_Level]:
    host, queue = host_of(instance), queue_of(instance)
    return [
        _level(snapshot, place_key(instance), f"queue {queue}", settings_of(snapshot, "queue", queue), host),
        _level(snapshot, short_host(host), f"host {host}", settings_of(snapshot, "host", host), host),
        _level(snapshot, GLOBAL, "the cluster", settings_of(snapshot, "host", GLOBAL), host),
    ]


def _level(snapshot: Snapshot, pool: str, keeper: str, settings: Settings | None, host: str) -> _Level:
    capacities, loads = (setting(snapshot, settings, name, host) for name in ("complex_values", "load_values"))
    return _Level(pool, keeper, settings, host, values_in(snapshot, capacities), values_in(snapshot, loads))


def _values(snapshot: Snapshot, need: Need, level: _Level) -> Iterator[_Value]:
    name, settings = need.resource, level.settings
    found: dict[str, _Value] = {}
    if settings and name in level.loads:
        found["l"] = _Value(level, "l", level.loads[name], settings.at("load_values"))
    if settings and _QUEUE_SETTING.fullmatch(name) and (limit := setting(snapshot, settings, name, level.host)):
        found["f"] = _Value(level, "f", limit, settings.at(name))
    if settings and name in level.capacities:
        source = "c" if need.counted else "f"
        found[source] = _Value(level, source, level.capacities[name], settings.at("complex_values"))
    if (offer := snapshot.get(Offer, (level.pool, name))) and offer.source not in found:
        found[offer.source] = _Value(level, offer.source, None if offer.source == "c" else offer.value, offer.line)
    yield from found.values()


def _stock(snapshot: Snapshot, need: Need, value: _Value) -> Stock:
    level, name = value.level, need.resource
    total = free = parse_amount(value.text)
    if value.source == "c":
        offer, taken = snapshot.get(Offer, (level.pool, name)), held(snapshot, level.pool, name)
        if offer and offer.source == "c":
            free = parse_amount(offer.value)
            total = free + taken if total is None and free is not None and taken is not None else total
        else:
            free = None if total is None or taken is None else total - taken
    elif value.source == "l" and name not in _CONSTANT_LOADS:
        host = snapshot.get(Host, level.pool) if name == "mem_free" else None
        total = host.memory if host else parse_amount(level.loads.get(_CEILINGS.get(name, "")))
    used_up = value.source == "c" or (value.source == "l" and snapshot.get(Resource, name))
    return Stock(
        requirement=name,
        need=need,
        pool=level.pool if value.source == "c" else f"{level.pool} {value.source}",
        keeper=level.keeper,
        counted=need.counted if used_up else None,
        total=total,
        free=free and max(free, 0),
        cause="resources_busy" if level.pool != GLOBAL else "limit" if name == SLOTS else "license",
        line=value.line,
    )


def _slots(snapshot: Snapshot, instance: QueueInstance, levels: list[_Level], pe: Settings | None) -> Iterator[Stock]:
    def slots(pool: str, keeper: str, total: float | None, used: float | None, line: Line) -> Stock:
        free = None if total is None or used is None else max(total - used, 0)
        return Stock(
            requirement=SLOTS,
            need=ONE_SLOT,
            pool=pool,
            keeper=keeper,
            counted="slot",
            total=total,
            free=free,
            line=line,
        )

    yield slots(levels[0].pool, f"queue {instance.name}", instance.total, instance.used, instance.at("used"))
    for level in levels[1:]:
        yield from (_stock(snapshot, ONE_SLOT, value) for value in _values(snapshot, ONE_SLOT, level))
    if pe:
        pool = pe_pool(pe.name)
        cap = slots(pool, pool, parse_amount(pe.values.get(SLOTS)), held(snapshot, pool, SLOTS), pe.at(SLOTS))
        yield structs.replace(cap, requirement=f"slots of {pool}", cause="limit")


def _check_value(
    snapshot: Snapshot, need: Need, instance: QueueInstance, levels: list[_Level], values: list[_Value]
) -> Check:
    name, needs = need.resource, f"{need.resource}={need.text}"
    if name == "hostname":
        met = satisfies(need.text, lambda pattern: is_host(snapshot, pattern, host_of(instance.name)))
        return check_condition(name, met, needs, "that host" if met else "on another host", line=instance.line)
    if name == "qname":
        met = is_instance(snapshot, need.text, instance.name)
        return check_condition(name, met, needs, "that queue" if met else "another queue", line=instance.line)
    if not values:
        # A host that is out of reach reports no load values.
        absent = all(level.settings for level in levels) and "u" not in instance.state and need.amount != 0
        line = levels[1].settings.at("complex_values") if levels[1].settings else None
        return check_condition(name, False if absent else None, needs, NOT_OFFERED if absent else "unknown", line=line)
    value = values[0]
    if need.relation == "EXCL":
        empty = not (need.amount and slots_in_use(snapshot)[value.level.pool])
        has = "empty" if empty else "in use"
        return check_condition(name, empty, needs, has, otherwise="not_now", cause="resources_busy", line=instance.line)
    met, has = _compares(need, value.text or ""), f"set to {name}={value.text}"
    if value.source == "l" and name not in _CONSTANT_LOADS:
        return check_condition(name, met, needs, has, otherwise="not_now", cause="resources_busy", line=value.line)
    return check_condition(name, met, needs, has, line=value.line)


def _compares(need: Need, text: str) -> bool | None:
    if need.amount is None:
        answer = satisfies(need.text.lower(), lambda pattern: fnmatchcase(text.lower(), pattern))
        return answer if need.relation in ("==", "<=") else None
    amount = parse_amount(text)
    return None if amount is None else bool(_RELATIONS.get(need.relation, operator.le)(need.amount, amount))


def _unasked(snapshot: Snapshot, want: Want, levels: list[_Level]) -> Iterator[Check]:
    """Resources that keep out a job that does not ask for them: forced ones, and another job's exclusive use."""
    asked = {need.resource for need in want.needs if not need.by_default}
    for level in levels:
        for name in level.capacities:
            resource = snapshot.get(Resource, name)
            if not resource or not level.settings or name in asked:
                continue
            line = level.settings.at("complex_values")
            if resource.forced:
                yield check_condition(
                    name, False, f"a place that needs no -l {name}", f"kept for jobs with -l {name}", line=line
                )
            elif resource.relation == "EXCL" and holders(snapshot, level.pool, name):
                has = "taken by an exclusive job"
                yield check_condition(
                    name, False, "shared use", has, otherwise="not_now", cause="resources_busy", line=line
                )
