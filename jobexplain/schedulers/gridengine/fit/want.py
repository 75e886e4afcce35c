"""A request as the scheduler sees it. Jobs that want the same share one fit test."""

import math
import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from jobexplain.model.jobs import OTHER
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.gridengine.amounts import Unit, guess_unit, parse_amount, say_amount
from jobexplain.schedulers.gridengine.cluster import Resource
from jobexplain.schedulers.gridengine.fit.settings import full_name
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.lookup import request_of
from jobexplain.schedulers.gridengine.names import split_list

Counted = Literal["slot", "job", "host"]
SLOTS = "slots"

_COUNTED: dict[str, Counted] = {"YES": "slot", "JOB": "job", "HOST": "host"}
_UNITS: dict[str, Unit] = {"MEMORY": "size", "TIME": "time"}
_TEXT_TYPES = {"STRING", "CSTRING", "RESTRING", "HOST"}
_EXACT = {"num_proc", "hostname", "qname", "arch"}


class Need(Struct, frozen=True, kw_only=True):
    resource: str
    text: str
    amount: float | None  # None for a name or a pattern
    unit: Unit = "count"
    relation: str = "<="
    counted: Counted | None = "slot"  # what it is used up by; None when it is not a consumable
    by_default: bool = False

    def say(self, amount: float) -> str:
        return say_amount(self.unit, amount)


ONE_SLOT = Need(resource=SLOTS, text="1", amount=1)


class Want(Struct, frozen=True, kw_only=True):
    """None is unknown, and an empty value is "none"."""

    owner: str | None
    group: str | None
    project: str | None
    needs: tuple[Need, ...]
    queues: tuple[str, ...]
    master_queues: tuple[str, ...]
    pe: str | None
    slot_ranges: tuple[tuple[int, float], ...]

    def fewest_slots(self, multiple_of: int = 1) -> int | None:
        rounded = ((math.ceil(least / multiple_of) * multiple_of, most) for least, most in self.slot_ranges)
        return min((slots for slots, most in rounded if slots <= most), default=None)


def want_of(snapshot: Snapshot, job: GridJob) -> Want:
    request = request_of(snapshot, job)
    slots = max(job.cpus or 1, 1)
    return Want(
        owner=None if job.owner == OTHER else job.owner,
        group=request.group,
        project=request.project,
        needs=needs_of(snapshot, tuple((request.resources or {}).items())),
        queues=request.queues or (),
        master_queues=request.master_queues or (),
        pe=request.pe,
        slot_ranges=tuple(_ranges(request.slots)) or ((slots, slots),),
    )


def _ranges(text: str | None) -> Iterator[tuple[int, float]]:
    """`4`, `2-8`, `-8` or `2-`."""
    for part in split_list(text):
        if span := re.fullmatch(r"(\d{0,10})(?:-(\d{0,10}))?", part):
            least = max(int(span[1] or 1), 1)
            yield least, least if span[2] is None else max(float(span[2] or "inf"), least)


@derived
def needs_of(snapshot: Snapshot, asked: tuple[tuple[str, str], ...]) -> tuple[Need, ...]:
    """What was asked for, and the default of each consumable that was not."""
    texts = {full_name(snapshot, name): text for name, text in asked}
    defaults = [
        _need(snapshot, resource.name, resource.default, by_default=True)
        for resource in snapshot.all(Resource)
        if resource.consumable in _COUNTED and resource.name not in (SLOTS, *texts) and parse_amount(resource.default)
    ]
    return (*(_need(snapshot, name, text) for name, text in texts.items() if name != SLOTS), *defaults)


def _need(snapshot: Snapshot, name: str, text: str, by_default: bool = False) -> Need:
    if not (resource := snapshot.get(Resource, name)):
        exact = name in _EXACT or text.upper() in ("TRUE", "FALSE")
        amount = None if name in ("hostname", "qname") else parse_amount(text)
        return Need(
            resource=name, text=text, amount=amount, unit=guess_unit(name, text), relation="==" if exact else "<="
        )
    return Need(
        resource=name,
        text=text,
        amount=None if resource.type in _TEXT_TYPES else parse_amount(text),
        unit=_UNITS.get(resource.type, "count"),
        relation=resource.relation,
        counted=_COUNTED.get(resource.consumable),
        by_default=by_default,
    )
