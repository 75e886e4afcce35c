"""A process in its place in a forest."""

from msgspec import Struct

from jobexplain.model.processes import Process, Role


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
    gone: bool = False  # a later listing of the whole host no longer has it
