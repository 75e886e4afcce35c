"""Which job a report is about, and which other jobs its fate hangs on."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from jobexplain.model.capture import Line
from jobexplain.model.errors import BadInput
from jobexplain.model.jobs import Job, Link
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.processes.forest import forests
from jobexplain.schedulers.registry import SCHEDULERS
from jobexplain.text.phrases import say_list

MOST_LINKS = 500

JobName = tuple[str | None, str | None]  # scheduler and ID: two schedulers in one report may use the same ID


@dataclass(frozen=True)
class Question:
    job_id: str | None
    scheduler: str | None
    jobs: Sequence[Job]  # several for an array's or a heterogeneous job's ID

    def is_about(self, scheduler: str | None, job_id: str | None) -> bool:
        if job_id is None or (scheduler and self.scheduler and scheduler != self.scheduler):
            return False
        return job_id in self._ids or any(job.answers_to(job_id) for job in self.jobs[:1000])

    @cached_property
    def _ids(self) -> set[str | None]:
        return {self.job_id, *(job.id for job in self.jobs)}


def ask(snapshot: Snapshot, job_id: str | None, scheduler: str | None = None) -> Question:
    if job_id is None:
        return Question(None, scheduler, [job for job in snapshot.all(Job) if job.id is None][:1])
    jobs = [job for job in snapshot.all(Job) if scheduler in (None, job.scheduler) and job.answers_to(job_id)]
    if jobs:
        return Question(job_id, jobs[0].scheduler, [job for job in jobs if job.scheduler == jobs[0].scheduler])
    on_hosts = {job: of for of, job in jobs_on_hosts(snapshot)}
    others = [*(job.id for job in snapshot.all(Job) if job.id), *on_hosts]
    if others and job_id not in on_hosts and not snapshot.live:
        raise BadInput(f"Job {job_id} is not in this input, which names {say_list(others)}.")
    return Question(job_id, scheduler or on_hosts.get(job_id), [])


def named_in(prose: Iterable[Line], snapshot: Snapshot) -> str | None:
    """The one job that the user's own words name, as in "I am asking about 50202934"."""
    numbers = {number for line in prose for number in re.findall(r"(?<![\w.:-])\d[\d_+]{2,30}+(?!\w)", line.text)}
    named = numbers.intersection(job.id for job in snapshot.all(Job))
    return named.pop() if len(named) == 1 else None


@derived
def jobs_on_hosts(snapshot: Snapshot) -> dict[tuple[str | None, str], list[str]]:
    """The jobs that processes belong to, by scheduler and ID, each with its hosts."""
    hosts: dict[tuple[str | None, str], list[str]] = {}
    for forest in forests(snapshot):
        for name in dict.fromkeys((node.scheduler, node.job) for node in forest.nodes if node.job):
            hosts.setdefault(name, []).extend([forest.host] if forest.host else [])
    return hosts


def linked(snapshot: Snapshot, jobs: Sequence[Job]) -> list[tuple[int, Link, Job | None]]:
    """Each job that `jobs` hang on, once, with its depth, and after the job that links to it."""
    seen: set[JobName] = {(job.scheduler, job.id) for job in jobs}
    chain: list[tuple[int, Link, Job | None]] = []
    pending = [(1, link) for job in reversed(jobs) for link in _links_last_first(snapshot, job)]
    while pending and len(chain) < MOST_LINKS:
        depth, link = pending.pop()
        if (link.scheduler, link.job) in seen:
            continue
        seen.add((link.scheduler, link.job))
        job = _by_name(snapshot).get((link.scheduler, link.job))
        chain.append((depth, link, job))
        pending += [(depth + 1, further) for further in _links_last_first(snapshot, job)] if job else []
    return chain


def _links_last_first(snapshot: Snapshot, job: Job) -> list[Link]:
    return list(SCHEDULERS[job.scheduler].links(snapshot, job))[::-1]


@derived
def _by_name(snapshot: Snapshot) -> dict[JobName, Job]:
    return {(job.scheduler, job.id): job for job in snapshot.all(Job)}
