"""What is said of a workload in which no rule finds trouble."""

from collections.abc import Iterator

from jobexplain.model.findings import Finding, Step
from jobexplain.model.jobs import Job
from jobexplain.model.processes import Gpu
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.processes.balance import balance
from jobexplain.processes.grouping import workloads
from jobexplain.processes.programs import program_of
from jobexplain.processes.roles import RANK_STARTERS
from jobexplain.processes.rules.advice import WATCH_THREADS, probe_steps
from jobexplain.processes.rules.gpus import WATCH_GPUS, gpu_use
from jobexplain.processes.rules.judging import (
    agree,
    finding,
    lines_of,
    say_cpus,
    say_held,
    say_program,
    say_where,
    say_workload,
)
from jobexplain.processes.rules.trouble import TROUBLE
from jobexplain.processes.usage import got, total, work_of
from jobexplain.processes.workload import SHORTEST_PROFILE_SECONDS, Workload
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_count, say_duration, say_list, say_number

_WORKING_THREAD = 0.2  # of the busiest one's time
_ASLEEP = ("S", "S+", "SN")  # with no `l`, for other threads that may run
_WHOLE_CPU = 0.85
_SEVERAL_CPUS = 1.5


def _untroubled(snapshot: Snapshot) -> list[Workload]:
    found = (finding for check in TROUBLE for finding in check(snapshot))
    troubled = {(f.scheduler, f.job) for f in found if f.severity != "note" or f.cause == "unknown"}
    candidates = (workload for workload in workloads(snapshot) if workload.sites and workload.running)
    return [workload for workload in candidates if (workload.scheduler, workload.job_id) not in troubled]


def _is_working(workload: Workload) -> bool:
    sites = workload.sites
    if workload.has_gpus:
        uses = [gpu_use(site) for site in sites]
        return all(use.working and not use.unused and all(gpu.busy_percent for gpu in use.working) for use in uses)
    if all(site.profiled for site in sites):
        times = (thread.cpu_seconds or 0 for node in workload.work for thread in node.process.threads)
        return max(times, default=0) >= SHORTEST_PROFILE_SECONDS
    wanted = total(site.wanted for site in sites)
    if workload.cpus and workload.wastes(workload.cpus, wanted):
        return False
    fill = wanted.latest / workload.cpus if workload.cpus else 0
    if workload.young and not workload.limits.low_balance <= fill < workload.limits.crowded_ratio:
        return False
    return (
        bool(workload.busy)
        and not (_only_launchers_spin(workload) or _busy_only_on_average(workload))
        and all(site.busy or not site.search for site in sites)
    )


def _busy_only_on_average(workload: Workload) -> bool:
    """ps gives the average of a process's life, which stays high long after a run has hung."""
    asleep = (
        n.process.state in _ASLEEP and n.process.cpu_percent_now is None and not n.children for n in workload.busy
    )
    return len(workload.busy) > 1 and all(asleep)


def _only_launchers_spin(workload: Workload) -> bool:
    """They also count their ended children's time, which is real work."""
    spinning = (program_of(n.process) in RANK_STARTERS and not n.process.reaped_seconds for n in workload.busy)
    return bool(workload.busy) and all(spinning)


@rule("processes.healthy", "Working normally")
def healthy(snapshot: Snapshot) -> Iterator[Finding]:
    """The processes or the GPUs are busy, and no rule finds them uneven, crowded or stuck.

    That shows that the job computes, not that it gets anywhere: ranks that spin in a deadlock look just as busy. If
    its output has stopped growing, look at it with a debugger or a profiler.
    """
    for workload in filter(_is_working, _untroubled(snapshot)):
        sites = workload.sites
        gpus = [gpu for site in sites if site.gpus for gpu in gpu_use(site).working]
        what, detail = _say_gpu_work(gpus) if gpus else _say_cpu_work(workload)
        measured = gpus or any(site.wanted.known or site.profiled for site in sites)
        unlisted = f" Nothing is known of {fold(workload.unlisted_hosts)}." if workload.unlisted_hosts else ""
        yield finding(
            workload,
            "healthy",
            "likely" if measured and not unlisted else "possible",
            f"{say_workload(workload)} is working normally{say_where(sites)}: {what}.",
            severity="note",
            detail=f"{detail}{unlisted} Busy is no proof of progress: a deadlock that spins looks the same.".lstrip(),
            sites=sites,
            lines=[*(gpu.line for gpu in gpus[:8]), *lines_of(workload.busy or workload.work)],
        )


def _say_gpu_work(gpus: list[Gpu]) -> tuple[str, str]:
    figures = say_list(f"{say_number(gpu.busy_percent or 0)}% on GPU {gpu.index}" for gpu in gpus)
    return f"{say_count(len(gpus), 'GPU')} {agree(len(gpus), 'is', 'are')} busy", f"Their use is {figures}."


