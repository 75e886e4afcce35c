"""A worker could run the task, but it is not the task's turn."""

from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.hyperqueue.facts import HqJob, Task
from jobexplain.schedulers.hyperqueue.rules import wording
from jobexplain.schedulers.hyperqueue.stalls import Stall, first_in_line, stalled, stalls_of
from jobexplain.schedulers.hyperqueue.tasks import unfinished_dependencies, waiting_tasks
from jobexplain.schedulers.hyperqueue.usage import running_jobs
from jobexplain.text.phrases import say_count, say_job, say_list, say_time


@rule("hyperqueue.workers-busy", "The workers are busy")
def workers_busy(snapshot: Snapshot) -> Iterator[Finding]:
    """A connected worker could run the task, but running tasks hold what it needs.

    This is the normal state of a job with more tasks than the workers have room for. It clears by itself.

    More workers, or a smaller request, make it go faster.
    """
    for stall in stalled(snapshot, "busy"):
        measured = stall.outlook.on_workers == "not_now"
        pending = len(stall.outlook.pending)
        because, detail = _held(stall) if measured else _presumably_held(stall)
        yield wording.finding(
            cause="resources_busy",
            job=stall.job.id,
            severity="blocker",
            confidence=wording.sure_if(stall, measured and _is_plain(stall), "workers"),
            action="wait",
            title=f"{wording.say_tasks(stall, 'waits', 'wait')} for {wording.say_request(stall)}{because}.",
            detail=f"{detail}Tasks start by themselves as others end, the highest priority first."
            + (f" More workers are on their way in {say_count(pending, 'queued allocation')}." if pending else ""),
            evidence=wording.evidence(
                stall,
                *wording.obstacle_lines(stall.outlook.best_places),
                *(job.at("state") for job in running_jobs(snapshot)[:3]),
            ),
            next=() if measured else wording.job_steps(stall.job.id),
            root="HyperQueue workers",
        )


def _is_plain(stall: Stall) -> bool:
    """Whether nothing else can hold the tasks: no dependency, and no time request that we do not see."""
    checks = stall.outlook.best_places[0].checks
    return not stall.progress.may_depend and all(check.outcome != "not_checked" for check in checks)


def _held(stall: Stall) -> tuple[str, str]:
    places = stall.outlook.best_places
    check = places[0].obstacles[0]
    jobs = dict.fromkeys(check.held_by)
    holders = say_list("the job's own tasks" if job == stall.job.id else f"tasks of job {job}" for job in jobs)
    where = places[0].place if len(places) == 1 else f"{places[0].place} and {say_count(len(places) - 1, 'other')}"
    until = (
        f" By their time limits, enough is free by {say_time(check.until, stall.snapshot.now)}." if check.until else ""
    )
    return (
        f" because {holders or 'other tasks'} fill {where}",
        f"Of `{check.requirement}`, a task needs {check.needs}, and {places[0].place} has {check.has}.{until} ",
    )


def _presumably_held(stall: Stall) -> tuple[str, str]:
    jobs = [stall.job] if stall.progress.runs else running_jobs(stall.snapshot)[:20]
    holders = say_list("the job's own tasks" if job is stall.job else f"tasks of job {job.id}" for job in jobs)
    return f", probably because {holders} fill the workers", "This output does not show how much is in use. "


@rule("hyperqueue.minimum-utilization", "Too little work for the worker's minimum utilization")
def minimum_utilization(snapshot: Snapshot) -> Iterator[Finding]:
    """The worker was started with `--min-utilization`, and takes no task until enough of them wait to use that share
    of its CPUs.

    The last few tasks of a job can wait for ever this way.

    Submit more work, or start a worker without the option.
    """
    for stall in stalled(snapshot, "least_use"):
        place = stall.outlook.best_places[0]
        check = place.obstacles[0]
        yield wording.finding(
            cause="limit",
            job=stall.job.id,
            severity="blocker",
            confidence="likely",
            action="user",
            title=f"{wording.say_tasks(stall, 'waits', 'wait')} because {place.place} works only with {check.needs}, "
            f"and there is {check.has}.",
            detail="That is its `--min-utilization`. Waiting helps only if more tasks are submitted.",
            evidence=wording.evidence(stall, check.line),
            fixes=(wording.new_queue(stall),),
            root=f"HyperQueue {place.place}",
        )


