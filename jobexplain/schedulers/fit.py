"""The fit test: for each place and each requirement of a job, fits, not now, never or not checked."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from msgspec import Struct

from jobexplain.model.capture import Line
from jobexplain.model.findings import Cause
from jobexplain.model.report import FitCell, FitRow, FitTable, Outcome
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_number

BEST_FIRST: tuple[Outcome, ...] = ("fits", "not_checked", "not_now", "never")
MOST_ROWS = 40
MOST_HOLDERS = 8
WHOLE = "as a whole"  # the places of the row that holds the requirements on the whole


class Holder(Struct, frozen=True, gc=False):
    """A running job's part of one resource in one place."""

    job: str
    amount: float
    until: datetime | None = None  # when it ends at the latest


class Check(Struct, frozen=True, kw_only=True, gc=False):
    requirement: str  # "CPUs"
    outcome: Outcome
    needs: str
    has: str
    cause: Cause | None = None  # why it does not fit
    held_by: tuple[str, ...] = ()
    until: datetime | None = None
    line: Line | None = None


def check_amount(
    requirement: str,
    needs: float,
    total: float | None,
    free: float | None,
    *,
    holders: Sequence[Holder] = (),
    say: Callable[[float], str] = say_number,
    line: Line | None = None,
) -> Check:
    """A resource that running jobs use up. `holders` tell who has it, and by when enough of it is back."""
    check = functools.partial(Check, requirement=requirement, needs=say(needs), line=line)
    if total is not None and needs > total:
        return check(outcome="never", has=say(total), cause="request_unsatisfiable")
    if free is None:
        return check(outcome="not_checked", has="unknown" if total is None else f"{say(total)}, use unknown")
    has = f"{say(free)} free" if total is None else f"{say(free)} of {say(total)} free"
    if needs <= free:
        return check(outcome="fits", has=has)
    held_by = tuple(holder.job for holder in holders)
    return check(
        outcome="not_now", has=has, cause="resources_busy", held_by=held_by, until=_freed(needs - free, holders)
    )


def check_condition(
    requirement: str,
    met: bool | None,
    needs: str,
    has: str,
    *,
    otherwise: Outcome = "never",
    cause: Cause = "request_unsatisfiable",
    until: datetime | None = None,
    line: Line | None = None,
) -> Check:
    """A yes-or-no requirement. One that could not be evaluated, `met` being None, is never said to fit."""
    if met is False:
        return Check(
            requirement=requirement, outcome=otherwise, needs=needs, has=has, cause=cause, until=until, line=line
        )
    return Check(requirement=requirement, outcome="fits" if met else "not_checked", needs=needs, has=has, line=line)


def _freed(shortfall: float, holders: Sequence[Holder]) -> datetime | None:
    for holder in sorted(holders, key=lambda holder: holder.until or datetime.max):
        shortfall -= holder.amount
        if shortfall <= 0:
            return holder.until
    return None


class PlaceFit(Struct, frozen=True):
    """One node, queue instance or worker against one request."""

    place: str
    checks: tuple[Check, ...]

    @property
    def outcome(self) -> Outcome:
        return worst(check.outcome for check in self.checks)

    @property
    def obstacles(self) -> list[Check]:
        return [check for check in self.checks if check.cause]


def worst(outcomes: Iterable[Outcome]) -> Outcome:
    return max(outcomes, key=BEST_FIRST.index, default="fits")


@dataclass(frozen=True)
class Fit:
    """A request that needs `places_needed` places at once, against all places of a partition, queue or server."""

    title: str
    places: Sequence[PlaceFit]
    places_needed: int = 1
    overall: Sequence[Check] = ()  # requirements on the whole: a partition's time limit, the sum of CPUs

    @functools.cached_property
    def by_outcome(self) -> dict[Outcome, list[PlaceFit]]:
        groups: dict[Outcome, list[PlaceFit]] = {outcome: [] for outcome in BEST_FIRST}
        for place in self.places:
            groups[place.outcome].append(place)
        return groups

    @functools.cached_property
    def outcome(self) -> Outcome:
        """The best outcome that enough places reach."""
        reached, count = BEST_FIRST[-1], 0
        for outcome, places in self.by_outcome.items():
            count += len(places)
            if count >= self.places_needed:
                reached = outcome
                break
        return worst([reached, *(check.outcome for check in self.overall)])

    def table(self, job: str | None) -> FitTable:
        """Places with the same answers fold into one row, the best rows first."""
        alike: dict[tuple[tuple[str, ...], ...], list[PlaceFit]] = defaultdict(list)
        for places in self.by_outcome.values():
            for place in places:
                alike[tuple((c.requirement, c.outcome, c.needs, c.has) for c in place.checks)].append(place)
        groups = list(alike.values())
        rows = [_row([PlaceFit(WHOLE, tuple(self.overall))])] if self.overall else []
        rows += map(_row, groups[:MOST_ROWS])
        left_out = sum(map(len, groups[MOST_ROWS:]))
        return FitTable(job=job, title=self.title, outcome=self.outcome, rows=tuple(rows), places_left_out=left_out)


def _row(places: list[PlaceFit]) -> FitRow:
    cells = tuple(map(_cell, zip(*(place.checks for place in places), strict=True)))
    return FitRow(places=fold(p.place for p in places), count=len(places), outcome=places[0].outcome, cells=cells)


def _cell(alike: tuple[Check, ...]) -> FitCell:
    first = alike[0]
    holders = list(dict.fromkeys(job for check in alike for job in check.held_by))
    return FitCell(
        requirement=first.requirement,
        outcome=first.outcome,
        needs=first.needs,
        has=first.has,
        held_by=tuple(holders[:MOST_HOLDERS]),
        until=min((check.until for check in alike if check.until), default=None),
    )
