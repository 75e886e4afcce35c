"""Jobs that a reservation keeps from their nodes, and jobs that wait for their own reservation."""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime

from msgspec import structs

from jobexplain.model.findings import Finding, Fix, Step
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.cluster import Reservation
from jobexplain.schedulers.slurm.placement.packing import Part
from jobexplain.schedulers.slurm.placement.reserved import overlapping, present, shortest_run
from jobexplain.schedulers.slurm.placement.trial import Trial
from jobexplain.schedulers.slurm.waiting.case import Case, blocker, time_limit
from jobexplain.schedulers.slurm.waiting.elsewhere import move_partition
from jobexplain.schedulers.slurm.waiting.wording import say_pools
from jobexplain.text.phrases import say_count, say_duration, say_time

_LONGEST_MARGIN = 15 * 60
_LIST = Step("scontrol show reservation", "It shows which nodes are reserved, and until when.")


@blocker("slurm.maintenance-ahead", "A reservation takes its nodes")
def reserved_nodes(case: Case) -> Iterator[Finding]:
    """The nodes that the job needs are reserved now, or will be before its time limit runs out.

    Slurm starts a job only if it is sure to end before a reservation, such as one for maintenance, begins. The report
    gives the longest time limit that still fits, less a margin for starting. Otherwise the job starts afterwards.
    """
    trial = case.trial
    if not trial and not case.snapshot.live:
        yield from _by_reason(case)
    if not trial or len(trial.open) == len(trial.in_service):
        return
    # Other nodes would do in time, but those with room are reserved.
    detour = trial.obstacle == "resources_busy" and trial.now(trial.in_service).met
    if trial.obstacle == "reservation" or detour:
        finding = _in_the_way(case, trial, [part for part in trial.in_service if part not in trial.open])
        yield structs.replace(finding, severity="warning") if detour and case.shown != "reservation" else finding


def _by_reason(case: Case) -> Iterator[Finding]:
    """With no nodes in the input, Slurm's reason is all that ties the job to a reservation."""
    job, found = case.job, likeliest_reservation(case.snapshot)
    if found and not job.reservation and case.shown == "reservation" and job.reason != "Reservation":
        shorten = Fix("user", "Lower the time limit so that it ends before then. The job is ended if it needs longer.")
        yield case.finding(
            "reservation",
            "wait" if found.active else "user",
            f"cannot start because it would run into {say_reservation(found)}, which takes {say_span(found)}",
            ["Slurm starts a job only where it is sure to end before a reservation begins."],
            lines=[job.at("time_limit"), found.line, found.at("nodes")],
            fixes=[
                None if found.active else structs.replace(shorten, command=case.update("TimeLimit=HH:MM:SS")),
                Fix("wait", "Wait until the reservation has ended."),
            ],
            confidence="likely" if "maintenance" in (job.reason or "") else "possible",
            root=f"reservation {found.name}",
        )


@derived
def likeliest_reservation(snapshot: Snapshot) -> Reservation | None:
    """Of those that take nodes and are not over, the first for maintenance, or else the first."""
    now = present(snapshot) or datetime.min
    ahead = (found for found in snapshot.all(Reservation) if (found.end or datetime.max) > now)
    taking = (found for found in ahead if found.nodes or "MAINT" in found.flags)
    return min(taking, key=lambda found: ("MAINT" not in found.flags, found.start or datetime.min), default=None)


def say_reservation(reservation: Reservation) -> str:
    return f"{'maintenance ' if 'MAINT' in reservation.flags else ''}reservation {reservation.name}"


def say_span(reservation: Reservation) -> str:
    """`8 nodes from 08:00 until 18:00`."""
    times = {"from": reservation.start, "until": reservation.end}
    nodes = say_count(len(reservation.nodes), "node") if reservation.nodes else "nodes"
    return " ".join([nodes, *(f"{word} {say_time(time)}" for word, time in times.items() if time)])


