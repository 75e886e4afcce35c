"""Jobs that wait their turn behind other waiting jobs."""

import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence

from jobexplain.model.capture import Line
from jobexplain.model.findings import Finding, Fix, Step
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.accounts import PriorityFactors, association_of
from jobexplain.schedulers.slurm.cluster import Partition, setting
from jobexplain.schedulers.slurm.ids import base_id, quoted_id
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.placement.pools import members
from jobexplain.schedulers.slurm.waiting.case import Case, blocker, shown_cause
from jobexplain.schedulers.slurm.waiting.elsewhere import move_partition
from jobexplain.schedulers.slurm.waiting.resources import estimate, hidden_jobs, wait
from jobexplain.schedulers.slurm.waiting.wording import MOST_NAMED, say_jobs
from jobexplain.text.phrases import say_duration, say_number, say_share
from jobexplain.text.values import parse_duration

_FACTORS = {
    "AGE": "time spent waiting",
    "ASSOC": "the priority of the account",
    "FAIRSHARE": "fair share",
    "JOBSIZE": "job size",
    "NICE": "the `--nice` value",
    "PARTITION": "the priority of the partition",
    "QOS": "the priority of the QOS",
    "SITE": "the site's own factor",
    "TRES": "the resources asked for",
}
_IN_LINE = ("priority", "resources_busy", "unknown")


@blocker("slurm.priority", "Other waiting jobs go first")
def behind(case: Case) -> Iterator[Finding]:
    """Jobs of higher priority wait for the same nodes, and Slurm keeps the nodes for them.

    The report gives the job's place in line and the factor that makes most of the gap. Fair share falls when you or
    your account have used more than your part of the cluster, and recovers as that use decays. A job with a short
    time limit may be slipped into a gap ahead of its turn.
    """
    snapshot, job, trial = case.snapshot, case.job, case.trial
    # Slurm says that nodes are down or reserved when it keeps them for a job in a partition that shares them.
    kept = (job.reason or "").startswith("Nodes required") and trial and trial.obstacle in (None, "resources_busy")
    kept = kept or (job.reason == "Resources" and trial and trial.fits_now)
    if not (case.shown == "priority" or kept or (job.reason is None and _factors(snapshot, job, case.best.name))):
        return
    line = _lines(snapshot).get(case.best.name, [])
    count = bisect.bisect_left(line, _rank(snapshot, job), key=lambda other: _rank(snapshot, other))
    ahead, where = line[: min(count, MOST_NAMED)], case.where
    if not ahead and (rival := _rival(case)):
        ahead, count, where = [rival], 1, f"partition {rival.queue}, which shares nodes with {case.best.name}"
    if not ahead and (case.shown != "priority" or not (trial or job.expected_start)):
        return
    ranked = _priority(snapshot, job) is not None
    gap, details, lines = _gap(case, ahead[0]) if ahead else ("", [], [])
    if ahead:
        says = f"waits its turn behind {say_jobs(ahead, count)} in {where}{gap}"
    else:
        says = f"waits its turn behind jobs of higher priority in {where}"
    place = f"Of the jobs shown, it is number {count + 1:,} in line." if ahead and ranked else ""
    unnice = Fix("user", "Give up the `--nice` value that lowers its priority.", case.update("Nice=0"))
    yield case.finding(
        "priority",
        "wait",
        says,
        [place, *details, _outlook(case), estimate(case), hidden_jobs(snapshot)],
        lines=[job.at("priority"), *(other.line for other in ahead), *lines],
        fixes=[wait(case), unnice if (job.nice or 0) > 0 else None, move_partition(case)],
        confidence="certain" if ahead and trial and case.all_nodes_known else "likely" if job.reason else "possible",
        root=case.where,
        steps=[] if details and trial else _steps(job),
    )


def _priority(snapshot: Snapshot, job: SlurmJob) -> float | None:
    if job.priority is not None:
        return job.priority
    factors = _factors(snapshot, job, job.queue or "")
    return factors.total if factors else None


def _rank(snapshot: Snapshot, job: SlurmJob) -> tuple[float, str]:
    """Without priorities, all that is known is that a job which waits for `Resources` is at the front."""
    priority = _priority(snapshot, job)
    if priority is None:
        return (-float("inf") if job.reason == "Resources" else float("inf")), ""
    return -priority, base_id(job.id or "").zfill(10)


@derived
def _lines(snapshot: Snapshot) -> dict[str, Sequence[SlurmJob]]:
    """For each partition, the jobs that only lack room or their turn, in order."""
    lines = defaultdict(list)
    for job in snapshot.all(SlurmJob):
        if job.phase == "waiting" and job.priority != 0 and shown_cause(job) in _IN_LINE:
            for name in job.partitions or [""]:
                lines[name].append(job)
    return {name: sorted(jobs, key=lambda job: _rank(snapshot, job)) for name, jobs in lines.items()}


