"""Jobs that have run before."""

from collections.abc import Iterator

from jobexplain.model.findings import Cause, Finding, Fix, Severity
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.slurm.ended.interrupted import failed_nodes, node_fixes, node_reason
from jobexplain.schedulers.slurm.history import earlier_runs, logged
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.telling import accounting_steps, sentences, tell
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_count, say_duration, say_list

_STARTS_OVER = "A requeued job starts its script from the top, and by default overwrites its output file."


@rule("slurm.requeued", "Requeued")
def requeued(snapshot: Snapshot) -> Iterator[Finding]:
    """The job has run before, and was put back in the queue under the same ID.

    Slurm does that when a node fails, when the job is preempted, when its launch fails, or on `scontrol requeue`. The
    script then starts from the top, and plain `sacct` shows only the last run: `sacct -D` shows them all.

    Save checkpoints, and use `--open-mode=append` to keep the earlier output. `--no-requeue` turns it off.
    """
    for job in snapshot.subjects(SlurmJob):
        runs = earlier_runs(snapshot, job)
        entries = logged(snapshot, job, "requeued", "requeued for node", "preempted", "lost node", ever=True)
        count = job.restarts or len(runs) or sum(entry.kind == "requeued" for entry in entries)
        kinds = {run.state for run in runs} | {entry.kind for entry in entries}
        if not count and "requeued for node" not in kinds:
            continue
        times = "" if count < 2 else f" {count:,} times"
        lines = [job.at("restarts"), job.at("failed_node"), *(fact.line for fact in (*runs[-4:], *entries[-4:]))]
        lost = sum(run.elapsed or 0 for run in runs)
        ends = say_list(f"`{run.state}`" + (f" on {fold(run.hosts)}" if run.hosts else "") for run in runs)
        account = (
            f"{say_count(len(runs), 'earlier run')} of {say_duration(lost)} in all ended {ends}." if runs else None
        )
        if job.failed_node or not kinds.isdisjoint(("NODE_FAIL", "BOOT_FAIL", "requeued for node", "lost node")):
            alone = [run.hosts[0] for run in runs if run.state == "NODE_FAIL" and run.hosts and len(run.hosts) == 1]
            nodes = (job.failed_node and [job.failed_node]) or alone or failed_nodes(snapshot, job)
            reason, reason_lines = node_reason(snapshot, nodes)
            node = f"node {fold(nodes)}" if nodes else "one of its nodes"
            yield tell(
                snapshot,
                job,
                "node_failure",
                "likely",
                "wait",
                f"was put back in the queue{times} because {node} failed",
                (*lines, *reason_lines),
                severity=_severity(job),
                detail=sentences(reason, account, _STARTS_OVER),
                fixes=node_fixes(nodes, Fix("wait", "Slurm runs it again by itself.")),
                hosts=tuple(nodes),
                root=node if nodes else None,
            )
            continue
        preempted = not kinds.isdisjoint(("PREEMPTED", "preempted"))
        cause: Cause = "preempted" if preempted else "cancelled"
        yield tell(
            snapshot,
            job,
            cause,
            "likely",
            "wait" if preempted else "none",
            f"was put back in the queue{times}" + " to make room for a job of higher priority" * preempted,
            lines,
            severity=_severity(job) if preempted else "note",
            detail=sentences(account, _STARTS_OVER),
            next=() if runs else accounting_steps(snapshot, job),
        )


def _severity(job: SlurmJob) -> Severity:
    """The past matters little once Slurm says that the job runs or has ended."""
    if job.state is None:
        return "blocker"
    return "warning" if job.phase == "waiting" else "note"
