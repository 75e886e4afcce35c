"""What Grid Engine says about the cluster. Places are joined under their `place_key`."""

from collections.abc import Hashable, Mapping
from datetime import datetime
from typing import Literal

from msgspec import Struct

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.schedulers.gridengine.names import place_key

GLOBAL = "global"
SettingsKind = Literal["queue", "host", "pe", "access list", "host group", "scheduler", "cluster"]


class Named(Fact, frozen=True, kw_only=True):
    name: str

    @property
    def key(self) -> Hashable:
        return self.name


class QueueInstance(Named, frozen=True, kw_only=True):
    types: str | None = None  # "BIP"
    reserved: int | None = None
    used: int | None = None
    total: int | None = None
    state: str = ""
    explanations: tuple[Line, ...] | None = None  # from -explain

    @property
    def key(self) -> Hashable:
        return place_key(self.name)

    def outdated(self, earlier: "QueueInstance") -> frozenset[str]:
        return frozenset() if self.state == earlier.state else frozenset({"explanations"})


class QueueSummary(Named, frozen=True, kw_only=True):
    """A row of `qstat -g c`, in slots."""

    used: int
    available: int
    total: int
    out_of_service: int


class Host(Named, frozen=True, kw_only=True):
    """A row of qhost. The first is GLOBAL, which is no machine."""

    reports: bool  # whether its execution daemon sends load values
    memory: float | None = None

    @property
    def key(self) -> Hashable:
        return place_key(self.name)


class Offer(Fact, frozen=True, kw_only=True):
    """What a place has of a resource at present, as in `hc:h_vmem=2G`."""

    place: str  # the key of a queue instance or host, or GLOBAL
    resource: str
    source: str  # "c" for what is left of a consumable, "l" for a load value, "f" for a fixed one
    value: str

    @property
    def key(self) -> Hashable:
        return self.place, self.resource


def offer(line: Line, instance: str, dominance: str, resource: str, value: str) -> Offer:
    """The first letter of `dominance` says whose value it is: the cluster's, the host's or the queue's."""
    place = {"g": GLOBAL, "h": instance.rpartition("@")[2]}.get(dominance[:1], instance)
    return Offer(line=line, place=place_key(place), resource=resource, source=dominance[1:].lower(), value=value)


class Resource(Named, frozen=True, kw_only=True):
    """A row of `qconf -sc`."""

    shortcut: str
    type: str
    relation: str  # a request must stand in it to the value
    forced: bool
    consumable: str  # "NO", or what it is counted for: "YES" each slot, "JOB", "HOST"
    default: str


class Settings(Fact, frozen=True, kw_only=True):
    """One object that qconf shows. `at` gives the line of a setting."""

    kind: SettingsKind
    name: str
    values: Mapping[str, str]

    @property
    def key(self) -> Hashable:
        return self.kind, place_key(self.name) if self.kind == "host" else self.name


class QuotaRule(Struct, frozen=True, kw_only=True):
    line: Line
    name: str  # "per_user/1"
    filters: Mapping[str, str]  # "users": "{*}"
    limits: Mapping[str, str]


class QuotaSet(Named, frozen=True, kw_only=True):
    enabled: bool
    rules: tuple[QuotaRule, ...]


class QuotaUse(Fact, frozen=True, kw_only=True):
    """A row of qquota."""

    rule: str
    resource: str
    used: str | None
    limit: str
    filters: Mapping[str, str]

    @property
    def key(self) -> Hashable:
        return self.rule, self.resource, *self.filters.items()


class Reservation(Named, frozen=True, kw_only=True):
    """An advance reservation, under its number."""

    start: datetime | None
    end: datetime | None