def _in_the_way(case: Case, trial: Trial, taken: Sequence[Part]) -> Finding:
    now, job = present(case.snapshot), case.job
    names = {name for part in taken for name in part.pool.reservations & trial.reserved}
    known = [found for name in sorted(names) if (found := case.snapshot.get(Reservation, name))]
    known.sort(key=lambda found: found.start or datetime.min)
    nodes = say_pools(case.snapshot, tuple(part.pool for part in taken))
    if not known:
        says = f"waits because {nodes}, which it needs in {case.where}, are in a reservation"
        details = ["The job can start when the reservation ends."]
        lines = [part.pool.nodes[0].at("state") for part in taken]
        return case.finding("reservation", "wait", says, details, lines=lines, confidence="likely", steps=[_LIST])
    shorter = _longest_run(case, trial, known, now) if now else None
    first, seconds = shorter or (known[0], 0)
    what = say_reservation(first)
    fix = _join(case, trial, first, now) if now else None
    if fix:
        says = f"waits because {what} holds {nodes}, and the job does not ask for it, though you may use it"
    elif first.start and now and first.start > now:
        run = shortest_run(job) or math.inf
        limit = "lack of a time limit" if run == math.inf else f"time limit of {say_duration(run)}"
        says = f"cannot start because its {limit} runs into {what}, which takes {nodes} at {case.when(first.start)}"
        text = f"Lower the time limit to {say_duration(seconds)}, which ends in time if it starts soon. "
        if seconds:
            fix = Fix("user", f"{text}The job is ended if it needs longer.", case.update(time_limit(seconds)))
    else:
        says = f"waits because {what} holds {nodes}{f' until {case.when(first.end)}' if first.end else ''}"
    return case.finding(
        "reservation",
        "user" if fix else "wait",
        says,
        [
            "Slurm starts a job only where it is sure to end before a reservation begins.",
            f"If you just wait, it can have those nodes after {case.when(first.end)}." if first.end else "",
            "" if case.snapshot.now or not seconds else f"The time is counted from {now}, the latest in the input.",
        ],
        lines=[job.at("time_limit"), first.line, first.at("nodes")],
        fixes=[fix, move_partition(case), Fix("wait", "Wait until the reservation has ended.")],
        confidence="likely" if "MAGNETIC" in first.flags else case.sureness,
        root=f"reservation {first.name}",
    )


def _join(case: Case, trial: Trial, reservation: Reservation, now: datetime) -> Fix | None:
    """A reservation for a course or a project takes only the jobs that ask for it."""
    job, left = case.job, ((reservation.end or now) - now).total_seconds()
    inside = [part for part in trial.in_service if part.pool.reservations & trial.reserved == {reservation.name}]
    usable = reservation.active and reservation.admits(job.owner, job.account) and "MAINT" not in reservation.flags
    if job.reservation or not usable or (shortest_run(job) or math.inf) > left or not trial.when_empty(inside).met:
        return None
    text = f"Run the job in reservation {reservation.name}, if it belongs there. `sbatch` takes `--reservation`."
    return Fix("user", text, case.update(f"ReservationName={reservation.name}"))


def _longest_run(
    case: Case, trial: Trial, known: Sequence[Reservation], now: datetime
) -> tuple[Reservation, float] | None:
    """The last reservation before which the job can run, and a time limit for that. Room now is better than later."""
    gaps = [
        (found, (found.start - now).total_seconds()) for found in reversed(known) if found.start and found.start > now
    ]
    for test in (trial.now, trial.when_empty):
        for found, gap in gaps:
            if test(trial.outside(overlapping(case.snapshot, gap, case.job.reservation or ""))).met:
                seconds = gap - min(gap / 10 + 60, _LONGEST_MARGIN)
                step = 300 if seconds > 3600 else 60
                return found, max(seconds // step * step, 0)
    return None


@blocker("slurm.own-reservation", "Its reservation has not begun")
def own_reservation(case: Case) -> Iterator[Finding]:
    """The job asks for a reservation with `--reservation`, and that has not begun yet.

    It can start when the reservation does. To run sooner, take the job out of it.
    """
    own = case.snapshot.get(Reservation, case.job.reservation)
    if own and own.active is False and own.start and "FLEX" not in own.flags:
        text = "Take the job out of the reservation. It then queues like any other."
        yield case.finding(
            "reservation",
            "wait",
            f"waits for its reservation {own.name}, which begins at {case.when(own.start)}",
            ["If you just wait, it can start then."],
            lines=[case.job.at("reservation"), own.line],
            fixes=[Fix("wait", "Wait for the reservation."), Fix("user", text, case.update("ReservationName="))],
            root=f"reservation {own.name}",
        )
