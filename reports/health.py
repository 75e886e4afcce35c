"""Whether a worker answers."""

import time
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from reports.models import Heartbeat, Status, StoredReport
from reports.work.wake import send

PATIENCE_SECONDS = 3


def record_heartbeat() -> None:
    Heartbeat.objects.update_or_create(pk=1, defaults={"at": timezone.now()})


def worker_answers() -> bool:
    if _lately_seen():
        return True
    send("sweep")
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.1)
        if _lately_seen():
            return True
    return False


def _lately_seen() -> bool:
    """A worker too busy to take a message still renews its leases."""
    now, half_a_lease = timezone.now(), timedelta(seconds=settings.CONFIG.lease_seconds / 2)
    return (
        Heartbeat.objects.filter(at__gt=now - half_a_lease).exists()
        or StoredReport.objects.filter(status=Status.RUNNING, lease_until__gt=now + half_a_lease).exists()
    )
