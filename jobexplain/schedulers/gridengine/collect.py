"""The live side: which commands to ask, and in what order."""

import dataclasses
import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from jobexplain.model.capture import Capture
from jobexplain.model.errors import Unreachable
from jobexplain.model.hosts import is_host_name
from jobexplain.model.jobs import Job
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.clock import moment_of
from jobexplain.schedulers.gridengine import queries
from jobexplain.schedulers.gridengine.checks import checks
from jobexplain.schedulers.gridengine.fit.settings import spool_folder
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.lookup import parts_by_number
from jobexplain.schedulers.gridengine.names import NAME, short_host
from jobexplain.schedulers.gridengine.paths import with_output
from jobexplain.schedulers.gridengine.privacy import anonymise
from jobexplain.schedulers.gridengine.read.registry import READERS
from jobexplain.schedulers.gridengine.rules.dependencies import predecessors
from jobexplain.schedulers.output.tail import output_files, tail_query
from jobexplain.schedulers.scheduler import Collector, Found, Probe
from jobexplain.schedulers.session import Session
from jobexplain.text.reading import read_snapshot

_MOST_DETAILED = 200
_MOST_SURVEYED_IN_DETAIL = 1000


def look_up(session: Session, job_id: str) -> Found:
    number = job_id.partition(".")[0]
    details = _answered(session, session.ask(queries.details([number]))[0])
    whole = _read([details]).get(GridJob, number)
    if whole is None:
        return _look_up_ended(session, job_id)
    owner = session.admit(job_id, whole.owner)
    history = [queries.accounting(number, optional=True)] if whole.is_array else []
    waits = [*queries.holds(owner), queries.quota_use(owner)] if whole.is_array or whole.phase == "waiting" else []
    answers = session.ask(*history, *waits, queries.placements(owner), queries.listing(owner))
    snapshot = _read(session.captures)
    jobs = _asked_about(snapshot, job_id)
    if not answers[-1].error and not any(job.state for job in jobs):  # it ended between the two questions
        session.captures[:] = [capture for capture in session.captures if capture not in (details, *answers)]
        return _look_up_ended(session, job_id)
    session.admit(job_id, owner if jobs else None)
    if any(job.phase == "waiting" for job in jobs):
        changed = moment_of(snapshot, max(filter(None, (job.started or job.submitted for job in jobs)), default=None))
        session.ask_shared(*queries.CLUSTER, newer_than=changed)
        _ask_about_predecessors(session, snapshot, whole)
        shared = _read([capture for capture in session.captures if capture.name == queries.SETTINGS[0].command])
    else:
        shared = _read(session.ask_shared(*queries.SETTINGS))
    _ask_last_words(session, snapshot, shared, jobs)
    # Of two answers the later counts, and a shared one may be older than those about the job.
    session.captures.sort(key=lambda capture: not capture.cluster_wide)
    return Found(owner, _probes(shared, job_id, jobs))


def _look_up_ended(session: Session, job_id: str) -> Found:
    record = session.ask(queries.accounting(job_id.partition(".")[0]))[0]
    if not re.search("not found|No such file", record.error or ""):  # a new cluster has no accounting file yet
        _answered(session, record)
    snapshot = _read([record])
    jobs = _asked_about(snapshot, job_id)
    owner = session.admit(job_id, jobs[0].owner if jobs else None)
    _ask_last_words(session, snapshot, _read(session.ask_shared(*queries.SETTINGS)), jobs)
    return Found(owner)


def _answered(session: Session, capture: Capture) -> Capture:
    if capture.error:
        raise Unreachable(f"Grid Engine on {session.cluster.name} did not answer: {capture.error}")
    return capture


def _read(captures: Sequence[Capture]) -> Snapshot:
    return read_snapshot(captures, READERS)


def _asked_about(snapshot: Snapshot, job_id: str) -> list[GridJob]:
    return [job for job in parts_by_number(snapshot).get(job_id.partition(".")[0], ()) if job.answers_to(job_id)]


def _ask_about_predecessors(session: Session, snapshot: Snapshot, job: GridJob) -> None:
    """Errors and start times are only in `qstat -j`. The snapshot lists only the owner's jobs."""
    chain = {job.number: job}
    pending = [job]
    while pending and len(chain) < _MOST_DETAILED:
        for number in predecessors(snapshot, pending.pop()):
            if number not in chain and (earlier := snapshot.get(GridJob, number)) and earlier.phase == "waiting":
                chain[number] = earlier
                pending.append(earlier)
    if numbers := [number for number in chain if number and number != job.number]:
        session.ask(queries.details(numbers[:_MOST_DETAILED]))


def _ask_last_words(session: Session, snapshot: Snapshot, shared: Snapshot, jobs: Sequence[GridJob]) -> None:
    """Of an array, the first task that failed speaks for the rest."""
    job = next((job for job in jobs if job.failed), None)
    if not job or not job.owner or not job.number:
        return
    tails = (
        [tail_query(path, job.owner, job.id) for path in output_files(with_output(snapshot, job))]
        if job.started
        else []
    )
    asked = [dataclasses.replace(tail, optional=True) for tail in tails]
    if (spool := spool_folder(shared)) and is_host_name(job.master_host or ""):
        asked.append(queries.messages(spool, short_host(job.master_host or ""), job.number))
    session.ask(*asked)


def _probes(snapshot: Snapshot, job_id: str, jobs: Sequence[Job]) -> list[Probe]:
    hosts = (host for job in jobs if job.phase not in ("waiting", "ended") for host in job.hosts or ())
    arguments = (NAME, job_id, spool_folder(snapshot) or "")
    return [Probe(host, arguments) for host in dict.fromkeys(hosts) if is_host_name(host)]


def probes(snapshot: Snapshot, job: Job) -> list[Probe]:
    return _probes(snapshot, job.id or "", [job])


def list_jobs(session: Session, user: str, ended_within: timedelta) -> None:
    _answered(session, session.ask(queries.recent_accounting(ended_within, user), queries.listing(user))[-1])


def survey(session: Session, ended_within: timedelta) -> None:
    everyone = [queries.recent_accounting(ended_within), *queries.holds("*"), queries.quota_use("*")]
    listing = _answered(session, session.ask(*everyone, *queries.CLUSTER, queries.listing("*"))[-1])
    # Errors, start times and caps on tasks are only in `qstat -j`. Jobs in error go first, and then the oldest.
    waiting = [job for job in _read([listing]).all(GridJob) if job.phase == "waiting"]
    waiting.sort(key=lambda job: ("E" not in (job.state or ""), job.submitted or datetime.max))
    if numbers := list(dict.fromkeys(job.number for job in waiting if job.number))[:_MOST_SURVEYED_IN_DETAIL]:
        session.ask(dataclasses.replace(queries.details(numbers), name="qstat -j WAITING -xml", cluster_wide=True))


COLLECTOR = Collector(
    job_id=r"[1-9]\d{0,17}(?:\.[1-9]\d{0,9})?",
    look_up=look_up,
    list_jobs=list_jobs,
    survey=survey,
    probes=probes,
    anonymise=anonymise,
    checks=checks,
)
