"""No worker is there for a task: why none has come."""

import shlex
from collections.abc import Iterator, Sequence

from msgspec import structs

from jobexplain.model.findings import Finding, Fix, Step
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.hyperqueue import server
from jobexplain.schedulers.hyperqueue.facts import Allocation, HqJob, Queue
from jobexplain.schedulers.hyperqueue.layers import manager_of, say_allocation
from jobexplain.schedulers.hyperqueue.rules import wording
from jobexplain.schedulers.hyperqueue.stalls import Stall, stalled
from jobexplain.text.phrases import say_count, say_list

_BATCH_QUERIES = {"slurm": "scontrol show job", "pbs": "qstat -f"}


@rule("hyperqueue.queue-paused", "The allocation queue is paused")
def queue_paused(snapshot: Snapshot) -> Iterator[Finding]:
    """The only allocation queues whose workers could run the task are paused, so they submit no batch jobs.

    You may have paused one yourself. HyperQueue also pauses a queue after several submissions or allocations in a row
    have failed, and old versions remove it. It never resumes one by itself.

    Mend what made the allocations fail, then resume the queue.
    """
    for stall in stalled(snapshot, "paused"):
        queue = stall.outlook.suitable_queues[0]
        opening = f"{wording.say_tasks(stall, 'gets', 'get')} no worker because {queue.label}"
        yield _for_job(stall, _paused(snapshot, queue, stall.outlook.failing, opening))
    for queue in () if snapshot.all(HqJob) else snapshot.all(Queue):
        if queue.paused:
            failed = server.failed_in_a_row(server.allocations_of(snapshot, queue))
            yield _paused(snapshot, queue, failed, f"No new worker starts because HyperQueue's {queue.label}")


def _paused(snapshot: Snapshot, queue: Queue, failed: Sequence[Allocation], opening: str) -> Finding:
    why = queue.gave_up or (say_count(len(failed), "failed allocation") if failed else None)
    resume = Fix(
        "user",
        "Resume the queue. If its allocations fail, it will be paused again.",
        wording.hq(snapshot, "alloc", "resume", queue.id),
    )
    return wording.finding(
        cause="partition_unavailable",
        severity="blocker",
        confidence="likely" if why else "certain",  # the failures are then the deeper cause
        action="user",
        title=f"{opening} {'was removed' if queue.removed else 'is paused'}{f' after {why}' if why else ''}.",
        detail=f"{_say_refusal(queue)}It submits no allocations now, and waiting does not change that."
        + ("" if why else " Either someone paused it, or HyperQueue did after repeated failures."),
        evidence=snapshot.cite(queue.at("paused"), queue.at("refusal"), *(a.at("state") for a in failed[-3:])),
        fixes=(
            *_read_errors(failed),
            Fix("user", "Add the queue again with `hq alloc add`.") if queue.removed else resume,
        ),
        next=() if why else _allocation_steps(snapshot, [queue]),
        root=f"HyperQueue {queue.label}",
    )


@rule("hyperqueue.allocations-fail", "Allocations fail")
def allocations_fail(snapshot: Snapshot) -> Iterator[Finding]:
    """The batch system refuses the allocations that HyperQueue submits, or they fail before a worker does any work.

    No worker connects, and after a few failures in a row HyperQueue pauses the queue. Usual causes are a wrong account
    or partition, a limit on submitted jobs, an `hq` that the nodes cannot run, and nodes that cannot reach the server.

    Read the allocation's standard error, mend the cause, and add the queue again if its options must change.
    """
    for stall in stalled(snapshot, "allocations_fail"):
        queue = next((queue for queue in stall.outlook.suitable_queues if queue.refusal), None)
        opening = f"{wording.say_tasks(stall, 'gets', 'get')} no worker because"
        yield _for_job(stall, _failing(snapshot, stall.outlook.failing, queue, opening))
    if not snapshot.all(HqJob) and not any(queue.paused for queue in snapshot.all(Queue)):
        failed = max(map(server.failed_in_a_row, server.allocations_by_queue(snapshot).values()), key=len, default=[])
        queue = next((queue for queue in snapshot.all(Queue) if queue.refusal), None)
        if failed or queue:
            yield _failing(snapshot, failed, queue, "HyperQueue gets no new workers because")


def _failing(snapshot: Snapshot, failed: Sequence[Allocation], refused: Queue | None, opening: str) -> Finding:
    names = [say_allocation(manager_of(snapshot, allocation), allocation.id) for allocation in failed[-3:]]
    if refused:
        what = f"the batch system refuses the jobs of {refused.label}"
    else:
        what = f"its last {f'{len(failed)} allocations' if failed[1:] else 'allocation'} failed, lately {names[-1]}"
    return wording.finding(
        cause="launch_failed",
        severity="blocker",
        confidence="likely",
        action="user",
        title=f"{opening} {what}.",
        detail=(_say_refusal(refused) if refused else f"No worker of {say_list(names)} stayed connected. ")
        + "HyperQueue tries again, and pauses the queue when the failures go on.",
        evidence=snapshot.cite(refused.at("refusal") if refused else None, *(a.at("state") for a in failed[-3:])),
        fixes=_read_errors(failed) or (Fix("user", "Mend the queue's batch options, and add it again."),),
        root=f"HyperQueue {refused.label}" if refused else "HyperQueue allocations",
    )


