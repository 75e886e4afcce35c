"""Rate limits, counted in the database so that all web processes share them."""

import hashlib
import math
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from jobexplain.model.errors import ExplainError
from reports.models import Allowance

WINDOW = timedelta(minutes=1)


class TooOften(ExplainError):
    def __init__(self, what: str, seconds: int) -> None:
        super().__init__(f"Too many {what} in a short time. Try again in {seconds} s.")
        self.seconds = seconds


def spend(what: str, who: str, per_minute: int) -> None:
    """Take one from an allowance that holds `per_minute` and refills evenly."""
    key = hashlib.sha256(f"{what} {who}".encode()).hexdigest()  # a mistyped name may be a password
    with transaction.atomic():
        now = timezone.now()
        allowance, _ = Allowance.objects.select_for_update().get_or_create(key=key, defaults={"restored_at": now})
        allowance.restored_at = max(allowance.restored_at, now) + timedelta(microseconds=60_000_000 // per_minute)
        if (excess := allowance.restored_at - timezone.now() - WINDOW) > timedelta(0):
            raise TooOften(what, math.ceil(excess.total_seconds()))
        allowance.save()
