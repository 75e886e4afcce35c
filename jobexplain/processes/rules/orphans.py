"""Processes whose launcher is gone."""

import re
from collections import Counter
from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix
from jobexplain.processes.forest import Node
from jobexplain.processes.grouping import anything_busy
from jobexplain.processes.programs import program_of
from jobexplain.processes.rules.advice import on_node
from jobexplain.processes.rules.judging import agree, finding, lines_of, say_processes, say_whose, select, workload_rule
from jobexplain.processes.workload import Site, Workload, state_of

# What mpirun starts on its way to the ranks, and never means to outlive it.
_GO_BETWEEN = re.compile(r"(?:\S*/)?(?:[sr]sh .{0,300}?\b(?:orted|prted|\w*pmi_proxy|PMI_\w+)|\w*pmi_proxy)\b")
# Programs that are only ever started by another one, to work for it.
_HELPER = re.compile(
    r"^ray::|--multiprocessing-fork|multiprocessing\.(?:spawn|forkserver)|\bloky\b|--(?:local[-_])?rank\b"
)


def _is_adopted(node: Node) -> bool:
    if node.ppid is None or node.ppid_inferred or state_of(node) == "Z":
        return False
    return node.ppid == 1 or (node.parent is not None and program_of(node.parent.process) == "systemd")


def _is_helper(node: Node) -> bool:
    return bool(_HELPER.search(node.process.command or ""))


def _orphans_on(site: Site, in_job: bool) -> list[Node]:
    """Outside a job, `nohup` and services leave processes under init too, so only the parts of one run count."""
    adopted = list(filter(_is_adopted, site.nodes))
    alike = Counter(node.process.command for node in adopted)
    return [
        node
        for node in adopted
        if _GO_BETWEEN.match(node.process.command or "")
        or (node.role == "work" and (in_job or alike[node.process.command] >= 2 or _is_helper(node)))
    ]


@workload_rule("processes.orphans", "Processes that lost their launcher")
def orphans(workload: Workload) -> Iterator[Finding]:
    """Processes have lost their parent and now belong to init, process 1.

    Ranks whose `mpirun` or script has died go on spinning or waiting, and nobody collects their results. If the
    scheduler loses track of them, they also slow the node's next job. End them, and start programs in the
    foreground, or end the script with `wait`.

    A helper that detached itself and sleeps is only a note. Outside a job, a lone process under init is normal.
    """
    by_site, nodes = select(workload, lambda site: _orphans_on(site, workload.is_job))
    if not nodes:
        return
    site, here = next(iter(by_site.items()))
    go_between = any(node.role == "launcher" for node in nodes)
    computing = any(
        site.uses[node].latest >= site.limits.idle_share for site, found in by_site.items() for node in found
    )
    lost = set(nodes)
    only_programs = bool(workload.programs) and lost.issuperset(workload.programs)
    serious = go_between or computing or (only_programs and (workload.is_job or not anything_busy(workload.snapshot)))
    yield finding(
        workload,
        "orphans",
        "likely" if workload.is_job or go_between else "possible",
        f"{say_processes(nodes)}{say_whose(workload, by_site)} {agree(len(nodes), 'is an orphan', 'are orphans')}: "
        f"the process that started {agree(len(nodes), 'it', 'them')} is gone.",
        severity="warning" if serious else "note",
        detail="Init has adopted what was left. "
        + (
            "Unless it was detached on purpose, its launcher has died, and nobody is waiting for the result."
            if serious
            else "It uses no CPU, so it is probably a helper that detached itself."
        ),
        sites=by_site,
        lines=lines_of(nodes),
        fixes=(
            Fix(
                "user",
                "If the run is over, end what is left of it. What is not saved is lost.",
                on_node(site, "kill {}", here),
            ),
            Fix(
                "user",
                "Start the program in the foreground, or end the script with `wait`, so that its parent outlives it.",
            ),
        )
        if serious
        else (),
    )