@rule("hyperqueue.allocation-pending", "The worker's batch job has not started")
def allocation_pending(snapshot: Snapshot) -> Iterator[Finding]:
    """No connected worker can run the task. HyperQueue has submitted a batch job that will start one, and that job
    waits in Slurm or PBS.

    The cause is then the batch system's. Where the input shows the batch job, its cause and its fix are given here.
    """
    for stall in stalled(snapshot, "allocation_pending"):
        first, others = stall.outlook.pending[0], len(stall.outlook.pending) - 1
        manager = manager_of(snapshot, first)
        batch_job = say_allocation(manager, first.id)
        ask = f"{_BATCH_QUERIES[manager or 'slurm']} {shlex.quote(first.id)}"
        yield wording.finding(
            cause="nodes_unavailable",
            job=stall.job.id,
            severity="blocker",
            confidence=wording.sure_if(stall, stall.outlook.on_queues == "fits", "workers"),
            action="wait",
            title=f"{wording.say_tasks(stall, 'waits', 'wait')} for a worker from {batch_job}, which has not started.",
            detail=_say_present_workers(stall)
            + (f"{say_count(others, 'more allocation is', 'more allocations are')} queued too. " if others else "")
            + "The tasks start by themselves when a worker that fits connects.",
            evidence=wording.evidence(stall, first.at("state"), wording.list_line(snapshot, "workers")),
            next=(Step(ask, "Shows why the batch job waits."), *wording.missing_steps(stall)),
            root=batch_job,
            waits_on=(manager, first.id) if manager else None,
        )


@rule("hyperqueue.no-worker", "No worker is connected")
def no_worker(snapshot: Snapshot) -> Iterator[Finding]:
    """No worker is connected that could run the task, or those that could have too little time left, and no
    allocation is known to be on its way.

    The server runs nothing itself. Workers are started by hand, in a batch job, or by an allocation queue.

    Start a worker, or add an allocation queue so that HyperQueue starts workers whenever tasks wait.
    """
    for stall in stalled(snapshot, "no_worker"):
        places, queues = stall.outlook.best_places, stall.outlook.suitable_queues
        active = [queue for queue in queues if not queue.paused]
        lack = (
            f"no worker is fit to start it: {wording.say_obstacle(places[0])}" if places else "no worker is connected"
        )
        by_hand = Fix(
            "user", "Or start a worker inside a batch job of your own.", wording.hq(snapshot, "worker", "start")
        )
        yield wording.finding(
            cause="nodes_unavailable",
            job=stall.job.id,
            severity="blocker",
            confidence=wording.sure_if(stall, not active, "workers", "queues"),
            action="wait" if active else "user",
            title=f"{wording.say_tasks(stall, 'waits', 'wait')}"
            + (f" for {wording.say_request(stall)}" if places else "")
            + f" because {lack}.",
            detail=_say_prospects(stall, active) + _say_last_worker(snapshot),
            evidence=wording.evidence(stall, *wording.obstacle_lines(places), wording.list_line(snapshot, "workers")),
            fixes=() if active else (wording.new_queue(stall), by_hand),
            next=(*_allocation_steps(snapshot, active), *wording.missing_steps(stall)),
            root=f"HyperQueue {active[0].label}" if active else "HyperQueue server without workers",
        )


def _say_prospects(stall: Stall, active: Sequence[Queue]) -> str:
    snapshot = stall.snapshot
    if not active:
        listed = server.is_listed(snapshot, "queues")
        return (
            "No allocation queue starts a worker that fits, so waiting does not help."
            if listed
            else "Unless an allocation queue or a batch job of yours starts one, waiting does not help."
        )
    queue = active[0]
    held = sum(a.workers or 1 for a in stall.outlook.running if a.queue in (queue.id, None))
    if queue.most_workers and held >= queue.most_workers:
        return f"One must end before {queue.label} submits more, as its `--max-worker-count` is {queue.most_workers}."
    if held and not server.connected_workers(snapshot):
        return f"An allocation of {queue.label} runs, so its worker is still starting, or cannot reach the server."
    return f"A new one should come from {queue.label}, but this output shows no allocation that waits to start."


def _say_last_worker(snapshot: Snapshot) -> str:
    last = next(reversed(server.ended_workers(snapshot)), None)
    return f" The last to leave was {last.label} ({last.end_reason})." if last and last.end_reason else ""


def _say_present_workers(stall: Stall) -> str:
    if places := stall.outlook.best_places:
        return f"No connected worker can give {wording.say_request(stall)}: {wording.say_obstacle(places[0])}. "
    return "No worker is connected. " if stall.outlook.on_workers else ""


def _say_refusal(queue: Queue) -> str:
    return f"The last submission failed with `{queue.refusal[:300].replace('`', '')}`. " if queue.refusal else ""


def _read_errors(failed: Sequence[Allocation]) -> tuple[Fix, ...]:
    text = "Read why the last allocation failed, and mend that first."
    folders = [allocation.folder for allocation in failed[-1:] if allocation.folder]
    return tuple(Fix("user", text, shlex.join(["tail", "--", f"{folder}/stderr"])) for folder in folders)


def _allocation_steps(snapshot: Snapshot, queues: Sequence[Queue]) -> tuple[Step, ...]:
    unseen = [queue for queue in queues[:3] if queue.id is not None and not server.allocations_of(snapshot, queue)]
    why = "Shows the queue's batch jobs, and whether they wait or failed."
    return () if snapshot.live else tuple(Step(wording.hq(snapshot, "alloc", "info", q.id), why) for q in unseen)


def _for_job(stall: Stall, finding: Finding) -> Finding:
    return structs.replace(
        finding,
        job=stall.job.id,
        confidence=wording.sure_if(stall, finding.confidence == "certain", "workers", "queues"),
        evidence=(*stall.snapshot.cite(stall.job.at("state")), *finding.evidence),
        next=(*finding.next, *wording.missing_steps(stall)),
    )
