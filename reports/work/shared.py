"""Cluster-wide answers, asked for by one worker and reused by all."""

import hashlib
import time
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from jobexplain.model.capture import Capture
from reports.models import SharedAnswer
from reports.models.packing import pack, unpack
from reports.work.leases import one_of

POLL_SECONDS = 0.05


class SharedInDatabase:
    def fetch(
        self, cluster: str, commands: Sequence[str], newer_than: datetime | None, ask: Callable[[], list[Capture]]
    ) -> list[Capture]:
        if not settings.CONFIG.shared_seconds:
            return ask()
        key = hashlib.sha256("\n".join([cluster, *commands]).encode()).hexdigest()
        arrived = timezone.now()
        while (captures := _usable(key, newer_than, arrived)) is None:
            with one_of([f"asking {key}"]) as our_turn:
                if our_turn:
                    return _usable(key, newer_than, arrived) or _ask_and_keep(key, ask)
            time.sleep(POLL_SECONDS)
        return captures


def _usable(key: str, newer_than: datetime | None, arrived: datetime) -> list[Capture] | None:
    answers = SharedAnswer.objects.filter(key=key, good_until__gte=arrived)
    if newer_than:
        answers = answers.filter(asked_at__gte=newer_than)
    packed = answers.values_list("captures", flat=True).first()
    return unpack(packed, list[Capture]) if packed else None


def _ask_and_keep(key: str, ask: Callable[[], list[Capture]]) -> list[Capture]:
    asked_at = timezone.now()
    captures = ask()
    # An outright failure serves those who waited for it, so that they do not each wait for their own, and no one later.
    lasts = 0 if all(capture.error for capture in captures) else settings.CONFIG.shared_seconds
    good_until = max(timezone.now(), asked_at + timedelta(seconds=lasts))
    answer = {"asked_at": asked_at, "good_until": good_until, "captures": pack(captures)}
    SharedAnswer.objects.update_or_create(key=key, defaults=answer)
    return captures
