"""Captures in, report out."""

from collections.abc import Sequence
from datetime import UTC, datetime

from jobexplain.catalogue import READERS, RULES
from jobexplain.document.entries import capture_entry, host_entries, job_entries
from jobexplain.document.layers import with_causes_from_below
from jobexplain.document.question import Question, ask, jobs_on_hosts, linked, named_in
from jobexplain.document.timeline import timeline
from jobexplain.document.verdict import (
    can_lead,
    concerning,
    most_serious_first,
    next_steps,
    verdict_of,
    without_false_comfort,
)
from jobexplain.model.capture import Capture, Collection
from jobexplain.model.errors import NothingRecognised
from jobexplain.model.findings import Finding
from jobexplain.model.jobs import Job
from jobexplain.model.report import ChainEntry, FitTable, Report
from jobexplain.model.snapshot import Snapshot
from jobexplain.model.thresholds import Thresholds
from jobexplain.schedulers.registry import SCHEDULERS
from jobexplain.text.reading import Reading, read_capture

NOTHING_RECOGNISED = (
    "Nothing in this input was recognised as the output of a scheduler or as a process listing. "
    "Paste what one of these commands prints, not a script: `scontrol show job ID`, `squeue` or `sacct -j ID` (Slurm); "
    "`qstat -j ID` or `qacct -j ID` (Grid Engine); `qstat -f ID` (PBS); `hq job info ID` (HyperQueue); "
    "`ps -ef` or `top -b -H -n 1` on the job's node."
)


def explain(collection: Collection, job: str | None = None) -> Report:
    """`job` picks the job in question. Without it, that is the collection's, or else the one in most trouble."""
    snapshot, readings = read(collection.captures)
    if not snapshot:
        raise NothingRecognised(NOTHING_RECOGNISED)
    job = job or collection.job or named_in((line for reading in readings for line in reading.prose), snapshot)
    scheduler = collection.scheduler if job == collection.job else None
    return report_on(snapshot, readings, ask(snapshot, job, scheduler), collection.cluster)


def read(captures: Sequence[Capture], known: Sequence[Reading] = ()) -> tuple[Snapshot, list[Reading]]:
    """`known` are the readings of the first captures, from before more were added."""
    readings = [*known, *(read_capture(index, captures[index], READERS) for index in range(len(known), len(captures)))]
    facts = (fact for reading in readings for fact in reading.facts)
    snapshot = Snapshot(captures, facts, Thresholds.from_environment())
    for scheduler in SCHEDULERS.values():
        snapshot.amend(scheduler.complete(snapshot))
    return snapshot, readings


def findings_of(snapshot: Snapshot) -> list[Finding]:
    """What the rules say about the snapshot's subjects, most serious first."""
    findings = most_serious_first(finding for rule in RULES.values() for finding in rule(snapshot))
    return without_false_comfort(most_serious_first(with_causes_from_below(findings)))


def report_on(snapshot: Snapshot, readings: Sequence[Reading], question: Question, cluster: str | None) -> Report:
    if snapshot.live and question.job_id:
        snapshot = snapshot.about([*question.jobs, *(job for _, _, job in linked(snapshot, question.jobs) if job)])
    findings = findings_of(snapshot)
    if question.job_id is None:
        question = _most_troubled(snapshot, findings)
    own = concerning(question, findings)
    lead = next(filter(can_lead, own), None)
    verdict = verdict_of(question, lead)
    jobs = job_entries(snapshot, question, verdict)
    return Report(
        created_at=datetime.now(UTC).replace(microsecond=0),
        cluster=cluster,
        captures=tuple(capture_entry(snapshot, *pair) for pair in zip(snapshot.captures, readings, strict=True)),
        verdict=verdict,
        findings=tuple({id(finding): finding for finding in (*filter(None, [lead]), *own, *findings)}.values()),
        next=next_steps(verdict, own),
        jobs=jobs,
        hosts=host_entries(snapshot, jobs),
        fit=_fit_tables(snapshot, question),
        chain=_chain(snapshot, question, findings),
        timeline=timeline(snapshot, question),
    )


def _most_troubled(snapshot: Snapshot, findings: list[Finding]) -> Question:
    named = [
        *((finding.scheduler, finding.job) for finding in findings if can_lead(finding)),
        *((job.scheduler, job.id) for job in snapshot.all(Job)),
        *jobs_on_hosts(snapshot),
    ]
    scheduler, job_id = next((name for name in named if any(name)), (None, None))
    return ask(snapshot, job_id, scheduler)


def _fit_tables(snapshot: Snapshot, question: Question) -> tuple[FitTable, ...]:
    job = min(question.jobs, key=lambda job: job.phase != "waiting", default=None)
    return tuple(SCHEDULERS[job.scheduler].fit(snapshot, job)) if job else ()


def _chain(snapshot: Snapshot, question: Question, findings: list[Finding]) -> tuple[ChainEntry, ...]:
    headlines = {(finding.scheduler, finding.job): finding.title for finding in reversed(findings) if can_lead(finding)}
    return tuple(
        ChainEntry(
            depth=depth,
            scheduler=link.scheduler,
            job=link.job,
            relation=link.relation,
            state=job.state if job else None,
            headline=headlines.get((link.scheduler, link.job)),
        )
        for depth, link, job in linked(snapshot, question.jobs)
    )
