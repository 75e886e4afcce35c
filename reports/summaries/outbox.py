"""Hands letters to the mail server. One that it cannot take now is offered again, for as long as it is kept."""

import logging
from contextlib import suppress
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused

from django.conf import settings
from django.core.mail import EmailMultiAlternatives, get_connection
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import F, QuerySet
from django.utils import timezone

from jobexplain.text.phrases import printable
from reports.summaries.models import Letter
from reports.work.leases import one_of

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 60
LONGEST_PAUSE_SECONDS = 900


def deliver() -> None:
    due = Letter.objects.filter(due_at__lte=timezone.now())
    if due.exists():
        with one_of(["sending mail"]) as our_turn:
            while our_turn and (letter := due.first()):
                _offer(letter, due)


def _offer(letter: Letter, due: QuerySet[Letter]) -> None:
    connection = get_connection(timeout=TIMEOUT_SECONDS)
    try:
        connection.open()
    except OSError as error:
        _postpone(due, error, letter.attempts)  # all of them, rather than wait for the server once for each
    else:
        _send(letter, connection)
    finally:
        with suppress(OSError):  # a failed goodbye says nothing about the letter
            connection.close()


def _send(letter: Letter, connection: BaseEmailBackend) -> None:
    headers = {"Message-ID": letter.message_id, "Auto-Submitted": "auto-generated"}
    message = EmailMultiAlternatives(letter.subject, letter.text, to=[letter.address], headers=headers)
    message.attach_alternative(letter.html, "text/html")
    row = Letter.objects.filter(pk=letter.pk)
    try:
        connection.send_messages([message])
    except (OSError, ValueError) as error:
        _postpone(row, error, letter.attempts)
    else:
        row.update(due_at=None, error="")


def _postpone(letters: QuerySet[Letter], error: Exception, attempts: int) -> None:
    pause = min(settings.CONFIG.lease_seconds * (attempts + 1), LONGEST_PAUSE_SECONDS)
    due_at = None if _is_final(error) else timezone.now() + timedelta(seconds=pause)
    logger.warning("Mail was not sent%s: %s", ", and will be tried again" if due_at else "", error)
    letters.update(attempts=F("attempts") + 1, due_at=due_at, error=printable(str(error) or repr(error)))


def _is_final(error: Exception) -> bool:
    """The server refuses this address or this text for good. A wrong password or sender can still be mended."""
    if isinstance(error, SMTPRecipientsRefused):
        return all(code >= 500 and code != 530 for code, _ in error.recipients.values())  # 530: sign in first
    return isinstance(error, SMTPDataError) and error.smtp_code >= 500
