"""How the findings about waiting jobs name jobs and nodes."""

import itertools
from collections.abc import Iterable, Sequence

from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.nodes import Node
from jobexplain.schedulers.slurm.placement.pools import Pool
from jobexplain.schedulers.slurm.tres import say_tres
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_count, say_list, say_size

MOST_NAMED = 3
_LONGEST_SET = 80
_MOST_FOLDED = 256


def say_jobs(jobs: Sequence[SlurmJob], count: int | None = None) -> str:
    """`job 3`, `jobs 3, 4, 5 and 80 more`. `count` is how many there are, if `jobs` are only the first."""
    count = count or len(jobs)
    names = [job.id or "?" for job in jobs[:MOST_NAMED]]
    names += [f"{count - len(names):,} more"] if count > len(names) else []
    return f"job{'s' * (count > 1)} {say_list(names)}" if jobs else ""


def say_nodes(nodes: Sequence[Node]) -> str:
    """`n4`, `n[1-8]`, or `300 nodes (n1 and others)`."""
    folded = fold(node.name for node in nodes) if len(nodes) <= _MOST_FOLDED else ""
    return (
        folded if 0 < len(folded) <= _LONGEST_SET else f"{say_count(len(nodes), 'node')} ({nodes[0].name} and others)"
    )


def nodes_in(pools: Iterable[Pool]) -> list[Node]:
    return list(itertools.chain.from_iterable(pool.nodes for pool in pools))


@derived
def say_pools(snapshot: Snapshot, pools: tuple[Pool, ...]) -> str:
    return say_nodes(nodes_in(pools))


def say_need(name: str, amount: float) -> str:
    """An amount of one of the things that the fit test counts."""
    if name.startswith("feature/"):
        return f"{say_count(amount, 'node')} with `{name.removeprefix('feature/')}`"
    special = {"node": "the whole node", "tasks": say_count(amount, "task")}
    return f"{say_size(amount)} of temporary disk" if name == "disk" else special.get(name) or say_tres(name, amount)
