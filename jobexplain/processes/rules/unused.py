"""Jobs that work, but on only part of what they hold."""

import math
from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix
from jobexplain.processes.rules.advice import ask_for_fewer, match_threads
from jobexplain.processes.rules.idle import evidence_of, explained_otherwise
from jobexplain.processes.rules.judging import (
    agree,
    caveat,
    finding,
    say_cpus,
    say_held,
    say_processes,
    say_where,
    say_workload,
    sureness,
    wasted,
    workload_rule,
)
from jobexplain.processes.usage import total
from jobexplain.processes.workload import Site, Workload
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_count, say_share


def _idle_sites(workload: Workload) -> list[Site]:
    """The hosts that do nothing while another has work."""
    read = [site for site in workload.sites if site.whole]
    if workload.busy:
        return [site for site in read if site.idle]
    return [site for site in read if site.idle and not site.programs] if workload.programs else []


@workload_rule("processes.idle-nodes", "Nodes with no work")
def idle_nodes(workload: Workload) -> Iterator[Finding]:
    """A job holds several nodes, and on some of them nothing runs.

    A batch script runs on the first node only. A program reaches the others when `srun` or `mpirun` starts it there,
    and only if it was written for MPI or the like; threads never leave their node. The idle nodes are charged for and
    kept from others.

    Start the program with the launcher, or ask for one node.
    """
    if not workload.is_job or not workload.running or workload.young or workload.has_workers:
        return
    sites = [site for site in _idle_sites(workload) if not (workload.uses_gpus and site.work)]
    if not sites:
        return
    idle = set(sites)
    working = [site for site in workload.sites if site not in idle and site.nodes]
    count = len((workload.job and workload.job.hosts) or workload.sites)
    nothing = not any(site.work for site in sites)
    launcher = "srun" if workload.scheduler == "slurm" else "mpirun"
    yield finding(
        workload,
        "job_idle",
        sureness(workload),
        f"{say_workload(workload)} holds {say_count(count, 'node')} but works only{say_where(working)}: "
        f"{fold(site.host or 'another' for site in sites)} {agree(len(sites), 'is', 'are')} idle.",
        detail=(
            f"No program of the job runs there. A batch script runs on the first node only, and it takes `{launcher}` "
            "to start a program on the others. A job that is between two steps looks the same."
            if nothing
            else "The job's processes there use almost no CPU, so they were given no work or wait for the others."
        )
        + caveat(workload),
        sites=sites,
        lines=[*evidence_of(workload, sites), *evidence_of(workload, working)],
        fixes=(
            Fix(
                "user",
                f"If the program uses MPI, start it with `{launcher}` in the script. That applies to the next run.",
            ),
            Fix(
                "user",
                "If it does not, ask for one node next time. It runs as fast and costs less.",
                "#SBATCH --nodes=1" if workload.scheduler == "slurm" else None,
            ),
        ),
        wasted_core_hours=wasted(workload, sum(site.cpus or 0 for site in sites)),
    )


@workload_rule("processes.unused-cpus", "Most CPUs unused")
def unused_cpus(workload: Workload) -> Iterator[Finding]:
    """A job keeps only a small part of the CPUs that it holds busy, both now and on average.

    Asking for more CPUs does not make a program use them. It must be told how many threads to start, or be started
    once for each CPU by `srun` or `mpirun`. The unused CPUs are charged for, and made the job wait longer to start.

    Give the program the number of CPUs, or ask for fewer. CPUs that were taken for the sake of their memory, and the
    second hardware thread of a core, are good reasons to leave it as it is.
    """
    idle_hosts = set(_idle_sites(workload))
    sites = [site for site in workload.sites if site not in idle_hosts]
    held = sum(site.cpus or 0 for site in sites) if idle_hosts else workload.cpus
    if not held or not workload.judged_by_cpu or explained_otherwise(workload):
        return
    if all(site.idle_now for site in sites) or not all(site.whole and site.wanted.known for site in sites):
        return
    wanted = total(site.wanted for site in sites)
    if not workload.wastes(held, wanted):
        return
    use = total(site.got for site in sites)
    programs = [node for site in sites for node in site.programs]
    threads = sum(len(node.process.threads) or node.process.thread_count or 1 for node in programs)
    yield finding(
        workload,
        "job_idle",
        sureness(workload) if sites[0].search else "possible",
        f"{say_workload(workload)} uses only {say_cpus(use.higher)} of the {say_held(held)} that it "
        f"holds{say_where(sites)}.",
        detail=f"That is {say_share(use.higher / held)}, counting the higher of its present and its average use."
        + (
            f" It runs {say_processes(programs)} with {say_count(threads, 'thread')}."
            if programs and sites[0].search
            else ""
        )
        + " It will finish, but no sooner than it would with fewer CPUs."
        + caveat(workload),
        sites=sites,
        lines=evidence_of(workload, sites),
        fixes=(
            *_more_parallel(workload, held, threads, len(programs)),
            ask_for_fewer(workload, max(math.ceil(wanted.higher - 0.1), 1)),
        ),
        wasted_core_hours=wasted(workload, held - (wanted.life or wanted.higher)),
    )


def _more_parallel(workload: Workload, held: int, threads: int, processes: int) -> Iterator[Fix]:
    if threads >= held:
        yield Fix(
            "user",
            "It has threads enough, so they mostly wait: for files, the network or a lock. A profiler shows which.",
        )
        return
    yield match_threads(workload, "If the program uses threads, tell it how many CPUs it has.")
    if processes == 1:
        launcher = "srun" if workload.scheduler == "slurm" else "mpirun"
        yield Fix("user", f"If it uses MPI, start it with `{launcher}`; on its own it runs as one rank.")
