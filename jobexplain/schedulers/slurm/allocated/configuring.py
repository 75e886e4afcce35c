"""Jobs that have their nodes, and wait for them to be ready."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from jobexplain.model.capture import Line
from jobexplain.model.findings import Finding, Fix, Step
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.clock import seconds_since
from jobexplain.schedulers.slurm.cluster import Partition, Setting
from jobexplain.schedulers.slurm.ended.interrupted import node_reason
from jobexplain.schedulers.slurm.history import LogEntry, logged_of_nodes
from jobexplain.schedulers.slurm.ids import quoted_id
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.nodes import NOT_UP, Node
from jobexplain.schedulers.slurm.telling import sentences, tell
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_count, say_duration, say_time
from jobexplain.text.values import parse_duration

_SETTLING_SECONDS = 120  # the controller looks for ready nodes every 30 s
_LONGEST_USUAL_BOOT = 1200  # stands in for a ResumeTimeout that the input does not give
_SHOW_TIMEOUT = Step("scontrol show config | grep -i -e ResumeTimeout -e Prolog", "It shows how long a boot may take.")


@dataclass
class _Boot:
    """How the job's nodes stand, by their present state or else by the last word of the log."""

    woken: list[LogEntry]
    up: list[str] = field(default_factory=list)
    not_up: list[str] = field(default_factory=list)
    given_up: bool = False  # Slurm has marked one down
    last_up: datetime | None = None
    lines: list[Line] = field(default_factory=list)


@rule("slurm.configuring", "Waiting for its nodes to be ready")
def configuring(snapshot: Snapshot) -> Iterator[Finding]:
    """The job is CONFIGURING: it has been given nodes, and Slurm waits for them to boot.

    Powered-down and cloud nodes take minutes, which is normal. Slurm allows `ResumeTimeout`; after that it should mark
    the node down and requeue the job. If all the nodes are up and the state stays, it is stale, and the job may well
    be running.

    Wait while the boot is within its time. Otherwise an administrator should look at the nodes, and at the job's
    processes before requeueing it, since a requeue loses the work so far.
    """
    for job in snapshot.subjects(SlurmJob):
        if job.phase != "starting":
            continue
        boot = _boot(snapshot, job)
        age = job.elapsed or seconds_since(snapshot, job.started)
        woken = {host for entry in boot.woken for host in entry.hosts}
        if boot.up and not boot.not_up and (woken or set(job.hosts or ())) <= set(boot.up):
            yield _nodes_are_up(snapshot, job, boot, age)
        else:
            yield _nodes_are_not_up(snapshot, job, boot, age)


def _boot(snapshot: Snapshot, job: SlurmJob) -> _Boot:
    hosts = job.hosts or ()
    kinds = ("node woken", "node back", "node silent", "node down", "node failed to boot")
    entries = logged_of_nodes(snapshot, hosts, *kinds)
    entries = [entry for entry in entries if not (entry.time and job.started and entry.time < job.started)]
    last = {host: entry for entry in entries for host in entry.hosts}
    boot = _Boot(woken=[entry for entry in entries if entry.kind == "node woken"])
    times = []
    for host in hosts:
        if (node := snapshot.get(Node, host)) and node.flags:
            (boot.not_up if node.flags & NOT_UP else boot.up).append(host)
            boot.given_up |= "DOWN" in node.flags
            boot.lines.append(node.at("state"))
            times.append(node.slurmd_started)
        elif entry := last.get(host):
            (boot.up if entry.kind == "node back" else boot.not_up).append(host)
            boot.given_up |= entry.kind in ("node down", "node failed to boot")
            times.append(entry.time)
    boot.last_up = max(filter(None, times), default=None)
    silent = [entry for entry in entries if entry.kind != "node back"]
    boot.lines[:0] = [entry.line for entry in (*silent[:4], *entries[-1:])]
    return boot


