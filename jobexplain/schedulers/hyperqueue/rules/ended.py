"""Tasks that failed or were cancelled."""

from collections.abc import Iterator, Sequence

from jobexplain.model.findings import Figures, Finding, Fix, Step
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.hyperqueue.facts import HqJob, Task
from jobexplain.schedulers.hyperqueue.failures import Failure, failures_of
from jobexplain.schedulers.hyperqueue.rules import wording
from jobexplain.schedulers.hyperqueue.tasks import counts_of, tasks_of
from jobexplain.schedulers.hyperqueue.usage import hosts_of
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_count, say_duration, say_job, say_ranges

_MOST_GROUPS = 12
_LONGEST_CELL = 80
_FEWEST_TO_BLAME_A_HOST = 3
_KILL = 9
_ADVICE = {
    "timeout": "Submit them with a longer `--time-limit`. They start from the beginning.",
    "launch_failed": "Check that the program exists on the worker's node, is executable, and is given as a path such "
    "as `./run.sh`, with each argument as a word of its own.",
    "node_failure": "Give a `--time-request`, so that tasks start only on a worker that lives long enough. If a task "
    "itself takes the worker down, as by using all memory, a higher `--crash-limit` does not help.",
}


@rule("hyperqueue.tasks-failed", "Tasks failed")
def tasks_failed(snapshot: Snapshot) -> Iterator[Finding]:
    """Tasks of the job failed. They are grouped by their error, and the largest group gives the cause: an exit code or
    a signal, the task's time limit, a program that could not be started, or workers that were lost under the task.

    HyperQueue does not run a failed task again. It aborts the tasks that depend on one, and the rest of the job when
    more than `--max-fails` have failed.

    Read a failed task's standard error, mend the cause, and submit only the failed tasks again with `--array`.
    """
    for job in snapshot.subjects(HqJob):
        groups = failures_of(snapshot, job)
        if groups:
            yield _grouped(snapshot, job, groups)
        elif job.state == "FAILED" or counts_of(snapshot, job).get("failed"):
            yield wording.finding(
                cause="exit_code",
                job=job.id,
                severity="blocker",
                confidence="possible",
                action="user",
                title=f"{say_job(job.id)} has failed tasks, and this output does not show their errors.",
                detail="A task fails when its program ends with an error, cannot start, or reaches its time limit.",
                evidence=snapshot.cite(job.at("state")),
                next=wording.job_steps(job.id)[:1],
            )


def _grouped(snapshot: Snapshot, job: HqJob, groups: list[tuple[Failure, list[Task]]]) -> Finding:
    (failure, tasks), counts = groups[0], counts_of(snapshot, job)
    failed = [task for _, group in groups for task in group]
    all_shown, total = len(failed) >= counts.get("failed", 0), sum(counts.values())
    if total == 1 and job.counts:
        subject = say_job(job.id)
    else:
        of = f" of the {total:,}" if job.counts else ""
        some = f"{len(tasks):,}{of} tasks" if of or tasks[1:] else f"Task {tasks[0].id}"
        subject = f"{'' if all_shown else 'At least '}{some} of {say_job(job.id).lower()}"
    hosts = _hosts(snapshot, tasks)
    where = f"That was on {hosts[0]}. " if len(hosts) == 1 else ""
    rows = (
        (str(len(group)), each.text, say_ranges(t.id for t in group)[:_LONGEST_CELL], fold(_hosts(snapshot, group)))
        for each, group in groups[:_MOST_GROUPS]
    )
    return wording.finding(
        cause=failure.cause,
        job=job.id,
        severity="blocker",
        confidence="certain" if failure.clear and all_shown else "likely",
        action="user",
        title=f"{subject} failed {failure.text}.",
        detail=where + _say_circumstances(snapshot, job, failure, others=len(failed) - len(tasks)),
        evidence=snapshot.cite(*(task.line for _, group in groups[:4] for task in group[:3])),
        fixes=tuple(_fixes(snapshot, job, failure, tasks[0], failed if all_shown and total > 1 else ())),
        next=() if failure.clear and all_shown else (_errors_step(snapshot, job),),
        figures=Figures(("Tasks", "Failed", "Task IDs", "Hosts"), tuple(rows)) if len(failed) > 1 else None,
        hosts=hosts,
        root=f"HyperQueue tasks that failed {failure.text}",
    )


def _errors_step(snapshot: Snapshot, job: HqJob) -> Step:
    return Step(wording.hq(snapshot, "task", "list", job.id or "last", "-v"), "Shows every task's whole error.")


