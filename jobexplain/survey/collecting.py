"""A survey's captures: the scheduler's answers, and probes of the jobs that could waste most."""

import heapq
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta

from jobexplain.collect import MOST_PROBED_HOSTS, anonymised, collector_of, run_probes, visit
from jobexplain.document.question import ask, linked
from jobexplain.explain import read
from jobexplain.model.capture import Capture, Collection
from jobexplain.model.jobs import Job
from jobexplain.model.snapshot import Snapshot
from jobexplain.remote.clusters import Cluster
from jobexplain.schedulers.scheduler import Probe

MOST_HOSTS_A_JOB = 16


@dataclass(frozen=True)
class Collected:
    cluster: Cluster
    answers: Sequence[Capture]
    probes: Mapping[str, Sequence[Capture]]  # by job ID
    snapshot: Snapshot  # of both

    def for_owner(self, job_id: str, owner: str) -> Collection:
        """What a look-up of the job would hold: no other job's processes, and no other user."""
        scheduler = self.cluster.scheduler
        jobs = ask(self.snapshot, job_id, scheduler).jobs
        related = [job for _, _, job in linked(self.snapshot, jobs) if job]
        answers = collector_of(scheduler).narrow(self.answers, [*jobs, *related])
        captures = anonymised([*answers, *self.probes.get(job_id, ())], owner, scheduler)
        return Collection(captures=captures, job=job_id, scheduler=scheduler, cluster=self.cluster.name, owner=owner)


def collect_all(cluster: Cluster, within: timedelta, most_probed: int) -> Collected:
    with visit(cluster) as session:
        collector_of(cluster.scheduler).survey(session, within)
        answers = tuple(session.captures)
        snapshot, readings = read(answers)
        chosen = choose_probes(snapshot, most_probed)
        if probes := list(dict.fromkeys(probe for of_job in chosen.values() for probe in of_job)):
            run_probes(session, probes)
            snapshot, _ = read(tuple(session.captures), readings)
    results = dict(zip(probes, session.captures[len(answers) :], strict=True))
    by_job = {job_id: [results[probe] for probe in of_job] for job_id, of_job in chosen.items()}
    return Collected(cluster, answers, by_job, snapshot)


def choose_probes(snapshot: Snapshot, most_jobs: int) -> dict[str, Sequence[Probe]]:
    """For the running jobs that have held the most core-hours. A wide job is sampled, to leave room for others."""
    running = (job for job in snapshot.all(Job) if job.phase == "running" and job.hosts)
    chosen: dict[str, Sequence[Probe]] = {}
    room = MOST_PROBED_HOSTS
    for job in heapq.nlargest(most_jobs, running, key=lambda job: (job.cpus or 1) * (job.elapsed or 0)):
        probes = collector_of(job.scheduler).probes(snapshot, job)[:MOST_HOSTS_A_JOB]
        if job.id and 0 < len(probes) <= room:
            chosen[job.id] = probes
            room -= len(probes)
    return chosen
