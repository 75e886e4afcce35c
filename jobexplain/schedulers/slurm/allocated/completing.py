"""Jobs that are over, but have not left their nodes."""

import shlex
from collections import defaultdict
from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix, Step
from jobexplain.model.processes import Listing, Process
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.clock import seconds_since
from jobexplain.schedulers.slurm.cluster import setting
from jobexplain.schedulers.slurm.ended.interrupted import node_reason
from jobexplain.schedulers.slurm.history import logged
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.nodes import NOT_UP, Node
from jobexplain.schedulers.slurm.telling import sentences, tell
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_duration, say_list
from jobexplain.text.values import parse_duration

_DEFAULT_WAITS = {"KillWait": 30, "UnkillableStepTimeout": 60}
_CANNOT_DIE = ("D", "T")


@rule("slurm.completing", "Not leaving its nodes")
def completing(snapshot: Snapshot) -> Iterator[Finding]:
    """The job is COMPLETING: it is over, but its processes or the site's epilog have not ended on some node.

    That normally takes seconds. A process in state D waits in the kernel, most often for a file system, and no signal
    can end it, so `scancel` does nothing more. A node that has stopped answering has the same effect. Meanwhile the
    node takes no new jobs, and after `UnkillableStepTimeout` Slurm drains it.

    Only an administrator can help, by mending the file system or rebooting the node.
    """
    allowed = sum(parse_duration(setting(snapshot, name)) or default for name, default in _DEFAULT_WAITS.items())
    for job in snapshot.subjects(SlurmJob):
        entries = logged(snapshot, job, "unkillable")
        if job.phase != "ending" and not (entries and job.hearsay):
            continue
        age = seconds_since(snapshot, job.ended)
        hosts = job.hosts if job.phase == "ending" else entries[-1].hosts or job.hosts
        left = _left_behind(snapshot, job, hosts or ())
        blocked = [(host, process) for host, process in left if (process.state or "").startswith(_CANNOT_DIE)]
        nodes = [node for host in hosts or () if (node := snapshot.get(Node, host)) and NOT_UP & (node.flags or set())]
        blamed = (
            tuple(dict.fromkeys(host for host, _ in blocked or left)) or tuple(n.name for n in nodes) or hosts or ()
        )
        where = fold(blamed) or "its nodes"
        why = _why(blocked or left, nodes)
        reason, reason_lines = node_reason(snapshot, blamed)
        lines = (*(fact.line for fact in (*entries[-2:], *nodes[:3])), *(p.line for _, p in (blocked or left)[:4]))
        in_time = job.state == "STAGE_OUT" or (age is not None and age <= allowed)
        if in_time and not (entries or nodes or any(p.state and p.state[0] == "D" for _, p in blocked)):
            yield tell(
                snapshot,
                job,
                "preparing",
                "likely",
                "wait",
                f"is over, and Slurm is cleaning up after it on {where}",
                lines,
                detail=sentences(
                    f"Its state is `{job.state}`.", why and f"At present {why}.", f"{say_duration(allowed)} is normal."
                ),
            )
            continue
        for_long = f" {say_duration(age)} after its end" if age else ""
        yield tell(
            snapshot,
            job,
            "stuck_completing",
            "likely" if age or why or entries else "possible",
            "admin",
            f"is over but has not left {where}{for_long}" + (f", because {why}" if why else ""),
            (job.at("ended"), *lines, *reason_lines),
            detail=sentences(
                "Slurm keeps a job `COMPLETING` until its processes and the epilog have ended. `scancel` adds nothing.",
                reason,
                None if age else "If it has been so for less than a minute or two, that is normal.",
            ),
            fixes=_fixes(blamed),
            next=() if why else _steps(blamed),
            hosts=blamed,
            root=f"node {where}" if blamed else None,
        )


def _left_behind(snapshot: Snapshot, job: SlurmJob, hosts: tuple[str, ...]) -> list[tuple[str, Process]]:
    """In a listing that names no jobs, only the owner's processes that cannot die are suspects."""

    def belongs(process: Process) -> bool:
        if (process.command or "").startswith("slurmstepd"):
            return False
        if process.job:
            return job.answers_to(process.job)
        return process.user == job.owner and (process.state or "").startswith("D")

    listed = _processes_by_host(snapshot)
    unnamed = listed.get(None, []) if len(hosts) == 1 else []
    return [(host, process) for host in hosts for process in listed.get(host, unnamed) if belongs(process)]


@derived
def _processes_by_host(snapshot: Snapshot) -> dict[str | None, list[Process]]:
    by_host: dict[str | None, list[Process]] = defaultdict(list)
    for listing in snapshot.all(Listing):
        by_host[listing.host] += listing.processes
    return by_host


def _why(left: list[tuple[str, Process]], silent: list[Node]) -> str | None:
    if left:
        names = (f"`{(p.command or '?').split(' ')[0][:60]}` (PID {p.pid}, state {p.state})" for _, p in left)
        return f"{say_list(names, most=2)} {'has' if len(left) == 1 else 'have'} not ended"
    return f"{fold(node.name for node in silent)} does not answer" if silent else None


def _fixes(hosts: tuple[str, ...]) -> tuple[Fix, ...]:
    nodes = shlex.quote(fold(hosts) or "NODE")
    return (
        Fix("admin", "Mend the file system or the epilog that hangs, or reboot the node."),
        Fix(
            "admin",
            "Or make Slurm let go of the job. That ends every other job on the node, and leaves the processes there.",
            f"scontrol update NodeName={nodes} State=DOWN Reason=stuck_completing",
        ),
    )


def _steps(hosts: tuple[str, ...]) -> tuple[Step, ...]:
    host = shlex.quote(hosts[0] if hosts else "NODE")
    return (
        Step(f"ssh {host} ps -eo user,pid,ppid,stat,wchan:20,etime,args", "It shows what is left, and its state."),
        Step(f"scontrol show node {host}", "It shows whether the node still answers."),
    )