def _say_cpu_work(workload: Workload) -> tuple[str, str]:
    nodes = workload.busy or workload.work
    times = [time for node in nodes for time in list(map(work_of, node.process.threads)) or [node.process.cpu_seconds]]
    most = max((time or 0 for time in times), default=0)
    working = [time for time in times if time is None or time >= _WORKING_THREAD * most]
    what = say_count(len(nodes), "process", "processes")
    if len(working) > len(nodes):
        what = f"{len(working):,} threads in {what}"
    figure = balance(working) if len(working) > 1 else None
    even = figure is not None and figure >= workload.limits.low_balance
    use = total(site.got for site in workload.sites)
    parts = [f"The balance of their CPU times, mean over maximum, is {figure:.3f}, where 1 is even."] if even else []
    if use.known and workload.cpus:
        parts.insert(0, f"It uses {say_cpus(use.latest)} of its {say_held(workload.cpus)}.")
    elif use.known:
        parts.insert(0, f"It uses {say_count(round(use.latest, 1), 'CPU')}.")
    if (queued := total(site.wanted for site in workload.sites).latest - use.latest) >= 0.5:
        parts.insert(1, f"It was ready to use {say_cpus(queued)} more, but the node had none free.")
    if len(nodes) == len(working) == 1 and (own := got(nodes[0].process).latest) >= _WHOLE_CPU:
        cpus = f"{say_cpus(own)} CPUs" if own >= _SEVERAL_CPUS else "one CPU"
        return f"{what} keeps {cpus} busy", " ".join(parts)
    verb = agree(max(len(working), len(nodes)), "is", "are")
    return f"{what} {verb} {'evenly ' if even else ''}busy", " ".join(parts)


@rule("processes.too-young", "Too young to judge")
def too_young(snapshot: Snapshot) -> Iterator[Finding]:
    """The job's program began only moments ago.

    A program that loads libraries and reads its input uses little CPU, on one thread, and would look idle or uneven.
    So its use of the CPU is not judged yet. Ask again in a minute.
    """
    for workload in _untroubled(snapshot):
        if workload.young and workload.is_job and not _is_working(workload):
            yield finding(
                workload,
                "unknown",
                "certain",
                f"{say_workload(workload)} is too young to judge: its program has run for only "
                f"{say_duration(workload.age or 0)}.",
                severity="note",
                action="wait",
                detail=f"CPU use is judged from {say_duration(workload.limits.young_seconds)} on, since a program that "
                "is still starting looks idle. Ask again in a minute.",
                sites=workload.sites,
                lines=lines_of(workload.work),
                next=_more_to_see(workload),
            )


@rule("processes.inconclusive", "Not enough to judge")
def inconclusive(snapshot: Snapshot) -> Iterator[Finding]:
    """The processes were read, and they show neither trouble nor clear work.

    The listing may lack CPU figures, as a process tree does, or may leave processes out. Or the job has GPUs whose use
    was not seen, and its CPU time alone says nothing.

    The probe gives each thread's present use, and reads `nvidia-smi` where the node has it.
    """
    untroubled = _untroubled(snapshot)
    undecided = [workload for workload in untroubled if not _is_working(workload)]
    jobs = [workload for workload in undecided if workload.is_job and not workload.young]
    # Processes outside any job are worth a word only when nothing else is said.
    alone = (
        len(undecided) == len(workloads(snapshot)) and not snapshot.all(Job) and not any(w.is_job for w in undecided)
    )
    for workload in sorted(undecided, key=lambda workload: -len(workload.work))[:1] if alone else jobs:
        yield finding(
            workload,
            "unknown",
            "possible",
            f"It is not clear whether {say_workload(workload)} works well{say_where(workload.sites)}: "
            f"{_what_is_missing(workload)}.",
            severity="note",
            detail="No process is seen to be stuck, but that alone is no sign of health.",
            sites=workload.sites,
            lines=lines_of(workload.work or workload.sites[0].nodes) or [gpu.line for gpu in workload.sites[0].gpus],
            next=_more_to_see(workload),
        )


def _more_to_see(workload: Workload) -> tuple[Step, ...]:
    """The service account may be kept from the GPUs, so there the owner's probe can add to its own."""
    if workload.uses_gpus:
        return WATCH_GPUS, *probe_steps(workload)
    probed = all(site.search for site in workload.sites)
    return (WATCH_THREADS,) if probed else (*probe_steps(workload), WATCH_THREADS)


def _what_is_missing(workload: Workload) -> str:
    if workload.uses_gpus:
        return "the use of its GPUs was not seen, and CPU time alone says nothing about a GPU job"
    if all(site.profiled and not site.threaded for site in workload.sites):
        return "the table's processes are folded, so that it shows no thread"
    if workload.young or all(site.profiled for site in workload.sites):
        return "it has run too briefly"
    if _only_launchers_spin(workload):
        return f"only {say_program(workload.busy[0])} is busy, a launcher that should sleep while its ranks compute"
    if _busy_only_on_average(workload):
        return "its processes have been busy on average since their start, but are all asleep now"
    if not workload.work and (launchers := [node for site in workload.sites for node in site.nodes]):
        return f"this listing shows only launchers, such as {say_program(launchers[-1])}, and nothing that computes"
    if not any(site.wanted.known for site in workload.sites):
        return "this listing does not give its CPU use"
    if any(site.may_own_more for site in workload.sites):
        return "this listing does not show which job its owner's busy processes belong to"
    if not all(site.whole for site in workload.sites):
        return "this listing may leave out some of its processes"
    return "it uses little CPU, which may be all that it needs"
