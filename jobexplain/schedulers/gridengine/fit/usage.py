"""What running jobs hold, by pool: a queue instance, a host, a parallel environment or the whole cluster."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import Struct

from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.fit import Holder
from jobexplain.schedulers.gridengine.amounts import parse_amount
from jobexplain.schedulers.gridengine.cluster import GLOBAL, QueueInstance, Resource
from jobexplain.schedulers.gridengine.fit.settings import setting, settings_of
from jobexplain.schedulers.gridengine.fit.want import ONE_SLOT, SLOTS, Need, needs_of
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.lookup import parts_by_number, request_of
from jobexplain.schedulers.gridengine.names import host_of, place_key, short_host


class Tenant(Struct, frozen=True):
    """A running job in one queue instance."""

    job: GridJob
    instance: str
    slots: int
    needs: tuple[Need, ...] | None
    until: datetime | None


def pe_pool(name: str) -> str:
    return f"parallel environment {name}"


def limit_of(snapshot: Snapshot, job: GridJob, resource: str) -> float | None:
    """What a job that has started may use, for each slot: its request, the default, or else its queue's limit."""
    asked = request_of(snapshot, job).resources
    if asked is None:
        return None
    need = next((need for need in needs_of(snapshot, tuple(asked.items())) if need.resource == resource), None)
    queue = settings_of(snapshot, "queue", job.queue or "")
    limit = need.amount if need else parse_amount(setting(snapshot, queue, resource, job.master_host or ""))
    return limit if limit != math.inf else None


def memory_limit(snapshot: Snapshot, job: GridJob, resource: str = "h_vmem") -> float | None:
    """For all its slots."""
    each, counted = limit_of(snapshot, job, resource), snapshot.get(Resource, resource)
    if job.cpus is None and request_of(snapshot, job).pe != "":
        return None
    return each and each * (1 if counted and counted.consumable == "JOB" else job.cpus or 1)


def latest_end(snapshot: Snapshot, job: GridJob) -> datetime | None:
    limit = limit_of(snapshot, job, "h_rt")
    if job.started and limit and 0 < limit < (datetime.max - job.started).total_seconds() - 1:
        return job.started + timedelta(seconds=limit)
    return None


@derived
def tenants(snapshot: Snapshot) -> dict[str, list[Tenant]]:
    pools: dict[str, list[Tenant]] = defaultdict(list)
    for job in (job for parts in parts_by_number(snapshot).values() for job in parts):
        if not job.shares or job.phase in ("waiting", "ended"):
            continue
        request, until = request_of(snapshot, job), latest_end(snapshot, job)
        needs = None if request.resources is None else needs_of(snapshot, tuple(request.resources.items()))
        for share in job.shares:
            tenant = Tenant(job, share.place or "", share.cpus or 0, needs, until)
            for pool in (place_key(tenant.instance), short_host(share.host), GLOBAL, pe_pool(request.pe or "")):
                pools[pool].append(tenant)
    return dict(pools)


@derived
def holders(snapshot: Snapshot, pool: str, resource: str) -> Sequence[Holder]:
    amounts: dict[str, Holder] = {}
    for tenant in tenants(snapshot).get(pool, ()):
        need = ONE_SLOT if resource == SLOTS else next((n for n in tenant.needs or () if n.resource == resource), None)
        if need and need.amount:
            job = tenant.job.id or ""
            before = amounts[job].amount if job in amounts else 0
            amount = before + need.amount * tenant.slots if need.counted == "slot" else need.amount
            amounts[job] = Holder(job, amount, tenant.until)
    return list(amounts.values())


@derived
def held(snapshot: Snapshot, pool: str, resource: str) -> float | None:
    """None unless the input accounts for every slot in use there, and for what each has asked."""
    if not snapshot.live:
        inside, used = tenants(snapshot).get(pool, ()), slots_in_use(snapshot).get(pool)
        if used is None or pool == GLOBAL or sum(tenant.slots for tenant in inside) != used:
            return None
        if resource != SLOTS and inside and not (snapshot.get(Resource, resource) and all(t.needs for t in inside)):
            return None
    return sum(holder.amount for holder in holders(snapshot, pool, resource))


@derived
def slots_in_use(snapshot: Snapshot) -> Counter[str]:
    used: Counter[str] = Counter()
    for instance in snapshot.all(QueueInstance):
        used.update(dict.fromkeys((place_key(instance.name), short_host(host_of(instance.name))), instance.used or 0))
    return used
