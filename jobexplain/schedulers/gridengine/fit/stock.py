"""The parts of a queue instance that decide whether a job fits there."""

from msgspec import Struct

from jobexplain.model.capture import Line
from jobexplain.model.findings import Cause
from jobexplain.schedulers.fit import Check
from jobexplain.schedulers.gridengine.cluster import QueueInstance
from jobexplain.schedulers.gridengine.fit.want import Counted, Need


class Stock(Struct, frozen=True, kw_only=True):
    """An amount that a job's slots draw on. All sites with the same `pool` and requirement draw on one."""

    requirement: str
    need: Need
    pool: str
    keeper: str  # for people: "host node1", "quota rule per_user/1"
    counted: Counted | None  # None for a bound that each slot must keep to, and that none uses up
    total: float | None
    free: float | None
    cause: Cause = "resources_busy"  # when too little is free
    line: Line


class Site(Struct, frozen=True):
    """One queue instance, as one request finds it."""

    instance: QueueInstance
    conditions: tuple[Check, ...]
    stocks: tuple[Stock, ...]
    may_lead: bool  # whether -masterq allows it
