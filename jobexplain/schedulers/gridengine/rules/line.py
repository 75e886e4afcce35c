"""A waiting job's place in line."""

import bisect

from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.lookup import parts_by_number
from jobexplain.schedulers.gridengine.rules.subjects import is_eligible
from jobexplain.text.phrases import say_count, say_list


def _rank(job: GridJob) -> tuple[float, int, str]:
    """By priority, and then by number."""
    return -(job.priority or 0), len(job.number or ""), job.number or ""


@derived
def _line(snapshot: Snapshot) -> list[GridJob]:
    jobs = (job for parts in parts_by_number(snapshot).values() for job in parts)
    eligible = {job.number: job for job in jobs if job.phase == "waiting" and job.state and is_eligible(snapshot, job)}
    return sorted(eligible.values(), key=_rank)


def ahead_of(snapshot: Snapshot, job: GridJob, most: int = 200) -> tuple[int, list[GridJob]]:
    """How many waiting jobs go first, and the first of those. A job's priority is 0 until the scheduler has seen it."""
    count = bisect.bisect_left(_line(snapshot), _rank(job), key=_rank) if job.priority else 0
    return count, [other for other in _line(snapshot)[: min(count, most)] if other.number != job.number]


def say_place_in_line(snapshot: Snapshot, job: GridJob) -> str:
    count, first = ahead_of(snapshot, job, most=3)
    if not first:
        return ""
    names = say_list(other.number or "" for other in first)
    return (
        f" It stands behind {say_count(count, 'waiting job')} in the whole cluster, led by {names}: its priority is "
        f"{job.priority:.5f}, against {first[0].priority or 0:.5f}."
    )
