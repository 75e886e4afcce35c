"""Values that several of Slurm's commands print alike."""

import re
import shlex
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from jobexplain.model.jobs import Clock
from jobexplain.schedulers.slurm.states import full_state, has_failed, phase_of
from jobexplain.schedulers.slurm.tres import Amounts, gres_in
from jobexplain.text.block import Block
from jobexplain.text.dates import parse_time
from jobexplain.text.values import parse_int

_NO_REASON = ("", "None", "(null)")


def job_state(text: str | None, reason: str | None, start: datetime | None, end: datetime | None) -> dict[str, Any]:
    """The fields that hang on the state: a waiting job's start and a running job's end are forecasts."""
    state = full_state(text)
    phase = phase_of(state) or ("waiting" if text is None and reason not in (None, *_NO_REASON) else None)
    return {
        "from_controller": True,
        "state": state or text,
        "phase": phase,
        "failed": has_failed(state),
        "reason": reason if phase == "waiting" or reason not in _NO_REASON else None,
        "expected_start" if phase == "waiting" else "started": start,
        "ended" if phase in ("ended", "ending") else "expected_end": None if phase == "waiting" else end,
    }


def node_range(text: str | None) -> tuple[int | None, int | None]:
    """The fewest and the most nodes in `2` or `2-4`."""
    fewest, _, most = (text or "").partition("-")
    return parse_int(fewest), parse_int(most)


def without_id(text: str | None) -> tuple[str | None, int | None]:
    """`alice(5001)` as a name and a number. Either may be missing."""
    if parts := re.fullmatch(r"(.*)\((\d{1,10})\)", text or ""):
        return parts[1] or None, int(parts[2])
    return text or None, None


def totals(tres: Amounts | None) -> dict[str, Any]:
    """The fields that a TRES list fills."""
    if not tres:
        return {}
    memory = int(tres["mem"]) if "mem" in tres else None
    return {"tres": tres, "memory": memory, "gpus": int(gres_in(tres).get("gpu", 0)) or None}


def clocks(block: Block) -> Iterator[Clock]:
    """The line that `squeue -l` and `sinfo -l` print above their header."""
    for line in block.unread():
        if line.text.lstrip()[:1].isalpha() and (now := parse_time(line.text.strip())):
            block.take(line)
            yield Clock(line=line, now=now)


def option(command: str | None, short: str, long: str) -> str | None:
    """The value that a command line gives to an option."""
    try:
        words = shlex.split((command or "")[:2000])
    except ValueError:
        return None
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word.startswith(f"{long}="):
            return word.partition("=")[2]
        if word == long:
            return following
        if joined := re.match(rf"-[haN]*{short[1]}(.*)", word):
            return joined[1] or following
    return None
