"""Allocations that do little or no work."""

import math
from collections import Counter
from collections.abc import Iterator

from jobexplain.model.capture import Line
from jobexplain.model.findings import Finding, Fix
from jobexplain.processes.forest import Node
from jobexplain.processes.grouping import anything_stirs
from jobexplain.processes.programs import program_of
from jobexplain.processes.roles import MPI_LAUNCHERS
from jobexplain.processes.rules.advice import cancel, probe_steps, wait_channels
from jobexplain.processes.rules.judging import (
    caveat,
    finding,
    lines_of,
    say_held,
    say_processes,
    say_where,
    say_workload,
    sureness,
    wasted,
    workload_rule,
)
from jobexplain.processes.rules.starved import starved_on
from jobexplain.processes.usage import total
from jobexplain.processes.workload import Site, Workload, state_of
from jobexplain.text.phrases import say_duration, say_number
from jobexplain.text.values import parse_duration

_LONG_NAP_SECONDS = 300
_REAL_WORK_SECONDS = 10


def evidence_of(workload: Workload, sites: list[Site]) -> list[Line | None]:
    nodes = [node for site in sites for node in site.programs or site.work or site.nodes]
    held = workload.job.at("cpus") if workload.job and workload.job.cpus else None
    return [*lines_of(nodes[:8]), *(site.search.line for site in sites[:3] if site.search and not site.nodes), held]


def _nap_left(node: Node) -> float:
    argument = (node.process.command or "").partition(" ")[2]
    return (parse_duration(argument) or 0) - (node.process.elapsed or 0)


def _long_nap(workload: Workload) -> Node | None:
    """The `sleep` that a job does nothing but wait for. That shows at any age."""
    all_seen = not workload.unlisted_hosts and all(site.search and site.whole for site in workload.sites)
    if workload.programs or not workload.work or not all_seen:
        return None
    leaves = [
        node for site in workload.sites for node in site.nodes if not node.children and node.process.user != "root"
    ]
    if any(program_of(node.process) not in ("sleep", "srun") for node in leaves):
        return None
    return workload.work[0] if min(map(_nap_left, workload.work)) >= _LONG_NAP_SECONDS else None


def _is_a_computation(workload: Workload) -> bool:
    """Outside a job, most processes rightly sleep."""
    launched = any(program_of(node.process) in MPI_LAUNCHERS for site in workload.sites for node in site.nodes)
    worked = any((node.process.cpu_seconds or 0) >= _REAL_WORK_SECONDS for node in workload.programs)
    ranks = max(Counter(program_of(node.process) for node in workload.programs).values()) >= 3
    asked_about = len(workload.work) == 1 and (workload.age or 0) >= _LONG_NAP_SECONDS and not workload.sites[0].search
    return launched or worked or ranks or asked_about


def explained_otherwise(workload: Workload) -> bool:
    return workload.has_workers or any(site.in_state("Tt") or _is_held_back(site) for site in workload.sites)


def _is_held_back(site: Site) -> bool:
    """The probe counts waiting for a CPU as use; in a listing it looks like idleness."""
    all_runnable = site.idle_now and bool(site.programs) and all(state_of(node) == "R" for node in site.programs)
    return not site.search and (all_runnable or bool(starved_on(site)))


@workload_rule("processes.idle", "Idle allocation")
def idle(workload: Workload) -> Iterator[Finding]:
    """None of a job's processes uses the CPU to speak of.

    The job waits for something: a `sleep`, input that never comes, a lock, a licence, a rank that has died, or a user
    who has left an interactive session. Its CPUs are charged for and kept from others until it ends.

    Read the end of its output. If it is not meant to wait, cancel it.

    A job with GPUs is never called idle from its CPU time, and a program that has only just begun is not judged.
    """
    sites = workload.sites
    if not sites or not all(site.idle_now for site in sites) or workload.uses_gpus or not workload.running:
        return
    nap = _long_nap(workload)
    if (workload.young and not nap) or explained_otherwise(workload):
        return
    if workload.is_job:
        if all(site.whole for site in sites) and not (workload.unlisted_hosts and not workload.programs):
            yield _idle_finding(workload, nap)
    elif workload.programs and _is_a_computation(workload) and not anything_stirs(workload.snapshot):
        yield _idle_finding(workload, None)


def _idle_finding(workload: Workload, nap: Node | None) -> Finding:
    sites, name = workload.sites, say_workload(workload)
    always = all(site.idle for site in sites)
    holds = (
        f"{name} holds {say_held(workload.cpus)}{say_where(sites)} but"
        if workload.is_job
        else f"{name}{say_where(sites)}"
    )
    confidence = sureness(workload) if always and workload.is_job else "possible"
    if nap:
        title, confidence = f"{holds} does no work: all that it runs is `{(nap.process.command or '')[:40]}`.", "likely"
        left = _nap_left(nap)
        detail = f"Process {nap.process.pid} sleeps " + (
            "for ever." if left == math.inf else f"for another {say_duration(left)}."
        )
        detail += (
            " The job is too young to be judged by its CPU use, but nothing else is running." if workload.young else ""
        )
    elif not any(site.nodes for site in sites):
        title, confidence = f"{holds} has no process there.", "possible"
        detail = "So does a job that has just ended, or one made with `salloc` in which no step runs."
    else:
        title = f"{holds} {'does almost no work' if always else 'has stopped computing'}."
        detail = _say_use(workload) + (
            "" if always else " A short pause, for a checkpoint say, looks the same: look again in a minute."
        )
        detail += caveat(workload)
    site = next((site for site in sites if site.programs), None)
    return finding(
        workload,
        "job_idle",
        confidence,
        title,
        detail=detail
        + (" Left alone, it keeps what it holds until it ends or reaches its time limit." if workload.is_job else ""),
        sites=sites,
        lines=evidence_of(workload, sites),
        fixes=(not workload.unlisted_hosts and cancel(workload, "If it is not meant to wait"))
        or (Fix("user", "Read the end of its output for what it waits for."),),
        next=(
            *(wait_channels(site, site.programs) if site else ()),
            *(() if sites[0].search else probe_steps(workload)),
        ),
        wasted_core_hours=wasted(workload, workload.cpus) if always else None,
    )


def _say_use(workload: Workload) -> str:
    nodes = workload.work or [node for site in workload.sites for node in site.nodes]
    use = total(site.got for site in workload.sites)
    figures = [
        f"{say_number(round(100 * share, 1))}% {when}"
        for share, when in ((use.now, "now"), (use.life, "on average since the start"))
        if share is not None
    ]
    return f"It runs {say_processes(nodes)}. Of one CPU it uses {' and '.join(figures)}."
