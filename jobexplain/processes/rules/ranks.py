"""Uneven work among the processes of one program."""

import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from jobexplain.model.findings import Finding, Fix
from jobexplain.processes.balance import balance
from jobexplain.processes.forest import Node
from jobexplain.processes.programs import is_runtime, program_of
from jobexplain.processes.roles import RANK_STARTERS
from jobexplain.processes.rules.judging import (
    caveat,
    finding,
    lines_of,
    say_processes,
    say_program,
    say_where,
    say_workload,
    sureness,
    wasted,
    workload_rule,
)
from jobexplain.processes.usage import Use, got
from jobexplain.processes.workload import SHORTEST_PROFILE_SECONDS, Site, Workload, state_of
from jobexplain.text.phrases import say_count, say_duration, say_share

_FEWEST_WITHOUT_LAUNCHER = 4
_WIDEST_PID_GAP = 200  # each rank's threads take IDs too
_MOST_WRAPPERS = 3
_LEAST_LISTED_SECONDS = 60


@dataclass(frozen=True)
class _Rank:
    site: Site
    node: Node
    use: Use  # in seconds where it is timed

    @property
    def timed(self) -> bool:
        return self.site.profiled or not self.site.uses[self.node].known

    @property
    def pid(self) -> int:
        return self.node.process.pid or 0


def _is_launched(node: Node) -> bool:
    """Whether a parallel launcher started it, perhaps through a wrapper. The batch step's daemon is not one."""
    parent = node.parent
    for _ in range(_MOST_WRAPPERS):
        if parent is None or parent.role == "work":
            break
        if program_of(parent.process) in RANK_STARTERS:
            return not (parent.process.command or "").endswith((".batch]", ".extern]", ".interactive]"))
        parent = parent.parent
    return False


def _use(site: Site, node: Node, launched: bool) -> Use:
    """Queueing counts only for a busy rank: a sleeping one queues too, each time that it wakes on a crowded host."""
    if site.profiled:
        return Use(None, max((thread.cpu_seconds or 0 for thread in node.process.threads), default=None))
    if launched and not site.uses[node].known:
        return Use(None, node.process.cpu_seconds)  # ranks begin together, so their times compare
    return site.uses[node] if site.uses[node].latest >= 2 * site.limits.busy_share else got(node.process)


def _is_comparable(site: Site, node: Node) -> bool:
    """Not one that has just begun, is held up, or leaves the work to its children."""
    age = node.process.elapsed
    if age is None and (state_of(node) == "R" or site.uses[node].latest >= site.limits.busy_share):
        age = node.process.cpu_seconds
    young = age is not None and age < site.limits.young_seconds
    return not (young or state_of(node) in ("T", "t", "D") or any(child.role == "work" for child in node.children))


def _teams(workload: Workload) -> Iterator[tuple[bool, list[_Rank]]]:
    """Processes that should have the same work, and whether they are known to be ranks."""
    launched: dict[Hashable, list[tuple[Site, Node]]] = defaultdict(list)
    alike: dict[Hashable, list[tuple[Site, Node]]] = defaultdict(list)
    one_host = len(workload.sites) == 1
    for site in workload.sites:
        for node in site.programs:
            if site.profiled or (node.parent and _is_launched(node)):
                launched[program_of(node.process)].append((site, node))
            else:
                alike[node.process.command, one_host and node.ppid].append((site, node))
    for teams in (launched, alike):
        for team in (team for team in teams.values() if len(team) > 1):
            known = [
                _Rank(site, node, _use(site, node, teams is launched))
                for site, node in team
                if _is_comparable(site, node)
            ]
            for ranks in (
                [_without_guessed_leader(workload, known)] if teams is launched else _likely_teams(workload, known)
            ):
                if len(ranks) > 1 and all(rank.use.known and rank.timed == ranks[0].timed for rank in ranks):
                    ranks.sort(key=lambda rank: rank.use.latest, reverse=True)
                    yield teams is launched, ranks[: workload.cpus or None]  # those beyond the CPUs waste none


def _without_guessed_leader(workload: Workload, ranks: list[_Rank]) -> list[_Rank]:
    """Where parents are inferred, a first one that only waits may be the parent of the rest."""
    if len(ranks) < 3 or not all(rank.node.ppid_inferred for rank in ranks):
        return ranks
    first, *rest = sorted(ranks, key=lambda rank: rank.pid)
    return rest if _only_waits(workload, first, rest) else ranks


def _only_waits(workload: Workload, first: _Rank, rest: list[_Rank]) -> bool:
    return first.use.latest < workload.limits.busy_share <= min(rank.use.latest for rank in rest)


