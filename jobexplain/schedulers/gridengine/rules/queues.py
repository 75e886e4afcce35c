"""Queue instances and hosts that are out of service."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from jobexplain.model.capture import Line
from jobexplain.model.findings import Finding, Fix
from jobexplain.model.jobs import Job
from jobexplain.model.processes import Listing
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.gridengine.cluster import GLOBAL, Host, QueueInstance, QueueSummary
from jobexplain.schedulers.gridengine.fit.conditions import QUEUE_STATES, leading_state
from jobexplain.schedulers.gridengine.fit.placement import EMPTY, IN_SERVICE, placement_of
from jobexplain.schedulers.gridengine.fit.want import Want, want_of
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.names import NAME, host_of, queue_of
from jobexplain.schedulers.gridengine.rules.capacity import blocked_by, waits
from jobexplain.schedulers.gridengine.rules.subjects import QUEUES_STEP, finding, label, next_steps, waiting
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_list

_MOST_NAMED = 20
_CHECK_DAEMON = "Check that the host is up and that sge_execd runs there."
# What an administrator does about each state. The others pass by themselves.
_REMEDIES = {
    "o": ("The host has left the cluster, and only its jobs keep it listed. Add a host, and remove those jobs.", None),
    "u": (_CHECK_DAEMON, None),
    "E": ("Mend what made a job fail there, then clear the error.", "qmod -cq"),
    "c": ("Remove one of the conflicting host group settings from the queue.", None),
    "d": ("Enable it again, if the work that it was closed for is done.", "qmod -e"),
    "s": ("Resume it.", "qmod -usq"),
}


@rule("gridengine.queues-unavailable", "The queues that fit are out of service")
def queues_unavailable(snapshot: Snapshot) -> Iterator[Finding]:
    """The job fits only with queue instances that are disabled, suspended, unreachable, in error or overloaded.

    Grid Engine's own remark, "dropped because of overload or full", is the same for all of these. An overload or a
    calendar passes by itself. The other states last until an administrator mends the host or the queue.
    """
    for job, placement, weight in blocked_by(snapshot, "nodes_unavailable"):
        states, lines, outlook = _outage(snapshot, placement.want)
        title = f"{waits(job, weight)} for hosts that are out of service: {states}."
        yield finding(snapshot, job, lines, title=title, **outlook, **weight)


@rule("gridengine.no-hosts", "No host to run on")
def no_hosts(snapshot: Snapshot) -> Iterator[Finding]:
    """The queues that the job may use have no execution host, or Grid Engine hears from none.

    On a cluster that grows on demand, this lasts until a new host has booted and joined. Elsewhere, an administrator
    must add hosts to the queue or start their daemons.
    """
    for job in waiting(snapshot):
        if has_no_hosts(snapshot, job):
            queues = want_of(snapshot, job).queues
            yield finding(
                snapshot,
                job,
                [host.line for host in snapshot.all(Host)[:4]],
                cause="nodes_unavailable",
                confidence="likely",
                action="admin",
                title=f"{label(job)} has nowhere to run: {f'queue {say_list(queues)}' if queues else 'the cluster'} "
                "has no working execution host.",
                detail="Waiting helps only if the cluster starts hosts on demand.",
                fixes=(Fix("admin", f"Add a host. {_CHECK_DAEMON}"),),
                root=f"queue {say_list(queues)}" if queues else "execution hosts",
            )


def has_no_hosts(snapshot: Snapshot, job: GridJob) -> bool:
    placement = placement_of(snapshot, want_of(snapshot, job))
    return not placement.sites if placement else _all_hosts_silent(snapshot)


@derived
def _all_hosts_silent(snapshot: Snapshot) -> bool:
    return bool(snapshot.all(Host)) and not any(host.reports for host in snapshot.all(Host))


@derived
def _outage(snapshot: Snapshot, want: Want) -> tuple[str, list[Line], dict[str, Any]]:
    """Of the queue instances that the job could otherwise use."""
    placement = placement_of(snapshot, want)
    assert placement
    down = [site for site in placement.sites if EMPTY.admits(site) and not IN_SERVICE.admits(site)]
    instances = [site.instance for site in placement.large_enough(down)]
    return _say_states(instances), _lines(instances), _outlook(instances)


@rule("gridengine.queue-states", "Queues out of service")
def queue_states(snapshot: Snapshot) -> Iterator[Finding]:
    """The output names no job, and shows queue instances or hosts that take no work.

    The letters of `qstat -f` are `u` for unreachable, `d` for disabled, `E` for error, `a` for overloaded, `s` for
    suspended and `o` for orphaned. An unreachable host also shows `a`, only because it reports no load. In `qhost`,
    it has dashes for its load.
    """
    if snapshot.live or any((snapshot.all(Job), snapshot.all(Listing))):
        return
    instances, hosts, queues = snapshot.all(QueueInstance), snapshot.all(Host), snapshot.all(QueueSummary)
    common: dict[str, Any] = {
        "scheduler": NAME,
        "cause": "nodes_unavailable",
        "confidence": "likely",
        "severity": "warning",
    }
    down = [one for one in instances if leading_state(one) and not (one.used and leading_state(one) in set("aAS"))]
    if down:
        title = f"No job can start where {_say_states(down)}."
        yield Finding(title=title, evidence=snapshot.cite(*_lines(down)), **_outlook(down), **common)
    elif silent := [host for host in hosts if not host.reports and host.name != GLOBAL]:
        names = tuple(host.name for host in silent)
        yield Finding(
            title=f"No job can start on {fold(names)}, from which Grid Engine hears nothing.",
            detail="A host whose execution daemon is down or cut off has dashes for its load.",
            action="admin",
            evidence=snapshot.cite(*(host.line for host in silent)),
            fixes=(Fix("admin", _CHECK_DAEMON),),
            hosts=names,
            **common,
        )
    elif [host.name for host in hosts] == [GLOBAL] and not instances:
        yield Finding(
            title="No job can start, because the cluster has no execution host.",
            detail="`qhost` lists only `global`. On a cluster that grows on demand, hosts join once they have booted.",
            action="admin",
            evidence=snapshot.cite(hosts[0].line),
            fixes=(Fix("admin", f"Add a host. {_CHECK_DAEMON}"),),
            **common,
        )
    elif closed := [queue for queue in queues if queue.out_of_service and queue.out_of_service >= queue.total]:
        yield Finding(
            title=f"All slots of queue {say_list(queue.name for queue in closed)} are out of service.",
            detail="The column `cdsuE` counts slots that are disabled, suspended, unreachable or in error.",
            action="admin",
            evidence=snapshot.cite(*(queue.line for queue in closed)),
            next=(QUEUES_STEP,),
            **common,
        )
    elif listed := next((facts[0] for facts in (instances, hosts, queues) if facts), None):
        yield Finding(
            title="This output names no job, and no host that is out of service.",
            action="user",
            evidence=snapshot.cite(listed.line),
            next=next_steps(None),
            scheduler=NAME,
            cause="unknown",
            severity="note",
            confidence="possible",
        )


def _by_state(instances: Iterable[QueueInstance]) -> dict[str, list[QueueInstance]]:
    groups = defaultdict(list)
    for instance in instances:
        groups[leading_state(instance) or ""].append(instance)
    return {letter: groups[letter] for letter in QUEUE_STATES if letter in groups}


def _say_states(instances: Sequence[QueueInstance]) -> str:
    return say_list(
        f"queue {say_list((queue_of(one.name) for one in group), most=3)} "
        f"on {fold(host_of(one.name) for one in group)} is {QUEUE_STATES[letter]}"
        for letter, group in _by_state(instances).items()
    )


def _lines(instances: Sequence[QueueInstance]) -> list[Line]:
    return [line for one in instances[:3] for line in (one.line, one.at("state"), *(one.explanations or ())[:1])]


def _outlook(instances: Sequence[QueueInstance]) -> dict[str, Any]:
    """Who must act, and how."""
    groups = _by_state(instances)
    lasting = {letter: group for letter, group in groups.items() if letter in _REMEDIES}
    passes = len(lasting) < len(groups)
    reason = next((one.explanations[-1].text for one in instances if one.explanations and "u" not in one.state), None)
    hosts = tuple(dict.fromkeys(host_of(instance.name) for instance in instances))
    fixes = [Fix("wait", "Wait: an overload or a calendar passes by itself.")] if passes else []
    for letter, group in lasting.items():
        text, command = _REMEDIES[letter]
        names = ",".join(instance.name for instance in group[:_MOST_NAMED])
        fixes.append(Fix("admin", text, command and f"{command} {shlex.quote(names)}"))
    return {
        "action": "wait" if passes else "admin",
        "detail": f"qstat shows the state {say_list((f'`{one.state}`' for one in instances), last='or')}. "
        + (f"Grid Engine explains: `{reason.replace('`', '')}`. " if reason else "")
        + ("That may pass by itself." if passes else "It lasts until an administrator acts."),
        "fixes": tuple(fixes),
        "hosts": hosts,
        "root": f"{'hosts' if hosts[1:] else 'host'} {fold(hosts)}",
    }