def _say_circumstances(snapshot: Snapshot, job: HqJob, failure: Failure, others: int) -> str:
    counts = counts_of(snapshot, job)
    limit = next((request.time_limit for request in job.requests or filter(None, [job.typed])), None)
    dropped = counts.get("aborted", 0) + counts.get("canceled", 0)
    over = job.max_fails is not None and counts.get("failed", 0) > job.max_fails
    why = f"since the job allows {job.max_fails} failures" if over else "as happens when a task they depend on fails"
    sentences = (
        f"The limit is {say_duration(limit)}." if failure.cause == "timeout" and limit else "",
        "That signal is often the kernel's answer to a node that is out of memory." if failure.signal == _KILL else "",
        f"{say_count(others, 'more task')} failed in other ways." if others else "",
        f"{say_count(dropped, 'task')} did not run to the end, {why}." if dropped else "",
        "HyperQueue does not run a failed task again.",
    )
    return " ".join(filter(None, sentences))


def _fixes(snapshot: Snapshot, job: HqJob, failure: Failure, first: Task, rerun: Sequence[Task]) -> Iterator[Fix]:
    if advice := _ADVICE.get(failure.cause):
        yield Fix("user", advice)
    else:
        command = wording.hq(snapshot, "job", "cat", job.id or "last", "--tasks", first.id, "stderr")
        yield Fix("user", "Read what the first of them wrote, and mend the cause.", command)
    if rerun and not job.graph:
        ids = say_ranges(task.id for task in rerun)
        yield Fix("user", f"To run only the failed tasks again, repeat your `hq submit` with `--array={ids}`.")


def _hosts(snapshot: Snapshot, tasks: Sequence[Task]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(host for task in tasks for host in hosts_of(snapshot, task)))


@rule("hyperqueue.failures-on-one-host", "Tasks fail on one host only")
def failures_on_one_host(snapshot: Snapshot) -> Iterator[Finding]:
    """Every task that ended on one host failed, while tasks of the same job finished elsewhere and none failed there.

    That points to the node and not to the job: a missing mount, a full disk, a broken GPU. Its worker fails tasks
    quickly, and so takes more and more of them.

    Stop that worker, and tell the administrators which node it is.
    """
    for job in snapshot.subjects(HqJob):
        failed, finished = tasks_of(snapshot, job, "failed"), tasks_of(snapshot, job, "finished")
        bad, good = _hosts(snapshot, failed), _hosts(snapshot, finished)
        if min(len(failed), len(finished)) >= _FEWEST_TO_BLAME_A_HOST and len(bad) == 1 and good and bad[0] not in good:
            yield wording.finding(
                cause="node_failure",
                job=job.id,
                severity="blocker",
                confidence="likely",
                action="admin",
                title=f"All {len(failed):,} failed tasks of {say_job(job.id).lower()} ran on {bad[0]}, where none "
                "finished, so that node may be faulty.",
                detail=f"{say_count(len(finished), 'task')} finished on {fold(good)}.",
                evidence=snapshot.cite(*(task.line for task in [*failed[:3], finished[0]])),
                fixes=(Fix("admin", f"Check {bad[0]}: its mounts, its disks and its log."),),
                hosts=bad,
                root=f"node {bad[0]}",
            )


@rule("hyperqueue.cancelled", "Tasks were cancelled")
def cancelled(snapshot: Snapshot) -> Iterator[Finding]:
    """Tasks were ended by `hq job cancel`, or aborted by HyperQueue because a task that they depend on failed.

    A server belongs to one user, so a cancellation came from you or from a program of yours, such as a workflow tool.

    Submit the tasks again if you still need them.
    """
    for job in snapshot.subjects(HqJob):
        counts = counts_of(snapshot, job)
        aborted = job.state == "ABORTED" or "aborted" in counts
        if (
            job.state == "FAILED"
            or "failed" in counts
            or not (aborted or job.state == "CANCELED" or "canceled" in counts)
        ):
            continue
        finished = counts.get("finished")
        reason = f", with the reason `{job.cancel_reason.replace('`', '')}`" if job.cancel_reason else ""
        what = (
            "has tasks that HyperQueue aborted, as after a failed dependency" if aborted else f"was cancelled{reason}"
        )
        yield wording.finding(
            cause="dependency_failed" if aborted else "cancelled",
            job=job.id,
            severity="blocker",
            confidence="certain" if job.state == "CANCELED" else "likely",
            action="user",
            title=f"{say_job(job.id)} {what}.",
            detail=(f"{say_count(finished, 'task')} had finished. " if finished else "")
            + (
                "The others will not run."
                if aborted
                else "Only the owner of the server, or their programs, can cancel."
            ),
            evidence=snapshot.cite(job.at("state"), job.at("cancel_reason") if job.cancel_reason else None),
            fixes=(Fix("user", "Submit the unfinished tasks again if you still need them."),),
            next=(_errors_step(snapshot, job),) if aborted else (),
        )
