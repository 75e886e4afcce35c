"""What a live look-up could not see."""

from collections.abc import Iterator

from jobexplain.model.capture import Capture
from jobexplain.model.findings import Finding, Fix
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.text.phrases import say_job

_HIDDEN = "Either `PrivateData` hides it, or it is gone and accounting has missed its end."


def is_unknown_job(capture: Capture) -> bool:
    """The controller forgets a job minutes after its end, so this answer is no failure."""
    return "Invalid job id specified" in (capture.error or "")


def is_outage(capture: Capture) -> bool:
    return bool(capture.error) and not is_unknown_job(capture) and not _is_disabled(capture)


def _is_disabled(capture: Capture) -> bool:
    return "accounting storage is disabled" in (capture.error or "").lower()


@derived
def _failure_of(snapshot: Snapshot, program: str) -> Capture | None:
    failed = (capture for capture in snapshot.captures if capture.live and capture.error)
    return next((capture for capture in failed if capture.name.startswith(f"{program} ")), None)


def accounting_gap(snapshot: Snapshot, job: SlurmJob) -> str | None:
    """Why a live report has no accounting record of the job, if it has none."""
    if capture := _failure_of(snapshot, "sacct"):
        return "this cluster keeps no accounting" if _is_disabled(capture) else "Slurm's accounting did not answer"
    if snapshot.live and all(known.from_controller for known in snapshot.history(job)) and job.from_controller:
        return "accounting has no record of it that this account may see"
    return None


@rule("slurm.not-seen", "What could not be seen")
def not_seen(snapshot: Snapshot) -> Iterator[Finding]:
    """A part of Slurm did not answer, so the report is incomplete.

    The controller, slurmctld, knows why a job waits and how it stands now. Accounting, slurmdbd, knows how it ended,
    who cancelled it and what it used. Either may be down, a cluster may keep no accounting, and `PrivateData` may
    hide records from the account that asks. What was not seen may be fine or not.

    Check again later, or run the commands yourself and paste their output. Running jobs carry on while either is down.
    """
    controller = _failure_of(snapshot, "squeue")
    for job in snapshot.subjects(SlurmJob) if snapshot.live else ():
        if not job.from_controller and job.phase != "ended":
            why = "did not answer" if controller else "does not show it to the account that asked"
            title = (
                f"{say_job(job.id)} was last recorded as {job.state}, but Slurm's controller {why}, "
                "so its present state cannot be seen."
            )
            yield _note(snapshot, job, title, f"squeue said: {controller.error}" if controller else _HIDDEN)
        elif job.failed and (gap := accounting_gap(snapshot, job)):
            title = f"{say_job(job.id)}'s steps and its use of CPU and memory cannot be seen, because {gap}."
            yield _note(snapshot, job, title, "The controller forgets the job a few minutes after its end.")


def _note(snapshot: Snapshot, job: SlurmJob, title: str, detail: str) -> Finding:
    return Finding(
        cause="unknown",
        scheduler="slurm",
        job=job.id,
        severity="note",
        confidence="certain",
        action="admin",
        title=title,
        detail=detail,
        evidence=snapshot.cite(job.at("state")),
        fixes=(Fix("admin", "Check that slurmctld and slurmdbd run, and what `PrivateData` hides.", "scontrol ping"),),
        root="Slurm's daemons",
    )
