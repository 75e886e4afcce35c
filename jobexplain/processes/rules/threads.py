"""Uneven work among the threads of a process."""

from collections.abc import Iterator
from dataclasses import dataclass

from jobexplain.model.findings import Finding, Fix
from jobexplain.model.processes import Thread
from jobexplain.processes.balance import balance
from jobexplain.processes.forest import Node
from jobexplain.processes.grouping import anything_busy
from jobexplain.processes.programs import is_runtime
from jobexplain.processes.rules.advice import WATCH_THREADS, ask_for_fewer, probe_steps
from jobexplain.processes.rules.judging import (
    caveat,
    finding,
    lines_of,
    say_processes,
    say_whose,
    select,
    sureness,
    wasted,
    workload_rule,
)
from jobexplain.processes.usage import runnable, work_of
from jobexplain.processes.workload import SHORTEST_PROFILE_SECONDS, Site, Workload
from jobexplain.text.phrases import say_duration, say_share

# Shares of the busiest thread's time.
_DORMANT = 0.02
_HELPER = 0.2
_MOST_MPI_HELPERS = 4
_LEAST_SECONDS = 0.1
_UNMEASURED_SECONDS = 60


@dataclass(frozen=True)
class _Uneven:
    site: Site
    node: Node
    threads: list[Thread]  # the busiest first
    balance: float


def _seconds(thread: Thread) -> float:
    """A thread that the host keeps waiting has no less work than the others."""
    starved = thread.queued_percent_now is not None and runnable(thread) >= 0.5
    return (work_of(thread) or 0) + ((thread.queued_seconds or 0) if starved else 0)


def _kind(thread: Thread) -> str:
    return (thread.name or "").rstrip("0123456789")


def _workers(site: Site, node: Node, sharers: int) -> list[Thread]:
    """The threads that are there to compute, the busiest first. Only as many matter as the process has CPUs."""
    ranked = sorted(node.process.threads, key=_seconds, reverse=True)
    most = _seconds(ranked[0])
    peers = [thread for thread in ranked if _kind(thread) == _kind(ranked[0]) or _seconds(thread) >= _HELPER * most]
    awake = [thread for thread in peers if _seconds(thread) >= _DORMANT * most]
    if site.cpus:
        cpus = site.cpus // sharers
        if cpus <= 2:  # perhaps the two hardware threads of one core
            return [thread for thread in peers[:cpus] if _seconds(thread) >= _HELPER * most]
        # Sleepers are taken for workers if there is one thread for each CPU, or if most CPUs go unused.
        pool = len(peers) == cpus or (2 * len(peers) > cpus and len(awake) < cpus * site.limits.low_cpu_share)
        return (peers if pool else awake)[:cpus]
    if site.profiled:
        return awake
    if len(awake) == 1 and _is_a_pool(peers[1:]) and sharers == 1 and not is_runtime(node.process):
        return peers
    # The least busy one may only hand out the work.
    rest = balance([_seconds(thread) for thread in awake[:-1]]) or 0
    return awake[:-1] if rest >= site.limits.low_balance and _seconds(awake[-1]) < _HELPER * most else awake


def _is_a_pool(sleepers: list[Thread]) -> bool:
    """A pool is started at once. An MPI library starts its few helpers one by one, and they use no time."""
    ids = [thread.tid or 0 for thread in sleepers]
    return len(ids) >= 3 and (
        len(ids) > _MOST_MPI_HELPERS or max(ids) - min(ids) < len(ids) or all(map(_seconds, sleepers))
    )


def _can_be_judged(site: Site, node: Node) -> bool:
    process, limits = node.process, site.limits
    if len(process.threads) < 2 or process.main_thread_ambiguous:
        return False
    if any(thread.cpu_seconds is None for thread in process.threads):
        return all(thread.cpu_percent is not None for thread in process.threads) and node in site.busy
    most = max(thread.cpu_seconds or 0 for thread in process.threads)
    if site.profiled:
        return most >= SHORTEST_PROFILE_SECONDS
    if most < _LEAST_SECONDS or (most if process.elapsed is None else process.elapsed) < limits.young_seconds:
        return False
    use = site.uses[node]
    if site.search and site.cpus:
        # Light load shows imbalance as well as heavy load does, but not in a helper beside the real work.
        return use.latest >= (limits.busy_share if site.busy else limits.idle_share / 5)
    return use.latest >= limits.busy_share if use.known else most >= _UNMEASURED_SECONDS


