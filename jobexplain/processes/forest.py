"""Each host's processes as a forest, with each one's role and job."""

from dataclasses import dataclass

from msgspec import Struct

from jobexplain.model.processes import Listing, Process, Role
from jobexplain.model.snapshot import Snapshot, derived


class Node(Struct, eq=False):
    process: Process
    parent: "Node | None" = None
    children: "list[Node] | tuple[()]" = ()
    depth: int = 0
    ppid: int | None = None  # as listed, drawn or inferred; the parent itself may be missing from the listing
    ppid_inferred: bool = False
    role: Role = "work"
    scheduler: str | None = None
    job: str | None = None


@dataclass(frozen=True)
class Forest:
    host: str | None
    nodes: list[Node]  # every process once, each after its parent
    listings: list[Listing]  # oldest first


@derived
def forests(snapshot: Snapshot) -> list[Forest]:
    return [
        Forest(
            listing.host, [Node(p, ppid=p.ppid, scheduler=p.scheduler, job=p.job) for p in listing.processes], [listing]
        )
        for listing in snapshot.all(Listing)
    ]
