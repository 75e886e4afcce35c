"""Jobs that have started and not ended."""

from collections.abc import Iterator

from jobexplain.model.capture import Line
from jobexplain.model.findings import Finding, Fix
from jobexplain.model.processes import Listing
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.gridengine.cluster import Host, QueueInstance
from jobexplain.schedulers.gridengine.fit.usage import latest_end, memory_limit
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.lookup import request_of
from jobexplain.schedulers.gridengine.names import place_key
from jobexplain.schedulers.gridengine.rules.subjects import QUEUES_STEP, argument, finding, label, subjects
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_count, say_duration, say_list, say_share, say_size, say_time

_SLOW_TRANSFER_SECONDS = 600
_JUDGED_AFTER_SECONDS = 600  # usage is reported only every 40 s by default


def _on(job: GridJob) -> str:
    return f" on {fold(job.hosts)}" if job.hosts else ""


def _lost_hosts(snapshot: Snapshot, job: GridJob) -> dict[str, Line]:
    lost = {}
    for share in job.shares or ():
        instance, host = (
            snapshot.get(QueueInstance, place_key(share.place or "")),
            snapshot.get(Host, place_key(share.host)),
        )
        if instance and "u" in instance.state:
            lost[share.host] = instance.at("state")
        elif host and not host.reports:
            lost[share.host] = host.line
    return lost


@rule("gridengine.running", "Running")
def running(snapshot: Snapshot) -> Iterator[Finding]:
    """The job runs, and Grid Engine holds nothing against it.

    This names its master host and the slots that it has in each queue instance. Whether it makes good use of them
    shows only in its processes.
    """
    for job in subjects(snapshot, "running"):
        if _lost_hosts(snapshot, job):
            continue
        since = f" for {say_duration(job.elapsed)}" if job.elapsed else ""
        places = [f"{say_count(s.cpus or 0, 'slot')} in {s.place or s.host}" for s in job.shares or ()]
        end = latest_end(snapshot, job)
        detail = (
            (f"Its master host is {job.master_host}. " if job.master_host and not job.tasks else "")
            + (f"It holds {say_list(places)}. " if places and not job.tasks else "")
            + (f"Its time limit ends it at {say_time(end, snapshot.now)} at the latest. " if end else "")
            + "Grid Engine reports nothing wrong with it."
        )
        title = f"{label(job)} {'has been' if since else 'is'} running{_on(job)}{since}."
        common = {"cause": "healthy", "severity": "note", "confidence": "likely", "action": "none"}
        yield finding(snapshot, job, [], title=title, detail=detail, **common)


@rule("gridengine.host-lost", "Running on a host that is out of reach")
def host_lost(snapshot: Snapshot) -> Iterator[Finding]:
    """The job is listed as running, but Grid Engine hears nothing from one of its hosts.

    If the host has crashed, the job is gone and stays listed until the host is back. If only the daemon or the
    network is down, the job may still be at work. An administrator must look at the host.
    """
    for job in subjects(
        snapshot, "running", "starting", "suspended", alike=lambda job: bool(_lost_hosts(snapshot, job))
    ):
        if lost := _lost_hosts(snapshot, job):
            yield finding(
                snapshot,
                job,
                lost.values(),
                cause="node_failure",
                confidence="likely",
                action="admin",
                title=f"{label(job)} is listed as running, but its host {fold(lost)} is unreachable.",
                detail="Grid Engine keeps the last state that it knew. Waiting helps only if the host comes back.",
                fixes=(_force_deletion(job),),
                hosts=tuple(lost),
                root=f"host {fold(lost)}",
            )


def _force_deletion(job: GridJob) -> Fix:
    text = "If the host will not come back, remove the job by force. Any process that is left there is not stopped."
    return Fix("admin", text, f"qdel -f {argument(job.number)}")


