"""Report documents made to measure, for the tests of their views."""

from datetime import UTC, datetime

from jobexplain.model.findings import Finding
from jobexplain.model.report import CaptureEntry, HostEntry, JobEntry, ProcessEntry, Report, ThreadEntry, Verdict
from jobexplain.processes.balance import balance

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


def finding(title="Job 27 is held by its owner.", **fields):
    usual = {"code": "test.held", "cause": "held", "scheduler": "slurm", "job": "27", "action": "user"}
    return Finding(title=title, **{**usual, "severity": "blocker", "confidence": "certain", **fields})


def process(pid, command="./solver", times=(), **fields):
    usual = {"ppid": None, "ppid_inferred": False, "user": "alice", "state": "R", "job": "27"}
    return ProcessEntry(
        pid=pid,
        command=command,
        cpu_seconds=sum(filter(None, times)),
        balance=balance(times),
        threads=tuple(ThreadEntry(pid + offset, time) for offset, time in enumerate(times)),
        **{**usual, **fields},
    )


def document(*findings, **fields):
    """The first finding gives the verdict."""
    findings = findings or (finding(),)
    lead = findings[0]
    usual = {
        "created_at": NOON,
        "cluster": "lab",
        "captures": (CaptureEntry(name="scontrol show job 27", host="login", captured_at=NOON, lines=9, lines_read=9),),
        "next": (),
        "jobs": (JobEntry(id=lead.job, scheduler=lead.scheduler, state="PENDING", owner="alice"),),
        "hosts": (),
    }
    verdict = Verdict(
        cause=lead.cause,
        scheduler=lead.scheduler,
        job=lead.job,
        action=lead.action,
        confidence=lead.confidence,
        headline=lead.title,
        finding=0,
    )
    return Report(verdict=verdict, findings=findings, **{**usual, **fields})


def ranks(count, threads=64, each_host=8):
    """The hosts of an MPI job whose rank 1 has one busy thread, and whose other ranks are nearly even."""

    def rank(number):
        times = [100 - (number + thread) % 7 if number != 1 or thread == 0 else 2 for thread in range(threads)]
        return process(1000 * (number + 1), f"./solver --rank {number}", times, ppid=7, depth=1)

    launcher = process(7, "slurmstepd: [27.0]", role="launcher")
    return tuple(
        HostEntry(
            name=f"n{first // each_host + 1}",
            processes=(launcher, *map(rank, range(first, min(first + each_host, count)))),
        )
        for first in range(0, count, each_host)
    )
