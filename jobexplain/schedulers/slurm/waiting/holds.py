"""Jobs that Slurm does not try to start yet: holds, begin times and array throttles."""

from collections.abc import Iterator
from datetime import timedelta

from jobexplain.model.findings import Finding, Fix, Step
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.ids import base_id
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.placement.holders import latest_end, running_jobs
from jobexplain.schedulers.slurm.waiting.case import Case, blocker, target
from jobexplain.text.phrases import say_count, say_list, say_quotation, say_unmarked

_REQUEUE_PAUSE = timedelta(minutes=5)


@blocker("slurm.held", "Job on hold")
def held(case: Case) -> Iterator[Finding]:
    """The job is on hold: its priority is zero, and Slurm does not consider it until someone releases it.

    You can release your own hold, which comes from `sbatch --hold`, from `scontrol hold` or from a tool that submits
    for you. A hold by an administrator, or by Slurm itself, needs an administrator. Waiting never helps.
    """
    job = case.job
    release = f"scontrol release {target(job)}"
    notes = [
        f"The job's comment says: {say_quotation(note)}." for note in (job.admin_comment, job.system_comment) if note
    ]
    lines = [job.at(field) for field in ("priority", "admin_comment", "system_comment")]
    if job.reason == "JobHeldUser":
        yield case.finding(
            "held",
            "user",
            "is on hold, and will not start until you release it",
            ["The hold comes from `sbatch --hold`, from `scontrol hold`, or from a tool that submits for you.", *notes],
            lines=lines,
            fixes=[Fix("user", "Release the job. It then queues as usual.", release)],
            root="a hold by its owner",
        )
    elif job.reason == "JobHeldAdmin":
        note = say_unmarked(job.admin_comment or job.system_comment or "")
        yield case.finding(
            "held",
            "admin",
            f"was put on hold by an administrator{f' ({note})' if note else ''}, who alone can release it",
            ["Waiting does not help. Slurm itself also sets this hold, on a job that it cannot run.", *notes],
            lines=lines,
            fixes=[Fix("admin", "Release the job once the reason for the hold is gone.", release)],
            root="a hold by an administrator",
        )
    elif job.priority == 0 and case.shown in ("dependency", "begin_time"):
        yield case.finding(
            "held",
            "user",
            "has priority 0, so it is on hold and will not start until it is released",
            ["Slurm shows only one reason at a time, which hides the hold.", *notes],
            lines=lines,
            fixes=[Fix("user", "Release the job. If Slurm refuses, the hold is an administrator's.", release)],
            confidence="likely",
            root="a hold",
        )


@blocker("slurm.held-after-node-failure", "Left on hold after a node failed")
def stranded(case: Case) -> Iterator[Finding]:
    """A node failed under the job, Slurm requeued it, and then found no node for it and set its priority to zero.

    The reason reads `BadConstraints` although the job asks for no feature: the nodes were missing at that moment.
    The job stays on hold even when they are back, so release it, or submit it again.
    """
    job = case.job
    if job.reason == "BadConstraints" and job.failed_node and job.features == "" and job.priority == 0:
        yield case.finding(
            "node_failure",
            "user",
            f"lost its node {job.failed_node}, was requeued, and has been on hold since",
            ["It asks for no feature, so the reason misleads. With priority 0 it will not start by itself."],
            lines=[job.at("priority"), job.at("restarts"), job.at("features")],
            fixes=[
                Fix("user", "Release the job. It runs again from its beginning.", f"scontrol release {target(job)}"),
                Fix("user", "If it is held again, cancel it and submit it anew.", f"scancel {target(job)}"),
            ],
            confidence="likely",
            root=f"node {job.failed_node}",
            hosts=[job.failed_node],
            steps=[Step("sinfo -R", "It shows whether the node is still out of service, and why.")],
        )


@blocker("slurm.begin-time", "Begin time not reached")
def begin_time(case: Case) -> Iterator[Finding]:
    """The job may not start before a set time, after which it queues as usual.

    The time comes from `--begin`, or from Slurm itself, which pauses a requeued job for about two minutes.
    `scontrol update JobId=ID StartTime=now` lifts it.
    """
    job = case.job
    time = job.eligible or job.expected_start
    if case.shown != "begin_time" or not time:
        return
    paused = job.restarts and job.submitted and time - job.submitted <= _REQUEUE_PAUSE
    why = f" when node {job.failed_node} failed" if job.failed_node else ""
    yield case.finding(
        "begin_time",
        "wait",
        f"{f'was requeued{why}, and pauses until' if paused else 'was told not to start before'} {case.when(time)}",
        [
            "Slurm makes a requeued job wait a little."
            if paused
            else "That time was set with `--begin`, or on a requeue.",
            f"The job's comment says: `{job.admin_comment}`." if job.admin_comment else "",
            "If you just wait, the job queues as usual from then on.",
        ],
        lines=[job.at("eligible" if job.eligible else "expected_start"), job.at("admin_comment")],
        confidence="likely" if job.restarts else "certain",  # why it was requeued may matter more
        fixes=[Fix("user", "Let it start as soon as there is room, before that time.", case.update("StartTime=now"))],
        root="its begin time",
    )


@blocker("slurm.array-throttle", "Array throttle reached")
def throttled(case: Case) -> Iterator[Finding]:
    """The array already runs as many tasks at once as the number after `%` in `--array` allows.

    The next task starts when a running one ends. The throttle is your own, and you can raise it or lift it.
    """
    job = case.job
    if not (job.id and job.array_throttle):
        return
    array = base_id(job.id)
    running = _running_tasks(case.snapshot).get(array, [])
    if len(running) < job.array_throttle and not (job.reason or "").startswith("JobArrayT"):
        return
    end = latest_end(case.snapshot, running[0]) if running else None
    yield case.finding(
        "limit",
        "wait",
        f"waits because its array was told to run only {say_count(job.array_throttle, 'task')} at once "
        f"(`%{job.array_throttle}`)",
        [
            f"Running now: {say_list(task.id or '' for task in running)}." if running else "",
            f"The next task starts when a running one ends{f', by {case.when(end)} at the latest' if end else ''}.",
        ],
        lines=[job.line, *(task.line for task in running[:4])],
        fixes=[
            Fix(
                "user",
                "Lift the throttle. More tasks then run at once, and share your other limits.",
                f"scontrol update JobId={array if array.isdecimal() else 'JOBID'} ArrayTaskThrottle=0",
            )
        ],
        root=f"the throttle of array {array}",
    )


@derived
def _running_tasks(snapshot: Snapshot) -> dict[str, list[SlurmJob]]:
    tasks: dict[str, list[SlurmJob]] = {}
    for job in running_jobs(snapshot):
        if job.id and "_" in job.id:
            tasks.setdefault(base_id(job.id), []).append(job)
    return tasks
