"""Nodes that fail several users' jobs.

On a large cluster every node sees failures of several users each day. A node is blamed only for an unbroken run of
them that those users' luck on other nodes cannot account for.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from jobexplain.model.findings import Fix
from jobexplain.model.jobs import Job
from jobexplain.survey.items import Item
from jobexplain.survey.troubles import Judged
from jobexplain.text.phrases import say_count

FEWEST_USERS = 2
FEWEST_JOBS = 3
FALSE_ALARMS_A_NIGHT = 0.05
_MOST_COUNTED = 3  # of one user's failures in a run: like jobs fail alike

_NODES_FAULTS = ("exit_code", "launch_failed", "node_failure")


class _Record:
    """How many jobs ended, and how many of those failed, for each user."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        self.ended = Counter(job.owner for job in jobs)
        self.failed = Counter(job.owner for job in jobs if job.failed)
        self.all_ended, self.all_failed = len(jobs), self.failed.total()

    def rate_without(self, node: "_Record", user: str | None) -> float:
        """A user with few jobs elsewhere is taken to be like everyone else."""
        usual = (self.all_failed - node.all_failed + 1) / (self.all_ended - node.all_ended + 2)
        return (self.failed[user] - node.failed[user] + usual) / (self.ended[user] - node.ended[user] + 1)


def bad_nodes(jobs: Sequence[Job], judged: Sequence[Judged]) -> Iterator[Item]:
    """A job on several nodes does not say which one failed it, so it does not count."""
    failures = {one.job.id: one for one in judged if one.kind == "failed" and one.finding.cause in _NODES_FAULTS}
    ended = [job for job in jobs if job.phase == "ended" and (job.id in failures or not job.failed)]
    on_node = defaultdict(list)
    for job in sorted(ended, key=lambda job: job.started or datetime.min):
        if job.hosts and len(job.hosts) == 1:
            on_node[job.hosts[0]].append(job)
    cluster = _Record(ended)
    for node, there in on_node.items():
        here = _Record(there)
        runs = (list(run) for failed, run in itertools.groupby(there, lambda job: bool(job.failed)) if failed)
        unlikely = [run for run in runs if _chance(run, cluster, here) * len(ended) < FALSE_ALARMS_A_NIGHT]
        if unlikely:
            yield _item(node, [failures[job.id] for job in reversed(max(unlikely, key=len))])


def _chance(run: Sequence[Job], cluster: _Record, node: _Record) -> float:
    users = Counter(job.owner for job in run)
    if len(users) < FEWEST_USERS or len(run) < FEWEST_JOBS or cluster.all_ended == node.all_ended:
        return 1
    return math.prod(cluster.rate_without(node, user) ** min(count, _MOST_COUNTED) for user, count in users.items())


def _item(node: str, run: Sequence[Judged]) -> Item:
    users = tuple(dict.fromkeys(one.user for one in run))
    return Item(
        kind="bad_node",
        cause="node_failure",
        root=f"node {node}",
        action="admin",
        title=f"{say_count(len(run), 'job')} of {say_count(len(users), 'user')} failed one after another on {node}, "
        "which is far more than fail elsewhere, so that node is probably broken.",
        fix=Fix("admin", f"Take {node} out of service, and check its disks, mounts and memory."),
        jobs=tuple(one.job.id or "" for one in run),
        users=users,
        wasted_core_hours=sum(one.wasted_core_hours for one in run),
    )
