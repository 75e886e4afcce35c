"""Short leases that are renewed while their holder lives, so that a dead worker is soon noticed."""

import logging
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError, IntegrityError, connection
from django.db.models import QuerySet
from django.utils import timezone

from reports.models import Lock

logger = logging.getLogger(__name__)


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.CONFIG.lease_seconds)


@contextmanager
def renewing(held: QuerySet[Any]) -> Iterator[None]:
    """Keep moving `lease_until` of the rows that `held` selects."""
    over = threading.Event()

    def renew() -> None:
        while not over.wait(settings.CONFIG.lease_seconds / 4):
            try:
                held.update(lease_until=lease_end())
            except DatabaseError as error:
                logger.warning("A lease could not be renewed: %s", error)
            finally:
                connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


@contextmanager
def one_of(names: Iterable[str]) -> Iterator[bool]:
    """Hold the first of these locks that is free, across all workers. Gives False, without waiting, if none is."""
    holder = uuid.uuid4()
    if not any(_take(name, holder) for name in names):
        yield False
        return
    held = Lock.objects.filter(holder=holder)
    try:
        with renewing(held):
            yield True
    finally:
        held.delete()


def _take(name: str, holder: uuid.UUID) -> bool:
    lease = {"holder": holder, "lease_until": lease_end()}
    try:
        lock, made = Lock.objects.get_or_create(name=name, defaults=lease)
    except IntegrityError:  # someone took it and let it go between our two statements
        return False
    now = timezone.now()
    return made or (
        lock.lease_until < now and bool(Lock.objects.filter(name=name, lease_until__lt=now).update(**lease))
    )
