"""Helpers for tests that run the app in their own process, with the worker's part called directly."""

from django.contrib.auth.models import User
from django.test import Client
from msgspec.structs import replace

from jobexplain.model.capture import Capture, Collection
from reports.models import Content, JobList, Status, StoredReport
from reports.models.packing import pack
from reports.work.lanes import work_on
from tests.documents import document


def configure(settings, **changes):
    settings.CONFIG = replace(settings.CONFIG, **changes)


def signed_in(name, staff=False):
    client = Client()
    client.user = User.objects.get_or_create(username=name, defaults={"is_staff": staff, "password": "!"})[0]
    client.force_login(client.user, "django.contrib.auth.backends.ModelBackend")
    return client


def run_worker():
    for model in (StoredReport, JobList):
        for lane in model.objects.filter(status=Status.QUEUED).values_list("lane", flat=True):
            work_on(lane)


def row_of(response):
    """The report to which a form's answer leads, once the worker is done with it."""
    assert response.status_code == 302, response.text
    run_worker()
    return StoredReport.objects.get(pk=response.url.split("/")[2])


def stored(report=None, captures=None, **columns):
    """A finished look-up of alice's job 27, unless the columns say otherwise."""
    report = report or document()
    verdict = report.verdict
    usual = {"owner": "alice", "requested_by": "alice", "cluster": "lab", "job": "27", "from_cluster": True}
    found = {"status": Status.DONE, "cause": verdict.cause, "action": verdict.action, "headline": verdict.headline}
    row = StoredReport.objects.create(**{**usual, **found, **columns})
    collection = Collection(captures=captures or (Capture(name="scontrol show job 27", text="JobId=27\n"),))
    Content.objects.create(report=row, collection=pack(collection), document=pack(report))
    return row