def _uneven_on(site: Site) -> Iterator[_Uneven]:
    low = site.limits.low_balance
    sharers = len(site.busy) or len(site.programs) or 1
    for node in site.threaded:
        if not _can_be_judged(site, node):
            continue
        threads = _workers(site, node, sharers)
        figure = balance([_seconds(thread) for thread in threads])
        if figure is None or figure >= low:
            continue
        # A serial start leaves its mark on the totals long after the work has become even.
        now = [
            runnable(thread) if thread.queued_percent_now is not None else thread.cpu_percent_now for thread in threads
        ]
        if not (site.busy and (balance(now) or 0) >= low):
            yield _Uneven(site, node, threads, balance(list(map(work_of, threads))) or figure)


@workload_rule("processes.uneven-threads", "Uneven threads")
def uneven_threads(workload: Workload) -> Iterator[Finding]:
    """Some threads of a process have had far more CPU time than others.

    Balance is the mean time of the threads divided by the largest: 1 is even, and 0.25 means that one of four does
    everything. The run lasts as long as its busiest thread, while the other CPUs wait.

    Spread the work more evenly, as with `OMP_SCHEDULE=dynamic`, make the serial part parallel, or ask for fewer CPUs.

    A runtime's sleeping helper threads are left out, and so are GPU jobs. Threads that spin while they wait hide
    imbalance; `OMP_WAIT_POLICY=passive` brings it out.
    """
    if not workload.judged_by_cpu:
        return
    found = sorted(
        (uneven for site in workload.sites for uneven in _uneven_on(site)), key=lambda uneven: uneven.balance
    )
    if not found:
        return
    worst = found[0]
    times = [work_of(thread) or 0 for thread in worst.threads]
    say_work = say_duration if worst.threads[0].cpu_seconds is not None else _say_percent
    measured = sureness(workload) if worst.site.search and worst.site.cpus else "possible"
    yield finding(
        workload,
        "thread_imbalance",
        "likely" if worst.site.profiled else measured,
        f"In {say_processes([worst.node])}{say_whose(workload, [worst.site])}, {_say_split(times)}.",
        detail=f"Thread {worst.threads[0].tid} has had {say_work(max(times))} of CPU and the least busy "
        f"{say_work(min(times))}. Their balance, mean over maximum, is {worst.balance:.2f}, where 1 is even. "
        "The run lasts as long as its busiest thread."
        + (f" The same holds for {say_processes([uneven.node for uneven in found[1:]])}." if found[1:] else "")
        + caveat(workload),
        sites=[uneven.site for uneven in found],
        lines=[
            worst.threads[0].line,
            *(thread.line for thread in worst.threads[1:][-5:]),
            *lines_of([u.node for u in found[:5]]),
        ],
        fixes=(
            Fix(
                "user",
                "Spread the work more evenly. OpenMP loops with `schedule(runtime)` obey this in the next run, at a "
                "small cost for each chunk.",
                "export OMP_SCHEDULE=dynamic",
            ),
            ask_for_fewer(workload, max(round(sum(times) / max(times)), 1)),
        ),
        wasted_core_hours=wasted(workload, sum(len(u.threads) * (1 - u.balance) for u in found))
        if worst.site.cpus
        else None,
    )


def _say_percent(percent: float) -> str:
    return say_share(percent / 100)


def _say_split(times: list[float]) -> str:
    working = [time for time in times if time >= _HELPER * max(times)]
    if 2 * len(working) > len(times):  # that most threads do most of the work would not sound uneven
        ratio = max(times) * len(times) / sum(times)
        return f"the busiest of {len(times)} threads works {ratio:.1f} times as much as the average"
    who = f"one thread of {len(times)} does" if len(working) == 1 else f"{len(working)} threads of {len(times)} do"
    return f"{who} {say_share(sum(working) / sum(times))} of the work"


@workload_rule("processes.ambiguous-main-thread", "Thread times that cannot be trusted")
def ambiguous_main_thread(workload: Workload) -> Iterator[Finding]:
    """In a thread listing, the main thread has at least as much CPU time as all the others together.

    Some versions of `ps`, procps 4.0.2 among them, give the main thread's row the time of the whole process. Even
    threads then look uneven, and the listing cannot show which it is.

    The probe and `top -H` give each thread its own time.
    """
    sites, nodes = select(workload, lambda site: [n for n in site.threaded if n.process.main_thread_ambiguous])
    if nodes and (workload.is_job or workload.busy or not anything_busy(workload.snapshot)):
        yield finding(
            workload,
            "unknown",
            "possible",
            f"This listing is ambiguous: it cannot show whether the threads of {say_processes(nodes)}"
            f"{say_whose(workload, sites)} share the work evenly.",
            severity="note",
            detail="The main thread's row has at least the time of all other threads together. Either it does most of "
            "the work, or `ps` has put the whole process's time on that row, as procps 4.0.2 does.",
            sites=sites,
            lines=[thread.line for thread in nodes[0].process.threads[:6]],
            next=(*probe_steps(workload), WATCH_THREADS),
        )
