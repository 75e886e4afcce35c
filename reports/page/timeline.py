"""Places the report's moments on one axis."""

from collections.abc import Sequence
from typing import NamedTuple

from jobexplain.model.report import Moment


class Mark(NamedTuple):
    moment: Moment
    new_day: bool
    seconds_in: float
    left: float  # this and the width are percentages of the axis
    width: float


def marks(moments: Sequence[Moment]) -> list[Mark]:
    if len(moments) < 2:
        return []
    start = moments[0].time
    span = max(((moment.until or moment.time) - start).total_seconds() for moment in moments) or 1
    return [
        Mark(
            moment,
            new_day=before is None or before.time.date() != moment.time.date(),
            seconds_in=(moment.time - start).total_seconds(),
            left=100 * (moment.time - start).total_seconds() / span,
            width=100 * ((moment.until or moment.time) - moment.time).total_seconds() / span,
        )
        for before, moment in zip([None, *moments], moments, strict=False)
    ]
