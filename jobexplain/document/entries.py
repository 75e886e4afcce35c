"""The report's lists of captures, jobs and hosts."""

from collections.abc import Sequence

from msgspec import structs

from jobexplain.document.question import Question, jobs_on_hosts
from jobexplain.model.capture import Capture
from jobexplain.model.jobs import Job
from jobexplain.model.report import CaptureEntry, HostEntry, JobEntry, ProcessEntry, ThreadEntry, Verdict
from jobexplain.model.snapshot import Snapshot
from jobexplain.processes.balance import balance
from jobexplain.processes.forest import Node, forests
from jobexplain.processes.probe import failed_probes
from jobexplain.text.reading import Reading


def capture_entry(snapshot: Snapshot, capture: Capture, reading: Reading) -> CaptureEntry:
    return CaptureEntry(
        name=capture.name,
        host=capture.host,
        captured_at=capture.captured_at,
        cluster_wide=capture.cluster_wide,
        error=capture.error,
        lines=capture.text.count("\n") + (capture.text[-1:] not in ("", "\n")),
        lines_read=reading.lines_read,
        lines_skipped=len(reading.skipped),
        skipped=snapshot.cite(*reading.skipped),
        formats=tuple(dict.fromkeys(reading.formats)),
    )


def job_entries(snapshot: Snapshot, question: Question, verdict: Verdict) -> tuple[JobEntry, ...]:
    """The job in question first. A job that only processes name is listed too, and a stray remark's is not."""
    jobs = [job for job in snapshot.subjects(Job) if job.id or job.phase or not verdict.job]
    entries = [_job_entry(job) for job in jobs]
    described = {job.id for job in jobs}
    entries += [
        JobEntry(id=job_id, scheduler=scheduler, hosts=tuple(dict.fromkeys(hosts)))
        for (scheduler, job_id), hosts in jobs_on_hosts(snapshot).items()
        if job_id not in described and not any(job.answers_to(job_id) for job in jobs[:1000])
    ]
    if verdict.job and not entries:
        entries.append(JobEntry(id=verdict.job, scheduler=verdict.scheduler))
    if verdict.job == question.job_id and question.jobs and verdict.job not in described:
        entries.append(_whole_entry(question))
    entries.sort(key=lambda entry: (not question.is_about(entry.scheduler, entry.id), entry.id != verdict.job))
    return tuple(entries)


def _whole_entry(question: Question) -> JobEntry:
    """An array or a heterogeneous job that is known only by its parts. It has a state if they all share one."""
    parts = question.jobs
    alike = len({part.state for part in parts}) == 1
    return structs.replace(
        _job_entry(parts[0]),
        id=question.job_id,
        state=parts[0].state if alike else None,
        phase=parts[0].phase if alike else None,
        hosts=tuple(dict.fromkeys(host for part in parts for host in part.hosts or ())),
        shares=(),
    )


def _job_entry(job: Job) -> JobEntry:
    return JobEntry(
        id=job.id,
        scheduler=job.scheduler,
        state=job.state,
        owner=job.owner,
        hosts=tuple(dict.fromkeys(job.hosts or ())),
        master_host=job.master_host,
        name=job.name,
        queue=job.queue,
        phase=job.phase,
        shares=job.shares or (),
    )


def host_entries(snapshot: Snapshot, jobs: Sequence[JobEntry]) -> tuple[HostEntry, ...]:
    """The master first. A node that could not be read is listed with the reason."""
    errors = failed_probes(snapshot.captures)
    entries = [
        HostEntry(
            name=forest.host, processes=tuple(map(_process_entry, forest.nodes)), error=errors.pop(forest.host, None)
        )
        for forest in forests(snapshot)
    ]
    entries += [HostEntry(name=host, processes=(), error=error) for host, error in errors.items()]
    if master := jobs and jobs[0].master_host:
        entries.sort(key=lambda entry: entry.name != master)
    return tuple(entries)


def _process_entry(node: Node) -> ProcessEntry:
    process = node.process
    threads = tuple(ThreadEntry(t.tid, t.cpu_seconds, t.cpu_percent_now) for t in process.threads)
    return ProcessEntry(
        pid=process.pid,
        ppid=node.ppid,
        ppid_inferred=node.ppid_inferred,
        user=process.user,
        state=process.state,
        job=node.job,
        command=process.command,
        cpu_seconds=process.cpu_seconds,
        balance=balance([thread.cpu_seconds for thread in threads]) if threads else None,
        threads=threads,
        depth=node.depth,
        role=node.role,
        cpu_percent=process.cpu_percent if process.cpu_percent_now is None else process.cpu_percent_now,
        memory=process.memory,
        main_thread_ambiguous=process.main_thread_ambiguous,
    )
