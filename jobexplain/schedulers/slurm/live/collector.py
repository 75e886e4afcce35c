"""The live side of Slurm."""

from collections.abc import Sequence
from datetime import timedelta

from jobexplain.model.capture import Capture
from jobexplain.model.errors import Unreachable
from jobexplain.model.jobs import Job
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.clock import CLOCK
from jobexplain.schedulers.scheduler import Collector, Probe
from jobexplain.schedulers.session import Session
from jobexplain.schedulers.slurm import queries
from jobexplain.schedulers.slurm.ids import JOB_ID
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.live import commands
from jobexplain.schedulers.slurm.live.checks import checks
from jobexplain.schedulers.slurm.live.look_up import look_up
from jobexplain.schedulers.slurm.live.narrowing import narrow
from jobexplain.schedulers.slurm.live.privacy import anonymise
from jobexplain.schedulers.slurm.live.probes import probes_for


def _list_jobs(session: Session, user: str, ended_within: timedelta) -> None:
    _, rows = session.ask(commands.recent_records(user, ended_within), commands.named_jobs(user))
    if "Invalid user" not in (rows.error or ""):
        _need(session, rows)


def _survey(session: Session, ended_within: timedelta) -> None:
    answers = session.ask(CLOCK, commands.recent_records(None, ended_within), *queries.CLUSTER)
    _need(session, next(capture for capture in answers if capture.name == queries.QUEUE.name))


def _need(session: Session, queue: Capture) -> None:
    """Without the controller's answer, a list would pass for one in which nothing runs or waits."""
    if queue.error:
        raise Unreachable(f"Slurm's controller on {session.cluster.name} did not list its jobs: {queue.error}")


def _probes(snapshot: Snapshot, job: Job) -> Sequence[Probe]:
    return probes_for(snapshot, [job]) if isinstance(job, SlurmJob) else ()


COLLECTOR = Collector(
    job_id=JOB_ID,
    look_up=look_up,
    list_jobs=_list_jobs,
    survey=_survey,
    probes=_probes,
    narrow=narrow,
    anonymise=anonymise,
    checks=checks,
)
