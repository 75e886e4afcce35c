"""When a summary is made. Beat only asks, often; the rows say whether a night has had its summary."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone

from reports.models import Status
from reports.summaries.letters import write_letters
from reports.summaries.models import Start, Summary, Survey
from reports.summaries.outbox import deliver
from reports.summaries.surveying import survey_next
from reports.work.attempts import recover


def last_night(now: datetime, hour: int, zone: ZoneInfo) -> tuple[date, datetime]:
    """The latest day whose hour has come, and when it did: after a skipped hour, or the first of a repeated one."""
    today = now.astimezone(zone).date()
    nights = ((day, datetime.combine(day, time(hour), zone).astimezone(UTC)) for day in (today, today - timedelta(1)))
    return next(night for night in nights if night[1] <= now)


def tick() -> None:
    if settings.CLUSTERS and (night := _night_due()):
        _begin(night)
    advance()
    deliver()


def begin_now() -> Summary:
    """It counts as the night's summary if that is still due."""
    return _begin(_night_due()) or _create(None)


def advance() -> None:
    """Survey one cluster, and finish each summary that has all of its own. Any number of workers may do this."""
    recover(Survey)
    survey_next()
    unfinished = Summary.objects.filter(finished_at=None)
    for summary in unfinished.exclude(surveys__status__in=(Status.QUEUED, Status.RUNNING)).order_by("created_at"):
        with transaction.atomic():
            if unfinished.filter(pk=summary.pk).update(finished_at=timezone.now()):
                write_letters(summary)


def _night_due() -> date | None:
    now = timezone.now()
    night, began = last_night(now, settings.CONFIG.summary_hour, ZoneInfo(settings.CONFIG.time_zone))
    start, _ = Start.objects.get_or_create(pk=1, defaults={"at": now})
    if start.at >= began + timedelta(hours=1) or Summary.objects.filter(night=night).exists():
        return None
    return night


def _begin(night: date | None) -> Summary | None:
    try:
        return _create(night)
    except IntegrityError:  # another worker was first
        return None


def _create(night: date | None) -> Summary:
    with transaction.atomic():
        summary = Summary.objects.create(night=night)
        Survey.objects.bulk_create(Survey(summary=summary, lane=name) for name in settings.CLUSTERS)
    return summary
