"""Surveys one cluster, and stores its entries with the reports of the first."""

import hashlib
from collections.abc import Sequence
from datetime import timedelta

import msgspec
from celery.exceptions import SoftTimeLimitExceeded
from django.conf import settings
from django.utils import timezone

from jobexplain.explain import explain
from jobexplain.model.errors import ExplainError
from jobexplain.survey.assess import assess
from jobexplain.survey.collecting import Collected, collect_all
from jobexplain.survey.items import Item, look_up_id
from reports.models import Content, Status, StoredReport
from reports.models.packing import pack
from reports.submit import cluster_named
from reports.summaries.contents import TOP
from reports.summaries.models import Entry, Mute, Survey
from reports.work.attempts import Outcome, attempt, claim
from reports.work.lanes import slot_in
from reports.work.making import columns_of
from reports.work.memory import cycles_freed_afterwards

MOST_SECONDS = 3600
_DAY, _WEEK = timedelta(days=1), timedelta(days=7)


def survey_next() -> None:
    """A survey takes one of its cluster's slots, so a cluster that hangs holds up nothing else."""
    for lane in Survey.objects.filter(status=Status.QUEUED).values_list("lane", flat=True):
        with slot_in(lane) as in_slot:
            if in_slot and (survey := claim(Survey, lane)):
                attempt(survey, _survey_in_time)
                return


def _survey_in_time(survey: Survey) -> Outcome:
    try:
        return _survey(survey)
    except SoftTimeLimitExceeded as error:
        raise ExplainError(f"The survey was stopped after {MOST_SECONDS} s.") from error


def _survey(survey: Survey) -> Outcome:
    done = Survey.objects.filter(lane=survey.lane, status=Status.DONE)
    last = done.order_by("created_at").last()
    within = min(max(timezone.now() - last.created_at, _DAY), _WEEK) if last else _DAY
    with cycles_freed_afterwards():
        collected = collect_all(cluster_named(survey.lane), within, settings.CONFIG.summary_probed_jobs)
        overview, items = assess(collected, within, timedelta(hours=settings.CONFIG.summary_long_wait_hours))
    before = {entry.key: entry for entry in last.entries.defer("content")} if last else {}
    entries = [entry_of(survey, item, before) for item in items]
    contents = _reports(collected, entries)
    gone = {key for key, entry in before.items() if not entry.folded} - {entry.key for entry in entries}

    def store() -> None:
        for content in contents:
            content.report.save(force_insert=True)
            content.save(force_insert=True)
        Entry.objects.bulk_create(entries, batch_size=500)

    return Outcome({"figures": msgspec.to_builtins(overview), "gone": len(gone) if last else None}, store=store)


def entry_of(survey: Survey, item: Item, before: dict[str, Entry]) -> Entry:
    key = hashlib.sha256(msgspec.json.encode([survey.lane, *item.identity])).hexdigest()
    earlier = before.get(key)
    return Entry(
        survey=survey,
        key=key,
        user=item.user,
        folded=item.folded,
        for_admin=item.action == "admin",
        weight=item.weight,
        job_count=len(item.jobs),
        jobs_before=earlier.job_count if earlier else None,
        first_seen=earlier.first_seen if earlier else survey.created_at,
        content=pack(item),
    )


def _reports(collected: Collected, entries: Sequence[Entry]) -> list[Content]:
    """The mail's items are among each cluster's first. An owner's own entry about the same job gets the report too."""
    muted = set(Mute.current().values_list("key", flat=True))
    first = [entry.item for entry in entries if not entry.folded and entry.key not in muted][:TOP]
    owners = {item.jobs[0]: item.users[0] for item in first}
    contents = {job: _report(collected, job, owner) for job, owner in owners.items()}
    for entry in entries:
        if content := contents.get(entry.item.jobs[0]):
            entry.report = content.report
    return list(contents.values())


@cycles_freed_afterwards()
def _report(collected: Collected, job: str, owner: str) -> Content:
    collection = collected.for_owner(job, owner)
    report = explain(collection)
    columns = {**columns_of(report), "job": look_up_id(job), "owner": owner, "cluster": collected.cluster.name}
    row = StoredReport(from_cluster=True, status=Status.DONE, finished_at=timezone.now(), **columns)
    return Content(report=row, collection=pack(collection), document=pack(report))
