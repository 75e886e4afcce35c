"""The limits of QOSs and associations that apply to a job, and those that it would break."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Literal

from msgspec import Struct

from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.accounts import Association, Limit, Qos, QosUse, association_of, lineage
from jobexplain.schedulers.slurm.cluster import Partition, setting
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.placement.demand import Demand
from jobexplain.schedulers.slurm.placement.holders import running_jobs
from jobexplain.schedulers.slurm.placement.reserved import shortest_run
from jobexplain.schedulers.slurm.reasons.limits import limit_of

_IN_REASONS = {"jobs": "job"}


class Cap(Struct, frozen=True):
    limit: Limit
    holder: Literal["qos", "association"]
    name: str  # of the QOS or the account
    who: str  # the user or account whose use it counts; empty for everyone's
    says: str  # "QOS gpu of partition a100"


class Breach(Struct, frozen=True):
    cap: Cap
    request: float | None
    used: float | None
    kind: Literal["alone", "budget", "full"]  # the request breaks it by itself; a budget is short; others fill it
    named: bool  # Slurm's reason names a limit of this sort
    proven: bool  # the figures show it


def breaches(snapshot: Snapshot, job: SlurmJob, demand: Demand, partition: str) -> list[Breach]:
    reason = job.reason or ""
    account = job.account or (_only_account(snapshot) if reason.startswith("Assoc") else None)
    qos = job.qos or (_only_qos(snapshot) if reason.startswith("QOS") else None)
    caps = caps_on(snapshot, job.owner, account, qos, partition)
    found = [breach for cap in caps if (breach := _breach(snapshot, job, demand, cap))]
    proven = [breach for breach in found if breach.proven]
    if any(breach.named for breach in proven):
        return proven
    # Slurm counts the whole cores or nodes that it would allocate, which may be more than the job asks for.
    return proven + sorted((b for b in found if not b.proven), key=lambda b: b.cap.limit.cap - (b.used or 0))[:1]


@derived
def _only_account(snapshot: Snapshot) -> str | None:
    """For a row that does not show the job's own. Likewise the next."""
    accounts = {association.account for association in snapshot.all(Association)} - {"root"}
    return accounts.pop() if len(accounts) == 1 else None


def _only_qos(snapshot: Snapshot) -> str | None:
    return snapshot.all(Qos)[0].name if len(snapshot.all(Qos)) == 1 else None


@derived
def caps_on(snapshot: Snapshot, user: str | None, account: str | None, qos: str | None, partition: str) -> list[Cap]:
    """Of like limits, a partition's QOS overrides the job's, and either overrides the associations'."""
    enforced = setting(snapshot, "AccountingStorageEnforce")
    if enforced is not None and not any(word in enforced for word in ("limits", "safe", "all")):
        return []
    own, of_partition = snapshot.get(Qos, qos), snapshot.get(Qos, _qos_of(snapshot, partition))
    order = [(of_partition, f" of partition {partition}"), (own, "")]
    caps: dict[Hashable, Cap] = {}
    for known, whose in reversed(order) if own and "OverPartQOS" in (own.flags or ()) else order:
        for cap in _qos_caps(snapshot, known, user, account, whose) if known else ():
            caps.setdefault(_sort_of(cap.limit), cap)
    of_accounts = _association_caps(snapshot, user, account, partition) if account else ()
    return [*caps.values(), *(cap for cap in of_accounts if _sort_of(cap.limit) not in caps)]


def _sort_of(limit: Limit) -> Hashable:
    return limit.scope, limit.measure, limit.resource


def _qos_of(snapshot: Snapshot, name: str) -> str | None:
    partition = snapshot.get(Partition, name)
    return partition.qos if partition else None


def _qos_caps(snapshot: Snapshot, qos: Qos, user: str | None, account: str | None, whose: str) -> Iterator[Cap]:
    who = {"user": user or "", "account": account or ""}
    names = [("user", user), ("user", str(_uids(snapshot).get(user))), ("account", account)]
    uses = [limit for name in names if (use := snapshot.get(QosUse, (qos.name, *name))) for limit in use.limits]
    for limit in (*(qos.limits or ()), *uses, *(qos.declared or ())):
        yield Cap(limit, "qos", qos.name, who.get(limit.scope, ""), f"QOS {qos.name}{whose}")


@derived
def _uids(snapshot: Snapshot) -> dict[str | None, int]:
    pairs = [(job.owner, job.uid) for job in snapshot.all(SlurmJob) if job.uid is not None]
    return {
        user: uid for user, uid in (*pairs, *((a.user, a.uid) for a in snapshot.all(Association))) if uid is not None
    }


def _association_caps(snapshot: Snapshot, user: str | None, account: str, partition: str) -> Iterator[Cap]:
    """A user's association shows the limits for one job that it inherits. Each parent's group limits add to them."""
    own = association_of(snapshot, account, user, partition) if user else None
    for limit in _limits(own):
        yield Cap(limit, "association", account, user or "", f"your share of account {account}")
    for name in lineage(snapshot, account):
        says = f"account {name}" if name == account else f"account {name} (a parent of {account})"
        for limit in _limits(snapshot.get(Association, (name, "", ""))):
            if limit.scope == "group" or (own is None and name == account and limit.scope != "user"):
                yield Cap(limit, "association", name, "", says)


