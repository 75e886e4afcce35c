"""Runnable processes that get only part of a CPU."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix
from jobexplain.model.processes import Thread
from jobexplain.processes.forest import Node
from jobexplain.processes.programs import program_of
from jobexplain.processes.rules.advice import match_threads, on_node, probe_steps
from jobexplain.processes.rules.crowding import crowds_itself
from jobexplain.processes.rules.judging import (
    finding,
    lines_of,
    say_cpus,
    say_processes,
    say_where,
    say_whose,
    say_workload,
    workload_rule,
)
from jobexplain.processes.usage import as_thread
from jobexplain.processes.workload import Site, Workload, state_of
from jobexplain.text.phrases import say_list, say_number, say_share

_NEARLY_A_CPU = 0.9
_NO_IDLE_PERCENT = 5
_LEAST_SECONDS = 2  # of CPU time; until then its share is that of starting
_OVER_ONE_CPU = 1.05


def starved_on(site: Site) -> list[tuple[Node, Thread, float]]:
    """Runnable threads that get only part of a CPU, with that part. It must be the rule among them."""
    if site.waits_for_io:
        return []
    ready = [(node, thread, _share(site, node, thread)) for node, thread in site.ready]
    measured = [(node, thread, share) for node, thread, share in ready if share is not None]
    most = (_NEARLY_A_CPU if site.search else 1) / site.limits.crowded_ratio
    starved = [entry for entry in measured if 0 < entry[2] < most]
    shares = [share for _, _, share in starved]
    if len(starved) >= max(2, 0.75 * len(measured)) and _fill_a_cpu(site, shares) and not _keep_pace(site, starved):
        return starved
    return _taking_turns(site)


def _keep_pace(site: Site, starved: list[tuple[Node, Thread, float]]) -> bool:
    """Whether they may rather be waiting for data: as parts of a pipe, or among peers that mostly sleep."""
    if site.search:
        return False
    programs = Counter(program_of(node.process) for node, _, _ in starved)
    sleepers = [node for node in site.busy if state_of(node) == "S" and not node.process.threads]
    return (
        (max(programs.values()) < 2 and not site.load)
        or sum(program_of(node.process) in programs for node in sleepers) > len(starved)
        or max(site.uses[node].latest for node in site.work) > 3 * sum(share for _, _, share in starved)
    )


def _fill_a_cpu(site: Site, shares: list[float]) -> bool:
    """Less is only brief wakings. Some rows of a like crowd show it if all are runnable, or by top's summary."""
    count: float = len(shares)
    if site.listings[-1].partial and max(shares) <= 1.5 * min(shares):
        if site.load:
            count = max(count, min(site.load.runnable or 0, site.load.load_average or 0))
        elif count >= len(site.work) and min(shares) >= (
            site.limits.idle_share if count > 3 else site.limits.busy_share
        ):
            return True
    return count * sum(shares) / len(shares) >= _NEARLY_A_CPU


def _taking_turns(site: Site) -> list[tuple[Node, Thread, float]]:
    """Where the CPU that each last ran on is given: half of the work is in groups that just fill one CPU."""
    if site.search or not any(node.process.processor is not None for node in site.work[:1]):
        return []
    by_cpu = defaultdict(list)
    queued = Counter(thread.processor for _, thread in site.ready)
    for node in site.work:
        for thread in node.process.threads or [as_thread(node.process)]:
            share = (thread.cpu_percent_now or thread.cpu_percent or 0) / 100
            if not site.uses[node].known and queued[thread.processor]:
                share = 1 / queued[thread.processor]
            if share >= site.limits.idle_share and (thread.state or "R").startswith("R"):
                by_cpu[thread.processor].append((node, thread, share))
    full = (group for group in by_cpu.values() if _NEARLY_A_CPU <= sum(share for _, _, share in group) <= 1.1)
    starved = [entry for group in full for entry in group if entry[2] < _NEARLY_A_CPU / site.limits.crowded_ratio]
    return starved if len(starved) >= max(2, 0.5 * sum(map(len, by_cpu.values()))) else []


def _share(site: Site, node: Node, thread: Thread) -> float | None:
    just_begun = node.process.cpu_seconds is not None and node.process.cpu_seconds < _LEAST_SECONDS
    if just_begun and not (site.load or site.search):
        return None
    if thread.cpu_percent_now is not None:
        return thread.cpu_percent_now / 100
    return site.uses[node].life if len(node.process.threads) < 2 else None


