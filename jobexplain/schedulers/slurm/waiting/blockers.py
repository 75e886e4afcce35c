"""All that blocks a waiting job, weighed against the one reason that Slurm shows."""

import functools
from collections.abc import Iterator, Sequence

from msgspec import structs

from jobexplain.model.findings import CAUSES, Cause, Finding
from jobexplain.model.jobs import Job
from jobexplain.model.report import FitTable
from jobexplain.model.rule import Rule
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.placement.table import table_of
from jobexplain.schedulers.slurm.waiting import (
    dependencies,
    holds,
    licenses,
    limits,
    outages,
    partitions,
    priority,
    reservations,
    resources,
)
from jobexplain.schedulers.slurm.waiting.case import Case, shown_cause
from jobexplain.schedulers.slurm.waiting.elsewhere import other_partition
from jobexplain.schedulers.slurm.waiting.without_job import cluster_outage, lone_reservation

_BLOCKERS = (
    *(holds.held, holds.stranded, holds.begin_time, holds.throttled),
    *(dependencies.broken_chain, dependencies.waiting_chain),
    *(partitions.closed, partitions.not_permitted, partitions.over_partition_limit, partitions.never_fits),
    *(limits.over_limit, limits.limit_reached, limits.budget_spent, licenses.short_of_licenses),
    *(outages.nodes_out, outages.nodes_not_ready, reservations.own_reservation, reservations.reserved_nodes),
    *(priority.behind, resources.busy, resources.other_component),
)
# Of these, which all clear by waiting, the one that Slurm has hit leads.
_PASSING: tuple[Cause, ...] = ("limit", "license", "reservation", "nodes_booting", "preparing", "resources_busy")
# For the cause that a reason stands for, the other causes that account for such a reason.
_OF_NODES: tuple[Cause, ...] = (
    "request_unsatisfiable",
    "nodes_unavailable",
    "reservation",
    "nodes_booting",
    "preparing",
)
_DEEPER: dict[Cause, tuple[Cause, ...]] = {
    "unknown": CAUSES,
    "priority": ("not_permitted", "partition_unavailable", *_OF_NODES),
    "resources_busy": (*_OF_NODES, "priority"),
    "nodes_unavailable": (*_OF_NODES, "priority"),
    "reservation": ("request_unsatisfiable", "nodes_unavailable"),
    "limit": ("request_unsatisfiable", "budget_exhausted"),
    "license": ("request_unsatisfiable",),
    "dependency": ("dependency_failed",),
    "begin_time": ("nodes_unavailable",),  # the pause after a node failed under the job
    "request_unsatisfiable": ("not_permitted", "node_failure"),
}


def blockers(snapshot: Snapshot, job: SlurmJob) -> Sequence[Finding]:
    """What these rules find about a job, the true cause first. Nothing, unless it waits."""
    if job.phase != "waiting":
        return ()
    found = _found(snapshot)
    if id(job) not in found:
        case = _case(snapshot, job)
        findings = [structs.replace(f, code=blocker.code) for blocker in _BLOCKERS for f in blocker.find(case)]
        found[id(job)] = _weighed(findings, case.shown)
    return found[id(job)]


def is_explained(snapshot: Snapshot, job: SlurmJob) -> bool:
    """Whether the job's blockers account for Slurm's reason, so that putting it into words would add nothing."""
    shown = shown_cause(job)
    causes = {finding.cause for finding in blockers(snapshot, job) if finding.severity == "blocker"}
    if job.hearsay and causes:  # srun has one notice for several reasons
        return True
    if shown == "unknown" and job.reason not in (None, "None"):
        return False
    if causes and len(job.partitions) > 1:  # the reason may be that of a partition in which it fares worse
        causes |= {gate.cause for option in _case(snapshot, job).options for gate in option.refusals if gate.cause}
    # With all nodes and reservations in sight, these two reasons come down to busy nodes if to nothing else.
    vague = snapshot.live and (job.reason or "").startswith(
        ("ReqNodeNotAvail, Unav", "ReqNodeNotAvail, May", "Nodes req")
    )
    return not causes.isdisjoint((shown, *_DEEPER.get(shown, ()), *(["resources_busy"] if vague else ())))


def _case(snapshot: Snapshot, job: SlurmJob) -> Case:
    return Case(snapshot, job, functools.partial(blockers, snapshot))


@derived
def _found(snapshot: Snapshot) -> dict[int, Sequence[Finding]]:
    return {}


def _weighed(findings: list[Finding], shown: Cause) -> Sequence[Finding]:
    before = _PASSING[: _PASSING.index(shown)] if shown in _PASSING and shown != "resources_busy" else ()
    if shown == "resources_busy" and any(finding.cause == shown for finding in findings):
        before = _PASSING[:2]
    weighed = [structs.replace(f, severity="warning") if f.cause in before else f for f in findings]
    return sorted(weighed, key=lambda finding: (finding.severity != "blocker", CAUSES.index(finding.cause)))


def _findings_of(code: str, snapshot: Snapshot) -> Iterator[Finding]:
    for job in snapshot.subjects(SlurmJob):
        yield from (finding for finding in blockers(snapshot, job) if finding.code == code)


WAITING_RULES = (
    *(Rule(one.code, one.name, one.explanation, functools.partial(_findings_of, one.code)) for one in _BLOCKERS),
    cluster_outage,
    lone_reservation,
)


def fit_tables(snapshot: Snapshot, job: Job) -> Iterator[FitTable]:
    """One for each of the job's partitions, and one for another partition in which it would fare better."""
    if not isinstance(job, SlurmJob) or job.phase != "waiting":
        return
    case = _case(snapshot, job)
    titled = [(f"Partition {option.name}".strip(), option) for option in case.options]
    if case.best.trouble and (other := other_partition(case)):
        titled.append((f"Partition {other.name}, which it does not ask for", other))
    for title, option in titled:
        if option.trial or option.gates:
            yield table_of(snapshot, job.id, title, option.trial, option.gates)
