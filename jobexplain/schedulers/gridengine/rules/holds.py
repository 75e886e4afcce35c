"""Jobs that a person has put on hold or given a start time."""

from collections import defaultdict
from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix, Step
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.gridengine.cluster import Reservation
from jobexplain.schedulers.gridengine.jobs import GridJob, Hold
from jobexplain.schedulers.gridengine.lookup import request_of, said
from jobexplain.schedulers.gridengine.rules.subjects import (
    argument,
    details_step,
    finding,
    is_held,
    label,
    starts_later,
    waiting,
)
from jobexplain.text.phrases import say_duration, say_time


@derived
def holds_by_number(snapshot: Snapshot) -> dict[str, list[Hold]]:
    holds = defaultdict(list)
    for hold in snapshot.all(Hold):
        holds[hold.job.partition(".")[0]].append(hold)
    return dict(holds)


def is_held_by_a_person(snapshot: Snapshot, job: GridJob) -> bool:
    """Or may be, where the input does not rule out a dependency."""
    request = request_of(snapshot, job)
    depends = request.predecessors or request.array_predecessors or said(snapshot, job, "dependency")
    return is_held(snapshot, job) and (job.number in holds_by_number(snapshot) or not depends)


@rule("gridengine.held", "On hold")
def held(snapshot: Snapshot) -> Iterator[Finding]:
    """The job is on hold, and the scheduler passes it over until someone releases it.

    A user hold comes from `qsub -h` or `qhold`, and its owner releases it with `qrls`. An operator or system hold can
    be released only by staff. A job that waits for another has the same state, `hqw`, so a bare qstat row cannot tell
    the two apart.
    """
    for job in waiting(snapshot):
        if is_held_by_a_person(snapshot, job):
            holds = {hold.kind: hold for hold in holds_by_number(snapshot).get(job.number or "", ())}
            yield from (
                _of_kind(snapshot, job, holds[kind]) for kind in ("system", "operator", "user") if kind in holds
            )
            if not holds:
                yield _after_its_own(snapshot, job) or _of_unknown_kind(snapshot, job)


def _after_its_own(snapshot: Snapshot, job: GridJob) -> Finding | None:
    """A pipeline submits its steps one after the other, so a bare `hqw` just after another job likely waits for it."""
    if said(snapshot, job, "hold") or request_of(snapshot, job).predecessors == () or not job.number:
        return None
    before = _unheld(snapshot).get((job.owner, int(job.number) - 1))
    if before is None or not job.owner:
        return None
    return finding(
        snapshot,
        job,
        [before.line],
        cause="dependency",
        confidence="possible",
        action="wait",
        title=f"{label(job)} is held back, most likely until job {before.number}, submitted just before it, has ended.",
        detail="Its state is `hqw`, which `-hold_jid` gives. So does a hold by hand, which never ends by itself.",
        next=(details_step(job.number),),
    )


@derived
def _unheld(snapshot: Snapshot) -> dict[tuple[str | None, int], GridJob]:
    jobs = (job for job in snapshot.all(GridJob) if job.phase in ("waiting", "running") and not is_held(snapshot, job))
    return {(job.owner, int(job.number)): job for job in jobs if job.number}


def _of_kind(snapshot: Snapshot, job: GridJob, hold: Hold) -> Finding:
    own = hold.kind == "user"
    release = f"qrls {'' if own else f'-h {hold.kind[0]} '}{argument(job.number)}"
    return finding(
        snapshot,
        job,
        [hold.line],
        cause="held",
        confidence="certain",
        action="user" if own else "admin",
        title=f"{label(job)} is on a user hold, and will not start until you release it."
        if own
        else f"{label(job)} is on a hold of the kind `{hold.kind}`, which only staff can release.",
        detail="Its state is `hqw`. "
        + ("`qsub -h` or `qhold` set the hold" if own else "Ask them why they set it")
        + "; it does not end by waiting.",
        fixes=(Fix("user" if own else "admin", "Release the hold. The job then waits its turn.", release),),
        root=f"{hold.kind} hold",
    )


def _of_unknown_kind(snapshot: Snapshot, job: GridJob) -> Finding:
    remarks = said(snapshot, job, "hold")
    independent = request_of(snapshot, job).predecessors == ()
    kinds = Step("qstat -s hu", "It lists the jobs that their owner can release.")
    return finding(
        snapshot,
        job,
        [remark.line for remark in remarks],
        cause="held",
        confidence="certain" if independent else "likely" if remarks else "possible",
        action="user",
        title=f"{label(job)} is on hold, and will not start until it is released."
        if independent or remarks
        else f"{label(job)} is held back: someone put it on hold, or it waits for another job to end.",
        detail="Its state is `hqw`. A hold from `qsub -h` or `qhold` never ends by itself; `-hold_jid` does.",
        fixes=(
            Fix("user", "Release your own hold. It leaves other holds as they are.", f"qrls {argument(job.number)}"),
        ),
        next=(kinds,) if independent else (details_step(job.number), kinds),
        root="hold",
    )


@rule("gridengine.start-time", "Not to start yet")
def start_time(snapshot: Snapshot) -> Iterator[Finding]:
    """The job was told not to start before a time that has not come, or to run in a reservation that has not begun.

    `qsub -a` sets a start time, and `qsub -ar` binds a job to an advance reservation. The job starts by itself
    afterwards, if there is room. `qalter -a` moves the start time.
    """
    for job in waiting(snapshot):
        request, later = request_of(snapshot, job), starts_later(snapshot, job)
        reservation = snapshot.get(Reservation, request.reservation or "")
        lines = [request.at("start_after"), *(remark.line for remark in said(snapshot, job, "start time"))]
        if later is False and not (
            reservation and reservation.start and snapshot.now and reservation.start > snapshot.now
        ):
            continue
        start = reservation.start if reservation else request.start_after
        when = say_time(start, snapshot.now) if start else "a later time"
        wait = f" That is in {say_duration((start - snapshot.now).total_seconds())}." if start and snapshot.now else ""
        if request.reservation:
            yield finding(
                snapshot,
                job,
                [reservation.line if reservation else None, *lines],
                cause="reservation",
                confidence="certain" if reservation or later else "possible",
                action="wait",
                title=f"{label(job)} is to run in advance reservation {request.reservation}, which begins at {when}.",
                detail=f"It was submitted with `-ar`, and starts by itself then.{wait}",
                root=f"reservation {request.reservation}",
            )
            continue
        now = f"qalter -a $(date +%Y%m%d%H%M) {argument(job.number)}"
        yield finding(
            snapshot,
            job,
            lines,
            cause="begin_time",
            confidence="certain" if later else "possible",
            action="wait",
            title=f"{label(job)} was told not to start before {when}.",
            detail=f"It was submitted with `-a`, and joins the line by itself then.{wait}",
            fixes=(Fix("user", "Let it start from now on, if nothing that it needs is still to come.", now),),
            root="start time",
        )
