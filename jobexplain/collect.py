"""Job ID in, captures out. Other users' jobs are made anonymous here, before any rule or report sees them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta

from jobexplain.explain import read
from jobexplain.model.capture import Capture, Collection
from jobexplain.model.errors import BadInput, ExplainError
from jobexplain.model.jobs import Job, Link
from jobexplain.processes.probe import PROBE_NAME, found_nothing, probe_command, probe_script
from jobexplain.remote.clusters import Cluster
from jobexplain.remote.connect import connect
from jobexplain.schedulers.registry import SCHEDULERS
from jobexplain.schedulers.scheduler import Collector, Probe
from jobexplain.schedulers.session import Query, Session, SharedAnswers, capture_of
from jobexplain.text.captures import make_capture

MOST_PROBED_HOSTS = 256
_USER_NAME = re.compile(r"\w[\w.@-]{0,149}", re.ASCII)


def collector_of(scheduler: str) -> Collector:
    if collector := SCHEDULERS[scheduler].collector:
        return collector
    raise BadInput(f"{SCHEDULERS[scheduler].title} is read from pastes only.")


def check_job_id(scheduler: str, job_id: str) -> None:
    if len(job_id) > 200 or not re.fullmatch(collector_of(scheduler).job_id, job_id, re.ASCII):
        raise BadInput(f"{job_id[:60]!r} is not a {SCHEDULERS[scheduler].title} job ID.")


@contextmanager
def visit(cluster: Cluster, user: str | None = None, shared: SharedAnswers | None = None) -> Iterator[Session]:
    with connect(cluster) as connection:
        yield Session(cluster, connection, user, shared)


def collect(
    cluster: Cluster, job_id: str, *, user: str | None = None, shared: SharedAnswers | None = None, nodes: bool = True
) -> Collection:
    """Look a job up. With `user`, anyone else's job is NoSuchJob. Without `shared`, all is asked afresh."""
    check_job_id(cluster.scheduler, job_id)
    with visit(cluster, user, shared) as session:
        if cluster.owner:
            session.admit(job_id, cluster.owner)
        found = collector_of(cluster.scheduler).look_up(session, job_id)
        probes = [*found.probes, *(probe for link in found.elsewhere for probe in _follow(session, link, found.owner))]
        if nodes:
            run_probes(session, probes)
            if found.probes and any(map(found_nothing, session.captures)):
                _replace_if_ended(session, job_id, found.owner)
    captures = anonymised(
        session.captures, found.owner, cluster.scheduler, *(link.scheduler for link in found.elsewhere)
    )
    return Collection(
        captures=captures, job=job_id, scheduler=cluster.scheduler, cluster=cluster.name, owner=found.owner
    )


def list_jobs(cluster: Cluster, user: str, ended_within: timedelta = timedelta(days=7)) -> list[Job]:
    """A user's current and recently ended jobs."""
    if not _USER_NAME.fullmatch(user):
        raise BadInput(f"{user[:60]!r} is not a user name.")
    if cluster.owner not in (None, user):
        return []
    with visit(cluster, user) as session:
        collector_of(cluster.scheduler).list_jobs(session, user, ended_within)
    return [job for job in read(session.captures)[0].all(Job) if job.owner in (None, user)]


def run_probes(session: Session, probes: Sequence[Probe]) -> None:
    probes = list(dict.fromkeys(probes))[:MOST_PROBED_HOSTS]
    commands = [(probe.host, probe_command(probe.arguments)) for probe in probes]
    for probe, result in zip(probes, session.connection.run_on_nodes(commands, probe_script()), strict=True):
        session.captures.append(capture_of(Query(" ".join([PROBE_NAME, *probe.arguments])), result))


def anonymised(captures: Sequence[Capture], owner: str, *schedulers: str) -> tuple[Capture, ...]:
    for scheduler in dict.fromkeys(schedulers):
        captures = [collector_of(scheduler).anonymise(capture, owner) for capture in captures]
    return tuple(captures)


def _replace_if_ended(session: Session, job_id: str, owner: str) -> None:
    """A job that ended before its nodes were read would pass for one that holds them and does nothing."""
    again = session.on_behalf_of(owner)
    with suppress(ExplainError):
        if not collector_of(session.cluster.scheduler).look_up(again, job_id).probes:
            session.captures[:] = again.captures


def _follow(session: Session, link: Link, owner: str) -> Sequence[Probe]:
    """Look up a job of the layer below. It must be the same user's, and its failure costs only its own part."""
    below = session.on_behalf_of(owner)
    try:
        check_job_id(link.scheduler, link.job)
        probes = collector_of(link.scheduler).look_up(below, link.job).probes
    except ExplainError as error:
        name = f"{SCHEDULERS[link.scheduler].title} job {link.job}"
        session.captures.append(make_capture(name, "", live=True, error=str(error)))
        return ()
    session.captures += below.captures
    return probes
