"""Jobs that run or are suspended, as Slurm alone sees them."""

from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix
from jobexplain.model.processes import Listing, Search
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.slurm.ended.ending import ending_of
from jobexplain.schedulers.slurm.ended.usage import usage_of
from jobexplain.schedulers.slurm.history import LogEntry, logged, steps_of
from jobexplain.schedulers.slurm.ids import quoted_id
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.nodes import Node
from jobexplain.schedulers.slurm.reasons.finding import reason_finding
from jobexplain.schedulers.slurm.telling import next_steps, on_hosts, sentences, tell
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_duration, say_quotation, say_size

_EXCUSES = ("POWERING_UP", "POWERED_DOWN", "IDLE")


@rule("slurm.running", "Running")
def running(snapshot: Snapshot) -> Iterator[Finding]:
    """Slurm has started the job and reports no trouble with it.

    That says nothing of whether it works: a job that hangs is RUNNING too. Its processes show that, so add a listing
    from its node if you doubt it.
    """
    if snapshot.live and snapshot.all(Search):
        return  # the probe has seen more than Slurm knows
    for job in snapshot.subjects(SlurmJob):
        if job.phase == "running" and job.reason == "Prolog" and job.from_controller:
            yield reason_finding(snapshot, job)
        elif job.phase == "running" and job.state and not _silent_nodes(snapshot, job):
            usage = usage_of(snapshot, job)
            age = f" for {say_duration(job.elapsed)}" if job.elapsed else ""
            left = job.elapsed is not None and usage.time_share is not None and (job.time_limit or 0) - job.elapsed
            yield tell(
                snapshot,
                job,
                "healthy",
                "possible",
                "none",
                f"has been running{on_hosts(job)}{age}, and Slurm reports nothing wrong with it",
                (job.at("hosts"),),
                severity="note",
                detail=sentences(
                    f"Its time limit ends it in {say_duration(left)}." if left and left > 0 else None,
                    _measured(snapshot, job),
                    "Slurm's state does not show whether its processes do any work.",
                ),
            )
        elif job.state is None and job.phase in ("running", None) and not snapshot.all(Listing):
            if ending_of(snapshot, job):
                continue
            yield tell(
                snapshot,
                job,
                "unknown",
                "possible",
                "user",
                (f"started{on_hosts(job)}" if job.phase else "is named here") + ", but its present state is not shown",
                severity="note",
                detail=_measured(snapshot, job) or "",
                next=next_steps(job.id),
            )


@rule("slurm.node-silent", "Its node does not answer")
def node_silent(snapshot: Snapshot) -> Iterator[Finding]:
    """The job counts as running, but Slurm's controller gets no answer from one of its nodes.

    The node has crashed, is overloaded or has lost its network, or only its daemon, slurmd, has stopped. Unless it
    answers within `SlurmdTimeout`, usually five minutes, Slurm marks it down and ends or requeues the job.

    An administrator should look at the node.
    """
    for job in snapshot.subjects(SlurmJob):
        if job.phase == "running" and (silent := _silent_nodes(snapshot, job)):
            names = tuple(node.name for node in silent)
            yield tell(
                snapshot,
                job,
                "node_failure",
                "possible",
                "admin",
                f"is listed as running, but Slurm gets no answer from {fold(names)}",
                (node.at("state") for node in silent),
                severity="warning",
                detail="If the node stays silent, Slurm ends or requeues the job. Perhaps only slurmd has stopped.",
                fixes=(Fix("admin", "Check that the node is on and that slurmd runs there."),),
                hosts=names,
                root=f"node {fold(names)}",
            )


def _silent_nodes(snapshot: Snapshot, job: SlurmJob) -> list[Node]:
    """A node that is powering up is expected to be silent, and one shown idle was seen at another time."""
    nodes = filter(None, (snapshot.get(Node, host) for host in job.hosts or ()))
    return [node for node in nodes if node.flags and "NOT_RESPONDING" in node.flags and node.flags.isdisjoint(_EXCUSES)]


def _measured(snapshot: Snapshot, job: SlurmJob) -> str | None:
    usage = usage_of(snapshot, job)
    if not steps_of(snapshot, job) or not usage.peak:
        return None
    cpu = f", and {say_duration(usage.cpu_seconds)} of CPU time" if usage.cpu_seconds else ""
    return f"The steps that are listed have used up to {say_size(usage.peak)} of memory on a node{cpu}."


@rule("slurm.suspended", "Suspended")
def suspended(snapshot: Snapshot) -> Iterator[Finding]:
    """The job's processes are paused. They keep their memory, and the time limit does not run meanwhile.

    Slurm suspends a job to let one of higher priority use its CPUs, or to let jobs take turns, and resumes it by
    itself. An administrator can also suspend it by hand. STOPPED means that someone sent it SIGSTOP with `scancel`.

    Wait, unless it was paused by hand.
    """
    for job in snapshot.subjects(SlurmJob):
        if job.state == "STOPPED":
            go_on = Fix("user", "Let it go on.", f"scancel --signal=CONT {quoted_id(job.id)}")
            says = f"was paused{on_hosts(job)} by a SIGSTOP signal, and holds its CPUs without using them"
            yield tell(snapshot, job, "stopped", "certain", "user", says, fixes=(go_on,))
        elif job.phase == "suspended":
            yield tell(
                snapshot,
                job,
                "stopped",
                "likely",
                "wait",
                f"is suspended{on_hosts(job)}: Slurm has paused it for another job, or an administrator has",
                detail="It keeps its work so far. If Slurm paused it, it goes on when the other job ends.",
                fixes=(
                    Fix("admin", "If it was suspended by hand, resume it.", f"scontrol resume {quoted_id(job.id)}"),
                ),
            )


@rule("slurm.step-blocked", "A step cannot start")
def step_blocked(snapshot: Snapshot) -> Iterator[Finding]:
    """An `srun` inside the job waits for, or was refused, a part of the job's own allocation.

    Since Slurm 20.11 a step keeps its CPUs, memory and GPUs to itself. A second `srun`, or one inside an interactive
    `srun --pty`, then waits until the first has ended. A step that asks for more than the job holds is refused.

    Add `--overlap` to share, or give each step its part with `--exact` and `--mem`.
    """
    nameless = [] if snapshot.all(SlurmJob) else snapshot.all(LogEntry)[:1]
    for job in snapshot.subjects(SlurmJob) or [SlurmJob(line=entry.line, id=None) for entry in nameless]:
        entries = logged(snapshot, job, "step waits", "step runs", "step refused")
        if not entries or entries[-1].kind == "step runs" or job.phase == "ended":
            continue
        if entries[-1].kind == "step waits":
            says = "has an `srun` that waits, because its other steps hold the CPUs or memory that it asks for"
            fix = Fix("user", "Let the steps share. They then compete for the same CPUs.", "srun --overlap COMMAND")
            yield tell(snapshot, job, "resources_busy", "likely", "user", says, [entries[-1].line], fixes=(fix,))
        else:
            says = f"could not start a step, and Slurm says: {say_quotation(entries[-1].value or '')}"
            fix = Fix("user", "Keep the options of `srun` within what the `#SBATCH` lines ask for.")
            yield tell(snapshot, job, "launch_failed", "possible", "user", says, [entries[-1].line], fixes=(fix,))
