"""Jobs that someone or something else ended."""

import shlex
from collections.abc import Iterator, Sequence

from jobexplain.model.capture import Line
from jobexplain.model.findings import Action, Finding, Fix, Step
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.slurm.ended.ending import ended_by
from jobexplain.schedulers.slurm.ended.usage import usage_of
from jobexplain.schedulers.slurm.history import UserName, logged, logged_of_nodes
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.nodes import NOT_UP, Node
from jobexplain.schedulers.slurm.telling import accounting_steps, after_running, on_hosts, sentences, tell
from jobexplain.schedulers.slurm.waiting.chains import terms_of
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_quotation, say_time

_AGAIN = Fix("user", "Submit it again. The work since its last checkpoint is lost.")


@rule("slurm.node-failure", "A node failed")
def node_failure(snapshot: Snapshot) -> Iterator[Finding]:
    """A node crashed, stopped answering or did not boot while the job held it.

    That is rarely the job's doing, though one that fills a node's memory or disk can bring it down.

    Submit the job again; with `--requeue`, Slurm does that for you. If it fails on the same node again, avoid the node
    with `--exclude` and tell an administrator.
    """
    for job, ending in ended_by(snapshot, "node_failure"):
        blamed = failed_nodes(snapshot, job) or (job.hosts if len(job.hosts or ()) == 1 else ()) or ()
        node = f"node {fold(blamed)}" if blamed else f"one of its nodes ({fold(job.hosts)})" if job.hosts else "a node"
        unbooted = job.state == "BOOT_FAIL" or logged_of_nodes(snapshot, blamed, "node failed to boot")
        what = "did not boot" if unbooted else "failed"
        reason, lines = node_reason(snapshot, blamed)
        yield tell(
            snapshot,
            job,
            "node_failure",
            ending.confidence,
            "user",
            f"was ended{after_running(job)} because {node} {what}",
            (*ending.lines, job.at("failed_node"), *lines),
            detail=sentences(reason, "The job itself is probably not at fault.", usage_of(snapshot, job).arithmetic()),
            fixes=node_fixes(blamed, _AGAIN),
            next=() if reason else (Step("sinfo -R", "It shows which nodes are out of service, and why."),),
            hosts=tuple(blamed or job.hosts or ()),
            root=f"node {fold(blamed)}" if blamed else None,
        )


def failed_nodes(snapshot: Snapshot, job: SlurmJob) -> Sequence[str]:
    entries = logged(snapshot, job, "lost node", "requeued for node", ever=True)
    named = [job.failed_node] if job.failed_node else [host for entry in entries for host in entry.hosts]
    nodes = (snapshot.get(Node, host) for host in job.hosts or ())
    return list(dict.fromkeys(named)) or [node.name for node in nodes if node and NOT_UP & (node.flags or frozenset())]


def node_reason(snapshot: Snapshot, hosts: Sequence[str]) -> tuple[str | None, list[Line]]:
    """Why these nodes are out, in a sentence. The first reason in a log is the cause, and later ones follow from it."""
    for entry in logged_of_nodes(snapshot, hosts, "node reason", "node failed to boot"):
        words = (
            say_quotation(entry.value or "")
            if entry.kind == "node reason"
            else f"no boot within {entry.value} s (`ResumeTimeout`)"
        )
        return f"The reason logged for {fold(entry.hosts)} is {words}.", [entry.line]
    for node in (snapshot.get(Node, host) for host in hosts):
        if node and node.reason:
            return f"The reason given for {node.name} is {say_quotation(node.reason)}.", [node.at("reason")]
    return None, []


def node_fixes(hosts: Sequence[str], first: Fix) -> tuple[Fix, ...]:
    if not hosts:
        return first, Fix("admin", "The controller's log names the node that failed.")
    nodes = shlex.quote(fold(hosts))
    return (
        first,
        Fix("user", "If it happens there again, keep your jobs off the node.", f"#SBATCH --exclude={nodes}"),
        Fix("admin", "Find out why the node failed before it takes jobs again.", f"scontrol show node {nodes}"),
    )