@rule("gridengine.between-states", "Being started or deleted")
def between_states(snapshot: Snapshot) -> Iterator[Finding]:
    """The job is being handed to its host (state `t`), or has been deleted and is not gone yet (`dr`).

    Both take seconds. A job that stays there points to a host that is down, hangs on a file system or is stuck in its
    prolog. Only an administrator can force a deletion.
    """
    for job in subjects(snapshot, "ending"):
        lost = _lost_hosts(snapshot, job)
        yield finding(
            snapshot,
            job,
            lost.values(),
            cause="stuck_completing",
            confidence="likely",
            action="admin",
            title=f"{label(job)} has been deleted, but "
            + (
                f"its host {fold(lost)} is unreachable and cannot confirm it."
                if lost
                else f"has not ended yet{_on(job)}."
            ),
            detail=f"The state `{job.state}` passes within a minute, unless the host or a process hangs.",
            fixes=(_force_deletion(job),),
            next=() if lost else (QUEUES_STEP,),
            hosts=tuple(lost) or job.hosts or (),
            root=f"host {fold(lost or job.hosts or ())}" if job.hosts else None,
        )
    for job in subjects(snapshot, "starting"):
        slow = (job.elapsed or 0) > _SLOW_TRANSFER_SECONDS
        yield finding(
            snapshot,
            job,
            [],
            cause="stuck_configuring" if slow else "preparing",
            confidence="likely",
            action="admin" if slow else "wait",
            title=f"{label(job)} is being started{_on(job)}"
            + (f", and has been for {say_duration(job.elapsed or 0)}." if slow else "."),
            detail="The state `t` lasts until the host has set the job up. More than a few minutes points to the host.",
            next=(QUEUES_STEP,),
            hosts=job.hosts or (),
        )


@rule("gridengine.suspended", "Suspended")
def suspended(snapshot: Snapshot) -> Iterator[Finding]:
    """The job's processes are stopped, and it keeps its slots and memory.

    In state `s`, someone suspended the job itself with `qmod -sj`. In `S`, its queue is suspended, usually while a
    superior queue has work on the host. In `T`, the host is overloaded. The last two pass by themselves.
    """
    for job in subjects(snapshot, "suspended"):
        state = job.state or ""
        by_hand = "s" in state
        why = (
            "its host is overloaded" if "T" in state else f"its queue {job.queue or ''} is suspended".replace("  ", " ")
        )
        resume = Fix("user", "Resume it where it stopped.", f"qmod -usj {argument(job.number)}")
        yield finding(
            snapshot,
            job,
            [],
            cause="stopped" if by_hand else "preempted",
            confidence="certain" if by_hand else "likely",
            action="user" if by_hand else "wait",
            title=f"{label(job)} is suspended{_on(job)}, "
            + ("and does no work until someone resumes it." if by_hand else f"because {why}."),
            detail=f"Its state is `{state}`. Its time limit keeps running."
            + ("" if by_hand else " It goes on by itself when the other work there is done, or the queue is resumed."),
            fixes=(resume,) if by_hand else (),
            root=f"job {job.number}" if by_hand else f"queue {job.queue}",
        )


@rule("gridengine.usage", "Idle, or near its memory limit")
def usage(snapshot: Snapshot) -> Iterator[Finding]:
    """The usage line of `qstat -j` shows a job that hardly computes, or that is close to its `h_vmem`.

    A job that passes `h_vmem` is killed without warning. One with almost no CPU time is usually waiting for input, a
    lock or a file system. CPU time is judged here only when no process listing is at hand, and never for a GPU job.
    """
    for job in subjects(snapshot, "running"):
        limit, peak = memory_limit(snapshot, job), job.peak_memory
        if limit and peak and peak >= limit * snapshot.thresholds.high_memory_share:
            yield finding(
                snapshot,
                job,
                [job.at("peak_memory")],
                cause="out_of_memory",
                severity="warning",
                confidence="possible",
                action="user",
                title=f"{label(job)} has reached {say_size(peak)} of its {say_size(limit)} of memory.",
                detail="It is killed if it passes `h_vmem`, which cannot be raised while it runs.",
                fixes=(Fix("user", "Ask for more `h_vmem` next time."),),
            )
        if _is_idle(snapshot, job) and job.elapsed and job.cpu_seconds is not None:
            yield finding(
                snapshot,
                job,
                [job.at("cpu_seconds")],
                cause="job_idle",
                severity="warning",
                confidence="possible",
                action="user",
                title=f"{label(job)} has used {say_duration(job.cpu_seconds)} of CPU time "
                f"in {say_duration(job.elapsed)}.",
                detail=f"That is {say_share(job.cpu_seconds / job.elapsed)} of one CPU. Processes that were started "
                "with ssh or by a container daemon are not counted.",
                wasted_core_hours=((job.cpus or 1) * job.elapsed - job.cpu_seconds) / 3600,
            )


def _is_idle(snapshot: Snapshot, job: GridJob) -> bool:
    if snapshot.all(Listing) or job.cpu_seconds is None or (job.elapsed or 0) < _JUDGED_AFTER_SECONDS:
        return False
    uses_gpu = any(
        "gpu" in name.lower() or "cuda" in name.lower()
        for name in (job.queue or "", *(request_of(snapshot, job).resources or ()))
    )
    interactive = job.name in ("QLOGIN", "QRLOGIN", "INTERACTIVE")
    return not (uses_gpu or interactive) and job.cpu_seconds < (job.elapsed or 0) * snapshot.thresholds.idle_share
