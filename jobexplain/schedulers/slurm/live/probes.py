"""On which nodes to list whose processes."""

from collections.abc import Iterable

from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.scheduler import Probe
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.nodes import NOT_UP, Node


def probes_for(snapshot: Snapshot, jobs: Iterable[SlurmJob]) -> list[Probe]:
    """One for each node, the master first. A node that is still booting would only cost a time-out."""
    raw_ids: dict[str, list[str]] = {}
    for job in sorted(jobs, key=lambda job: not (job.id or "").endswith("+0")):
        raw_id = job.raw_id or job.id or ""
        if job.phase in ("waiting", "ended") or not raw_id.isdecimal():
            continue
        for host in sorted(job.hosts or (), key=lambda host: host != job.master_host):
            if job.phase != "starting" or is_up(snapshot.get(Node, host)):
                raw_ids.setdefault(host, []).append(raw_id)
    return [Probe(host, ("slurm", *ids)) for host, ids in raw_ids.items()]


def is_up(node: Node | None) -> bool:
    return bool(node and node.flags and node.flags.isdisjoint(NOT_UP))
