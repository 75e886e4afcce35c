"""A partition's nodes, folded into pools of like ones, so that a test costs the same on any size of cluster."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from jobexplain.model.capture import Line
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.cluster import Partition, Reservation
from jobexplain.schedulers.slurm.nodes import Node
from jobexplain.schedulers.slurm.tres import Amounts

Service = Literal["up", "asleep", "booting", "cleaning", "out"]

UNSEEN = Line(-1, 0, "")  # the line of a node that the input names and does not describe

_OUT = {"DOWN", "DRAIN", "FAIL", "FUTURE", "INVALID_REG", "REBOOT_ISSUED"}
_IN_USE = {"ALLOCATED", "MIXED", "COMPLETING"}


class Room(dict[str, float]):
    """What a node has, or has free, by the name of a TRES. `node` is 1 while no job is on it.

    What is not known is endless. The key `gres/` says that all its generic resources are listed.
    """

    def __missing__(self, name: str) -> float:
        return 0 if name.startswith("gres/") and "gres/" in self else math.inf


@dataclass(eq=False)
class Pool:
    """Nodes that differ only in what is in use."""

    nodes: list[Node]
    service: Service | None
    reservations: frozenset[str]
    features: frozenset[str] | None  # of those that matter to the job
    mandatory: bool  # the job names these nodes

    @cached_property
    def total(self) -> Room:
        return total_of(self.nodes[0])

    @cached_property
    def shelves(self) -> list[list[tuple[Room, Node]]]:
        """The nodes by what they have free, the most CPUs first. On one shelf only memory differs, the most first."""
        shelves: dict[Hashable, list[tuple[Room, Node]]] = defaultdict(list)
        for node in self.nodes:
            room = free_of(node, self.total)
            shelves[*(item for item in room.items() if item[0] != "mem")].append((room, node))
        ordered = (sorted(shelf, key=lambda entry: -entry[0]["mem"]) for shelf in shelves.values())
        return sorted(ordered, key=lambda shelf: -shelf[0][0]["cpu"])


def service_of(node: Node) -> Service | None:
    if (flags := node.flags) is None:
        return "out" if node.reason or node.counted_out else None
    if flags & _OUT:
        return "out"
    if flags & {"POWERING_UP", "POWERING_DOWN"}:
        return "booting"
    if "POWERED_DOWN" in flags:
        return "asleep"
    if flags & {"NOT_RESPONDING", "UNKNOWN"}:
        return "out"
    return "cleaning" if "COMPLETING" in flags else "up"


def total_of(node: Node) -> Room:
    amounts = {"node": 1, "cpu": node.cpus, "mem": node.memory, "disk": node.tmp_disk}
    room = Room({name: amount for name, amount in amounts.items() if amount is not None})
    if node.gres is not None:
        room |= {"gres/": 0, **{f"gres/{name}": amount for name, amount in node.gres.items()}}
    return room


def free_of(node: Node, total: Room) -> Room:
    flags = node.flags or frozenset()
    if (node.cpus_used == 0 or (node.cpus_used is None and "IDLE" in flags)) and not node.memory_used:
        return total
    used = {f"gres/{name}": _gres_used(node, name) for name in node.gres or ()}
    used |= {"cpu": node.cpus_used, "mem": node.memory_used, "disk": 0, "gres/": 0}
    room = Room({name: math.inf if (use := used.get(name)) is None else total[name] - use for name in total})
    if node.cpus_used or flags & _IN_USE:
        room["node"] = 0
    if node.owner or (node.cpus_used is None and "ALLOCATED" in flags):
        room["cpu"] = 0
    return room


def _gres_used(node: Node, name: str) -> float | None:
    """Accounting may track a kind and not its types. The kind tells if none is in use, or all are of one type."""
    used: Amounts = node.gres_used or {}
    kind, has = name.partition(":")[0], node.gres or {}
    return used.get(name, used.get(kind) if used.get(kind) == 0 or has[name] == has[kind] else None)


def pools_of(
    snapshot: Snapshot, names: Iterable[str], mattering: frozenset[str], mandatory: bool = False
) -> list[Pool]:
    reserved = _reservations_by_node(snapshot)
    pools: dict[Hashable, Pool] = {}
    for name in names:
        node = snapshot.get(Node, name) or Node(line=UNSEEN, name=name)
        service, reservations = service_of(node), frozenset(reserved.get(name, ()))
        if not reserved and node.flags:
            reservations = node.flags & {"MAINTENANCE", "RESERVED"}
        gres = node.gres and tuple(node.gres.items())
        features = node.features and node.features & mattering
        hardware = (node.cpus, node.threads_per_core, node.memory, node.tmp_disk, gres or gres is None)
        key = (service, reservations, features, hardware)
        if key not in pools:
            pools[key] = Pool([], service, reservations, features, mandatory)
        pools[key].nodes.append(node)
    return list(pools.values())


@derived
def partition_pools(
    snapshot: Snapshot, partition: str, without: tuple[str, ...], mattering: frozenset[str]
) -> list[Pool]:
    left_out = set(without)
    return pools_of(snapshot, (name for name in members(snapshot, partition) if name not in left_out), mattering)


@derived
def members(snapshot: Snapshot, name: str) -> dict[str, None]:
    """A partition's nodes, as far as the input shows them."""
    partition = snapshot.get(Partition, name)
    if partition and partition.nodes is not None:
        return dict.fromkeys(partition.nodes)
    named = [*((partition and partition.listed_nodes) or ()), *_nodes_by_partition(snapshot).get(name, ())]
    if not (named or _nodes_by_partition(snapshot) or snapshot.all(Partition)):
        named = [node.name for node in snapshot.all(Node)]  # nothing ties them to a partition, so they may be its
    return dict.fromkeys(named)


@derived
def _nodes_by_partition(snapshot: Snapshot) -> dict[str, Sequence[str]]:
    nodes = defaultdict(list)
    for node in snapshot.all(Node):
        for partition in node.partitions or ():
            nodes[partition].append(node.name)
    return dict(nodes)


@derived
def _reservations_by_node(snapshot: Snapshot) -> dict[str, Sequence[str]]:
    names = defaultdict(list)
    for reservation in snapshot.all(Reservation):
        for node in reservation.nodes:
            names[node].append(reservation.name)
    return dict(names)
