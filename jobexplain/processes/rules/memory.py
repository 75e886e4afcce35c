"""Memory near a job's limit."""

import math
from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix
from jobexplain.processes.rules.judging import finding, lines_of, say_processes, say_where, say_workload, workload_rule
from jobexplain.processes.workload import Site, Workload
from jobexplain.text.phrases import say_share, say_size

_HEADROOM = 1.25


def _resident(site: Site) -> list[int]:
    return [node.process.memory or 0 for node in site.work]


@workload_rule("processes.memory-near-limit", "Memory near the limit")
def memory_near_limit(workload: Workload) -> Iterator[Finding]:
    """A job's processes hold nearly all the memory that the job may use on a node.

    If they grow further, the kernel or the scheduler kills one, and the run is lost. A running job's limit cannot be
    raised, so save a checkpoint if the program can, and ask for more next time.

    Resident sizes count shared pages once for each process. So when they add up to more than the limit and the job
    still runs, this is only a note.
    """
    near = [
        site
        for site in workload.sites
        if site.memory and sum(_resident(site)) >= site.memory * site.limits.high_memory_share
    ]
    if not near or not workload.running:
        return
    site = max(near, key=lambda site: sum(_resident(site)) / (site.memory or 1))
    used, limit = sum(_resident(site)), site.memory or 1
    largest = sorted(site.work, key=lambda node: node.process.memory or 0, reverse=True)
    alone = max(_resident(site)) >= limit * site.limits.high_memory_share
    wanted = math.ceil(used * _HEADROOM / 2**20)
    serious = alone or used <= limit
    yield finding(
        workload,
        "out_of_memory",
        "likely" if alone else "possible",
        f"{say_workload(workload)} uses {say_size(used)} of memory{say_where([site])}, {say_share(used / limit)} of "
        "the "
        f"{say_size(limit)} that it asked for"
        + (", and may soon be killed." if serious else ", if none of it is shared."),
        severity="warning" if serious else "note",
        detail=f"The largest is {say_processes(largest[:1])}, with {say_size(largest[0].process.memory or 0)}. "
        + ("" if alone else "Pages that processes share are counted once for each, so the true total may be lower. ")
        + "Nothing happens as long as it stops growing.",
        sites=near,
        lines=[*lines_of(largest[:6]), workload.job.at("memory") if workload.job else None],
        fixes=(
            Fix(
                "user",
                f"Ask for {say_size(wanted * 2**20)} on each node next time, a quarter more than it uses now. A larger "
                "request may wait longer.",
                f"#SBATCH --mem={wanted}M" if workload.scheduler == "slurm" else None,
            ),
        )
        if serious
        else (),
    )
