"""Makes the report of a row."""

from contextlib import suppress

from django.core.exceptions import ObjectDoesNotExist

from jobexplain.collect import collect
from jobexplain.explain import explain
from jobexplain.model.report import Report
from reports.changes import changes_between, changes_by_adding
from reports.models import Status, StoredReport
from reports.models.packing import pack
from reports.submit import cluster_named
from reports.work.attempts import Outcome
from reports.work.memory import cycles_freed_afterwards
from reports.work.shared import SharedInDatabase


@cycles_freed_afterwards()
def make_report(row: StoredReport) -> Outcome:
    if row.lane:
        # Only a look-up by staff has no owner yet.
        collection = collect(cluster_named(row.lane), row.job, user=row.owner or None, shared=SharedInDatabase())
        owner, content = collection.owner or "", {"collection": pack(collection)}
    else:
        collection, owner, content = row.collection, row.owner, {}
    report = explain(collection, row.job or None)
    columns = {
        **columns_of(report),
        "owner": owner,
        "cluster": row.cluster or _storable(report.cluster),
        "job": _storable(report.verdict.job) or row.job,
        "changes": _changes(row, owner, report),
    }
    return Outcome(columns, {**content, "document": pack(report)})


def columns_of(report: Report) -> dict[str, str]:
    """What lists show of its verdict."""
    verdict = report.verdict
    return {"cause": verdict.cause, "action": verdict.action, "headline": _storable(verdict.headline)}


def _changes(row: StoredReport, owner: str, report: Report) -> list[str]:
    with suppress(ObjectDoesNotExist):  # the earlier report may be deleted at any moment
        earlier = row.previous
        if not (earlier and earlier.status == Status.DONE and earlier.job == row.job):
            return []
        # Staff may check a job again that they picked from someone else's report, which its owner must not learn of.
        if not row.lane or earlier.owner == owner:
            compare = changes_between if row.lane else changes_by_adding
            return [_storable(change) for change in compare(earlier.document, report)]
    return []


def _storable(text: str | None) -> str:
    """PostgreSQL takes no NUL, which an escape in the input can spell."""
    return (text or "").replace("\0", " ")
