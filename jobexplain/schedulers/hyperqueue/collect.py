"""Asks a HyperQueue server through the site's own `hq`. The access file is left to `hq` alone."""

import re
import shlex
from collections.abc import Sequence
from datetime import timedelta

from msgspec.structs import replace

from jobexplain.model.capture import Capture
from jobexplain.model.errors import NoSuchJob, Unreachable
from jobexplain.model.jobs import Job
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.checking import answered
from jobexplain.schedulers.clock import CLOCK, read_clock
from jobexplain.schedulers.hyperqueue.facts import NAME, HqJob, Server
from jobexplain.schedulers.hyperqueue.failures import failures_of
from jobexplain.schedulers.hyperqueue.layers import links, workers_concerned
from jobexplain.schedulers.hyperqueue.readers.registry import OWNER_LABEL, READERS
from jobexplain.schedulers.hyperqueue.server import can_explain, connected_workers, queues
from jobexplain.schedulers.hyperqueue.tasks import is_waiting, waiting_tasks
from jobexplain.schedulers.output.tail import tail_query
from jobexplain.schedulers.scheduler import Checked, Collector, Found, Probe
from jobexplain.schedulers.session import Query, Session
from jobexplain.text.phrases import say_ranges
from jobexplain.text.reading import read_snapshot

MOST_OTHER_TASKS = 20_000
MOST_SURVEYED_TASKS = 100_000
MOST_EXPLAINED_TASKS = 8
MOST_WORKER_DETAILS = 8
MOST_QUEUES = 8
MOST_BATCH_JOBS = 4
_TASKS_A_DESCRIPTION_WEIGHS = 10

# Also matches an object that the byte cap has cut short.
_ENVIRONMENT = re.compile(r'("env": *+\{)(?>(?:[^"}]|"(?>(?:[^"\\]|\\.?)*)"?)*)')


def without_environments(output: str) -> str:
    return _ENVIRONMENT.sub(r"\1", output)


def look_up(session: Session, job_id: str) -> Found:
    owner = session.admit(job_id, _owner(session))
    _ask_overview(session, _hq(session, "job", "info", job_id))
    snapshot = _read(session)
    job = snapshot.get(HqJob, job_id)
    if job is None:
        raise NoSuchJob(job_id, session.cluster.name)
    if queries := [*_waiting_queries(session, snapshot, job), *_output_queries(snapshot, job, owner)]:
        session.ask(*queries)
        snapshot = _read(session)
        job = snapshot.get(HqJob, job_id) or job
    below = [link for link in links(snapshot, job) if link.scheduler == "slurm"][:MOST_BATCH_JOBS]
    followed = {link.job for link in below}
    others = (worker for worker, _ in workers_concerned(snapshot, job) if worker.allocation not in followed)
    return Found(owner, [Probe(worker.host, (NAME, owner)) for worker in others if worker.host], below)


def list_jobs(session: Session, user: str, ended_within: timedelta) -> None:
    """The list gives no times, so it holds all jobs that the server remembers."""
    if _owner(session) == user:
        _ask_or_fail(session, _hq(session, "job", "list", "--all"))


def survey(session: Session, ended_within: timedelta) -> None:
    _owner(session)
    _ask_overview(session)
    snapshot = _read(session)
    troubled = [job for job in snapshot.all(HqJob) if job.phase != "ended" or job.failed]
    session.ask(*_details(session, troubled, MOST_SURVEYED_TASKS), *_allocation_queries(session, snapshot))


def probes(snapshot: Snapshot, job: Job) -> Sequence[Probe]:
    return [Probe(host, (NAME, job.owner)) for host in job.hosts or ()] if job.owner else []


def checks(session: Session) -> Checked:
    captures = session.ask(_hq(session, "server", "info"), _hq(session, "worker", "list", "--all"))
    snapshot = _read(session)
    if (server := snapshot.get(Server, NAME)) and server.refusal:
        captures = [replace(capture, error=capture.error and server.refusal) for capture in captures]
    mend = "Start the server, give its folder as `server_dir`, and sign in as its owner, who can read its access file."
    outcome = answered(captures, mend)
    if outcome.status == "failed":
        return Checked([outcome])
    arguments = (NAME, _owner(session) or "")
    return Checked([outcome], [Probe(worker.host, arguments) for worker in connected_workers(snapshot) if worker.host])


