"""Each host's processes as a forest, with each one's role and job."""

from dataclasses import dataclass

from jobexplain.model.processes import Listing
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.processes.attribution import job_in_command
from jobexplain.processes.inference import infer_parents
from jobexplain.processes.joining import Host, hosts_of, nodes_of
from jobexplain.processes.node import Node
from jobexplain.processes.parents import in_tree_order, link_listed
from jobexplain.processes.programs import has_terminal
from jobexplain.processes.roles import role_by_itself, settle_roles

__all__ = ["Forest", "Node", "forests"]


@dataclass(frozen=True)
class Forest:
    host: str | None
    nodes: list[Node]  # every process once, each after its parent
    listings: list[Listing]  # oldest first


@derived
def forests(snapshot: Snapshot) -> list[Forest]:
    return [_forest(host) for host in hosts_of(snapshot.all(Listing))]


def _forest(host: Host) -> Forest:
    nodes = nodes_of(host.listings)
    for node in nodes:
        node.role = role_by_itself(node.process)
        if node.job is None and (job := job_in_command(node.process.command)):
            node.scheduler, node.job = job
    link_listed(nodes)
    infer_parents(nodes)
    nodes = in_tree_order(nodes)
    if job_id := host.listings[-1].job:
        _give_only_tree(nodes, job_id)
    _hand_down_jobs(nodes)
    settle_roles(nodes)
    return Forest(host.name, nodes, host.listings)


def _hand_down_jobs(nodes: list[Node]) -> None:
    for node in nodes:
        if node.job is None and node.parent:
            node.scheduler, node.job = node.parent.scheduler, node.parent.job


def _give_only_tree(nodes: list[Node], job_id: str) -> None:
    """A listing made for a Grid Engine job holds all of the owner's processes, so of two trees either may be its."""
    tops = [
        node
        for node in nodes
        if node.role in ("work", "launcher")
        and not has_terminal(node.process)
        and (node.parent is None or node.parent.role in ("system", "viewer"))
    ]
    if len(tops) == 1 and not any(node.job for node in nodes):
        tops[0].scheduler, tops[0].job = "gridengine", job_id
