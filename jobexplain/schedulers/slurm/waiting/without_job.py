"""What a paste of nodes and partitions says when it shows no job."""

from collections.abc import Iterator

from msgspec import structs

from jobexplain.model.findings import Cause, Finding, Fix, Step
from jobexplain.model.jobs import Job
from jobexplain.model.processes import Listing
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.slurm.cluster import Partition, Reservation
from jobexplain.schedulers.slurm.nodes import Node
from jobexplain.schedulers.slurm.placement.pools import partition_pools, service_of
from jobexplain.schedulers.slurm.waiting.outages import Outage
from jobexplain.schedulers.slurm.waiting.reservations import likeliest_reservation, say_reservation, say_span
from jobexplain.schedulers.slurm.waiting.wording import nodes_in, say_nodes
from jobexplain.text.phrases import say_list

_JOBS = Step("squeue --me -l", "It shows your jobs, and the reason for which each waits.")
_NOT_READY: tuple[tuple[str, Cause, str], ...] = (
    ("POWERING_UP", "nodes_booting", "Jobs that need {} wait for powering up to finish."),
    ("MAINTENANCE", "reservation", "Jobs that need {} wait for maintenance to end."),
    ("COMPLETING", "stuck_completing", "A job that is over has not yet left {}, so new jobs wait to start there."),
)


@rule("slurm.cluster-outage", "Nodes or partitions out of service")
def cluster_outage(snapshot: Snapshot) -> Iterator[Finding]:
    """The input shows no job, but partitions that are closed, or nodes that are drained, down or not responding.

    A partition with no node in service starts nothing until an administrator brings some back. A few nodes out are
    usual on a large cluster, and matter only to jobs that need just those. Add `squeue` or `scontrol show job` for a
    job's own explanation. Beside a job that waits or has failed, nodes that are out are only a note.
    """
    if snapshot.live:
        return
    out = [node for node in snapshot.all(Node) if service_of(node) == "out"]
    if not _shows_no_job(snapshot):
        if out and any(job.phase == "waiting" or job.failed for job in snapshot.all(Job)):
            yield structs.replace(_some_out(snapshot, out), severity="note", next=())
        return
    stopped = [finding for partition in snapshot.all(Partition) if (finding := _stopped(snapshot, partition))]
    yield from stopped
    if out and not stopped:
        yield _some_out(snapshot, out)
    elif not stopped and snapshot.all(Node) and not snapshot.all(Job):
        yield _nothing_out(snapshot)


def _shows_no_job(snapshot: Snapshot) -> bool:
    return not (snapshot.live or snapshot.all(Listing) or any(job.phase for job in snapshot.all(Job)))


def _some_out(snapshot: Snapshot, out: list[Node]) -> Finding:
    outage, partitions = Outage(out), snapshot.all(Partition)
    where = f" of partition {partitions[0].name}" if len(partitions) == 1 else ""
    title = f"{outage.root[0].upper()}{outage.root[1:]}{where} {outage.state}, so no new job starts there."
    return _about_nodes(snapshot, outage, title, whole=len(out) == len(snapshot.all(Node)))


def _nothing_out(snapshot: Snapshot) -> Finding:
    nodes = snapshot.all(Node)
    for flag, cause, title in _NOT_READY:
        if flagged := [node for node in nodes if flag in (node.flags or ())]:
            return Finding(
                cause=cause,
                scheduler="slurm",
                severity="warning",
                confidence="possible",
                action="wait",
                title=title.format(say_nodes(flagged)),
                evidence=snapshot.cite(*(node.at("state") for node in flagged)),
                next=(_JOBS,),
            )
    busy = " All are in use, so a new job has to wait." if all("ALLOCATED" in (n.flags or ()) for n in nodes) else ""
    return Finding(
        cause="unknown",
        scheduler="slurm",
        severity="note",
        confidence="possible",
        action="user",
        title=f"None of the nodes shown is out of service, and the input shows no job to explain.{busy}",
        evidence=snapshot.cite(*(node.at("state") for node in nodes)),
        next=(_JOBS,),
    )


def _stopped(snapshot: Snapshot, partition: Partition) -> Finding | None:
    pools = partition_pools(snapshot, partition.name, (), frozenset())
    if partition.state in ("DOWN", "INACTIVE"):
        return Finding(
            cause="partition_unavailable",
            scheduler="slurm",
            severity="warning",
            confidence="likely" if partition.default or len(snapshot.all(Partition)) == 1 else "possible",
            action="admin",
            title=f"Partition {partition.name} is closed ({partition.state}), so no job starts there.",
            detail="Its jobs stay queued until an administrator opens it. Other partitions are not affected.",
            evidence=snapshot.cite(partition.at("state")),
            next=(_JOBS,),
            root=f"partition {partition.name}",
        )
    if () in (partition.nodes, partition.listed_nodes) and not snapshot.all(Node):
        return Finding(
            cause="nodes_unavailable",
            scheduler="slurm",
            severity="warning",
            confidence="possible",
            action="admin",
            title=f"Partition {partition.name} shows no nodes, so no job starts there until some join it.",
            detail="`sinfo` also leaves out nodes that its options filter away, and cloud nodes that are powered down.",
            evidence=snapshot.cite(partition.at("nodes")),
            next=(Step("scontrol show partition", "It lists all the nodes of each partition."), _JOBS),
            root=f"partition {partition.name}",
        )
    if pools and all(pool.service == "out" for pool in pools):
        outage = Outage(nodes_in(pools))
        title = (
            f"No job can start in partition {partition.name}: {outage.named} {outage.state}, and it has no other node."
        )
        return _about_nodes(snapshot, outage, title, whole=True)
    return None


def _about_nodes(snapshot: Snapshot, outage: Outage, title: str, whole: bool) -> Finding:
    return Finding(
        cause="nodes_unavailable",
        scheduler="slurm",
        severity="warning",
        confidence="likely" if whole else "possible",
        action="admin",
        title=title,
        detail=" ".join([*outage.details, "Jobs that need these nodes wait until an administrator brings them back."]),
        evidence=snapshot.cite(*outage.lines),
        fixes=(outage.fix,),
        next=(*outage.steps, _JOBS),
        hosts=outage.names,
        root=outage.root,
    )


@rule("slurm.reservation-shown", "A reservation keeps nodes from jobs")
def lone_reservation(snapshot: Snapshot) -> Iterator[Finding]:
    """The input shows no job, but a reservation that takes nodes now or later.

    Slurm starts other jobs on those nodes only if their time limit ends before the reservation begins. Add `squeue` or
    `scontrol show job` to learn whether a job is affected, and which time limit still fits.
    """
    if _shows_no_job(snapshot) and (found := likeliest_reservation(snapshot)):
        others = [other.name for other in snapshot.all(Reservation) if other is not found]
        yield Finding(
            cause="reservation",
            scheduler="slurm",
            severity="warning",
            confidence="possible",
            action="wait",
            title=f"The {say_reservation(found)} takes {say_span(found)}, so other jobs that would run then must wait.",
            detail=f"The input also shows {say_list(others)}." if others else "",
            evidence=snapshot.cite(found.line, found.at("nodes")),
            fixes=(Fix("user", "Give jobs a time limit that ends before it begins, or wait until it is over."),),
            next=(_JOBS,),
            root=f"reservation {found.name}",
        )