def _likely_teams(workload: Workload, namesakes: list[_Rank]) -> Iterator[list[_Rank]]:
    """Where no parent is known, only processes that began together are compared, and not the one that leads them."""
    if len(workload.sites) > 1 or all(rank.node.ppid and not rank.node.ppid_inferred for rank in namesakes):
        yield from [namesakes] if len(namesakes) >= _FEWEST_WITHOUT_LAUNCHER else []
        return
    runs: list[list[_Rank]] = []
    for rank in sorted(namesakes, key=lambda rank: rank.pid):
        last = runs[-1][-1] if runs else None
        if not last or rank.pid - last.pid > _WIDEST_PID_GAP or rank.node.process.start != last.node.process.start:
            runs.append([])
        runs[-1].append(rank)
    for first, *rest in (run for run in runs if len(run) > 2):
        gaps = [later.pid - earlier.pid for earlier, later in itertools.pairwise([first, *rest])]
        team = rest if _only_waits(workload, first, rest) or gaps[0] > 4 * max(gaps[1:]) else [first, *rest]
        in_a_row = max(gaps) == 1 and not is_runtime(first.node.process)
        if len(team) >= _FEWEST_WITHOUT_LAUNCHER - in_a_row:
            yield team


def _balance(workload: Workload, launched: bool, ranks: list[_Rank]) -> float | None:
    """The best of the figures that the listing allows, so that all must agree. None where the load is too light."""
    measured = launched and ranks[0].site.search and not workload.busy
    least = workload.limits.idle_share / 5 if measured else workload.limits.busy_share
    if ranks[0].timed:
        least = SHORTEST_PROFILE_SECONDS if ranks[0].site.profiled else _LEAST_LISTED_SECONDS
    if ranks[0].use.latest < least:
        return None
    life = balance([rank.use.life for rank in ranks]) or balance([rank.node.process.cpu_seconds for rank in ranks])
    return max(filter(None, (balance([rank.use.now for rank in ranks]), life)), default=None)


@workload_rule("processes.uneven-ranks", "Uneven ranks")
def uneven_ranks(workload: Workload) -> Iterator[Finding]:
    """Some processes of one parallel program use far more CPU than others, both now and since the start.

    Balance is their mean use divided by the largest: 1 is even. The run lasts as long as its busiest rank, and the
    others wait for it. Usual causes are an uneven split of the input, a step that only the first rank does, or more
    ranks than there are pieces of work.

    Split the work evenly, or use fewer ranks. Most MPI libraries spin while they wait, so ranks that look even may
    still be uneven; a profiler shows that.
    """
    if not workload.judged_by_cpu or workload.has_workers:
        return
    for launched, ranks in _teams(workload):
        figure = _balance(workload, launched, ranks)
        if figure is None or figure >= workload.limits.low_balance:
            continue
        first, last = ranks[0], ranks[-1]
        job = f" in {say_workload(workload)}" if workload.is_job else ""
        sites = list(dict.fromkeys(rank.site for rank in ranks))
        yield finding(
            workload,
            "rank_imbalance",
            "likely" if first.site.profiled else sureness(workload) if launched else "possible",
            f"The {len(ranks)} {'ranks' if launched else 'processes'} of {say_program(first.node)}"
            f"{job}{say_where(sites)} share the work unevenly: "
            f"the busiest uses {_say_use(first)}, and the least busy {_say_use(last)}.",
            detail=f"The busiest is {say_processes([first.node])}{say_where([first.site])}, and the least busy "
            f"{say_processes([last.node])}{say_where([last.site])}. Their balance, mean over maximum, is "
            f"{figure:.2f}, where 1 is even. The run lasts as long as its busiest process.{caveat(workload)}",
            sites=sites,
            lines=lines_of([rank.node for rank in (*ranks[:3], *ranks[-5:])]),
            fixes=(
                Fix(
                    "user",
                    "Split the input into equal pieces of work, or hand out small ones as processes become free.",
                ),
                Fix(
                    "user",
                    "If it cannot be split further, "
                    f"{say_count(max(round(figure * len(ranks)), 1), 'process', 'processes')} would do about as much.",
                ),
            ),
            wasted_core_hours=wasted(workload, workload.cpus and min(workload.cpus, len(ranks)) * (1 - figure)),
        )
        return


def _say_use(rank: _Rank) -> str:
    if rank.timed:
        return f"{say_duration(rank.use.latest)} of CPU"
    return f"{say_share(got(rank.node.process).latest)} of a CPU"
