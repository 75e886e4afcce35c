"""Nodes whose trouble a log shows, where it shows no job's fate."""

from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix, Step
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.slurm.ended.interrupted import node_reason
from jobexplain.schedulers.slurm.history import LogEntry, logged_of_nodes
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_quotation

_TROUBLE = {
    "node failed to boot": "did not boot in the time that `ResumeTimeout` allows",
    "node down": "went out of service",
    "node reason": "went out of service",
    "node silent": "stopped answering",
}


@rule("slurm.nodes-lost", "Nodes lost, by the log")
def nodes_lost(snapshot: Snapshot) -> Iterator[Finding]:
    """The controller's log says that nodes failed to boot, stopped answering or were taken out of service.

    Nothing later in it says that they came back. Jobs that need them wait, and jobs that had them are requeued.

    An administrator should check that the nodes are on, that slurmd runs there, and that the controller can reach it.
    """
    if any(job.state for job in snapshot.all(SlurmJob)):
        return
    entries = (entry for entry in snapshot.all(LogEntry) if entry.kind in _TROUBLE or entry.kind == "node back")
    last = {host: entry for entry in entries for host in entry.hosts}
    lost = {host: entry for host, entry in last.items() if entry.kind in _TROUBLE}
    if not lost:
        return
    kind = next(kind for kind in _TROUBLE if any(entry.kind == kind for entry in lost.values()))
    hosts = tuple(host for host, entry in lost.items() if entry.kind == kind)
    reason, lines = node_reason(snapshot, hosts)
    noted = logged_of_nodes(snapshot, hosts, "node reason")
    why = f" ({say_quotation(noted[0].value or '')})" if noted else ""
    yield Finding(
        cause="nodes_unavailable",
        scheduler="slurm",
        severity="warning",
        confidence="possible" if kind == "node silent" else "likely",
        action="admin",
        title=f"By the controller's log, {fold(hosts)} {_TROUBLE[kind]}{why}, so no job can start there.",
        detail=reason or "The log does not say why.",
        evidence=snapshot.cite(*lines, *(lost[host].line for host in hosts)),
        fixes=(Fix("admin", "Check that the nodes are on and that slurmd runs there, and read its log."),),
        next=(Step("sinfo -R", "It shows which nodes are still out, and why."),),
        hosts=hosts,
        root=f"node {fold(hosts)}",
    )
