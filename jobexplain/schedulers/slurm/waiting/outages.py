"""Nodes that are out of service or not ready: for a job that needs them, and in a paste that shows no job."""

import shlex
from collections.abc import Iterator, Sequence

from jobexplain.model.findings import Finding, Fix, Step
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.nodes import Node
from jobexplain.schedulers.slurm.placement.pools import Pool, members
from jobexplain.schedulers.slurm.waiting.case import Case, blocker
from jobexplain.schedulers.slurm.waiting.elsewhere import move_partition
from jobexplain.schedulers.slurm.waiting.wording import nodes_in, say_nodes, say_pools
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_count, say_list, say_quotation, say_time, say_unmarked

_STATES = {
    "INVALID_REG": "registered with too little hardware",
    "DOWN": "down",
    "FAIL": "marked as failing",
    "DRAIN": "drained",
    "FUTURE": "not installed yet",
    "REBOOT_ISSUED": "rebooting",
    "NOT_RESPONDING": "not responding",
}
_WHY = Step("sinfo -R", "It shows why each node was taken out of service, by whom and when.")


class Outage:
    """What findings say about some nodes that are out of service."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.names = tuple(node.name for node in nodes)
        self.named = say_nodes(nodes)
        alike: dict[tuple[str, str | None], list[Node]] = {}
        for node in nodes:
            state = next((word for flag, word in _STATES.items() if flag in (node.flags or ())), "out of service")
            alike.setdefault((state, node.reason), []).append(node)
        reasons = list(dict.fromkeys(reason for _, reason in alike if reason))
        why = f" ({say_unmarked(reasons[0])})" if len(reasons) == 1 else ""
        self.state = f"{'is' if len(nodes) == 1 else 'are'} {say_list((state for state, _ in alike), last='or')}{why}"
        groups = list(alike.items())[:4]
        self.details = [_describe(state, group) for (state, _), group in groups]
        self.lines = [group[0].at(field) for _, group in groups for field in ("state", "reason")]
        self.steps = [] if reasons else [_WHY]
        self.root = self.named if " " in self.named else f"node{'s' * (len(nodes) > 1)} {self.named}"
        command = f"scontrol update {shlex.quote(f'NodeName={fold(self.names)}')} State=RESUME"
        self.fix = Fix("admin", "Return the nodes to service, once they are mended.", command)


def _describe(state: str, nodes: Sequence[Node]) -> str:
    node = nodes[0]
    since = f" since {say_time(node.reason_time)}" if node.reason_time else ""
    since += f", set by {node.reason_by}" if node.reason_by else ""
    reason = f", with the note {say_quotation(node.reason)}" if node.reason else ""
    shown = f" (`{node.state}`)" if node.state else ""
    return f"{say_nodes(nodes)}: {state}{shown}{since}{reason}."


@derived
def _outage(snapshot: Snapshot, pools: tuple[Pool, ...]) -> Outage:
    return Outage(nodes_in(pools))


@blocker("slurm.nodes-out", "The nodes that it needs are out of service")
def nodes_out(case: Case) -> Iterator[Finding]:
    """Too few of the nodes that could run the job are in service: the others are drained, down or not responding.

    Slurm may call this `Resources`, `Priority` or `ReqNodeNotAvail`. Waiting helps only once an administrator has
    brought the nodes back. If the job names its nodes with `--nodelist`, it may run on others without that.
    """
    trial, partition = case.trial, case.best.partition
    if partition and partition.nodes == ():
        says, details = f"cannot start because {case.where} has no nodes", ["An administrator must give it some."]
        lines, fixes = [partition.at("nodes")], [move_partition(case)]
        yield case.finding("nodes_unavailable", "admin", says, details, lines=lines, fixes=fixes, root=case.where)
    if not trial or trial.obstacle != "nodes_unavailable":
        return
    out = [part.pool for part in trial.suited if part.pool.service == "out"]
    named = [pool for pool in out if pool.mandatory]
    outage = _outage(case.snapshot, tuple(named or out))
    left = sum(len(part.pool.nodes) for part in trial.in_service)
    if named:
        says = f"asks for {outage.root} by name, which {outage.state}"
    elif case.best.partition is None:
        says = f"waits for {outage.root}, which {outage.state}"
    elif left:
        says = f"cannot start because {outage.named} {outage.state}, and the {say_count(left, 'suitable node')} "
        says += f"left in {case.where} {'is' if left == 1 else 'are'} not enough"
    else:
        only = "the only node" if len(outage.names) == 1 else "the only nodes"
        says = f"cannot start because {outage.named}, {only} of {case.where} that would do, {outage.state}"
    elsewhere = named and len(members(case.snapshot, case.best.name)) > len(case.demand.required)
    unpin = Fix("user", "Let the job run on any node of its partition.", case.update("ReqNodeList="))
    yield case.finding(
        "nodes_unavailable",
        "admin",
        says,
        [*outage.details, "The job stays queued until an administrator brings enough nodes back."],
        lines=[*outage.lines, case.job.at("required_nodes") if named else None],
        fixes=[unpin if elsewhere else None, move_partition(case), outage.fix],
        confidence=case.sureness,
        root=outage.root,
        hosts=outage.names,
        steps=outage.steps,
    )


@blocker("slurm.nodes-not-ready", "The nodes that it needs are not ready")
def nodes_not_ready(case: Case) -> Iterator[Finding]:
    """The job needs nodes that are powering up or down, or still cleaning up after an earlier job.

    That takes minutes, and the job can start afterwards. If it lasts, the nodes are stuck and need an administrator.
    """
    trial = case.trial
    if not trial or trial.obstacle not in ("nodes_booting", "preparing"):
        return
    booting = trial.obstacle == "nodes_booting"
    pools = tuple(part.pool for part in trial.open if part.pool.service == ("booting" if booting else "cleaning"))
    named, first = say_pools(case.snapshot, pools), pools[0].nodes[0]
    doing = "power up" if "POWERING_UP" in (first.flags or ()) else "power down" if booting else "finish cleaning up"
    ready = sum(len(part.pool.nodes) for part in trial.open if part.pool.service in ("up", "asleep"))
    yield case.finding(
        trial.obstacle,
        "wait",
        f"needs {say_count(case.demand.min_nodes, 'node')}, and waits for {named} to {doing}",
        [
            f"The {say_count(ready, 'other node')} of {case.where} cannot hold it now." if ready else "",
            "This usually takes minutes. If it lasts, the nodes are stuck, and an administrator must look at them.",
        ],
        lines=[pool.nodes[0].at("state") for pool in pools],
        fixes=[Fix("wait", "Wait a few minutes, then look at the nodes again.", "sinfo"), move_partition(case)],
        confidence="likely",
        root=f"nodes {named}",
        steps=[Step(f"scontrol show node {shlex.quote(first.name)}", "It shows the node's state, and when it booted.")],
    )
