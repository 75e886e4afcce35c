"""Links processes to the parents that a listing gives or draws, and puts each after its parent."""

from jobexplain.processes.node import Node
from jobexplain.processes.programs import program_of
from jobexplain.processes.roles import role_by_itself

_CHILDLESS = ("ssh", "rsh", "qrsh", "srun", "tee")  # they start programs on other hosts, or none


def link_drawn(nodes: list[Node], sure: bool) -> None:
    """Follow one listing's forest art. In a filtered listing the row above may not be the true parent."""
    path: list[tuple[int, Node]] = []
    guessed = False  # a row of the present tree has lost its depth, and may be the parent of any that follows
    for node in nodes:
        if (depth := node.process.drawn_depth) is None:
            continue
        guessed = depth > 0 and (guessed or node.process.depth_lost)
        if node.process.depth_lost and path:
            depth = max(depth, _likely_depth(node, *path[-1]))
        while path and path[-1][0] >= depth:
            path.pop()
        if path and path[-1][0] == depth - 1 and node.ppid is None:
            node.parent = path[-1][1]
            node.ppid, node.ppid_inferred = node.parent.process.pid, guessed or not sure
        path.append((depth, node))


def _likely_depth(node: Node, depth_above: int, above: Node) -> int:
    """A shell, a launcher or a daemon is there to start the row below it. Work is more often its sibling."""
    program = program_of(above.process)
    starts_it = role_by_itself(above.process) != "work" and program not in _CHILDLESS
    return depth_above + (starts_it and above.process.command != node.process.command)


def link_listed(nodes: list[Node]) -> None:
    """Of two processes with one PID, the parent is the nearest above."""
    by_pid = {node.process.pid: node for node in reversed(nodes)}
    for node in nodes:
        if node.parent is None and node.ppid is not None and (parent := by_pid.get(node.ppid)) is not node:
            node.parent = parent
        by_pid[node.process.pid] = node


def in_tree_order(nodes: list[Node]) -> list[Node]:
    """Sets children and depths. A cycle of parents is cut at one of its members."""
    for node in nodes:
        if node.parent is None:
            continue
        if isinstance(node.parent.children, list):
            node.parent.children.append(node)
        else:
            node.parent.children = [node]
    ordered = _descend([node for node in nodes if node.parent is None])
    if len(ordered) < len(nodes):
        reached = set(ordered)
        for node in nodes:
            if node not in reached:
                tree = _descend([_cut_cycle_above(node)])
                reached.update(tree)
                ordered += tree
    return ordered


def _descend(roots: list[Node]) -> list[Node]:
    ordered = []
    pending = roots[::-1]
    while pending:
        ordered.append(node := pending.pop())
        node.depth = node.parent.depth + 1 if node.parent else 0
        if node.children:
            pending += reversed(node.children)
    return ordered


def _cut_cycle_above(node: Node) -> Node:
    passed = set()
    while node.parent and node not in passed:
        passed.add(node)
        node = node.parent
    if node.parent:
        node.parent.children = [child for child in node.parent.children if child is not node]
        node.parent = None
    return node