@workload_rule("processes.short-of-cpu", "Runnable, but short of CPU")
def short_of_cpu(workload: Workload) -> Iterator[Finding]:
    """Processes are ready to run, and yet each gets only part of a CPU.

    If the node has no idle time, it runs more threads than it has cores. If it has, the processes are confined to a
    few cores, by the job's allocation or by a binding.

    Start fewer processes or threads, or ask for more CPUs. Where the probe shows that a job keeps within its own CPUs
    and is still kept waiting, something else crowds the node; that is a note for its administrators.
    """
    found = {site: starved for site in workload.sites if not crowds_itself(site) and (starved := starved_on(site))}
    if not found:
        return
    site, starved = next(iter(found.items()))
    nodes = list(dict.fromkeys(node for node, _, _ in starved))
    who = say_processes(nodes) if len(nodes) == len(starved) else f"{len(starved)} threads of {say_processes(nodes)}"
    shares = [share for _, _, share in starved]
    each = say_share(sum(shares) / len(shares))
    title = f"{who}{say_whose(workload, [site])} are ready to run but get only about {each} of a CPU each"
    lines = [*(thread.line for _, thread, _ in starved[:10]), site.load.line if site.load else None]
    if site.search:
        detail = "It runs about as many threads as it has CPUs, so other work must be using them too."
        yield finding(
            workload,
            "oversubscribed",
            "likely",
            f"{title}, since the node is crowded.",
            severity="note",
            action="admin",
            detail=detail,
            sites=found,
            lines=lines,
        )
        return
    reason, detail = _why_short(site)
    cores = Counter(thread.processor for _, thread, _ in starved if thread.processor is not None)
    if shared := [str(core) for core, count in cores.items() if count > 1]:
        detail += (
            f" More than one of them last ran on {'CPU' if len(shared) == 1 else 'each of CPUs'} {say_list(shared)}."
        )
    yield finding(
        workload,
        "oversubscribed",
        "likely" if site.load or shared else "possible",
        f"{title}{reason}.",
        detail=f"Together they get {say_cpus(sum(shares))} CPUs. {detail}",
        sites=found,
        lines=lines,
        fixes=(
            Fix(
                "user",
                "Start no more processes than the job has CPUs, or ask for one CPU for each. `nproc`, run in the job, "
                "prints how many it has.",
            ),
            match_threads(workload, "Keep libraries from starting threads of their own in each process."),
            Fix("user", "See which CPUs they are bound to.", on_node(site, "taskset -cp {}", nodes[:1])),
        ),
        next=probe_steps(workload),
    )


def _why_short(site: Site) -> tuple[str, str]:
    load = site.load
    if load is None or load.idle_percent is None:
        return "", "Either the node is crowded, or they are bound to the same few cores."
    running = f", with {load.runnable} tasks running" if load.runnable else ""
    if load.idle_percent < _NO_IDLE_PERCENT:
        return ", since the node runs more than it has cores for", f"The node has no idle time left{running}."
    detail = f"The node is {say_number(load.idle_percent)}% idle{running}, so it has cores that they may not use."
    return ", since they are confined to too few cores", detail


def _cores_in_use(site: Site) -> float | None:
    """On a node with no idle time, the processes' use adds up to its cores."""
    load = site.load
    if load is None or load.idle_percent is None or load.idle_percent >= _NO_IDLE_PERCENT or site.waits_for_io:
        return None
    if load.cpus:
        return load.cpus
    rows = site.listings[-1].processes
    percents = [process.cpu_percent_now or 0 for process in rows]
    if site.whole:
        return sum(percents) / 100
    if any(state_of(node) != "R" for node in site.busy):
        return None  # the summary counts a process as running only if its main thread is
    # top puts the busiest first, so no running process below the cut uses more than the last one shown.
    unlisted = None if load.runnable is None else max(load.runnable - sum(row.state == "R" for row in rows), 0)
    return None if unlisted is None else (sum(percents) + unlisted * min(percents)) / 100


@workload_rule("processes.overloaded-node", "Load far above the cores")
def overloaded_node(workload: Workload) -> Iterator[Finding]:
    """A node has no idle time, and its load average is at least twice the number of its cores.

    The load counts every thread that runs or waits to. So the processes, however busy they look, have started far more
    threads than can run, and these spend their time taking turns.

    Set `OMP_NUM_THREADS` so that processes times threads is no more than the cores.
    """
    for site in workload.sites:
        threaded = [node for node in site.busy if site.uses[node].latest > _OVER_ONE_CPU]
        cores = _cores_in_use(site) if threaded else None
        if not cores or not site.load or (site.load.load_average or 0) < 2 * cores:
            continue
        listed = sum(process.cpu_percent_now or 0 for process in site.listings[-1].processes) / 100
        if site.got.latest < listed / 3 or crowds_itself(site) or starved_on(site):
            continue
        yield finding(
            workload,
            "oversubscribed",
            "likely" if site.whole or site.capacity else "possible",
            f"About {site.load.load_average:.0f} threads compete for about {cores:.0f} cores{say_where([site])}, "
            f"and {say_workload(workload)} takes {'' if site.whole else 'at least '}{site.got.latest:.0f} of these.",
            detail="The first figure is the load average. The node has no idle time, and the threads come from "
            f"{say_processes(threaded)}. The run will finish, but late.",
            sites=[site],
            lines=[site.load.line, *lines_of(threaded)],
            fixes=(match_threads(workload, "Limit the threads of each process."),),
        )
        return