@rule("hyperqueue.priority", "Tasks of a higher priority go first")
def priority(snapshot: Snapshot) -> Iterator[Finding]:
    """A worker has room for the task, but tasks with a higher priority wait too.

    From 0.26 on, HyperQueue may keep free resources for such a task until it has all that it needs.

    Wait, or submit the job again with a higher `--priority`.
    """
    for stall in stalled(snapshot, "priority"):
        highest, ahead = first_in_line(snapshot)
        if ahead and stall.demand.request:
            yield wording.finding(
                cause="priority",
                job=stall.job.id,
                severity="blocker",
                confidence="possible",
                action="wait",
                title=f"{wording.say_tasks(stall, 'waits', 'wait')} behind tasks of job {ahead.id}, whose priority is "
                f"{highest} against {stall.demand.request.priority}.",
                detail=f"There is room on {stall.outlook.best_places[0].place}, which may be kept for those tasks.",
                evidence=wording.evidence(stall, ahead.at("state")),
                fixes=(Fix("user", f"To go first, submit the job again with `--priority={highest + 1}`."),),
                root=f"HyperQueue job {ahead.id}",
            )


@rule("hyperqueue.dependencies", "Tasks wait for other tasks")
def dependencies(snapshot: Snapshot) -> Iterator[Finding]:
    """A task of a graph starts only when all the tasks that it depends on have finished. If one fails, it is aborted.

    Only `hq task explain` and `hq task info` show dependencies. From 0.23 to at least 0.26, the text form of
    `hq task explain` says that all dependencies are finished exactly when none is; its JSON form is right.

    Nothing needs doing while the earlier tasks run. If they wait too, their cause is the one to mend.
    """
    for job in snapshot.subjects(HqJob):
        stall = next((stall for stall in stalls_of(snapshot, job) if stall.reason == "dependency"), None)
        if blocked := [task for task in waiting_tasks(snapshot, job) if unfinished_dependencies(snapshot, task)]:
            yield _blocked(snapshot, job, blocked, leads=stall is not None)
        elif stall:
            yield wording.finding(
                cause="dependency",
                job=job.id,
                severity="blocker",
                confidence="likely",
                action="wait",
                title=f"{wording.say_tasks(stall, 'probably waits', 'probably wait')} for the job's running tasks.",
                detail=f"The job is a task graph, and {stall.outlook.best_places[0].place} has room for what waits.",
                evidence=wording.evidence(stall),
                next=wording.explain_steps(stall),
                root=f"HyperQueue job {job.id}",
            )


def _blocked(snapshot: Snapshot, job: HqJob, blocked: list[Task], *, leads: bool) -> Finding:
    task, others = blocked[0], len(blocked) - 1
    count = unfinished_dependencies(snapshot, task) or 0
    named = f" It depends on tasks {say_list(map(str, task.dependencies))}." if task.dependencies else ""
    reversed_sentence = (
        " `hq task explain` calls it ready, but up to at least 0.26 it says so exactly when no dependency has finished."
    )
    return wording.finding(
        cause="dependency",
        job=job.id,
        severity="blocker" if leads else "note",
        confidence="likely" if task.called_ready else "certain",
        action="wait",
        title=f"Task {task.id} of {say_job(job.id).lower()} waits for {say_count(count, 'other task')} to finish.",
        detail=f"It starts by itself after that.{named}"
        + (f" {say_count(others, 'more task waits', 'more tasks wait')} in the same way." if others else "")
        + (reversed_sentence if task.called_ready else ""),
        evidence=snapshot.cite(*(each.at("unfinished_dependencies") for each in blocked[:3])),
        root=f"HyperQueue job {job.id}",
    )
