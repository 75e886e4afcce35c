"""Jobs that wait for other jobs."""

from collections.abc import Iterator

from msgspec import Struct

from jobexplain.model.findings import Action, Finding, Fix
from jobexplain.model.jobs import Job, Link
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.gridengine.fit.placement import placement_of
from jobexplain.schedulers.gridengine.fit.usage import latest_end
from jobexplain.schedulers.gridengine.fit.want import want_of
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.lookup import parts_by_number, remarks_of, request_of, said
from jobexplain.schedulers.gridengine.names import NAME
from jobexplain.schedulers.gridengine.rules.errors import trouble_in
from jobexplain.schedulers.gridengine.rules.holds import is_held_by_a_person
from jobexplain.schedulers.gridengine.rules.subjects import (
    argument,
    details_step,
    finding,
    is_held,
    is_in_error,
    label,
    waiting,
)
from jobexplain.text.phrases import say_list, say_time


class _Root(Struct, frozen=True, order=True):
    """The job at the end of a chain. Of several, the most stuck is the least."""

    rank: int
    number: str
    says: str
    command: str | None = None


_IN_ERROR, _NEVER, _HELD, _WAITING, _RUNNING, _UNSEEN = range(6)


def predecessors(snapshot: Snapshot, job: GridJob) -> tuple[str, ...]:
    request = request_of(snapshot, job)
    return tuple(dict.fromkeys((*(request.predecessors or ()), *(request.array_predecessors or ()))))


def links(snapshot: Snapshot, job: Job) -> Iterator[Link]:
    assert isinstance(job, GridJob)
    for number in predecessors(snapshot, job) if job.phase != "ended" else ():
        yield Link(scheduler=NAME, job=number, relation="waits for the end of")


@rule("gridengine.dependency", "Waits for another job")
def dependency(snapshot: Snapshot) -> Iterator[Finding]:
    """The job was submitted with `-hold_jid` or `-hold_jid_ad`, and a job that it names has not ended.

    The chain is followed to its root. Grid Engine releases a job when its predecessors have left the queue, whether
    they succeeded or not. A predecessor that is in an error state, on hold or too large for the cluster never leaves
    by itself, so all that follows it waits for ever. Mend the root, and the rest follows.
    """
    for job in waiting(snapshot):
        numbers, remarks = predecessors(snapshot, job), said(snapshot, job, "dependency")
        if not is_held(snapshot, job) or not (numbers or remarks):
            continue
        root = min((_roots(snapshot).get(n) or _own_state(snapshot, n) for n in numbers), default=None)
        stuck = root is not None and root.rank <= _HELD
        action: Action = "user" if stuck else "wait"
        request = request_of(snapshot, job)
        root_job = snapshot.get(GridJob, root.number) if root else None
        # qalter takes no empty list, and job 0 counts as ended.
        drop = (
            f"qalter -{'hold_jid' if request.predecessors or not numbers else 'hold_jid_ad'} 0 {argument(job.number)}"
        )
        mend = (
            [Fix("user", f"Mend job {root.number} as its own finding says, and let it go.", root.command)]
            if root and stuck
            else []
        )
        yield finding(
            snapshot,
            job,
            [
                request.at("predecessors"),
                *(remark.line for remark in remarks),
                root_job.at("state") if root_job else None,
            ],
            cause="dependency_failed" if root and root.rank == _IN_ERROR else "dependency",
            confidence="likely" if root and root.rank == _IN_ERROR else "certain",
            action=action,
            title=f"{label(job)} waits for {_say_chain(numbers, root)}.",
            detail="It was submitted with `-hold_jid`, so its state is `hqw`. "
            + (
                "Waiting does not help until that is mended."
                if stuck
                else "It is released by itself when they have ended."
            ),
            fixes=(*mend, Fix("user", "Drop the dependency. The job may then run before its input is ready.", drop)),
            next=() if root and root.rank != _UNSEEN else (details_step(root.number if root else job.number),),
            root=f"job {root.number}" if root else None,
        )


def _say_chain(numbers: tuple[str, ...], root: _Root | None) -> str:
    if root is None:
        return "another job to end"
    direct = f"job{'s' if numbers[1:] else ''} {say_list(numbers)}"
    if root.rank == _UNSEEN and root.number in numbers:
        return f"{direct} to end"
    if numbers == (root.number,):
        return f"{direct}, which {root.says}"
    if root.number in numbers:
        return f"{direct}, of which job {root.number} {root.says}"
    return f"{direct}, and in turn for job {root.number}, which {root.says}"


@derived
def _roots(snapshot: Snapshot) -> dict[str, _Root]:
    """The root of each job that others wait for, found once for all chains, and without recursion."""
    before = {
        number: [
            earlier for part in parts if part.phase in ("waiting", None) for earlier in predecessors(snapshot, part)
        ]
        for number, parts in parts_by_number(snapshot).items()
    }
    roots: dict[str, _Root] = {}
    entered: set[str] = set()
    pending = [number for numbers in before.values() for number in numbers]
    while pending:
        number = pending[-1]
        if number not in entered:
            entered.add(number)
            pending += [earlier for earlier in before.get(number, ()) if earlier not in entered]
        elif pending.pop() not in roots:
            own = _own_state(snapshot, number)
            further = [roots[earlier] for earlier in before.get(number, ()) if earlier in roots]
            roots[number] = min([own, *further]) if own.rank <= _HELD or not further else min(further)
    return roots


def _own_state(snapshot: Snapshot, number: str) -> _Root:
    states = (_state_of(snapshot, number, part) for part in parts_by_number(snapshot).get(number, ()))
    return min(states, default=_Root(_UNSEEN, number, "this output does not show"))


def _state_of(snapshot: Snapshot, number: str, job: GridJob) -> _Root:
    if job.phase in ("ended", None):
        return _Root(_UNSEEN, number, "has ended" if job.phase else "this output does not show")
    if job.phase != "waiting":
        end = latest_end(snapshot, job)
        by = f" and ends by {say_time(end, snapshot.now)} at the latest" if end and job.phase == "running" else ""
        return _Root(_RUNNING, number, f"is still {job.phase}{by}")
    if is_in_error(snapshot, job):
        errors = remarks_of(snapshot, job).errors
        because = f" because {trouble_in(errors[0].text).says}" if errors else ""
        return _Root(_IN_ERROR, number, f"is stuck in an error state{because}", f"qmod -cj {argument(number)}")
    if snapshot.live and (placement := placement_of(snapshot, want_of(snapshot, job))) and not placement.possible:
        return _Root(_NEVER, number, "asks for more than it can ever get")
    if is_held_by_a_person(snapshot, job) and request_of(snapshot, job).predecessors is not None:
        return _Root(_HELD, number, "is on hold", f"qrls {argument(number)}")
    return _Root(_WAITING, number, "has not started yet")
