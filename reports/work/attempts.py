"""The life of a piece of work: claimed by one worker at a time, and recorded once."""

import logging
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from celery.exceptions import SoftTimeLimitExceeded
from django.conf import settings
from django.db import DatabaseError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from jobexplain.model.errors import ExplainError
from reports.models import Content, Status, Work
from reports.work.leases import lease_end, renewing

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 3
KEEPS_DYING = (
    f"The worker was lost on each of {MOST_ATTEMPTS} attempts. The input may need more memory than it has, or the "
    "server's disk may be full. Try a smaller input, or tell the help desk."
)
NOT_STORED = "The result could not be stored. The server's disk may be full; tell the help desk, and try again later."
DEFECT = "An error in jobexplain itself stopped this. The server's log has the details; please tell the help desk."

W = TypeVar("W", bound=Work)


@dataclass(frozen=True)
class Outcome:
    columns: dict[str, Any]
    content: dict[str, bytes] = field(default_factory=dict)
    store: Callable[[], None] = lambda: None  # writes further rows, in the transaction that marks the work done


def claim(model: type[W], lane: str) -> W | None:
    """Take the lane's oldest waiting row. Of several workers that try for one row, one changes it."""
    waiting = model._default_manager.filter(lane=lane, status=Status.QUEUED)
    while row := waiting.order_by("created_at").first():
        taken = waiting.filter(pk=row.pk, attempts=row.attempts)
        row.status, row.attempts = Status.RUNNING, row.attempts + 1
        if taken.update(status=row.status, attempts=row.attempts, lease_until=lease_end()):
            return row
    return None


def attempt(row: W, work: Callable[[W], Outcome]) -> None:
    """Do the work of a claimed row. Nothing is written if the row has meanwhile gone to another worker."""
    ours = type(row)._default_manager.filter(pk=row.pk, status=Status.RUNNING, attempts=row.attempts)
    with renewing(ours):
        try:
            outcome = work(row)
        except DatabaseError:
            raise  # no fault of the input: the lease runs out, and the sweep brings another attempt
        except Exception as error:
            fail(ours, _message(error))
            return
        try:
            with transaction.atomic():
                if ours.update(status=Status.DONE, finished_at=timezone.now(), **outcome.columns):
                    if outcome.content:
                        Content.objects.filter(pk=row.pk).update(**outcome.content)
                    outcome.store()
        except DatabaseError as error:
            logger.error("A result could not be stored: %s", error)
            fail(ours, NOT_STORED)


def fail(rows: QuerySet[Any], message: str) -> None:
    rows.update(status=Status.FAILED, error=message.replace("\0", " "), finished_at=timezone.now())


def recover(model: type[Work]) -> None:
    """Queue again what a dead worker held."""
    abandoned = model._default_manager.filter(status=Status.RUNNING, lease_until__lt=timezone.now())
    if abandoned.exists():
        fail(abandoned.filter(attempts__gte=MOST_ATTEMPTS), KEEPS_DYING)
        abandoned.filter(attempts__lt=MOST_ATTEMPTS).update(status=Status.QUEUED)


def _message(error: Exception) -> str:
    if isinstance(error, ExplainError):
        return str(error)
    if isinstance(error, SoftTimeLimitExceeded):
        return f"This was stopped after {settings.CONFIG.report_seconds} s. Try a smaller input, or try again later."
    # The exception's own text may quote a cluster's output from before it was masked.
    logger.error("%s in\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return DEFECT
