"""Deleting reports: on request, and in the nightly purge."""

from datetime import timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.utils import timezone

from reports.models import Allowance, JobList, Lock, LookUp, SharedAnswer, ShareLink, StoredReport
from reports.models.work import UPLOADS
from reports.summaries.retention import purge_summaries


def delete_with_copies(row: StoredReport) -> None:
    """Revisions hold copies of its text, so they go too. A later look-up does not, and stays."""
    doomed = generation = [row.pk]
    while generation := list(
        StoredReport.objects.filter(previous__in=generation, lane=UPLOADS).values_list("pk", flat=True)
    ):
        doomed = doomed + generation
    StoredReport.objects.filter(pk__in=doomed).delete()


def purge_old() -> None:
    now = timezone.now()
    yesterday = now - timedelta(days=1)
    ShareLink.objects.filter(expires_at__lte=now).delete()
    oldest_report = now - timedelta(days=settings.CONFIG.retention_days)
    StoredReport.objects.filter(created_at__lt=oldest_report, share_links=None).only("id").delete()
    purge_summaries(oldest_report)
    LookUp.objects.filter(at__lt=now - timedelta(days=settings.CONFIG.log_retention_days)).delete()
    JobList.objects.filter(created_at__lt=yesterday).delete()
    SharedAnswer.objects.filter(good_until__lt=now).delete()
    Lock.objects.filter(lease_until__lt=yesterday).delete()
    Allowance.objects.filter(restored_at__lt=now).delete()
    Session.objects.filter(expire_date__lt=now).delete()
