"""Job states, by their full names, their codes, and names that a narrow column cut short."""

import functools

from jobexplain.model.jobs import Phase

_STATES: dict[str, tuple[str, Phase]] = {
    "PENDING": ("PD", "waiting"),
    "RUNNING": ("R", "running"),
    "SUSPENDED": ("S", "suspended"),
    "COMPLETED": ("CD", "ended"),
    "CANCELLED": ("CA", "ended"),
    "FAILED": ("F", "ended"),
    "TIMEOUT": ("TO", "ended"),
    "NODE_FAIL": ("NF", "ended"),
    "PREEMPTED": ("PR", "ended"),
    "BOOT_FAIL": ("BF", "ended"),
    "DEADLINE": ("DL", "ended"),
    "OUT_OF_MEMORY": ("OOM", "ended"),
    "COMPLETING": ("CG", "ending"),
    "STAGE_OUT": ("SO", "ending"),
    "CONFIGURING": ("CF", "starting"),
    "EXPEDITING": ("EXPEDITING", "waiting"),
    "RESIZING": ("RS", "running"),
    "REQUEUED": ("RQ", "waiting"),
    "REQUEUE_FED": ("RF", "waiting"),
    "REQUEUE_HOLD": ("RH", "waiting"),
    "SPECIAL_EXIT": ("SE", "waiting"),
    "STOPPED": ("ST", "suspended"),
    "REVOKED": ("RV", "ended"),
    "RESV_DEL_HOLD": ("RD", "waiting"),
    "SIGNALING": ("SI", "running"),
}
_BY_CODE = {code: name for name, (code, _) in _STATES.items()}

# Patterns for a table's cells.
STATE_CODE = f"(?:{'|'.join(_BY_CODE)})"
STATE_NAME = f"(?:{'|'.join(dict.fromkeys(name[:4] for name in _STATES))})[A-Z_]*+\\+?"


@functools.lru_cache(maxsize=256)
def full_state(text: str | None) -> str | None:
    """`PENDING` for `PD`, `CONFIGURING` for `CONFIGUR`, `CANCELLED` for `CANCELLED by 0`. None if it could be two."""
    word = (text or "").partition(" ")[0].rstrip("+").upper()
    if word in _STATES or word in _BY_CODE:
        return _BY_CODE.get(word, word)
    names = [name for name in _STATES if name.startswith(word)]
    return names[0] if len(names) == 1 and len(word) > 2 else None


def phase_of(state: str | None) -> Phase | None:
    return _STATES[state][1] if state in _STATES else None


def has_failed(state: str | None) -> bool | None:
    """None for a job that has not ended."""
    return state not in ("COMPLETED", "REVOKED") if phase_of(state) == "ended" else None
