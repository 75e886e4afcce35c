"""Finds the listings of each host, and joins them so that each process comes once."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from msgspec import structs

from jobexplain.model.hosts import short_name
from jobexplain.model.processes import Listing, Process
from jobexplain.processes.node import Node
from jobexplain.processes.parents import link_drawn
from jobexplain.processes.programs import same_program
from jobexplain.processes.roles import role_by_itself

# What a later listing cannot take over from an earlier one, since it held only at that moment.
_PASSING = {"drawn_depth", "depth_lost", "main_thread_ambiguous", "threads"}
_TELLING = ("work", "launcher", "viewer")  # nodes that boot one image give their daemons the same PIDs
_MOST_NAMESAKES = 8


@dataclass(eq=False)
class Host:
    name: str | None
    listings: list[Listing] = field(default_factory=list)


def hosts_of(listings: Sequence[Listing]) -> list[Host]:
    """A listing with no host name joins another only when they show the same processes."""
    if len(listings) == 1:
        return [Host(listings[0].host, list(listings))]
    hosts: list[Host] = []
    named: dict[str, Host] = {}
    seen: dict[int, dict[Host, Process]] = {}
    for listing in listings:
        name = short_name(listing.host)
        telling = [process for process in listing.processes if process.pid and role_by_itself(process) in _TELLING]
        host = named.get(name or "") or _most_alike(listing, telling, seen)
        if host is None:
            hosts.append(host := Host(listing.host))
        if name:
            named[name], host.name = host, host.name or listing.host
        host.listings.append(listing)
        for process in telling:
            if len(namesakes := seen.setdefault(process.pid or 0, {})) < _MOST_NAMESAKES or host in namesakes:
                namesakes[host] = process
    return hosts


def _most_alike(listing: Listing, telling: list[Process], seen: dict[int, dict[Host, Process]]) -> Host | None:
    votes: Counter[Host] = Counter()
    for process in telling:
        for host, earlier in seen.get(process.pid or 0, {}).items():
            votes[host] += 1 if same_program(process, earlier) else -1
        for host, parent in seen.get(process.ppid or 0, {}).items():
            votes[host] += parent.pid != 1 and (parent.line.capture, parent.user) == (
                listing.line.capture,
                process.user,
            )
    return next((host for host, count in votes.most_common() if count > 0 and not (host.name and listing.host)), None)


def nodes_of(listings: Sequence[Listing]) -> list[Node]:
    """The later listing is the present, and an earlier one fills its gaps."""
    if len(listings) == 1:
        return _drawn(listings[0])
    present: dict[Hashable, Node] = {}
    last_seen: dict[Hashable, int] = {}
    for moment, listing in enumerate(listings):
        nodes = _drawn(listing)
        for node, key in zip(nodes, _keys(nodes, moment), strict=True):
            node.parent = None if node.ppid else node.parent  # the PID finds the parent's later description
            if (earlier := present.get(key)) and same_program(node.process, earlier.process):
                _fill(node, earlier, listing)
            present[key], last_seen[key] = node, moment
    last_whole = max((moment for moment, listing in enumerate(listings) if _is_whole_host(listing)), default=0)
    for key, node in present.items():
        node.gone = last_seen[key] < last_whole and node.process.pid is not None
        if any(thread.tid != key and thread.tid in present for thread in node.process.threads):
            node.process = structs.replace(node.process, threads=())  # rows taken for threads were processes
    return list(present.values())


def _drawn(listing: Listing) -> list[Node]:
    nodes = [Node(p, ppid=p.ppid, scheduler=p.scheduler, job=p.job) for p in listing.processes]
    link_drawn(nodes, sure=not listing.partial)
    return nodes


def _keys(nodes: list[Node], moment: int) -> Iterator[Hashable]:
    """The PID. A process without one, or with one that the same listing has already used, is joined to none."""
    used: set[int | None] = {None}
    for position, node in enumerate(nodes):
        yield (moment, position) if node.process.pid in used else node.process.pid
        used.add(node.process.pid)


def _fill(node: Node, earlier: Node, listing: Listing) -> None:
    new, old = node.process, earlier.process
    gaps = {
        name: getattr(old, name)
        for name in new.__struct_fields__
        if getattr(new, name) is None and name not in _PASSING
    }
    if listing.tool != "probe" and len(old.command or "") > len(new.command or "") and " " not in (new.command or ""):
        gaps["command"] = old.command  # top and pstree give the name alone
    if old.threads and not any(thread.cpu_seconds is not None for thread in new.threads):
        gaps |= {"threads": old.threads, "main_thread_ambiguous": old.main_thread_ambiguous}
    if old.user and new.user and old.user.startswith(new.user.rstrip("+")):
        gaps["user"] = old.user
    node.process = structs.replace(new, **gaps)
    if node.ppid is None:
        node.ppid, node.ppid_inferred = earlier.ppid, earlier.ppid_inferred
    if node.job is None:
        node.scheduler, node.job = earlier.scheduler, earlier.job


def _is_whole_host(listing: Listing) -> bool:
    return listing.tool in ("ps", "top") and not listing.partial and any(p.pid == 1 for p in listing.processes)