def _hq(session: Session, *words: object, optional: bool = False) -> Query:
    folder = ["--server-dir", session.cluster.server_dir] if session.cluster.server_dir else []
    command = shlex.join(["hq", *folder, "--output-mode", "json", *map(str, words)])
    return Query(command, optional=optional, scrub=without_environments)


def _read(session: Session) -> Snapshot:
    return read_snapshot(session.captures, (read_clock, *READERS))


def _owner(session: Session) -> str | None:
    """A server belongs to the entry's `owner`, or else to the account that runs the commands."""
    name = shlex.quote(session.cluster.owner) if session.cluster.owner else '"$(id -un)"'
    _ask_or_fail(session, Query(f"echo {OWNER_LABEL} {name}"))
    server = _read(session).get(Server, NAME)
    return server.owner if server else None


def _ask_overview(session: Session, *more: Query) -> None:
    """The job in question comes last, so that its own description is the present one."""
    lists = (("job", "list", "--all"), ("worker", "list", "--all"), ("alloc", "list"), ("server", "info"))
    first, *others = (_hq(session, *words) for words in lists)
    captures = _ask_or_fail(session, first, *others, CLOCK, *more)
    if more and (error := captures[-1].error):
        raise Unreachable(f"The HyperQueue server of {session.cluster.name} did not describe the job: {error}")


def _ask_or_fail(session: Session, *queries: Query) -> list[Capture]:
    """Nothing can be said without the first query's answer."""
    captures = session.ask(*queries)
    if captures[0].error:
        server = _read(session).get(Server, NAME)
        why = (server and server.refusal) or captures[0].error
        raise Unreachable(f"The HyperQueue server of {session.cluster.name} did not answer: {why}")
    return captures


def _waiting_queries(session: Session, snapshot: Snapshot, job: HqJob) -> list[Query]:
    """What keeps the workers busy, which allocations are on their way, and what only newer versions tell."""
    if not is_waiting(snapshot, job):
        return []
    others = [other for other in snapshot.all(HqJob) if other is not job]
    queries = [*_details(session, others, MOST_OTHER_TASKS), *_allocation_queries(session, snapshot)]
    if can_explain(snapshot):
        tasks = waiting_tasks(snapshot, job)[:MOST_EXPLAINED_TASKS] if job.graph else []
        workers = connected_workers(snapshot)[:MOST_WORKER_DETAILS]
        queries += [_hq(session, "worker", "info", worker.id, optional=True) for worker in workers]
        queries += [_hq(session, "task", "explain", job.id, task.id, optional=True) for task in tasks]
    return queries


def _details(session: Session, jobs: Sequence[HqJob], most_tasks: int) -> list[Query]:
    """One query for as many jobs as stay within the number of tasks: running ones first, then the newest."""
    chosen = []
    for job in sorted(jobs, key=lambda job: (job.phase != "running", job.phase != "waiting", -job.line.number)):
        size = sum((job.counts or {}).values()) + _TASKS_A_DESCRIPTION_WEIGHS
        if size <= most_tasks:
            chosen.append(int(job.id or 0))
            most_tasks -= size
    return [_hq(session, "job", "info", say_ranges(chosen))] if chosen else []


def _allocation_queries(session: Session, snapshot: Snapshot) -> list[Query]:
    return [_hq(session, "alloc", "info", queue.id) for queue in queues(snapshot)[:MOST_QUEUES]]


def _output_queries(snapshot: Snapshot, job: HqJob, owner: str) -> list[Query]:
    """The standard error of one task with the job's commonest failure."""
    paths = (tasks[0].stderr for failure, tasks in failures_of(snapshot, job)[:1] if failure.cause == "exit_code")
    return [tail_query(path, owner, job.id) for path in paths if path and path.startswith("/")]


COLLECTOR = Collector(
    job_id=r"[1-9]\d{0,8}",
    look_up=look_up,
    list_jobs=list_jobs,
    survey=survey,
    probes=probes,
    anonymise=lambda capture, owner: capture,  # a server holds one user's jobs and no one else's
    checks=checks,
)
