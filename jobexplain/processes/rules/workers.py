"""Workers of task runners that hold resources and run no task."""

import re
import shlex
import statistics
from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix, Step
from jobexplain.processes.forest import Node
from jobexplain.processes.rules.advice import cancel
from jobexplain.processes.rules.judging import (
    agree,
    finding,
    lines_of,
    say_processes,
    say_where,
    say_whose,
    select,
    sureness,
    workload_rule,
)
from jobexplain.processes.runners import HYPERQUEUE
from jobexplain.processes.workload import Site, Workload, state_of
from jobexplain.text.phrases import say_duration, say_list

_HQ_VERSION = re.compile(r"hq-v?0\.(\d{1,3})\.")
_FIXED_IN_VERSION = 24


def _idle_hq_workers(site: Site) -> list[Node]:
    """A task is a child of its worker. Where parents are not listed, any other program may be one."""
    workers = [node for node, runner in site.workers.items() if runner == HYPERQUEUE]
    if not workers or not site.whole:
        return []
    strays = [node for node in site.work if (node.ppid is None or node.ppid_inferred) and node not in site.workers]
    if not set(site.busy).isdisjoint(strays):
        return []
    newest_stray = max((node.process.pid or 0 for node in strays), default=0)
    return [
        worker
        for worker in workers
        if all(state_of(child) == "Z" or child.gone for child in worker.children)
        and not worker.process.reaped_percent_now
        and newest_stray <= (worker.process.pid or 0)
    ]


def _option(node: Node, name: str) -> str | None:
    found = re.search(rf" --{name}[ =](\S++)", node.process.command or "")
    return found[1] if found else None


@workload_rule("processes.idle-hq-worker", "HyperQueue worker with no task")
def idle_hq_worker(workload: Workload) -> Iterator[Finding]:
    """An `hq worker` has no child process, so it runs no task, while it holds its allocation.

    A worker should stop after its `--idle-timeout`. It stays when it has no timeout, when tasks come and go, or,
    before HyperQueue 0.24, when tasks were queued on it that its remaining life no longer fits. Workers that fit no
    waiting task time out and are started again, over and over.

    A process listing cannot tell these apart. `hq worker list`, `hq job list` and `hq job info` can.
    """
    by_site, nodes = select(workload, _idle_hq_workers)
    if not nodes:
        return
    first = nodes[0]
    hq = shlex.join(["hq", *(["--server-dir", folder] if (folder := _option(first, "server-dir")) else [])])
    scheduler = {"slurm": "Slurm ", "pbs": "PBS "}.get(workload.scheduler or "", "")
    holding = f" {agree(len(nodes), 'holds', 'hold')} {scheduler}job {workload.job_id} but" if workload.job_id else ""
    pids = say_list((str(node.process.pid) for node in nodes if node.process.pid), 3)
    yield finding(
        workload,
        "worker_idle",
        "possible" if workload.young else "likely",
        f"HyperQueue {agree(len(nodes), 'worker', 'workers')} {pids}{say_where(by_site)}{holding} "
        f"{agree(len(nodes), 'runs', 'run')} no task now.",
        detail=_story_of(first),
        sites=by_site,
        lines=lines_of([*nodes, *filter(None, [first.parent, first.parent and first.parent.parent])]),
        fixes=(
            Fix(
                "user",
                "If no task is left for it, stop the worker by the ID in `hq worker list`. Tasks queued on it go back "
                "to the server.",
            ),
            *cancel(workload, "If none of its workers is needed"),
        ),
        next=(
            Step(f"{hq} --output-mode json worker list", "Shows each worker's resources, time limit and idle timeout."),
            Step(f"{hq} job list", "Shows whether tasks are waiting."),
            Step(
                f"{hq} --output-mode json job info last",
                "Shows what the tasks ask for; put a waiting job's ID for `last`.",
            ),
            Step(f"{hq} alloc list", "Shows the allocation queues that start workers."),
        ),
    )


def _story_of(worker: Node) -> str:
    process, timeout = worker.process, _option(worker, "idle-timeout")
    parts = ["A task would be a child process of the worker, and it has none."]
    if process.cpu_seconds is not None:
        since = f" in {say_duration(process.elapsed)}" if process.elapsed else _say_start(process.start)
        parts.append(f"The worker itself has used {say_duration(process.cpu_seconds)} of CPU{since}.")
    if timeout:
        parts.append(f"It has `--idle-timeout {timeout}`, so it should stop after that long without a task.")
    else:
        parts.append("It shows no `--idle-timeout`, so unless the server sets one it stays until its time is up.")
    parts.append(
        "One listing cannot prove why it is still there: it may be between two tasks, or no waiting task may fit it."
    )
    if (version := _HQ_VERSION.search(process.command or "")) and int(version[1]) < _FIXED_IN_VERSION:
        parts.append(
            f"Its path names version 0.{version[1]}. Before 0.{_FIXED_IN_VERSION}, a worker never times out while it "
            "holds queued tasks whose time request exceeds its remaining life; upgrading fixes that."
        )
    return " ".join(parts)


def _say_start(start: str | None) -> str:
    return " since " + re.sub(r"^([^\W\d]{3})(\d\d)$", r"\1 \2", start) if start else ""


def _pool_is_idle(site: Site) -> bool:
    """Such workers run tasks in themselves or in children that stay, so only CPU use tells. It is never quite zero."""
    if not site.workers or HYPERQUEUE in site.workers.values():
        return False
    uses = [site.uses[node] for node in site.programs]
    if not uses or site.busy or not all(use.known for use in uses):
        return False
    return statistics.median_low(use.latest for use in uses) < site.limits.idle_share


@workload_rule("processes.idle-workers", "Task workers with nothing to do")
def idle_workers(workload: Workload) -> Iterator[Finding]:
    """The workers of Dask, Ray, Celery, Parsl, Spark or a like task runner use only the few percent of a CPU that it
    takes to stay in touch with their scheduler.

    They hold resources and compute nothing. Either no task was submitted, the client is busy or gone, or the tasks ask
    for something that these workers lack. Look at the runner's dashboard or log, and let idle workers time out.
    """
    if not workload.judged_by_cpu:
        return
    sites = [site for site in workload.sites if _pool_is_idle(site)]
    if not sites:
        return
    workers = [node for site in sites for node in site.workers]
    runner = sites[0].workers[workers[0]]
    yield finding(
        workload,
        "worker_idle",
        sureness(workload),
        f"The {runner} workers{say_whose(workload, sites)} appear to run no task: they use almost no CPU.",
        detail=f"That is {say_processes(workers)} and the programs beside {agree(len(workers), 'it', 'them')}. A few "
        "percent of a CPU is what a "
        "worker needs to stay in touch with its scheduler. A task that only waits, for a download say, would look the "
        "same.",
        sites=sites,
        lines=lines_of([*workers, *(node for site in sites for node in site.programs)]),
        fixes=(
            Fix("user", f"See in {runner}'s dashboard or log whether tasks are waiting, and what they ask for."),
            *cancel(workload, "If no task is left"),
        ),
    )
