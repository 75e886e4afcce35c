"""Requests that no worker can meet."""

from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.fit import PlaceFit
from jobexplain.schedulers.hyperqueue.facts import Worker
from jobexplain.schedulers.hyperqueue.fit import capacity_checks
from jobexplain.schedulers.hyperqueue.layers import say_allocation
from jobexplain.schedulers.hyperqueue.outlook import life_span
from jobexplain.schedulers.hyperqueue.rules import wording
from jobexplain.schedulers.hyperqueue.server import connected_workers, is_listed
from jobexplain.schedulers.hyperqueue.stalls import Stall, stalled
from jobexplain.text.phrases import say_count, say_job, say_list


@rule("hyperqueue.request-fits-nowhere", "No worker can run the task")
def fits_nowhere(snapshot: Snapshot) -> Iterator[Finding]:
    """A task asks for more than any connected worker has, and than any allocation queue's workers will have.

    HyperQueue accepts such a task and lets it wait without an error, since a larger worker might connect one day.
    Resources are matched by their exact name: workers detect `gpus/nvidia`, so a request for `gpus` finds none. A time
    request must be shorter than the worker's time limit, and a task on several nodes needs them in one worker group,
    which is normally one allocation.

    A request cannot be changed. Cancel the job and submit it with a smaller one, or add a queue that fits.
    """
    for stall in stalled(snapshot, "unsatisfiable"):
        workers, queues = stall.outlook.best_places, [place for _, place in stall.outlook.queue_places]
        closest = min([*queues, *workers[:1]], key=lambda place: len(place.obstacles))
        rest = [wording.say_obstacle(place) for place in [*queues[:3], *workers[:3]] if place is not closest]
        yield wording.finding(
            cause="request_unsatisfiable",
            job=stall.job.id,
            severity="blocker",
            confidence=wording.sure_if(stall, _queues_speak_for_themselves(stall), "workers", "queues"),
            action="user",
            title=f"{wording.say_tasks(stall, 'asks', 'ask')} for {wording.say_request(stall)}, which no worker can "
            f"give: {wording.say_obstacle(closest)}.",
            detail=(f"Nor do the others fit: {'; '.join(rest)}. " if rest else "")
            + _misnamed(stall)
            + "HyperQueue reports no error for this, and waiting does not help unless a larger worker connects."
            + _unseen(snapshot),
            evidence=wording.evidence(stall, *wording.obstacle_lines([closest]), *wording.obstacle_lines(workers)),
            fixes=_fixes(stall),
            next=wording.missing_steps(stall),
            root=f"HyperQueue {closest.place}",
        )


def _queues_speak_for_themselves(stall: Stall) -> bool:
    """False where a queue is judged by a worker that it started, since the next may get another kind of node."""
    return all(
        any(check.cause for check in capacity_checks(variant, queue, queue)) or variant.nodes
        for queue, _ in stall.outlook.queue_places
        for variant in stall.demand.variants
    )


def _misnamed(stall: Stall) -> str:
    offered = next((worker.resources for worker in connected_workers(stall.snapshot)[:1]), None) or {}
    for asked, _ in stall.demand.variants[0].amounts:
        if asked not in offered and (alike := [name for name in offered if name[:3] == asked[:3]]):
            return f"Names must match exactly, and the workers offer `{alike[0]}` where the job asks for `{asked}`. "
    return ""


def _unseen(snapshot: Snapshot) -> str:
    if not is_listed(snapshot, "workers"):
        return " This output does not list the workers, so one that was started by hand could still run it."
    return "" if is_listed(snapshot, "queues") else " This output does not list the allocation queues."


def _fixes(stall: Stall) -> tuple[Fix, ...]:
    lost = " Its running tasks are lost." if stall.progress.runs else ""
    cancel = wording.hq(stall.snapshot, "job", "cancel", stall.job.id or "last")
    return Fix(
        "user", f"Cancel the job, and submit it again with a request that fits.{lost}", cancel
    ), wording.new_queue(stall)


@rule("hyperqueue.allocation-loop", "Allocations start workers that fit no task")
def allocation_loop(snapshot: Snapshot) -> Iterator[Finding]:
    """Because a task waits, HyperQueue submits an allocation. Its worker cannot run the task, idles until its
    timeout, and ends. The task still waits, so HyperQueue submits the next one.

    Each round is charged to your project and does nothing. Before 0.23 the allocator did not compare requests with
    the workers that it starts. Later versions do, once a queue's first worker has told them what it has.

    Pause the queue, then submit the job again with a request that fits, or add a queue with larger workers.
    """
    for stall in stalled(snapshot, "loop"):
        workers, last = stall.wasted_workers, stall.wasted_workers[-1]
        place = PlaceFit(last.label, tuple(capacity_checks(stall.demand.variants[0], last, last)))
        allocations = [say_allocation(worker.manager, worker.allocation or "") for worker in workers]
        active = [queue for queue, _ in stall.outlook.queue_places if queue.id is not None and not queue.paused]
        text = "Stop the loop. Other jobs then get no new workers from this queue either."
        yield wording.finding(
            cause="request_unsatisfiable",
            job=stall.job.id,
            severity="blocker",
            confidence="likely",
            action="user",
            title=f"{say_job(stall.job.id)} asks for {wording.say_request(stall)}, and "
            f"{say_count(len(workers), 'worker')} have started and timed out without running it: "
            f"{wording.say_obstacle(place)}.",
            detail=f"They ran in {say_list(allocations)}. While the job waits, HyperQueue may go on submitting "
            "allocations whose workers fit no task, and each is charged until its idle timeout.",
            evidence=wording.evidence(stall, *wording.obstacle_lines([place]), *(w.line for w in workers[-4:])),
            fixes=(
                *(Fix("user", text, wording.hq(snapshot, "alloc", "pause", queue.id)) for queue in active[:3]),
                *_fixes(stall),
            ),
            next=wording.missing_steps(stall),
            root=f"HyperQueue {active[0].label}" if active else "HyperQueue's allocator",
            wasted_core_hours=sum(map(_core_hours, workers)) or None,
        )


def _core_hours(worker: Worker) -> float:
    return (worker.resources or {}).get("cpus", 0) * (life_span(worker) or 0) / 3600
