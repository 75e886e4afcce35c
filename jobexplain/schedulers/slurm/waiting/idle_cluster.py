"""`Resources` in a paste that shows no job running and no busy node, where it cannot be taken at its word."""

from msgspec import structs

from jobexplain.model.findings import Finding
from jobexplain.model.snapshot import MOST_EVIDENCE, Snapshot, derived
from jobexplain.schedulers.slurm.cluster import Partition
from jobexplain.schedulers.slurm.history import LogEntry
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.nodes import Node
from jobexplain.schedulers.slurm.placement.pools import partition_pools
from jobexplain.schedulers.slurm.waiting.outages import Outage
from jobexplain.schedulers.slurm.waiting.wording import nodes_in, say_nodes
from jobexplain.text.phrases import say_count, say_job


def against_an_idle_cluster(snapshot: Snapshot, job: SlurmJob, stated: Finding) -> Finding:
    """The finding that only puts the reason into words, or a better guess."""
    if job.reason != "Resources" or snapshot.live or _anything_runs(snapshot):
        return stated
    if idle := _all_idle(snapshot, job.queue):
        return _with_idle_nodes(snapshot, job, stated, idle)
    if outage := _logged_outage(snapshot):
        return structs.replace(
            stated,
            cause="nodes_unavailable",
            confidence="possible",
            action="admin",
            title=f"{say_job(job.id)} waits for resources, perhaps because {outage.named} {outage.state}.",
            detail=" ".join(
                [*outage.details, "The input shows no node in service, and the job's partition may have some."]
            ),
            evidence=snapshot.cite(job.at("reason"), *outage.lines),
            fixes=(outage.fix,),
            hosts=outage.names,
            root=outage.root,
        )
    return stated


def _with_idle_nodes(snapshot: Snapshot, job: SlurmJob, stated: Finding, idle: list[Node]) -> Finding:
    evidence = snapshot.cite(job.at("reason"), *(node.at("state") for node in idle[:MOST_EVIDENCE]))
    guess = structs.replace(stated, confidence="possible", action="user", evidence=evidence, fixes=())
    if job.nodes and job.nodes > len(idle):
        return structs.replace(
            guess,
            cause="nodes_unavailable",
            title=f"{say_job(job.id)} needs {say_count(job.nodes, 'node')}, but partition {job.queue} shows only "
            f"{len(idle):,} in service ({say_nodes(idle)}).",
            detail="Slurm's reason is `Resources`, so it knows of more nodes. Those may not have joined yet.",
        )
    return structs.replace(
        guess,
        cause="unknown",
        severity="note",
        title=f"{say_job(job.id)} waits for resources although nothing runs on {say_nodes(idle)}, "
        "so it may ask for more memory, GPUs or CPUs than an idle node offers.",
        detail="Slurm's reason is `Resources`. Compare the job's request with the nodes. If they match, Slurm's own "
        "count is off or the outputs are from different times, and the controller's log says more.",
    )


@derived
def _anything_runs(snapshot: Snapshot) -> bool:
    return any(job.phase not in ("waiting", "ended", None) for job in snapshot.all(SlurmJob))


@derived
def _all_idle(snapshot: Snapshot, partition: str | None) -> list[Node]:
    """The partition's nodes in service, if all of them are idle."""
    if not partition or not snapshot.get(Partition, partition):
        return []
    nodes = nodes_in(pool for pool in partition_pools(snapshot, partition, (), frozenset()) if pool.service != "out")
    return nodes if all(node.flags == frozenset({"IDLE"}) for node in nodes) else []


@derived
def _logged_outage(snapshot: Snapshot) -> Outage | None:
    """Where a log is all that tells of nodes. `sinfo -R` does not count: a large cluster always has some in it."""
    noted = (entry for entry in snapshot.all(LogEntry) if entry.kind in ("node reason", "node back"))
    last = {host: entry for entry in noted for host in entry.hosts}
    logged = [Node(line=entry.line, name=host, reason=entry.value) for host, entry in last.items() if entry.value]
    return Outage(logged) if logged and not snapshot.all(Node) else None