@rule("slurm.preempted", "Preempted")
def preempted(snapshot: Snapshot) -> Iterator[Finding]:
    """Slurm ended the job to give its nodes to one of higher priority.

    That is the price of a preemptible partition or QOS, which lends nodes that others have first claim to.

    Save checkpoints and submit with `--requeue`, or use a partition or QOS that cannot be preempted.
    """
    for job, ending in ended_by(snapshot, "preempted"):
        place = " and ".join(filter(None, (job.queue and f"partition {job.queue}", job.qos and f"QOS {job.qos}")))
        yield tell(
            snapshot,
            job,
            "preempted",
            ending.confidence,
            "user",
            f"was ended{on_hosts(job)}{after_running(job)} to make room for a job of higher priority",
            detail=sentences(
                f"Slurm calls this preemption. It ran in {place}." if place else "Slurm calls this preemption.",
                usage_of(snapshot, job).arithmetic(),
            ),
            fixes=(
                Fix(
                    "user", "Have Slurm queue it again. It starts over unless it has checkpoints.", "#SBATCH --requeue"
                ),
                Fix("user", "Use a partition or QOS that cannot be preempted. It may wait longer there."),
            ),
            root=place or None,
        )


@rule("slurm.cancelled", "Cancelled")
def cancelled(snapshot: Snapshot) -> Iterator[Finding]:
    """Someone cancelled the job, and accounting says who.

    A job's owner, an administrator and an account's coordinator may cancel it, and so may a script or a workflow tool
    that runs as one of them. Slurm itself cancels a job whose dependency has failed, if the site or
    `--kill-on-invalid-dep` tells it to.

    If it was not you, ask why before you submit it again.
    """
    for job, ending in ended_by(snapshot, "cancelled"):
        name, lines = canceller(snapshot, job)
        by_owner = job.cancelled_by is not None and (name == job.owner or job.cancelled_by == str(job.uid))
        who = (
            f"its owner, {job.owner or name}," if by_owner else f"{name}, an administrator," if name == "root" else name
        )
        when = f"at {say_time(job.ended, snapshot.now)}" if job.ended else ""
        stage = after_running(job).strip() or ("before it started" if job.elapsed == 0 and not job.hosts else "")
        action: Action = "none" if by_owner else "user"
        yield tell(
            snapshot,
            job,
            "cancelled",
            ending.confidence if name not in (None, "root") else "likely",  # Slurm enforces limits as root
            action,
            sentences("was cancelled", who and f"by {who}", on_hosts(job).strip(), when, stage).rstrip(","),
            (job.at("cancelled_by"), *lines),
            detail=sentences(_about_canceller(name, by_owner), usage_of(snapshot, job).arithmetic()),
            fixes=(_AGAIN if by_owner else Fix("user", "Ask why it was cancelled before you submit it again."),),
            next=_name_steps(snapshot, job, name),
            root=f"cancelled by {name}" if name else None,
        )
    for job, ending in ended_by(snapshot, "dependency_failed"):
        broken = next((term.job for term in terms_of(job.dependency) if term.failed), None)
        parent = f"job {broken}, on which it depended," if broken else "a job that it depended on"
        yield tell(
            snapshot,
            job,
            "dependency_failed",
            ending.confidence,
            "user",
            f"was cancelled by Slurm, because {parent} did not end as required",
            (job.at("dependency"),),
            detail=f"Its dependency was `{job.dependency}`." if job.dependency else "",
            fixes=(Fix("user", "Mend the job that failed, and submit both again."),),
            next=(Step(f"sacct -j {broken}", "It shows how that job ended."),) if broken else (),
        )


def canceller(snapshot: Snapshot, job: SlurmJob) -> tuple[str | None, list[Line]]:
    if known := snapshot.get(UserName, job.cancelled_by):
        return known.name, [known.line]
    if job.cancelled_by and job.cancelled_by.isdecimal():
        names = {str(job.uid): job.owner, "0": "root"}
        return names.get(job.cancelled_by) or f"the user with ID {job.cancelled_by}", []
    return job.cancelled_by, []


def _about_canceller(name: str | None, by_owner: bool) -> str:
    if by_owner:
        return "That is `scancel` or Ctrl-C, by the owner or by a tool that acts for them."
    if name == "root":
        return "Scripts of the site act as root too, and so does Slurm when it enforces some limits."
    return "It did not fail by itself." if name else "This output does not say by whom; it may have been Slurm itself."


def _name_steps(snapshot: Snapshot, job: SlurmJob, name: str | None) -> tuple[Step, ...]:
    if name and name.startswith("the user"):
        return (Step(f"getent passwd {job.cancelled_by}", "It gives the name of whoever cancelled the job."),)
    return () if name else accounting_steps(snapshot, job)
