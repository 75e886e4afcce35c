"""The summaries' share of the nightly purge. Their reports go as all reports do."""

from datetime import datetime

from django.utils import timezone

from reports.summaries.letters import NO_REPEAT_WITHIN
from reports.summaries.models import Mute, Summary, Told


def purge_summaries(oldest: datetime) -> None:
    """The last night's always stays, since it is what keeps that night from being summarised again."""
    latest = Summary.objects.exclude(night=None).values("pk")[:1]
    Summary.objects.filter(created_at__lt=oldest).exclude(pk__in=latest).delete()
    Told.objects.filter(at__lt=timezone.now() - NO_REPEAT_WITHIN).delete()
    Mute.objects.filter(until__lt=timezone.localdate()).delete()
