"""Which reservations stand in a job's way, and the time at which that is judged."""

from datetime import datetime, timedelta

from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.cluster import Reservation
from jobexplain.schedulers.slurm.jobs import SlurmJob

# Without a list of reservations, a node's state stands for the one that it is in.
_BY_STATE = frozenset({"MAINTENANCE", "RESERVED"})
_FURTHEST = 365 * 86400  # how far ahead Slurm looks for a job with no time limit


@derived
def present(snapshot: Snapshot) -> datetime | None:
    """The cluster's clock, or else the latest time that is known to have passed."""
    jobs = () if snapshot.now else snapshot.all(SlurmJob)
    passed = (time for job in jobs for time in (job.submitted, job.evaluated, job.started) if time)
    return snapshot.now or max(passed, default=None)


def shortest_run(job: SlurmJob) -> float | None:
    """With `--time-min`, Slurm lowers the time limit by itself."""
    return job.time_min or job.time_limit


def in_the_way(snapshot: Snapshot, job: SlurmJob) -> frozenset[str]:
    """The reservations whose nodes the job could not have if it started now."""
    return overlapping(snapshot, shortest_run(job) or 0, job.reservation or "")


@derived
def overlapping(snapshot: Snapshot, seconds: float, own: str) -> frozenset[str]:
    now, mine = present(snapshot), snapshot.get(Reservation, own)
    if own and (mine is None or {"MAINT", "OVERLAP"} & {*mine.flags}):
        return frozenset()

    def overlaps(other: Reservation) -> bool:
        if other.active or not (now and other.start and other.end):
            return bool(other.active)
        return other.start - now < timedelta(seconds=min(seconds, _FURTHEST)) and now < other.end

    others = (other for other in snapshot.all(Reservation) if other is not mine and other.whole_nodes)
    return _BY_STATE.union(other.name for other in others if overlaps(other)) - (_BY_STATE if own else set())
