"""Follows dependencies of every type to their root, at any depth."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct, structs

from jobexplain.model.jobs import Job, Link
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.ids import base_id
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.waiting.case import shown_cause

Outlook = Literal["running", "unseen", "waiting", "cycle", "failed"]

# What must happen to the other job, as a verb and as a noun.
AWAITED = {
    "after": ("start", "the start"),
    "afterany": ("end", "the end"),
    "afterok": ("succeed", "the success"),
    "afternotok": ("fail", "the failure"),
    "aftercorr": ("succeed in the matching task", "the matching task"),
    "afterburstbuffer": ("end and copy its data out", "the end"),
    "expand": ("start", "the start"),
    "singleton": ("end", "the end"),
}
_BEST_FIRST: tuple[Outlook, ...] = ("running", "unseen", "waiting", "cycle", "failed")
_TERM = re.compile(r"([a-z]++)((?>(?::\d{1,10}(?:_(?:\d{1,10}|\*))?(?:\+\d++)?)*))(?:\((\w++)\))?")
_PARENT = re.compile(r":(\d++(?:_\d++)?)(?:_\*)?(?:\+(\d{1,9}))?")


class Term(Struct, frozen=True):
    kind: str
    job: str | None  # None for a singleton
    delay: int  # minutes
    failed: bool  # Slurm has marked it so


class Root(Struct, frozen=True):
    """Where a chain of dependencies ends: `child` waits for `parent` by `term`, `depth` links from the start."""

    outlook: Outlook
    child: SlurmJob
    term: Term
    parent: SlurmJob | None
    depth: int = 1
    first: str | None = None  # the job that the start of the chain waits for directly


@functools.lru_cache(maxsize=4096)
def terms_of(dependency: str | None) -> tuple[Term, ...]:
    """Slurm leaves out those that are met."""
    terms = []
    for kind, parents, mark in _TERM.findall(dependency or ""):
        if kind in AWAITED and mark != "fulfilled":
            named = _PARENT.findall(parents) or [(None, "")] * (kind == "singleton")
            terms += [Term(kind, job, int(delay or 0), mark == "failed") for job, delay in named]
    return tuple(terms)


def links(snapshot: Snapshot, job: Job) -> Iterator[Link]:
    if isinstance(job, SlurmJob) and job.phase == "waiting":
        for term, parent in _parents(snapshot, job):
            if job_id := (parent and parent.id) or term.job:
                yield Link(scheduler="slurm", job=job_id, relation=f"waits for {AWAITED[term.kind][1]} of")


def root_of(snapshot: Snapshot, job: SlurmJob) -> Root | None:
    """None when nothing holds the job back. Each job is visited once, however many chains pass through it."""
    roots = _roots(snapshot)
    entered: set[int] = set()
    pending = [job]
    while pending:
        current = pending[-1]
        if id(current) in roots:
            pending.pop()
        elif id(current) in entered:
            roots[id(current)] = _choose(pending.pop(), snapshot, roots)
        else:
            entered.add(id(current))
            parents = (parent for term, parent in _parents(snapshot, current) if parent and not term.failed)
            pending += [parent for parent in parents if parent.phase == "waiting" and id(parent) not in entered]
    return roots[id(job)]


@derived
def _roots(snapshot: Snapshot) -> dict[int, Root | None]:
    return {}


def _choose(job: SlurmJob, snapshot: Snapshot, roots: dict[int, Root | None]) -> Root | None:
    """With "?" between its terms a job needs only the most hopeful one. Otherwise it needs the least hopeful."""
    found = [root for pair in _parents(snapshot, job) if (root := _follow(job, *pair, roots))]
    pick = min if "?" in (job.dependency or "") else max
    root = pick(found, key=lambda root: _BEST_FIRST.index(root.outlook), default=None)
    if root and shown_cause(job) == "dependency_failed" and root.outlook == "unseen":
        return structs.replace(root, outlook="failed")
    return root


def _follow(job: SlurmJob, term: Term, parent: SlurmJob | None, roots: dict[int, Root | None]) -> Root | None:
    here = functools.partial(Root, child=job, term=term, parent=parent)
    if term.failed or (parent and _has_ended_wrongly(term, parent)):
        return here("failed")
    if parent is None or parent.phase is None:
        return here("unseen")
    if parent.phase != "waiting":
        is_met = parent.phase == "ended" or (term.kind == "after" and not term.delay)
        return None if is_met and shown_cause(job) != "dependency" else here("running")
    if id(parent) not in roots:
        return here("cycle")
    if above := roots[id(parent)]:
        return structs.replace(above, depth=above.depth + 1, first=parent.id)
    return here("failed" if shown_cause(parent) == "dependency_failed" else "waiting")


def _has_ended_wrongly(term: Term, parent: SlurmJob) -> bool:
    return parent.failed is not None and {"afterok": True, "afternotok": False}.get(term.kind) == parent.failed


def _parents(snapshot: Snapshot, job: SlurmJob) -> Iterator[tuple[Term, SlurmJob | None]]:
    for term in terms_of(job.dependency):
        yield term, _parent(snapshot, term.job, term.kind) if term.job else _namesake(snapshot, job)


@derived
def _parent(snapshot: Snapshot, job_id: str, kind: str) -> SlurmJob | None:
    """Of an array's tasks, the one that settles the matter."""
    if "_" in job_id and (task := snapshot.get(SlurmJob, job_id)):
        return task
    named = [job for job in _families(snapshot).get(base_id(job_id), ()) if job.answers_to(job_id)]

    def weight(job: SlurmJob) -> tuple[bool, ...]:
        return kind == "afterok" and bool(job.failed), job.phase == "waiting", job.phase != "ended", bool(job.failed)

    return max(named, key=weight, default=None)


@derived
def _families(snapshot: Snapshot) -> dict[str, Sequence[SlurmJob]]:
    """Jobs by each plain number that they answer to."""
    families = defaultdict(list)
    for job in snapshot.all(SlurmJob):
        for number in {job.id and base_id(job.id), job.raw_id}:
            families[number or ""].append(job)
    return dict(families)


def _namesake(snapshot: Snapshot, job: SlurmJob) -> SlurmJob | None:
    first = _first_of_each_name(snapshot).get((job.owner, job.name))
    return first if first is not job and job.name else None


@derived
def _first_of_each_name(snapshot: Snapshot) -> dict[tuple[str | None, str | None], SlurmJob]:
    """A singleton waits for any job of its name and owner that runs, or that waits and is older."""
    current = [job for job in snapshot.all(SlurmJob) if job.id and job.name and job.phase not in (None, "ended")]
    current.sort(key=lambda job: (job.phase == "waiting", base_id(job.id or "").zfill(10)), reverse=True)
    return {(job.owner, job.name): job for job in current}