def _nodes_are_up(snapshot: Snapshot, job: SlurmJob, boot: _Boot, age: float | None) -> Finding:
    nodes = fold(boot.up)
    waited = min((time for time in (age, seconds_since(snapshot, boot.last_up)) if time is not None), default=None)
    if job.reason == "Prolog" or waited is None or waited < _SETTLING_SECONDS:
        overdue = (waited or 0) > _LONGEST_USUAL_BOOT
        return tell(
            snapshot,
            job,
            "stuck_configuring" if overdue else "preparing",
            "likely",
            "admin" if overdue else "wait",
            f"has its nodes {nodes}, which are up, and waits{_for(age)} for the site's prolog to prepare them",
            boot.lines,
            detail="Its state is `CONFIGURING`. That normally passes within a minute; a prolog that takes long hangs.",
        )
    back = f" by {say_time(boot.last_up, snapshot.now)}" if boot.last_up else ""
    story = None
    if boot.woken:
        at = f" at {say_time(time, snapshot.now)}" if (time := boot.woken[0].time) else ""
        story = f"It got {say_count(len(job.hosts or ()), 'node')}; {nodes} were woken{at}, and all {len(boot.up)} "
        story += f"were back{back}."
    silent = logged_of_nodes(snapshot, boot.up, "node silent")
    seen = f"At {say_time(snapshot.now, snapshot.now)} it" if snapshot.now else "It"
    return tell(
        snapshot,
        job,
        "stuck_configuring",
        "likely",
        "admin",
        f"is still marked CONFIGURING{_after(age)}, although {nodes} came up{back}, so the state is probably stale",
        boot.lines,
        detail=sentences(
            story,
            'That outdates the "not responding" line.' if silent else None,
            f"{seen} has been CONFIGURING{_for(age)}. The job may well be running, so look at its processes before "
            "anyone requeues it. A `PrologSlurmctld` that hangs has the same effect.",
        ),
        fixes=(
            Fix("admin", "See whether its processes are at work. If they are, let it finish.", _processes(job)),
            _requeue(job, "Only if nothing runs, requeue it. That loses any work so far."),
        ),
        next=(Step(_processes(job), "It shows whether the job is running after all."),),
        hosts=tuple(boot.up),
        root="stale CONFIGURING state",
    )


def _nodes_are_not_up(snapshot: Snapshot, job: SlurmJob, boot: _Boot, age: float | None) -> Finding:
    hosts = tuple(boot.not_up or job.hosts or ())
    nodes = fold(hosts) or "its nodes"
    allowed, line = _resume_timeout(snapshot, job)
    limit = f"the {say_duration(allowed)} that `ResumeTimeout` allows" if allowed else None
    show_nodes = Step(f"scontrol show node {shlex.quote(fold(hosts) or 'NODE')}", "It shows how the nodes stand.")
    reason, reason_lines = node_reason(snapshot, hosts)
    steps = (*(() if boot.not_up else (show_nodes,)), *(() if allowed else (_SHOW_TIMEOUT,)))
    lines = (*boot.lines[:8], *reason_lines, line)
    if boot.given_up or (age or 0) > (allowed or _LONGEST_USUAL_BOOT):
        return tell(
            snapshot,
            job,
            "stuck_configuring",
            "likely",
            "admin",
            f"is stuck waiting for {nodes} to boot{_after(age)}"
            + ("" if boot.given_up else f", which is past {limit}" if limit else ", which is longer than is usual"),
            lines,
            detail=sentences("Its state is `CONFIGURING`.", reason, "Slurm should requeue it when it gives a node up."),
            fixes=(
                Fix(
                    "admin", "Find out why the nodes do not come up, in the log of `ResumeProgram`.", show_nodes.command
                ),
                _requeue(job, "Requeue it, so that it may get other nodes. Any work so far is lost."),
            ),
            next=steps,
            hosts=hosts,
            root=f"node {nodes}" if hosts else None,
        )
    return tell(
        snapshot,
        job,
        "nodes_booting",
        "certain" if allowed and boot.not_up else "likely",
        "wait",
        f"has been given {nodes} and waits for the boot"
        + (f", {say_duration(age)} so far" if age else "")
        + (f" of {limit}" if limit and age else ""),
        lines,
        detail="Its state is `CONFIGURING`. Powered-down and cloud nodes take minutes to start. If one does not come "
        "up in time, Slurm marks it down and requeues the job.",
        fixes=(Fix("wait", "Wait for the nodes. The job starts by itself.", f"squeue -j {quoted_id(job.id)}"),),
        next=steps,
        hosts=hosts,
        root=f"node {nodes}" if hosts else None,
    )


def _resume_timeout(snapshot: Snapshot, job: SlurmJob) -> tuple[float | None, Line | None]:
    if (partition := snapshot.get(Partition, job.queue)) and partition.resume_timeout:
        return partition.resume_timeout, partition.at("resume_timeout")
    found = snapshot.get(Setting, "ResumeTimeout")
    return (parse_duration(found.value), found.line) if found else (None, None)


def _for(age: float | None) -> str:
    return f" for {say_duration(age)}" if age else ""


def _after(age: float | None) -> str:
    return f" after {say_duration(age)}" if age else ""


def _processes(job: SlurmJob) -> str:
    host = job.master_host or next(iter(job.hosts or ()), "NODE")
    return shlex.join(["ssh", host, "ps", "-f", "--forest", *(("-u", job.owner) if job.owner else ("-e",))])


def _requeue(job: SlurmJob, text: str) -> Fix:
    return Fix("admin", text, f"scontrol requeue {quoted_id(job.id)}")
