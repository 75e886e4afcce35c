"""Jobs that wait for other jobs."""

import shlex
from collections.abc import Iterator
from datetime import timedelta

from jobexplain.model.capture import Line
from jobexplain.model.findings import Action, Finding, Fix, Step
from jobexplain.schedulers.slurm.ids import command_id
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.placement.holders import latest_end
from jobexplain.schedulers.slurm.waiting.case import Case, blocker, target, update_command
from jobexplain.schedulers.slurm.waiting.chains import AWAITED, Root, root_of, terms_of
from jobexplain.text.phrases import say_count, say_job, say_signal

_ENDINGS = {
    "COMPLETED": "succeeded",
    "CANCELLED": "was cancelled",
    "TIMEOUT": "ran out of time",
    "OUT_OF_MEMORY": "ran out of memory",
    "NODE_FAIL": "lost a node",
    "PREEMPTED": "was preempted",
}


@blocker("slurm.dependency-failed", "A job that it depends on did not end as required")
def broken_chain(case: Case) -> Iterator[Finding]:
    """The job can never start: a job somewhere up its chain of dependencies did not end as it had to.

    Slurm says `DependencyNeverSatisfied` only for the job next to the break. Those further down say `Dependency`,
    and wait for ever too. Running the failed job again does not mend the link: submit the chain again, or drop the
    broken dependency.
    """
    root = case.job.dependency and root_of(case.snapshot, case.job)
    if not root or root.outlook not in ("failed", "cycle"):
        return
    if root.outlook == "cycle":
        says, cost = f"its dependencies go round in a circle, through {_name(root)}", "The circle is then broken."
    else:
        says = f"it waits for {_route(root)}, which {_ending(root)}"
        cost = f"It then runs without the results of {_name(root)}."
    child = say_job(root.child.id)
    yield case.finding(
        "dependency_failed",
        "user",
        f"will never start: {says}",
        [
            f"{child} needs {_name(root)} to {AWAITED[root.term.kind][0]} (`{root.term.kind}`), and that can no "
            "longer happen. Slurm keeps the jobs behind it queued until someone cancels them."
        ],
        lines=_lines(case, root),
        fixes=[
            Fix(
                "user",
                f"Cancel this job, mend {_name(root)}, and submit the chain again.",
                f"scancel {' '.join(dict.fromkeys(map(target, (root.child, case.job))))}",
            ),
            Fix(
                "user", f"Or drop the dependency of {child.lower()}. {cost}", update_command(root.child, "Dependency=")
            ),
        ],
        root=_name(root),
        steps=_steps(root),
    )


@blocker("slurm.dependency", "Waiting for another job")
def waiting_chain(case: Case) -> Iterator[Finding]:
    """The job waits for another job, as `--dependency` told it to. The report follows the chain to its first job.

    If that one runs, waiting is enough. If it is stuck itself, mend that: the report explains it too. With
    `singleton`, a job waits for all earlier jobs of the same name and owner.
    """
    root = case.job.dependency and root_of(case.snapshot, case.job)
    if not root or root.outlook in ("failed", "cycle"):
        return
    upstream = next(iter(case.explain(root.parent)), None) if root.parent and root.outlook == "waiting" else None
    action: Action = upstream.action if upstream else "wait"
    terms = terms_of(case.job.dependency)
    either = "one of" if "?" in (case.job.dependency or "") else "all of"
    delay = f", and then {say_count(root.term.delay, 'minute')} more" if root.term.delay else ""
    awaited = f" to {AWAITED[root.term.kind][0]}{delay}"
    drop = Fix(
        "user", "Drop the dependency. The job may then run before its input is ready.", case.update("Dependency=")
    )
    yield case.finding(
        "dependency",
        action,
        f"waits for {_route(root)}{awaited}{_progress(case, root, upstream)}",
        [
            f"It needs {either} `{case.job.dependency}`." if len(terms) > 1 else "",
            "With `singleton`, jobs of one name and owner run one at a time." if root.term.kind == "singleton" else "",
            "If you just wait, it queues as usual after that." if action == "wait" else "Waiting alone does not help.",
        ],
        lines=_lines(case, root),
        fixes=[*(upstream.fixes[:1] if upstream and action != "wait" else ()), drop],
        root=(upstream and upstream.root) or _name(root),
        steps=_steps(root),
    )


def _name(root: Root) -> str:
    job_id = (root.parent and root.parent.id) or root.term.job
    return f"job {job_id}" if job_id else "an earlier job of the same name"


def _route(root: Root) -> str:
    if root.depth == 1:
        return _name(root)
    more = f" and {say_count(root.depth - 2, 'more job')}" if root.depth > 2 else ""
    return f"job {root.first}{more}, and so for {_name(root)}"


def _ending(root: Root) -> str:
    job = root.parent
    if job is None or job.phase not in ("ended", "waiting"):
        return "succeeded, though it had to fail" if root.term.kind == "afternotok" else "did not succeed"
    if job.phase == "waiting":
        return "did not succeed when it ran" if root.term.failed else "can never start either"
    ending = _ENDINGS.get(job.state or "") or f"failed{_status(job)}"
    return f"{ending}, though it had to fail" if root.term.kind == "afternotok" else ending


def _status(job: SlurmJob) -> str:
    if job.signal:
        return f" by {say_signal(job.signal)}"
    return f" with exit code {job.exit_code}" if job.exit_code else ""


def _progress(case: Case, root: Root, upstream: Finding | None) -> str:
    job = root.parent
    if job is None or job.phase is None:
        return ""
    if upstream:
        return f"; that job {upstream.title.removeprefix(say_job(job.id)).strip(' .')}"
    if job.phase == "waiting":
        return f"; that job is still queued{f' (`{job.reason}`)' if job.reason else ''}"
    if root.term.delay and job.started:
        return f"; that time is up at {case.when(job.started + timedelta(minutes=root.term.delay))}"
    if job.phase == "ended":
        return "; that job has just ended"
    end = latest_end(case.snapshot, job)
    return f"; that job is still running{f', until {case.when(end)} at the latest' if end else ''}"


def _lines(case: Case, root: Root) -> list[Line | None]:
    parent = (root.parent.at("state"), root.parent.at("exit_code")) if root.parent else ()
    return [case.job.at("dependency"), root.child.at("dependency"), *parent]


def _steps(root: Root) -> list[Step]:
    if root.term.job is None:
        return (
            [] if root.parent else [Step("squeue --me -o '%i|%u|%T|%r|%j'", "It lists your jobs by their full names.")]
        )
    job = shlex.quote(command_id(root.term.job))
    if root.outlook == "failed" and not (root.parent and root.parent.phase == "waiting"):
        return [] if root.parent else [Step(f"sacct -j {job}", "It shows how that job ended.")]
    return [] if root.outlook == "running" else [Step(f"scontrol show job {job}", "It shows what that job waits for.")]
