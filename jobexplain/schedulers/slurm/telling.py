"""What the findings about started and ended jobs have in common."""

from collections.abc import Iterable
from typing import Any

from jobexplain.model.capture import Line
from jobexplain.model.findings import Action, Cause, Confidence, Finding, Step
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.output.tail import output_files, tail_command, tail_steps
from jobexplain.schedulers.slurm.ids import quoted_id
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_duration, say_job


def tell(
    snapshot: Snapshot,
    job: SlurmJob,
    cause: Cause,
    confidence: Confidence,
    action: Action,
    says: str,
    lines: Iterable[Line | None] = (),
    **more: Any,
) -> Finding:
    """A blocker, unless `more` says otherwise. `says` follows "Job 27 "."""
    return Finding(
        cause=cause,
        scheduler="slurm",
        job=job.id,
        confidence=confidence,
        action=action,
        title=f"{say_job(job.id)} {says}.",
        evidence=snapshot.cite(job.at("state"), *lines, job.at("hosts")),
        **{"severity": "blocker", "hosts": job.hosts or (), **more},
    )


def on_hosts(job: SlurmJob) -> str:
    return f" on {fold(job.hosts)}" if job.hosts else ""


def after_running(job: SlurmJob) -> str:
    return f" after {say_duration(job.elapsed)}" if job.elapsed else ""


def sentences(*parts: str | None) -> str:
    return " ".join(part for part in parts if part)


def accounting_steps(snapshot: Snapshot, job: SlurmJob) -> tuple[Step, ...]:
    """A live look-up has asked already."""
    return () if snapshot.live else next_steps(job.id)[1:]


def next_steps(job_id: str | None) -> tuple[Step, ...]:
    fields = "JobID,State,ExitCode,Elapsed,Timelimit,AllocCPUS,TotalCPU,ReqMem,MaxRSS,NodeList"
    return (
        Step(f"scontrol show job {quoted_id(job_id)}", "It shows how the job stands, until minutes after its end."),
        Step(f"sacct -D -P -j {quoted_id(job_id)} -o {fields}", "It shows how each run and step ended, and its use."),
    )


def tail_of(job: SlurmJob) -> str:
    """Where the job does not say, its output is in the default file."""
    default = f"{job.work_dir + '/' if job.work_dir else ''}slurm-{job.id or 'JOBID'}.out"
    return tail_command((output_files(job) or [default])[-1])


def unread_output(snapshot: Snapshot, job: SlurmJob) -> tuple[Step, ...]:
    read = {capture.name for capture in snapshot.captures if capture.job == job.id and not capture.error}
    steps = tail_steps(job) or (Step(tail_of(job), "Unless the job chose another file, this holds its last words."),)
    return tuple(step for step in steps if step.command not in read)
