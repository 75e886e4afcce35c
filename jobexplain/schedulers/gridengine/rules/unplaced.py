"""Waiting jobs in which the fit test finds no fault, or that it cannot judge."""

from collections.abc import Iterator
from datetime import datetime

from jobexplain.model.findings import Cause, Finding, Fix, Step
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.gridengine.amounts import spell_amount
from jobexplain.schedulers.gridengine.cluster import QueueSummary, QuotaSet, Reservation
from jobexplain.schedulers.gridengine.fit.placement import placement_of
from jobexplain.schedulers.gridengine.fit.want import want_of
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.lookup import request_of, said
from jobexplain.schedulers.gridengine.rules.line import ahead_of, say_place_in_line
from jobexplain.schedulers.gridengine.rules.never import alter_resources
from jobexplain.schedulers.gridengine.rules.queues import has_no_hosts
from jobexplain.schedulers.gridengine.rules.remarked import readings
from jobexplain.schedulers.gridengine.rules.subjects import (
    QUEUES_STEP,
    argument,
    details_step,
    finding,
    is_eligible,
    label,
    waiting,
)
from jobexplain.schedulers.gridengine.rules.throttles import throttle_of
from jobexplain.text.phrases import say_count, say_duration, say_list, say_time

_NEW_SECONDS = 60  # the scheduler runs every 15 s by default
_SPARE_SECONDS = 300  # for the scheduler's duration offset, and for typing the command


@rule("gridengine.waiting", "Waiting, by the scheduler's own account")
def waiting_otherwise(snapshot: Snapshot) -> Iterator[Finding]:
    """The job waits, and either the input lacks the cluster's state or that state shows room for the job.

    The scheduler's remarks in `qstat -j` are then put into words. They are a cycle old, mix in lines about queues
    that the job would never use, and read the same for "not now" and "never", so the finding says how sure it is.
    Without remarks, a job that fits may be new, stand behind a larger job that reserves slots, or be too long to end
    before an advance reservation. `qalter -w p JOB`, run by the owner, makes the scheduler judge it at once.
    """
    for job in waiting(snapshot):
        if not is_eligible(snapshot, job) or throttle_of(snapshot, job) or has_no_hosts(snapshot, job):
            continue
        placement = placement_of(snapshot, want_of(snapshot, job))
        explained = placement and (
            not placement.possible or (placement.obstacles and not request_of(snapshot, job).reservation)
        )
        if not explained:
            yield _unexplained(snapshot, job, fits=placement is not None and not placement.obstacles)
        elif said(snapshot, job, "quota") and not snapshot.all(QuotaSet):
            yield from filter(None, [_from_remarks(snapshot, job)])


def _unexplained(snapshot: Snapshot, job: GridJob, fits: bool) -> Finding:
    found = _before_reservation(snapshot, job) if fits else None
    # Live, what the remarks say of room is older than what the fit test saw.
    if not (fits and snapshot.live) or said(
        snapshot, job, "reservation", "unsuitable", "forbidden", "quota", "pe slots"
    ):
        found = found or _from_remarks(snapshot, job)
    return found or (_behind(snapshot, job) if fits else _from_summary(snapshot, job)) or _unknown(snapshot, job, fits)


def _from_remarks(snapshot: Snapshot, job: GridJob) -> Finding | None:
    if not (reading := next(readings(snapshot, job), None)):
        return None
    fields = {
        name: getattr(reading, name) for name in ("cause", "confidence", "action", "detail", "root", "fixes", "next")
    }
    return finding(snapshot, job, reading.lines, title=f"{label(job)} {reading.says}.", **fields)


