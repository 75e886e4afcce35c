"""What all process rules share: one workload at a time, and the same way of naming it."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from jobexplain.model.capture import Line
from jobexplain.model.findings import Cause, Confidence, Finding, Severity
from jobexplain.model.rule import Rule, rule
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.processes.forest import Node
from jobexplain.processes.grouping import workloads
from jobexplain.processes.programs import is_runtime, program_of
from jobexplain.processes.workload import Site, Workload
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_count, say_duration, say_list, say_number

Check = Callable[[Workload], Iterable[Finding]]

_LONGEST_NAME = 40
_MOST_NAMED = 1000
_SCRIPT = re.compile(r"\S++ (?:-u )?(?:\S*/)?(\w[\w.-]{0,39})(?!\S)")


def workload_rule(code: str, name: str) -> Callable[[Check], Rule]:
    def make(check: Check) -> Rule:
        def over_all(snapshot: Snapshot) -> Iterator[Finding]:
            for workload in workloads(snapshot):
                yield from _judged(snapshot, check, workload)

        functools.update_wrapper(over_all, check)
        return rule(code, name)(over_all)

    return make


@derived
def _judged(snapshot: Snapshot, check: Check, workload: Workload) -> list[Finding]:
    """Kept, since the notes on health ask every other rule first."""
    return list(check(workload))


def select(workload: Workload, pick: Callable[[Site], list[Node]]) -> tuple[dict[Site, list[Node]], list[Node]]:
    """The picked processes, by site and all together."""
    by_site = {site: nodes for site in workload.sites if (nodes := pick(site))}
    return by_site, [node for nodes in by_site.values() for node in nodes]


def finding(
    workload: Workload,
    cause: Cause,
    confidence: Confidence,
    title: str,
    *,
    sites: Iterable[Site],
    lines: Iterable[Line | None],
    severity: Severity = "warning",
    **more: Any,
) -> Finding:
    more.setdefault("action", "none" if severity == "note" and cause != "unknown" else "user")
    return Finding(
        cause=cause,
        scheduler=workload.scheduler,
        job=workload.job_id,
        severity=severity,
        confidence=confidence,
        title=title[:1].upper() + title[1:],
        evidence=workload.snapshot.cite(*lines),
        hosts=tuple(dict.fromkeys(site.host for site in sites if site.host)),
        **more,
    )


def sureness(workload: Workload) -> Confidence:
    """Of a claim that too little is being done. The program may still be loading, or work on a node not seen."""
    return "possible" if workload.age is None or workload.starting or workload.unlisted_hosts else "likely"


def caveat(workload: Workload) -> str:
    if workload.unlisted_hosts:
        return f" Nothing is known of {fold(workload.unlisted_hosts)}, where it may well be at work."
    if not workload.starting or not workload.programs:
        return ""
    return f" It has run for only {say_duration(workload.age or 0)} and may still be starting up."


def wasted(workload: Workload, cpus: float | None) -> float | None:
    """Core hours, if that many CPUs have been unused all along."""
    return round(max(cpus, 0) * workload.held_for / 3600, 2) if cpus and workload.held_for else None


def lines_of(nodes: Sequence[Node]) -> list[Line]:
    return [node.process.line for node in nodes[:_MOST_NAMED]]


def say_workload(workload: Workload) -> str:
    """`job 27`; without a job, its main program."""
    if workload.is_job:
        return f"job {workload.job_id}" if workload.job_id else "the job"
    busy = [node for node in workload.busy if node.role == "work"]
    main = max(busy or workload.programs, key=lambda node: node.process.cpu_seconds or 0, default=None)
    if main and is_runtime(main.process) and (script := _SCRIPT.match(main.process.command or "")):
        return f"`{program_of(main.process)[:_LONGEST_NAME]} {script[1]}`"
    return say_program(main) if main else "the program"


def say_program(node: Node) -> str:
    name = program_of(node.process).replace("`", "'")[:_LONGEST_NAME]
    return f"`{name}`" if name and not name.startswith("<") else "the program"


def say_processes(nodes: Sequence[Node]) -> str:
    """`process 52 (solver)`, `3 xhpl processes (7, 8 and 9)`."""
    names = {say_program(node) for node in nodes[:_MOST_NAMED]}
    name = names.pop() if len(names) == 1 and "the program" not in names else ""
    pids = [str(node.process.pid) for node in nodes if node.process.pid is not None]
    if len(nodes) == 1:
        return f"process {pids[0]}{name and f' ({name})'}" if pids else name or "a process"
    return " ".join(filter(None, [f"{len(nodes):,}", name, "processes", f"({say_list(pids, 3)})" if pids else ""]))


def say_whose(workload: Workload, sites: Iterable[Site]) -> str:
    """` of job 27 on n[1-2]`, as far as either is known."""
    return (f" of {say_workload(workload)}" if workload.is_job else "") + say_where(sites)


def say_where(sites: Iterable[Site]) -> str:
    hosts = fold(site.host for site in sites if site.host)
    return f" on {hosts}" if hosts else ""


def say_cpus(cpus: float) -> str:
    """A measured use: `0.04`, `3.9`."""
    return say_number(round(cpus, 2 if cpus < 1 else 1))


def say_held(cpus: int | None) -> str:
    return say_count(cpus, "CPU") if cpus else "its allocation"


def agree(count: int, one: str, many: str) -> str:
    return one if count == 1 else many
