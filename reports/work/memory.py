"""Keeps Python's search for cycles out of the way of a large report."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def cycles_freed_afterwards() -> Iterator[None]:
    """All that a report builds lives until it is done, and searching that again and again grows faster than it does."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
