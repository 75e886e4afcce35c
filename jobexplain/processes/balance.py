"""The load-balance figure of the POP centre of excellence: mean over maximum."""

from collections.abc import Sequence


def balance(times: Sequence[float | None]) -> float | None:
    """None when a time is missing or all are zero."""
    known = [time for time in times if time is not None]
    if len(known) < len(times) or not any(known):
        return None
    return sum(known) / len(known) / max(known)
