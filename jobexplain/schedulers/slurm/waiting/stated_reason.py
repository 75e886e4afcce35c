"""The last resort for a waiting job: Slurm's own reason, in words."""

from collections.abc import Iterator

from msgspec import structs

from jobexplain.model.findings import Finding, Severity
from jobexplain.model.jobs import Job
from jobexplain.model.processes import Listing
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.cluster import Partition
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.nodes import Node
from jobexplain.schedulers.slurm.placement.pools import partition_pools
from jobexplain.schedulers.slurm.readers.quoted_reason import QuotedReason
from jobexplain.schedulers.slurm.reasons.finding import reason_finding
from jobexplain.schedulers.slurm.waiting.blockers import is_explained
from jobexplain.schedulers.slurm.waiting.wording import nodes_in, say_nodes
from jobexplain.text.phrases import say_job


@rule("slurm.stated-reason", "Slurm's own reason")
def stated_reason(snapshot: Snapshot) -> Iterator[Finding]:
    """The input shows Slurm's reason for the wait, but not what lies behind it, so the reason is put into words.

    A job carries one reason: the obstacle that the scheduler hit last. Others may stand behind it, and some reasons
    mislead. `Priority` does not mean that the job fits, and "nodes are DOWN" is also said of healthy nodes.

    Add the output of the commands that the report lists, and it can name the node, job or limit.
    """
    for job in snapshot.subjects(SlurmJob):
        if job.phase == "waiting" and not is_explained(snapshot, job):
            yield _despite_idle_nodes(snapshot, job, reason_finding(snapshot, job))
    yield from _quoted(snapshot)


def _despite_idle_nodes(snapshot: Snapshot, job: SlurmJob, finding: Finding) -> Finding:
    """`Resources` cannot mean busy nodes in a partition where nothing runs."""
    nodes = _all_idle(snapshot, job.queue) if job.reason == "Resources" and job.queue and not snapshot.live else []
    if not nodes:
        return finding
    return structs.replace(
        finding,
        cause="unknown",
        severity="note",
        confidence="possible",
        action="user",
        title=f"{say_job(job.id)} waits for resources although nothing runs on {say_nodes(nodes)}, "
        "so it may ask for more memory, GPUs or CPUs than an idle node offers.",
        detail="Slurm's reason is `Resources`. Compare the job's request with the nodes. If they match, Slurm's own "
        "count is off or the outputs are from different times, and the controller's log says more.",
        evidence=snapshot.cite(job.at("reason"), *(node.at("state") for node in nodes)),
        fixes=(),
    )


@derived
def _all_idle(snapshot: Snapshot, partition: str) -> list[Node]:
    """The partition's nodes in service, if all of them are idle and no job is seen to run."""
    shown = snapshot.get(Partition, partition)
    if not shown or any(job.phase != "waiting" for job in snapshot.all(SlurmJob)):
        return []
    nodes = nodes_in(pool for pool in partition_pools(snapshot, partition, (), frozenset()) if pool.service != "out")
    return nodes if all(node.flags == frozenset({"IDLE"}) for node in nodes) else []


def _quoted(snapshot: Snapshot) -> Iterator[Finding]:
    """A reason in the user's own sentences counts only where no output gives one."""
    quoted, jobs = snapshot.all(QuotedReason)[:1], snapshot.all(Job)
    if not quoted or len(jobs) > 1 or snapshot.all(Listing):
        return
    job = jobs[0] if jobs else SlurmJob(line=quoted[0].line, id=quoted[0].job)
    if isinstance(job, SlurmJob) and job.phase in ("waiting", None) and not job.reason:
        job = structs.replace(job, reason=quoted[0].reason, field_lines={"reason": quoted[0].line})
        finding = reason_finding(snapshot, job)
        severity: Severity = "note" if finding.severity == "note" else "warning"
        yield structs.replace(finding, severity=severity, confidence="possible")
