"""Jobs that PBS keeps back: by a hold, for another job, or until a time."""

from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix
from jobexplain.model.jobs import Job, Link
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.pbs.facts import PbsJob
from jobexplain.schedulers.pbs.wording.phrasebook import SHOW_JOB, TRACE, finding_of, quoting
from jobexplain.text.phrases import say_list, say_time

_RELATIONS = {"afterok": "the success of", "afternotok": "the failure of", "after": "the start of"}
_RELEASE = Fix("user", "Release the job. It then queues as usual.", "qrls {job}")
_STAYS = "A held job never starts by itself."

_BY_OWNER = Meaning(
    "held", "user", "has a user hold on it, as `qhold` and `qsub -h` set", _STAYS, (_RELEASE,), confidence="certain"
)
_BY_STAFF = Meaning(
    "held",
    "admin",
    "is held by {holder}, and its owner cannot release it",
    _STAYS,
    (Fix("admin", "Release the job, once the reason for the hold is gone.", "qrls -h {holds} {job}"),),
    (TRACE,),
)
_BY_SOMEONE = Meaning(
    "held",
    "user",
    "is on hold: someone held it, or it waits for another job",
    "State `H` covers both. A hold stays until it is released, while a dependency clears by itself.",
    (_RELEASE,),
    (SHOW_JOB,),
)
_GAVE_UP = Meaning(
    "launch_failed",
    "admin",
    "was held after PBS failed to start it {times}",
    "The fault is usually on a node: a missing home folder, an unknown user, or a failed prologue or hook.",
    (
        Fix("admin", "Find the error in the log of the node that it was sent to.", "tracejob -n 7 {job}"),
        Fix("admin", "Release the job once that is mended.", "qrls -h s {job}"),
    ),
    (TRACE,),
)
_DEPENDS = Meaning(
    "dependency",
    "wait",
    "waits for {awaited}",
    "PBS holds it until then, and deletes it if that can no longer happen.{root}",
    (Fix("wait", "Wait, and see how that job is getting on.", "qstat -f {other}"),),
    confidence="certain",
)
_DEPENDS_IN_VAIN = Meaning(
    "dependency_failed",
    "user",
    "will never start, because job {other}, which it depends on{through}, did not end as required",
    "Waiting does not help.",
    (Fix("user", "Delete the job, mend job {other}, and submit both again.", "qdel {job}"),),
)
_NOT_YET = Meaning(
    "begin_time",
    "wait",
    "was told not to start before {time}",
    "It joins the queue at that time. PBS also sets such a time to try again after files could not be staged in.",
    (Fix("user", "Let it join the queue now.", 'qalter -a "$(date +%m%d%H%M)" {job}'),),
    (SHOW_JOB,),
)
_NO_STAGE_IN = Meaning(
    "launch_failed",
    "user",
    "has not started because its input files could not be copied to the node",
    "PBS tries again later.",
    (Fix("user", "Check that the files named with `-W stagein` exist and can be read."),),
    (TRACE,),
)
_MOVING = Meaning(
    "preparing",
    "wait",
    "is being moved, or has been moved, to another queue or server",
    "It queues as usual there.",
    next=(SHOW_JOB,),
)


def links(snapshot: Snapshot, job: Job) -> Iterator[Link]:
    for condition, other in job.dependencies if isinstance(job, PbsJob) and job.phase == "waiting" else ():
        yield Link(scheduler="pbs", job=other, relation=f"waits for {_relation(condition)}")


def _relation(condition: str) -> str:
    return _RELATIONS.get(condition.removesuffix("array"), "the end of")


@rule("pbs.held", "PBS job is kept back")
def held(snapshot: Snapshot) -> Iterator[Finding]:
    """The scheduler does not consider the job at all: it is held, depends on another job, or has a start time.

    State `H` covers a hold by the owner (`Hold_Types = u`), by an operator (`o`) and by the system (`s`). PBS sets a
    system hold for a dependency, and after a job has failed to start too often. State `W` means that the time given
    with `qsub -a` has not come.

    The owner releases a user hold with `qrls`. The other holds need an administrator. A dependency and a start time
    clear by themselves.
    """
    for job in snapshot.subjects(PbsJob):
        if "stage in failed" in (job.comment or "").lower() and job.phase in (None, "waiting"):
            yield finding_of(_NO_STAGE_IN, job, snapshot.cite(job.at("comment")))
        elif job.state == "H" or (job.phase is None and "held" in (job.comment or "").lower()):
            finding = _hold(snapshot, job)
            yield quoting(finding, job.comment) if job.comment and "held" in job.comment.lower() else finding
        elif job.state == "W":
            time = say_time(job.not_before) if job.not_before else "a later time"
            yield finding_of(_NOT_YET, job, snapshot.cite(job.at("not_before"), job.at("state")), time=time)
        elif job.state in ("T", "M"):
            yield finding_of(_MOVING, job, snapshot.cite(job.at("state")))


def _hold(snapshot: Snapshot, job: PbsJob) -> Finding:
    holds = (job.holds or "").replace("n", "")
    evidence = snapshot.cite(job.at("state"), job.at("holds"), job.at("comment"))
    if "too many failed attempts" in (job.comment or ""):
        return finding_of(_GAVE_UP, job, evidence, times=f"{job.run_count} times" if job.run_count else "too often")
    if job.dependencies and (holds in ("", "s") or job.id in _doomed(snapshot)):
        return _dependency(snapshot, job)
    if holds == "u" or (holds == "us" and job.dependencies):
        return finding_of(_BY_OWNER, job, evidence)
    if holds:
        return finding_of(
            _BY_STAFF,
            job,
            evidence,
            holds=holds,
            holder="an operator" if "o" in holds else "the system or an administrator",
        )
    return finding_of(_BY_SOMEONE, job, evidence)


def _dependency(snapshot: Snapshot, job: PbsJob) -> Finding:
    if culprit := _doomed(snapshot).get(job.id):
        direct = any(other == culprit.id for _, other in job.dependencies)
        evidence = snapshot.cite(job.at("depend"), culprit.at("exit_status"))
        return finding_of(
            _DEPENDS_IN_VAIN, job, evidence, other=culprit.id or "", through="" if direct else " through other jobs"
        )
    awaited = say_list(f"{_relation(condition)} job {other}" for condition, other in job.dependencies)
    first = job.dependencies[0][1]
    upstream = snapshot.get(PbsJob, first)
    root = f" Job {first} is in state `{upstream.state}`." if upstream and upstream.state else ""
    return finding_of(
        _DEPENDS, job, snapshot.cite(job.at("depend"), job.at("state")), awaited=awaited, other=first, root=root
    )


@derived
def _doomed(snapshot: Snapshot) -> dict[str | None, PbsJob]:
    """Each waiting job whose dependency cannot be met, with the job whose end is to blame."""
    doomed: dict[str | None, PbsJob] = {}
    followers: dict[str | None, list[PbsJob]] = {}
    for job in snapshot.all(PbsJob):
        for condition, number in job.dependencies if job.phase == "waiting" else ():
            other = snapshot.get(PbsJob, number)
            if (
                other
                and other.phase == "ended"
                and (condition, other.failed) in (("afterok", True), ("afternotok", False))
            ):
                doomed[job.id] = other
            elif condition == "afterok":
                followers.setdefault(number, []).append(job)
    pending = list(doomed)
    while pending:
        for job in followers.pop(blocked := pending.pop(), ()):
            doomed.setdefault(job.id, doomed[blocked])
            pending.append(job.id)
    return doomed
