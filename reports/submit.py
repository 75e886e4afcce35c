"""Accepts work: checks it, stores its row, and wakes a worker. Nothing here reaches a cluster."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest
from msgspec.structs import replace

from jobexplain.collect import check_job_id
from jobexplain.explain import explain
from jobexplain.model.capture import Collection
from jobexplain.model.errors import BadInput, ExplainError, TooLarge
from jobexplain.remote.clusters import Cluster
from jobexplain.text.limits import MOST_BYTES
from jobexplain.text.uploads import read_uploads
from reports import rates
from reports.accounts.proxy import client_address
from reports.accounts.staff import is_staff
from reports.models import Content, LookUp, ShareLink, Status, StoredReport
from reports.models.packing import pack
from reports.work.wake import wake

Files = Sequence[tuple[str, bytes]]

PASTE_NAME = "pasted text"
_VAST_RANGE = re.compile(r"\[\d{1,5}-[1-9]\d{6,}+\]")
_OTHER_RANGE = re.compile(rf"(?!{_VAST_RANGE.pattern})\[[\d,-]++\]")
_QUICK_TO_READ = 100_000  # characters


class SignInNeeded(ExplainError):
    """The visitor is anonymous, and this needs an account."""


def submit_upload(request: HttpRequest, files: Files, job: str = "") -> StoredReport:
    """`files` are (name, content); `job` picks the job in question."""
    row = _admit(request, job=job)
    try:
        collection = read_uploads(files)
        _check_node_sets(collection)
    except TooLarge:
        raise
    except BadInput as error:
        row.status, row.error = Status.FAILED, str(error)
        row.save(force_insert=True)
        return row
    return _queue(row, collection)


def submit_lookup(request: HttpRequest, cluster: str, job: str, previous: StoredReport | None = None) -> StoredReport:
    """`cluster` may be empty when there is only one."""
    if not request.user.is_authenticated:
        raise SignInNeeded("Looking up a job needs an account.")
    found = cluster_named(cluster)
    check_job_id(found.scheduler, job)
    row = _admit(request, job=job, lane=found.name, cluster=found.name, from_cluster=True, previous=previous)
    if is_staff(request.user):
        row.owner = ""  # any job may be looked up, and the worker fills in whose it is
    with transaction.atomic():
        _queue(row, Collection(captures=()))
        LookUp.objects.create(user=row.requested_by, cluster=found.name, job=job, report=row)
    return row


def submit_more(request: HttpRequest, previous: StoredReport, files: Files) -> StoredReport:
    """A revision from all the captures. It belongs to whoever adds the text, which may name anyone."""
    row = _admit(request, job=previous.job, cluster=previous.cluster, previous=previous)
    old, new = previous.collection, read_uploads(files)
    captures = (*old.captures, *new.captures)
    if sum(len(capture.text) for capture in captures) > MOST_BYTES:
        raise TooLarge(f"With the earlier output, this is more than the {MOST_BYTES // 10**6} MB that a report takes.")
    return _queue(row, replace(old if old.job else new, captures=captures))


def submit_other_job(request: HttpRequest, previous: StoredReport, job: str) -> StoredReport:
    """The same captures, with another job in question."""
    row = _admit(request, job=job, cluster=previous.cluster, from_cluster=previous.from_cluster, previous=previous)
    row.owner, row.anonymous = previous.owner, previous.anonymous
    return _queue(row, previous.collection)


def submit_again(request: HttpRequest, previous: StoredReport) -> StoredReport:
    """A fresh look-up. It is compared only with another look-up, since what was pasted may name anyone."""
    return submit_lookup(request, previous.cluster, previous.job, previous if previous.from_cluster else None)


def cluster_named(name: str) -> Cluster:
    clusters: dict[str, Cluster] = settings.CLUSTERS
    if not clusters:
        raise BadInput("This server is connected to no cluster. Paste the scheduler's output instead.")
    if not name and len(clusters) == 1:
        return next(iter(clusters.values()))
    if name not in clusters:
        raise BadInput(f"Name one of these clusters: {', '.join(clusters)}.")
    return clusters[name]


def spend_submission(request: HttpRequest) -> None:
    who = f"user {request.user.pk}" if request.user.is_authenticated else f"address {client_address(request)}"
    rates.spend("submissions", who, settings.CONFIG.submissions_per_minute)


def check_may_upload(request: HttpRequest) -> None:
    if not (request.user.is_authenticated or settings.CONFIG.takes_anonymous_uploads):
        raise SignInNeeded("This server takes uploads only from those with an account.")


def _check_node_sets(collection: Collection) -> None:
    """Only a reader can tell a node set from other text. To keep this quick, other ranges are shrunk, and a large
    input is left for the worker to refuse."""
    texts = [capture.text for capture in collection.captures]
    if sum(map(len, texts)) <= _QUICK_TO_READ and any(map(_VAST_RANGE.search, texts)):
        shrunk = (replace(capture, text=_OTHER_RANGE.sub("[1]", capture.text)) for capture in collection.captures)
        explain(Collection(captures=tuple(shrunk)))


def _admit(request: HttpRequest, *, job: str, **fields: Any) -> StoredReport:
    check_may_upload(request)
    if len(job) > 200 or not job.isprintable():
        raise BadInput(f"{job[:60]!r} is not a job ID.")
    spend_submission(request)
    name = request.user.get_username()
    return StoredReport(owner=name, requested_by=name, anonymous=not name, job=job, **fields)


def _queue(row: StoredReport, collection: Collection) -> StoredReport:
    packed = pack(collection)
    with transaction.atomic():
        row.save(force_insert=True)
        Content.objects.create(report=row, collection=packed)
        if row.anonymous:  # for ticket text, and for no longer than the report would be kept anyway
            kept_until = row.created_at + timedelta(days=settings.CONFIG.retention_days)
            ShareLink.objects.create(report=row, expires_at=kept_until)
        transaction.on_commit(lambda: wake(row.lane))
    return row
