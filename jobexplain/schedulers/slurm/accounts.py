"""Associations and QOSs with their limits, fair shares, and the parts of a job's priority."""

from collections.abc import Hashable, Mapping
from typing import Literal

from msgspec import Struct

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.cluster import Named
from jobexplain.schedulers.slurm.reasons.limits import Measure, Scope


class Limit(Struct, frozen=True, kw_only=True):
    name: str  # as sacctmgr takes it: "GrpTRES", "MaxJobsPerUser"
    scope: Scope  # what it adds up
    measure: Measure
    resource: str  # a TRES, "jobs" or "wall"
    cap: float  # memory in bytes, time in minutes
    used: float | None = None
    line: Line


class Association(Fact, frozen=True, kw_only=True):
    """An account, or one user's use of it."""

    account: str
    user: str = ""
    partition: str = ""
    uid: int | None = None
    parent: str | None = None
    qos: tuple[str, ...] | None = None
    limits: tuple[Limit, ...] | None = None  # from the controller, with their use
    declared: tuple[Limit, ...] | None = None  # from sacctmgr, without
    share: float | None = None  # this and the next are fractions of the whole, or of its siblings' whole
    usage: float | None = None

    @property
    def key(self) -> Hashable:
        return self.account, self.user, self.partition


class Qos(Named, frozen=True, kw_only=True):
    limits: tuple[Limit, ...] | None = None
    declared: tuple[Limit, ...] | None = None
    flags: tuple[str, ...] | None = None
    usage_factor: float | None = None


class QosUse(Fact, frozen=True, kw_only=True):
    """The limits that a QOS sets for each user or account, with the use of one of them."""

    qos: str
    scope: Literal["user", "account"]
    who: str  # Slurm 22.05 gives a user's number only
    limits: tuple[Limit, ...]

    @property
    def key(self) -> Hashable:
        return self.qos, self.scope, self.who


class PriorityFactors(Fact, frozen=True, kw_only=True):
    job: str  # the plain number, also for an array
    partition: str | None = None
    total: float
    points: Mapping[str, float]  # by sprio's headings; NICE is negative where it lowers the priority

    @property
    def key(self) -> Hashable:
        return self.job, self.partition


class Membership(Named, frozen=True, kw_only=True):
    """A user's groups, from `id`."""

    groups: frozenset[str]


@derived
def lineage(snapshot: Snapshot, account: str) -> list[str]:
    """An account, then its parents as far as the input shows them."""
    accounts = {account: None}
    while (known := snapshot.get(Association, (account, "", ""))) and known.parent and known.parent not in accounts:
        account = known.parent
        accounts[account] = None
    return list(accounts)


def association_of(snapshot: Snapshot, account: str | None, user: str | None, partition: str) -> Association | None:
    """One that is for the partition comes before the general one."""
    return snapshot.get(Association, (account, user, partition)) or snapshot.get(Association, (account, user, ""))
