"""Workers that are connected and run nothing."""

from collections.abc import Iterator, Sequence

from jobexplain.model.findings import Finding, Fix, Step
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.hyperqueue.facts import NAME, HqJob, Server, Worker
from jobexplain.schedulers.hyperqueue.layers import say_allocation
from jobexplain.schedulers.hyperqueue.outlook import outstays
from jobexplain.schedulers.hyperqueue.rules import wording
from jobexplain.schedulers.hyperqueue.server import connected_workers, version_of
from jobexplain.schedulers.hyperqueue.stalls import stalled
from jobexplain.schedulers.hyperqueue.usage import idle_seconds, remaining_life
from jobexplain.text.phrases import say_count, say_duration, say_job, say_list, say_ranges

_UPGRADE = Fix(
    "user",
    "Upgrade to HyperQueue 0.24 or later, which takes such tasks back from the worker. The server and all workers "
    "must be restarted with the same version.",
)
_VERSION_STEP = Step("hq server info", "Shows the version: 0.24 and later do not strand tasks on a worker.")
_MOST_NAMED = 50


@rule("hyperqueue.stranded-tasks", "Tasks are stranded on a worker with too little time left")
def stranded_tasks(snapshot: Snapshot) -> Iterator[Finding]:
    """Tasks were queued on a worker while it had time for them. Its remaining life then fell below their time request,
    so it will never start them. Before 0.24 nothing takes them back, and a worker that holds tasks does not count as
    idle, so its idle timeout never ends it.

    The batch job is charged until its time limit, and the tasks wait for as long.

    Stop the worker, which frees the tasks and ends the allocation. Upgrading to HyperQueue 0.24 or later fixes it.
    """
    for stall in stalled(snapshot, "stranded"):
        workers, version = stall.outlook.stranded[:_MOST_NAMED], version_of(snapshot)
        worker, server = workers[0], snapshot.get(Server, NAME)
        left, exact = remaining_life(snapshot, worker)
        asked = min(variant.time or 0 for variant in stall.demand.variants)
        fields = ("started_utc", "time_limit", "idle_timeout", "assigned_tasks")
        yield wording.finding(
            cause="worker_idle",
            job=stall.job.id,
            severity="blocker",
            confidence=wording.sure_if(stall, bool(version and worker.assigned_tasks)),
            action="user",
            title=f"{wording.say_tasks(stall, 'needs', 'need')} a worker with {say_duration(asked)} left, but "
            f"{worker.label} has {'only' if exact else 'at most'} {say_duration(left or 0)}, so it runs nothing and "
            "yet does not time out.",
            detail=f"{_say_idleness(snapshot, worker)} Before 0.24, tasks that were queued on a worker stay there when "
            "it grows too old for them, and keep it from counting as idle. "
            + (
                f"This server runs {version[0]}.{version[1]}. "
                if version
                else "This output does not give the version. "
            )
            + f"If you wait, {_say_holding(workers)} stays unused until its time limit.",
            evidence=wording.evidence(stall, *map(worker.at, fields), server.at("version") if server else None),
            fixes=(_stop(snapshot, workers, "The tasks go back to the server, and wait for a fresh worker."), _UPGRADE),
            next=() if version else (_VERSION_STEP,),
            hosts=_hosts(workers),
            root=f"HyperQueue {worker.label}",
            wasted_core_hours=sum(_idle_core_hours(snapshot, worker) for worker in workers) or None,
        )


@rule("hyperqueue.workers-take-nothing", "Workers idle while tasks wait")
def workers_take_nothing(snapshot: Snapshot) -> Iterator[Finding]:
    """Workers are connected and no job runs, yet tasks wait. HyperQueue starts a task at once when a worker can take
    it, so something in the request does not fit, and the output does not show what.

    The usual cause is a time request that is longer than the workers have left. The tables do not show time requests.

    Paste the JSON forms of `hq job info` and `hq worker list`, which do.
    """
    for stall in stalled(snapshot, "workers_idle"):
        workers = connected_workers(snapshot)
        idle = f"{workers[0].label} is" if len(workers) == 1 else f"{say_count(len(workers), 'worker')} are"
        yield wording.finding(
            cause="worker_idle",
            job=stall.job.id,
            severity="blocker",
            confidence="likely",
            action="user",
            title=f"{say_job(stall.job.id)} waits although {idle} connected and idle, so its request probably does "
            "not fit.",
            detail="No job runs on this server. The usual cause is a time request that is longer than the workers have "
            "left, or a resource that they lack. Before 0.24 such workers may not even time out, so "
            f"{_say_holding(workers[:_MOST_NAMED])} may stay unused until its time limit.",
            evidence=wording.evidence(stall, *(worker.line for worker in workers[:4])),
            next=(*wording.job_steps(stall.job.id), *wording.explain_steps(stall)),
            hosts=_hosts(workers[:_MOST_NAMED]),
            root=f"HyperQueue {workers[0].label}",
        )


@rule("hyperqueue.worker-outstays", "A worker holds tasks and runs none")
def worker_outstays(snapshot: Snapshot) -> Iterator[Finding]:
    """A worker runs no task, but holds some or is past its idle timeout, and no job is shown that would say why.

    Its allocation is charged all the while. Before 0.24 this happens when the tasks' time request is longer than the
    worker has left.

    Stop the worker, and paste the waiting job's details to learn the cause.
    """
    for worker in () if snapshot.all(HqJob) else connected_workers(snapshot):
        if outstays(snapshot, worker):
            yield wording.finding(
                cause="worker_idle",
                severity="warning",
                confidence="likely",
                action="user",
                title=f"HyperQueue {worker.label} runs no task, and its idle timeout has not ended it.",
                detail=f"{_say_idleness(snapshot, worker)} Meanwhile {_say_holding([worker])} is unused.",
                evidence=snapshot.cite(worker.line, worker.at("idle_timeout"), worker.at("assigned_tasks")),
                fixes=(_stop(snapshot, [worker], "No running task is lost."),),
                next=(*wording.job_steps(None), _VERSION_STEP),
                hosts=_hosts([worker]),
                root=f"HyperQueue {worker.label}",
            )


def _say_idleness(snapshot: Snapshot, worker: Worker) -> str:
    timeout = f"Its idle timeout is {say_duration(worker.idle_timeout or 0)}"
    if worker.assigned_tasks:
        return f"{timeout}, but it holds {say_count(worker.assigned_tasks, 'task')} that it does not run."
    return f"{timeout}, but its last sign of work is {say_duration(idle_seconds(snapshot, worker) or 0)} old."


def _say_holding(workers: Sequence[Worker]) -> str:
    allocations = list(dict.fromkeys(say_allocation(w.manager, w.allocation) for w in workers if w.allocation))
    return ("each of " if len(allocations) > 1 else "") + (say_list(allocations) or "the node")


def _stop(snapshot: Snapshot, workers: Sequence[Worker], effect: str) -> Fix:
    ids = say_ranges(worker.id for worker in workers if worker.id is not None)
    return Fix("user", f"Stop what is idle. {effect}", wording.hq(snapshot, "worker", "stop", ids))


def _hosts(workers: Sequence[Worker]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(worker.host for worker in workers if worker.host))


def _idle_core_hours(snapshot: Snapshot, worker: Worker) -> float:
    return (worker.resources or {}).get("cpus", 0) * (idle_seconds(snapshot, worker) or 0) / 3600