def _limits(association: Association | None) -> Sequence[Limit]:
    if association is None:
        return ()
    return association.limits if association.limits is not None else association.declared or ()


def _breach(snapshot: Snapshot, job: SlurmJob, demand: Demand, cap: Cap) -> Breach | None:
    limit, named = cap.limit, _is_named(job.reason or "", cap)
    request, used = _request(snapshot, job, demand, limit), limit.used
    if limit.scope == "minimum":
        short = job.tres is not None and (request or 0) < limit.cap and not demand.whole_nodes
        return Breach(cap, request, None, "alone", named, short) if short or named else None
    if not request and not named:
        return None
    if limit.measure == "minutes" and limit.scope == "group":
        short = _is_short(snapshot, cap, request or 0)
        return Breach(cap, request, used, "budget", named, short) if short or named else None
    # With no time limit of its own, a job is given the cap.
    over = (request or 0) > limit.cap and (request != math.inf or named)
    if over or limit.scope in ("job", "node"):
        return Breach(cap, request, None, "alone", named, over) if over or named else None
    used = _visible_use(snapshot, cap) if used is None else used
    # A node counts once however many jobs share it, so one more job may add none.
    full = (used or 0) + (request or 0) > limit.cap and (limit.resource != "node" or named or demand.whole_nodes)
    return Breach(cap, request, used, "full", named, full) if full or named else None


def _is_short(snapshot: Snapshot, cap: Cap, request: float) -> bool:
    """With `safe`, a job starts only if the budget lasts to its time limit."""
    if cap.limit.used is None:
        return cap.limit.cap == 0
    safe = "safe" in (setting(snapshot, "AccountingStorageEnforce") or "")
    return cap.limit.used >= cap.limit.cap or (safe and cap.limit.used + request > cap.limit.cap)


def _is_named(reason: str, cap: Cap) -> bool:
    named, limit = limit_of(reason), cap.limit
    kind = limit.resource.partition("/")[0]
    sort = (cap.holder, limit.scope, limit.measure, _IN_REASONS.get(kind, kind))
    return named is not None and (named.holder, named.scope, named.measure, named.resource) == sort


def _request(snapshot: Snapshot, job: SlurmJob, demand: Demand, limit: Limit) -> float | None:
    amount = amount_of(job, limit.resource)
    run = shortest_run(job)
    if limit.measure == "amount" and limit.resource != "wall":
        return amount / (job.max_nodes or job.nodes or demand.min_nodes) if amount and limit.scope == "node" else amount
    qos = snapshot.get(Qos, job.qos)
    factor = 1 if limit.scope == "job" or qos is None or qos.usage_factor is None else qos.usage_factor
    return amount * run / 60 * factor if amount and run and factor else None


def amount_of(job: SlurmJob, resource: str) -> float | None:
    if resource in ("jobs", "wall"):
        return 1
    return (job.tres or {}).get(resource) or {"cpu": job.cpus, "node": job.nodes}.get(resource)


def _visible_use(snapshot: Snapshot, cap: Cap) -> float | None:
    if cap.limit.measure != "amount" or cap.limit.resource == "node":
        return None
    return _sum(snapshot, _counted_key(cap), cap.limit.resource) or None


@derived
def _sum(snapshot: Snapshot, key: Hashable, resource: str) -> float:
    return sum(amount_of(job, resource) or 0 for job in _holding(snapshot, key, resource))


def fillers(snapshot: Snapshot, cap: Cap) -> Sequence[SlurmJob]:
    """The running jobs that count against a cap, the first to end first."""
    return _holding(snapshot, _counted_key(cap), cap.limit.resource)


def _counted_key(cap: Cap) -> Hashable:
    return cap.holder, cap.name, "account" if cap.limit.scope == "account" else "user", cap.who


@derived
def _holding(snapshot: Snapshot, key: Hashable, resource: str) -> list[SlurmJob]:
    return [job for job in _counted(snapshot).get(key, ()) if amount_of(job, resource)]


@derived
def _counted(snapshot: Snapshot) -> dict[Hashable, list[SlurmJob]]:
    counted = defaultdict(list)
    for job in running_jobs(snapshot):
        for key in _keys(snapshot, job.owner, job.account, job.qos, job.queue or ""):
            counted[key].append(job)
    return dict(counted)


@derived
def _keys(snapshot: Snapshot, user: str | None, account: str | None, qos: str | None, partition: str) -> set[Hashable]:
    within = (("user", ""), ("user", user), ("account", account))
    return {
        *(("qos", name, *who) for name in (qos, _qos_of(snapshot, partition)) if name for who in within),
        *(("association", name, "user", "") for name in lineage(snapshot, account or "")),
        ("association", account, "user", user),
    }