def _rival(case: Case) -> SlurmJob | None:
    """The first job of a partition that shares nodes with this job's, if it goes before this job."""
    snapshot = case.snapshot
    own = (-_tier(snapshot, case.best.name), _rank(snapshot, case.job))
    return next(
        (job for order, job in _neighbours(snapshot, case.best.name) if order < own and job is not case.job), None
    )


@derived
def _neighbours(snapshot: Snapshot, name: str) -> list[tuple[tuple[int, tuple[float, str]], SlurmJob]]:
    nodes = members(snapshot, name).keys()
    firsts = [
        ((-_tier(snapshot, other), _rank(snapshot, line[0])), line[0])
        for other, line in _lines(snapshot).items()
        if other != name and not nodes.isdisjoint(members(snapshot, other))
    ]
    return sorted(firsts, key=lambda first: first[0])


def _tier(snapshot: Snapshot, name: str) -> int:
    partition = snapshot.get(Partition, name)
    return (partition and partition.tier) or 0


def _factors(snapshot: Snapshot, job: SlurmJob, partition: str) -> PriorityFactors | None:
    number = job.raw_id or base_id(job.id or "")
    return snapshot.get(PriorityFactors, (number, partition)) or _any_factors(snapshot).get(number)


@derived
def _any_factors(snapshot: Snapshot) -> dict[str, PriorityFactors]:
    return {factors.job: factors for factors in snapshot.all(PriorityFactors)}


def _gap(case: Case, first: SlurmJob) -> tuple[str, list[str], list[Line]]:
    """Why the first in line is ahead: for the title, for the detail, and the lines that show it."""
    snapshot, name = case.snapshot, case.best.name
    mine, theirs = _priority(snapshot, case.job), _priority(snapshot, first)
    if name not in first.partitions and _tier(snapshot, first.queue or "") > _tier(snapshot, name):
        return "", ["That partition has a higher `PriorityTier`, so its jobs go first whatever their priority."], []
    if mine is None or theirs is None:
        return "", [], []
    if mine == theirs:
        return "", [f"Job {first.id} has the same priority, {say_number(mine)}, and was submitted earlier."], []
    details = [f"Its priority is {say_number(mine)}, against {say_number(theirs)} for job {first.id}."]
    own, other = _factors(snapshot, case.job, name), _factors(snapshot, first, name)
    if not (own and other):
        return "", details, []
    factor = max(own.points, key=lambda factor: other.points[factor] - own.points[factor])
    points = other.points[factor] - own.points[factor]
    if points <= 0:
        return "", details, []
    details.append(f"Of that gap, {say_number(points)} points come from {_FACTORS[factor]}.")
    share, lines = _fair_share(case) if factor == "FAIRSHARE" else ([], [])
    return f", mostly because of {_FACTORS[factor]}", details + share, [own.line, other.line, *lines]


def _fair_share(case: Case) -> tuple[list[str], list[Line]]:
    snapshot, job = case.snapshot, case.job
    levels = {
        "You have": association_of(snapshot, job.account, job.owner, case.best.name),
        f"Account {job.account} has": association_of(snapshot, job.account, "", ""),
    }
    known = {who: level for who, level in levels.items() if level}
    details = [
        f"{who} {say_share(level.usage)} of the recent use, against a share of {say_share(level.share)}."
        for who, level in known.items()
        if level.usage is not None and level.share is not None
    ]
    if half_life := parse_duration(setting(snapshot, "PriorityDecayHalfLife")):
        details.append(f"Past use counts half as much every {say_duration(half_life)}.")
    return details, [level.at("usage") for level in known.values() if level.usage is not None]


def _outlook(case: Case) -> str:
    trial = case.trial
    if trial and trial.fits_now:
        return "There is room for it now, but Slurm keeps that for them; a shorter time limit may let it slip in."
    if trial and trial.obstacle == "resources_busy" and not case.demand.unchecked:
        return "The request fits the partition, so it starts in its turn."
    return "" if trial and trial.obstacle else "Whether the request fits at all could not be checked."


def _steps(job: SlurmJob) -> list[Step]:
    return [
        Step(f"scontrol show job {quoted_id(job.id)}", "It shows all that the job asks for."),
        Step("scontrol show partition; scontrol show node", "They show whether the job fits at all."),
        Step("sprio -l", "It shows the factors that make up each waiting job's priority."),
    ]
