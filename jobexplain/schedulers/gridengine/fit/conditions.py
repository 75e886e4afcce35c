"""A queue instance's yes-or-no requirements: its state, who may use it, and the kinds of job that it takes."""

from collections.abc import Iterator, Sequence

from jobexplain.model.findings import Cause
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.fit import Check, check_condition
from jobexplain.schedulers.gridengine.cluster import QueueInstance, Settings
from jobexplain.schedulers.gridengine.fit.settings import any_of, is_listed, negated, setting
from jobexplain.schedulers.gridengine.fit.want import Want
from jobexplain.schedulers.gridengine.names import host_of, split_list

STATE, ACCESS, JOB_TYPE = "state", "access", "kind of job"
# The most telling first: a host that is out of reach is in alarm too.
QUEUE_STATES = {
    "o": "orphaned (removed from the cluster)",
    "u": "unreachable",
    "E": "in an error state",
    "c": "ambiguously configured",
    "d": "disabled",
    "s": "suspended",
    "D": "disabled by its calendar",
    "C": "suspended by its calendar",
    "S": "suspended while a superior queue works",
    "P": "preempted",
    "A": "overloaded",
    "a": "overloaded",
}


def leading_state(instance: QueueInstance) -> str | None:
    return next((letter for letter in QUEUE_STATES if letter in instance.state), None)


def check_state(instance: QueueInstance) -> Check:
    letter = leading_state(instance)
    by_other_jobs = letter in ("S", "P") or (letter in ("a", "A") and instance.used)
    cause: Cause = "resources_busy" if by_other_jobs else "nodes_unavailable"
    has = QUEUE_STATES[letter] if letter else "in service"
    line = instance.at("state")
    return check_condition(STATE, letter is None, "in service", has, otherwise="not_now", cause=cause, line=line)


def check_access(
    snapshot: Snapshot, want: Want, instance: QueueInstance, guards: Sequence[Settings]
) -> Iterator[Check]:
    """`guards` are the settings of the queue, host, cluster and parallel environment. The first refusal counts."""
    answers = [answer for guard in guards for answer in _admissions(snapshot, want, guard, host_of(instance.name))]
    if answers:
        met, has, guard, name = min(answers, key=lambda answer: (False, None, True).index(answer[0]))
        needs = "the job's project" if "projects" in name else "the job's owner"
        yield check_condition(ACCESS, met, needs, has, cause="not_permitted", line=guard.at(name))


def _admissions(
    snapshot: Snapshot, want: Want, guard: Settings, host: str
) -> Iterator[tuple[bool | None, str, Settings, str]]:
    for name in ("xuser_lists", "user_lists", "xprojects", "projects"):
        if not (lists := split_list(setting(snapshot, guard, name, host))):
            continue
        if name.endswith("lists"):
            among, noun = any_of(is_listed(snapshot, one, want.owner, want.group) for one in lists), "access list"
        else:
            among, noun = None if want.project is None else want.project in lists, "project"
        closed = name.startswith("x")
        has = f"{'closed to' if closed else 'open only to'} {noun} {', '.join(lists)}"
        yield negated(among) if closed else among, has, guard, name


def check_job_type(
    snapshot: Snapshot, instance: QueueInstance, queue: Settings | None, pe: str | None
) -> Iterator[Check]:
    offered = setting(snapshot, queue, "pe_list", host_of(instance.name))
    if pe and queue and offered is not None:
        has = f"set up for {', '.join(split_list(offered)) or 'no parallel environment'}"
        yield check_condition(
            JOB_TYPE, pe in split_list(offered), f"parallel environment {pe}", has, line=queue.at("pe_list")
        )
    elif pe and instance.types and "P" not in instance.types:
        yield check_condition(
            JOB_TYPE, False, f"parallel environment {pe}", "not for parallel jobs", line=instance.line
        )
    elif pe == "" and instance.types and "B" not in instance.types:
        yield check_condition(
            JOB_TYPE, False, "a queue for serial batch jobs", f"of type {instance.types}", line=instance.line
        )
