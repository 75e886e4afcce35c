"""One waiting job with what all the rules about it need, and the shape of such a rule."""

import inspect
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from msgspec import structs

from jobexplain.model.capture import Line
from jobexplain.model.findings import Action, Cause, Confidence, Finding, Fix, Step
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.slurm.ids import base_id
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.placement.demand import Demand, demand_of
from jobexplain.schedulers.slurm.placement.options import Option, own_options
from jobexplain.schedulers.slurm.placement.pools import UNSEEN
from jobexplain.schedulers.slurm.placement.reserved import present
from jobexplain.schedulers.slurm.placement.trial import Trial
from jobexplain.schedulers.slurm.reasons.lookup import meaning_of
from jobexplain.text.phrases import say_duration, say_job, say_time


@dataclass
class Case:
    snapshot: Snapshot
    job: SlurmJob
    explain: Callable[[SlurmJob], Sequence[Finding]]  # the blockers of another waiting job

    @cached_property
    def shown(self) -> Cause:
        """The cause that Slurm's own reason stands for."""
        return shown_cause(self.job)

    @cached_property
    def demand(self) -> Demand:
        """Where it is in doubt whether the job may span more nodes, Slurm's reason may settle that."""
        loose, most = demand_of(self.job), self.job.max_nodes_in_doubt
        if not most or most >= loose.max_nodes:
            return loose
        strict = structs.replace(loose, max_nodes=most)
        trials = (own_options(self.snapshot, self.job, demand)[0].trial for demand in (strict, loose))
        if_strict, if_loose = (trial and trial.obstacle for trial in trials)
        if if_strict == if_loose:
            return loose if if_strict == "request_unsatisfiable" else strict
        if if_strict == self.shown:
            return strict
        return structs.replace(loose, unchecked=(*loose.unchecked, "how many nodes it may span"))

    @cached_property
    def options(self) -> list[Option]:
        return own_options(self.snapshot, self.job, self.demand)

    @property
    def best(self) -> Option:
        return self.options[0]

    @cached_property
    def trial(self) -> Trial | None:
        """The fit test where the job is nearest to starting, if it covers enough nodes to go by."""
        trial, partition = self.best.trial, self.best.partition
        if trial and trial.obstacle == "request_unsatisfiable" and self.job.reason == "Resources":
            return None  # Slurm says this only of a job for which it has found nodes, so the input misleads
        if trial is None or self.all_nodes_known:
            return trial
        # sinfo may have been filtered, and a few nodes say nothing of the rest, unless Slurm's reason agrees.
        listed = partition and partition.listed_nodes and trial.obstacle != "request_unsatisfiable"
        seen_down = trial.obstacle == "nodes_unavailable" and all(part.pool.nodes[0].flags for part in trial.parts)
        agreed = trial.obstacle == self.shown or (seen_down and self.shown == "resources_busy")
        return trial if listed or agreed else None

    @property
    def all_nodes_known(self) -> bool:
        partition = self.best.partition
        return (partition is not None and partition.nodes is not None) or len(
            self.demand.required
        ) >= self.demand.max_nodes

    @property
    def sureness(self) -> Confidence:
        """Of what the fit test found."""
        return "certain" if self.all_nodes_known and self.job.tres else "likely"

    @property
    def where(self) -> str:
        return f"partition {self.best.name}" if self.best.name else "its partition"

    def when(self, time: datetime) -> str:
        """`17:42:49 (in 58 min)`."""
        now = self.snapshot.now
        minutes = round((time - now).total_seconds() / 60) if now else 0
        ahead = f" (in {say_duration(minutes * 60)})" if minutes > 0 else ""
        return say_time(time, present(self.snapshot)) + ahead

    def update(self, change: str) -> str:
        return update_command(self.job, change)

    def finding(
        self,
        cause: Cause,
        action: Action,
        says: str,
        details: Iterable[str],
        *,
        lines: Iterable[Line | None] = (),
        fixes: Iterable[Fix | None] = (),
        confidence: Confidence = "certain",
        root: str | None = None,
        hosts: Iterable[str] = (),
        steps: Iterable[Step] = (),
    ) -> Finding:
        """`says` follows "Job 27 "."""
        job = self.job
        code = f"Slurm's own reason is `{job.reason}`." if job.reason not in (None, "None") else ""
        return Finding(
            cause=cause,
            scheduler="slurm",
            job=job.id,
            severity="blocker",
            confidence="likely" if job.hearsay and confidence == "certain" else confidence,
            action=action,
            title=f"{say_job(job.id)} {says}.",
            detail=" ".join(filter(None, (*details, code))),
            evidence=self.snapshot.cite(job.at("reason"), *(line for line in lines if line is not UNSEEN)),
            fixes=tuple(filter(None, fixes)),
            next=() if self.snapshot.live else tuple(steps),
            hosts=tuple(hosts),
            root=root,
        )


@dataclass(frozen=True)
class Blocker:
    """A rule about one waiting job. `blockers` weighs its findings against those of the others."""

    code: str
    name: str
    explanation: str
    find: Callable[[Case], Iterable[Finding]]


def blocker(code: str, name: str) -> Callable[[Callable[[Case], Iterable[Finding]]], Blocker]:
    return lambda find: Blocker(code, name, inspect.getdoc(find) or "", find)


def shown_cause(job: SlurmJob) -> Cause:
    meaning = meaning_of(job.reason) if job.reason else None
    return meaning.cause if meaning else "unknown"


def target(job: SlurmJob) -> str:
    """A job's ID for a command that changes it. For an array's row, that is its waiting tasks and not the rest."""
    if job.id is None:
        return "JOBID"
    if "[" not in job.id:
        return shlex.quote(job.id)
    whole = job.id.endswith("]") and "." not in job.id
    return shlex.quote(f"{job.id[:-1].partition('%')[0]}]" if whole else base_id(job.id))


def update_command(job: SlurmJob, change: str) -> str:
    return f"scontrol update JobId={target(job)} {shlex.quote(change)}"


def time_limit(seconds: float) -> str:
    """`TimeLimit=3:45:00`, in whole minutes."""
    days, minutes = divmod(int(seconds // 60), 1440)
    return f"TimeLimit={f'{days}-' if days else ''}{minutes // 60}:{minutes % 60:02}:00"
