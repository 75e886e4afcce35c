"""More runnable threads than there are CPUs to run them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from jobexplain.model.findings import Finding, Fix
from jobexplain.model.processes import Thread
from jobexplain.processes.forest import Node
from jobexplain.processes.rules.advice import match_threads, on_node
from jobexplain.processes.rules.judging import (
    finding,
    say_processes,
    say_where,
    say_whose,
    say_workload,
    workload_rule,
)
from jobexplain.processes.usage import runnable
from jobexplain.processes.workload import Site, Workload
from jobexplain.text.phrases import say_count, say_share

_CPU_RANGE = re.compile(r"(\d{1,5})(?:-(\d{1,5}))?")
_CPU_LIST = re.compile(r"\d[\d,-]*+")


@dataclass(frozen=True)
class _Crowd:
    """Threads that compete for the same CPUs."""

    site: Site
    threads: list[tuple[Node, Thread]]
    cpus: int

    @property
    def too_many(self) -> bool:
        demand = sum(runnable(thread) for _, thread in self.threads)
        return len(self.threads) > self.cpus > 0 and demand >= self.cpus * self.site.limits.crowded_ratio

    @property
    def nodes(self) -> list[Node]:
        return list(dict.fromkeys(node for node, _ in self.threads))


def _pinned(site: Site) -> list[tuple[str, _Crowd]]:
    """Crowds that are bound to fewer CPUs than the job could use here."""
    within = min(filter(None, (site.cpus, site.capacity)), default=None)
    if not within:
        return []
    by_cpus: dict[str, list[tuple[Node, Thread]]] = defaultdict(list)
    for node, thread in site.ready:
        if thread.allowed_cpus and _CPU_LIST.fullmatch(thread.allowed_cpus):
            by_cpus[thread.allowed_cpus].append((node, thread))
    crowds = {cpus: _Crowd(site, threads, _count_cpus(cpus)) for cpus, threads in by_cpus.items()}
    narrow = {cpus: crowd for cpus, crowd in crowds.items() if crowd.cpus < within}
    if sum(crowd.cpus for crowd in narrow.values()) >= within:
        return []  # all CPUs are in use, so there are simply too many threads
    return [(cpus, crowd) for cpus, crowd in narrow.items() if crowd.too_many]


def _count_cpus(cpus: str) -> int:
    return sum(abs(int(last or first) - int(first)) + 1 for first, last in _CPU_RANGE.findall(cpus))


@workload_rule("processes.same-cores", "Pinned to the same cores")
def same_cores(workload: Workload) -> Iterator[Finding]:
    """Several busy ranks or threads are bound to the same few CPUs, while others that the job could use stand empty.

    They take turns, so each runs at a fraction of its speed. It happens when several `mpirun` commands each bind from
    the first core, when a rank's threads inherit a binding to one core, or when `taskset` or `OMP_PLACES` is the same
    for every rank.

    Give each rank as many CPUs as it has threads, and let one launcher do the binding.
    """
    found = [pinned for site in workload.sites for pinned in _pinned(site)]
    if not found:
        return
    cpus, crowd = max(found, key=lambda pinned: len(pinned[1].threads) / pinned[1].cpus)
    nodes, site = crowd.nodes, crowd.site
    who = say_processes(nodes)
    if len(crowd.threads) > len(nodes):
        who = f"{len(crowd.threads)} busy threads of {who}"
    each = -(-len(crowd.threads) // len(nodes))
    launch = (
        f"srun --cpus-per-task={each} --cpu-bind=cores" if workload.scheduler == "slurm" else "mpirun --bind-to none"
    )
    yield finding(
        workload,
        "oversubscribed",
        "likely",
        f"{who}{say_whose(workload, [site])} are all pinned to {'CPU' if crowd.cpus == 1 else 'CPUs'} {cpus} and must "
        "take turns.",
        detail=f"That leaves each at most {say_share(crowd.cpus / len(crowd.threads))} of a CPU, although "
        + (f"the job holds {site.cpus} there." if site.cpus else "the node has more.")
        + " The binding stays for as long as they run.",
        sites=[crowd.site for _, crowd in found],
        lines=[thread.line for _, thread in crowd.threads[:12]],
        fixes=(
            Fix(
                "user",
                f"In the next run, start the program with `{launch}`, and take out any `taskset`, `numactl` or "
                "`OMP_PLACES` that names the same CPUs for every rank.",
            ),
            Fix(
                "user",
                "See the binding. `taskset -acp CPUS PID` widens it in the running job, at no cost.",
                on_node(site, "taskset -acp {}", nodes[:1]),
            ),
        ),
    )


def _crowd_on(site: Site) -> _Crowd | None:
    cpus = site.cpus or site.capacity
    return crowd if cpus and (crowd := _Crowd(site, site.ready, cpus)).too_many and not _pinned(site) else None


def crowds_itself(site: Site) -> bool:
    return bool(_pinned(site) or _crowd_on(site))


@workload_rule("processes.too-many-threads", "More runnable threads than CPUs")
def too_many_threads(workload: Workload) -> Iterator[Finding]:
    """More threads are ready to run than the job has CPUs.

    They take turns, and threads that wait for each other by spinning then waste most of their turn, so the run can be
    many times slower than with fewer threads. Usually each process starts one thread for every core of the node, as
    OpenMP, MKL and OpenBLAS do unless they are told otherwise.

    Set `OMP_NUM_THREADS`, or ask for as many CPUs as there are threads.
    """
    crowds = [crowd for site in workload.sites if (crowd := _crowd_on(site))]
    if not crowds or workload.young:
        return
    crowd = max(crowds, key=lambda crowd: len(crowd.threads) / crowd.cpus)
    site, nodes, count = crowd.site, crowd.nodes, len(crowd.threads)
    fewer = Fix(
        "user",
        f"Start only {say_count(crowd.cpus, 'process', 'processes')} at a time there. Each then runs at full speed.",
    )
    tasks = (
        f"--ntasks=1 --cpus-per-task={count}"
        if len(nodes) == 1 or count == len(nodes)
        else f"--cpus-per-task={-(-count // len(nodes))}"
    )
    yield finding(
        workload,
        "oversubscribed",
        "likely" if site.search else "possible",
        f"{say_workload(workload)} runs {count} busy "
        f"{'threads' if count > len(nodes) else 'processes'}{say_where([site])} "
        f"but has only {say_count(crowd.cpus, 'CPU')} for them.",
        detail=f"The load comes from {say_processes(nodes)}. Threads that outnumber their CPUs take turns, or take "
        "CPUs from other jobs where the node does not confine them. It will finish, but late.",
        sites=[crowd.site for crowd in crowds],
        lines=[
            *(thread.line for _, thread in crowd.threads[:10]),
            workload.job.at("cpus") if workload.job and site.cpus else None,
        ],
        fixes=(
            match_threads(workload, "Limit the threads of each process.") if count > len(nodes) else fewer,
            Fix(
                "user",
                f"Or ask for {count} CPUs there next time, which may wait longer to start.",
                f"#SBATCH {tasks}" if workload.scheduler == "slurm" and len(workload.sites) == 1 else None,
            ),
        ),
    )
