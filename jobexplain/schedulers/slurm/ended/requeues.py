"""Jobs that have run before."""

from collections.abc import Iterator, Sequence

from jobexplain.model.findings import Cause, Finding, Fix, Severity
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.slurm.ended.interrupted import failed_nodes, node_fixes, node_reason
from jobexplain.schedulers.slurm.history import EarlierRun, earlier_runs, logged
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.telling import accounting_steps, sentences, tell
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_count, say_duration, say_list

_STARTS_OVER = "A requeued job starts its script from the top, and by default overwrites its output file."
_KEEP_OUTPUT = Fix("user", "Slurm runs it again by itself. This keeps each run's output.", "#SBATCH --open-mode=append")
# By the state of an earlier run, or by the kind of a log's entry.
_CAUSES: dict[str, Cause] = {
    **dict.fromkeys(("NODE_FAIL", "BOOT_FAIL", "requeued for node", "lost node"), "node_failure"),
    **dict.fromkeys(("PREEMPTED", "preempted"), "preempted"),
    "not launched": "launch_failed",
}
_BECAUSE: dict[Cause, str] = {
    "launch_failed": " because it could not be launched, which a failing prolog most often causes",
    "node_failure": " because {} failed",
    "preempted": " to make room for a job of higher priority",
    "cancelled": "",
}


@rule("slurm.requeued", "Requeued")
def requeued(snapshot: Snapshot) -> Iterator[Finding]:
    """The job has run before, and was put back in the queue under the same ID.

    Slurm does that when a node fails, when the job is preempted, when its launch fails, or on `scontrol requeue`. The
    script then starts from the top, and plain `sacct` shows only the last run: `sacct -D` shows them all.

    Save checkpoints, and use `--open-mode=append` to keep the earlier output. `--no-requeue` turns it off.
    """
    for job in snapshot.subjects(SlurmJob):
        yield from _after_a_failed_boot(snapshot, job)
        runs = earlier_runs(snapshot, job)
        entries = logged(snapshot, job, "requeued", *_CAUSES, ever=True)
        count = job.restarts or len(runs)
        if not count and not any(entry.kind.startswith("requeued") for entry in entries):
            continue
        signs = {_CAUSES.get(sign or "") for sign in (*(run.state for run in runs), *(entry.kind for entry in entries))}
        signs |= {"node_failure" if job.failed_node else "cancelled"}
        cause = next(cause for cause in _BECAUSE if cause in signs)
        nodes = _blamed(snapshot, job, runs) if cause == "node_failure" else ()
        reason, reason_lines = node_reason(snapshot, nodes)
        because = _BECAUSE[cause].format(f"node {fold(nodes)}" if nodes else "one of its nodes")
        lines = (job.at("restarts"), job.at("failed_node"), *(fact.line for fact in (*runs[-4:], *entries[-4:])))
        yield tell(
            snapshot,
            job,
            cause,
            "likely",
            "wait" if job.phase != "ended" else "none",
            f"was put back in the queue{f' {count:,} times' if count > 1 else ''}{because}",
            (*lines, *reason_lines),
            severity="note" if cause == "cancelled" else _severity(job),
            detail=sentences(reason, _say_runs(runs), _STARTS_OVER),
            fixes=node_fixes(nodes, _KEEP_OUTPUT) if nodes else (_KEEP_OUTPUT,),
            next=() if runs else accounting_steps(snapshot, job),
            hosts=tuple(nodes),
            root=f"node {fold(nodes)}" if nodes else None,
        )


def _after_a_failed_boot(snapshot: Snapshot, job: SlurmJob) -> Iterator[Finding]:
    """An earlier listing shows it CONFIGURING, and now it waits again, or boots other nodes."""
    if job.phase not in ("waiting", "starting") or not job.from_controller:
        return
    for earlier in snapshot.history(job):
        if earlier.phase == "starting" and earlier.hosts and set(earlier.hosts).isdisjoint(job.hosts or ()):
            reason, lines = node_reason(snapshot, earlier.hosts)
            yield tell(
                snapshot,
                job,
                "node_failure",
                "likely",
                "admin",
                f"was put back in the queue, most likely because {fold(earlier.hosts)} did not boot",
                (earlier.line, *lines),
                detail=sentences(reason, "Slurm tries other nodes, which may fail in the same way."),
                fixes=(Fix("admin", "Read the log of the resume program, and the controller's."),),
                hosts=earlier.hosts,
                root=f"node {fold(earlier.hosts)}",
            )
            return


def _blamed(snapshot: Snapshot, job: SlurmJob, runs: Sequence[EarlierRun]) -> Sequence[str]:
    """Accounting does not say which node of a run failed, unless it had only one."""
    alone = [run.hosts[0] for run in runs if run.state == "NODE_FAIL" and run.hosts and len(run.hosts) == 1]
    return failed_nodes(snapshot, job) or alone


def _say_runs(runs: Sequence[EarlierRun]) -> str | None:
    lost = say_duration(sum(run.elapsed or 0 for run in runs))
    ends = say_list(f"`{run.state}`" + (f" on {fold(run.hosts)}" if run.hosts else "") for run in runs)
    return f"{say_count(len(runs), 'earlier run')} of {lost} in all ended as {ends}." if runs else None


def _severity(job: SlurmJob) -> Severity:
    """The past matters little once Slurm says that the job runs or has ended."""
    if job.state is None:
        return "blocker"
    return "warning" if job.phase == "waiting" else "note"
