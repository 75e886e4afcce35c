"""The last resort for a waiting job: Slurm's own reason, in words."""

from collections.abc import Iterator

from msgspec import structs

from jobexplain.model.findings import Finding, Severity
from jobexplain.model.jobs import Job
from jobexplain.model.processes import Listing
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.readers.quoted_reason import QuotedReason
from jobexplain.schedulers.slurm.reasons.finding import reason_finding
from jobexplain.schedulers.slurm.waiting.blockers import is_explained
from jobexplain.schedulers.slurm.waiting.idle_cluster import against_an_idle_cluster


@rule("slurm.stated-reason", "Slurm's own reason")
def stated_reason(snapshot: Snapshot) -> Iterator[Finding]:
    """The input shows Slurm's reason for the wait, but not what lies behind it, so the reason is put into words.

    A job carries one reason: the obstacle that the scheduler hit last. Others may stand behind it, and some reasons
    mislead. `Priority` does not mean that the job fits, and "nodes are DOWN" is also said of healthy nodes.

    Add the output of the commands that the report lists, and it can name the node, job or limit.
    """
    for job in snapshot.subjects(SlurmJob):
        # The log notes a heterogeneous job's submission under its plain number, and all else under its parts'.
        if job.phase == "waiting" and not snapshot.get(SlurmJob, f"{job.id}+0") and not is_explained(snapshot, job):
            yield against_an_idle_cluster(snapshot, job, reason_finding(snapshot, job))
    yield from _quoted(snapshot)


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