def _before_reservation(snapshot: Snapshot, job: GridJob) -> Finding | None:
    request, now, remarks = request_of(snapshot, job), snapshot.now, said(snapshot, job, "reservation")
    coming = [one for one in snapshot.all(Reservation) if now and one.start and one.end and one.end > now]
    if not now or not coming or request.reservation or (_is_new(snapshot, job) and not remarks):
        return None
    first = min(coming, key=lambda reservation: reservation.start or datetime.max)
    assert first.start
    assert first.end
    gap = (first.start - now).total_seconds()
    limit = next((need.amount for need in want_of(snapshot, job).needs if need.resource == "h_rt"), None)
    if limit and limit < gap - _SPARE_SECONDS:
        return None
    shorter = {**(request.resources or {}), "h_rt": spell_amount("time", (gap - _SPARE_SECONDS) // 60 * 60)}
    text = "Ask for a time that ends before then. The job is killed if it runs longer."
    return finding(
        snapshot,
        job,
        [first.line, *(remark.line for remark in remarks[:3])],
        cause="reservation",
        confidence="likely" if remarks else "possible",
        action="wait",
        title=f"{label(job)} waits because it might run into advance reservation {first.name}, which holds hosts from "
        f"{say_time(first.start, now)} to {say_time(first.end, now)}.",
        detail=(f"It may run for {say_duration(limit)}" if limit else "It has no `h_rt`, so it counts as very long")
        + ". It starts by itself after the reservation.",
        fixes=(Fix("user", text, alter_resources(shorter, argument(job.number))),) if gap > 2 * _SPARE_SECONDS else (),
        root=f"reservation {first.name}",
    )


def _is_new(snapshot: Snapshot, job: GridJob) -> bool:
    return (
        bool(snapshot.now and job.submitted and (snapshot.now - job.submitted).total_seconds() < _NEW_SECONDS)
        and not job.priority
    )


def _behind(snapshot: Snapshot, job: GridJob) -> Finding | None:
    """Only a job that could use the same hosts stands in the way."""
    rivals = [other for other in ahead_of(snapshot, job)[1] if _competes(snapshot, other)] if snapshot.live else []
    if not rivals:
        return None
    return finding(
        snapshot,
        job,
        [other.at("state") for other in rivals[:3]],
        cause="priority",
        confidence="possible",
        action="wait",
        title=f"{label(job)} would fit now, but waits behind job {say_list((o.number or '' for o in rivals), most=3)}.",
        detail=f"Free slots may be kept for a job of higher priority.{say_place_in_line(snapshot, job)}",
        root=f"job {rivals[0].number}",
    )


def _competes(snapshot: Snapshot, job: GridJob) -> bool:
    placement = placement_of(snapshot, want_of(snapshot, job))
    return bool(placement and placement.possible and placement.obstacles in ([], ["resources_busy"]))


def _from_summary(snapshot: Snapshot, job: GridJob) -> Finding | None:
    want = want_of(snapshot, job)
    named = {queue.partition("@")[0] for queue in want.queues}
    queues = [queue for queue in snapshot.all(QueueSummary) if not named or queue.name in named]
    slots, free = want.fewest_slots() or 1, sum(queue.available for queue in queues)
    if not queues or free >= slots:
        return None
    total, used = sum(queue.total for queue in queues), sum(queue.used for queue in queues)
    cause: Cause = (
        "request_unsatisfiable" if total < slots else "resources_busy" if used + free >= slots else "nodes_unavailable"
    )
    names = say_list(queue.name for queue in queues)
    return finding(
        snapshot,
        job,
        [queue.line for queue in queues],
        cause=cause,
        confidence="likely",
        action={"request_unsatisfiable": "user", "resources_busy": "wait"}.get(cause, "admin"),
        title=f"{label(job)} needs {say_count(slots, 'slot')}, but queue {names} has {free:,} of {total:,} available.",
        detail=f"Running jobs use {used:,}, and {max(total - used - free, 0):,} are out of service or overloaded.",
        next=(details_step(job.number), QUEUES_STEP),
        root=f"slots in queue {names}",
    )


def _unknown(snapshot: Snapshot, job: GridJob, fits: bool) -> Finding:
    verify = Step(f"qalter -w p {argument(job.number)}", "Run by the owner, it makes the scheduler judge the job now.")
    checked = fits and snapshot.live
    if checked and _is_new(snapshot, job):
        title = f"{label(job)} fits now, and is so new that the scheduler has not had its turn yet."
    elif checked:
        title = f"{label(job)} waits although it fits now, for a reason that this account cannot see."
    else:
        title = f"{label(job)} is waiting, and this output does not show why."
    return finding(
        snapshot,
        job,
        [],
        cause="unknown",
        severity="note",
        confidence="possible",
        action="wait" if checked else "user",
        title=title,
        detail="The scheduler looks at waiting jobs every few seconds."
        if checked
        else "The state `qw` gives no reason.",
        next=(verify,) if checked else (details_step(job.number), verify, QUEUES_STEP),
    )
