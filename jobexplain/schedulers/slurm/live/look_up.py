"""Looks one job up: the job itself, then the cluster, then the jobs that it hangs on, then their output."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from jobexplain.model.capture import Capture
from jobexplain.model.errors import NoSuchJob, Unreachable
from jobexplain.model.jobs import Job
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.clock import CLOCK, moment_of, read_clock
from jobexplain.schedulers.scheduler import Found
from jobexplain.schedulers.session import Query, Session
from jobexplain.schedulers.slurm import queries
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.live import commands
from jobexplain.schedulers.slurm.live.probes import probes_for
from jobexplain.schedulers.slurm.live.queue import Queue
from jobexplain.schedulers.slurm.readers.sacct import read_sacct
from jobexplain.schedulers.slurm.readers.show_job import read_jobs
from jobexplain.schedulers.slurm.readers.show_node import read_nodes
from jobexplain.schedulers.slurm.readers.squeue import read_squeue
from jobexplain.schedulers.slurm.unseen import is_outage, is_unknown_job
from jobexplain.text.reading import read_snapshot

MOST_OUTPUTS = 4  # of an array's failed tasks, or of a job's failed ancestors

_NODE_QUERIES = (queries.CONFIG, queries.NODES, queries.PARTITIONS)


def look_up(session: Session, job_id: str) -> Found:
    clock, records, shown, rows = session.ask(
        CLOCK, commands.records_of([job_id]), queries.show_job(job_id), queries.queue_rows([job_id])
    )
    owner = _admit(session, job_id, records, rows)
    snapshot = _read(clock, records, shown, rows)
    jobs = [job for job in snapshot.all(SlurmJob) if job.answers_to(job_id) and job.owner == owner]
    queue, nodes = _ask_cluster(session, jobs, owner, _last_change(snapshot, jobs), rows)
    ancestors = _ask_ancestors(session, jobs, owner, queue)
    _ask_endings(session, [*jobs, *ancestors], owner)
    # Readers take the later of two descriptions for the present, and a shared answer may be the older.
    kept = (capture for capture in session.captures if not is_unknown_job(capture))
    session.captures[:] = sorted(kept, key=lambda capture: not capture.cluster_wide)
    return Found(owner, probes_for(_read(*nodes), jobs))


def _read(*captures: Capture) -> Snapshot:
    return read_snapshot(captures, (read_clock, read_sacct, read_jobs, read_nodes, read_squeue))


def _admit(session: Session, job_id: str, records: Capture, rows: Capture) -> str:
    """The owner comes from the two answers in which no name or comment can pass for a field.

    During an outage, someone else's job is refused in the same words as one that cannot be found.
    """
    jobs = [job for job in _read(records, rows).all(SlurmJob) if job.answers_to(job_id)]
    newest = max(reversed(jobs), key=lambda job: bool(job.from_controller), default=None)
    try:
        return session.admit(job_id, newest.owner if newest else None)
    except NoSuchJob:
        for capture, service in ((rows, "Slurm's controller"), (records, "Slurm's accounting")):
            if is_outage(capture):
                raise Unreachable(
                    f"{service} on {session.cluster.name} did not answer, so job {job_id} could not be looked up: "
                    f"{capture.error}"
                ) from None
        raise


def _last_change(snapshot: Snapshot, jobs: Sequence[SlurmJob]) -> datetime | None:
    times = (time for job in jobs for time in (job.submitted, job.eligible, job.started, job.ended) if time)
    now = snapshot.now or datetime.min
    last = max((time for time in times if time <= now), default=None)
    # Slurm drops the fraction of a second.
    return moment_of(snapshot, last and min(last + timedelta(seconds=1), now)) or snapshot.captures[0].captured_at


def cluster_queries(jobs: Sequence[Job]) -> Sequence[Query]:
    """What must be known of the cluster to explain these jobs."""
    phases = {job.phase for job in jobs}
    if "waiting" in phases:
        return queries.CLUSTER
    of_nodes = phases & {"starting", "ending"} or any(job.state in ("NODE_FAIL", "BOOT_FAIL") for job in jobs)
    return _NODE_QUERIES if of_nodes else ()


def _ask_cluster(
    session: Session, jobs: Sequence[SlurmJob], owner: str, changed: datetime | None, rows: Capture
) -> tuple[Queue, list[Capture]]:
    """Gives the queue, and the nodes if the job is starting. A job that simply runs or has ended needs neither."""
    if is_outage(rows):
        return Queue(), []
    if not (asked := cluster_queries(jobs)):
        return Queue(rows), []
    before = len(session.captures)
    own = queries.owner_queries(owner) if any(job.phase == "waiting" for job in jobs) else ()
    answers = dict(zip(asked, session.ask_shared(*asked, newer_than=changed, beside=own), strict=True))
    queue = Queue(answers.get(queries.QUEUE, rows))
    taken_at, read_at = answers[queries.NODES].captured_at, rows.captured_at
    if taken_at and read_at and taken_at < read_at and not queue.agrees_with(Queue(rows)):
        del session.captures[before:]
        answers = dict(zip(asked, session.ask_shared(*asked, newer_than=read_at, beside=own), strict=True))
        queue = Queue(answers[queries.QUEUE])
    queue.add(rows)
    return queue, [answers[queries.NODES]] if any(job.phase == "starting" for job in jobs) else []


def _ask_ancestors(session: Session, jobs: Sequence[SlurmJob], owner: str, queue: Queue) -> Sequence[SlurmJob]:
    """The queue gives a whole chain at once. Only a link that has left it costs another round trip."""
    extra = [commands.named_jobs(owner)] if any("singleton" in (job.dependency or "") for job in jobs) else []
    asked: set[str] = set()
    answers: list[Capture] = []
    while new := [job_id for job_id in queue.ancestors(job.id for job in jobs if job.id) if job_id not in asked]:
        *_, records, rows = session.ask(*extra, commands.records_of(new), queries.queue_rows(new))
        asked.update(new)
        answers += [records, rows]
        queue.add(rows)
        extra = []
    if extra:
        session.ask(*extra)
    return _read(*answers).all(SlurmJob)


def _ask_endings(session: Session, jobs: Sequence[SlurmJob], owner: str) -> None:
    """Who cancelled the owner's jobs, and the last words of those that ended badly, or else of the first."""
    own = [job for job in jobs if job.owner == owner]
    started = [job for job in own if job.hosts and job.phase != "waiting"]
    failed = sorted((job for job in started if job.failed), key=lambda job: not job.crashed)[:MOST_OUTPUTS]
    speakers = _with_output_paths(session, failed) or [job for job in started[:1] if job is jobs[0]]
    asked = [query for job in speakers for query in commands.outputs_of(job, owner)]
    if uids := sorted({job.cancelled_by for job in own if job.cancelled_by and job.cancelled_by.isdecimal()}):
        asked.append(commands.user_names(uids))
    if asked:
        session.ask(*asked)


def _with_output_paths(session: Session, jobs: Sequence[SlurmJob]) -> Sequence[SlurmJob]:
    lacking = [job for job in jobs if not job.stdout]
    known = [job.id for job in lacking if job.id and job.from_controller]
    forgotten = [job.id for job in lacking if job.id and not job.from_controller]
    asked = [*map(queries.show_job, known), *([commands.output_paths_of(forgotten)] if forgotten else [])]
    if not asked:
        return jobs
    found = _read(*session.ask(*asked, *([queries.queue_rows(known)] if known else [])))
    return [more.joined(job) if (more := found.get(SlurmJob, job.id)) else job for job in jobs]
