"""Small readings that the JSON, the tables and the log share."""

import re
from typing import TypedDict

from jobexplain.model.jobs import Phase

_PHASES: dict[str, Phase] = {"WAITING": "waiting", "RUNNING": "running", "OPENED": "running"}
_ENDED = ("FINISHED", "FAILED", "CANCELED", "ABORTED")
JOB_STATES = (*_PHASES, *_ENDED)


class JobState(TypedDict, total=False):
    state: str
    phase: Phase
    failed: bool


def in_state(state: str | None) -> JobState:
    """The fields of a job that follow from HyperQueue's word for its state."""
    if state in _ENDED:
        return JobState(state=state, phase="ended", failed=state != "FINISHED")
    return JobState(state=state, phase=_PHASES[state]) if state in _PHASES else JobState()


def parse_version(text: str | None) -> tuple[int, int] | None:
    """The major and minor number in `v0.19.0`. A nightly build has none."""
    version = re.fullmatch(r"v?(\d{1,3})\.(\d{1,3})\b.*", text or "")
    return (int(version[1]), int(version[2])) if version else None


def parse_manager(text: str | None) -> str | None:
    return text.lower() if text and text.lower() in ("slurm", "pbs") else None


def queue_of_folder(folder: str | None) -> int | None:
    """An allocation's folder is `autoalloc/QUEUE[-NAME]/NUMBER`."""
    named = re.search(r"/autoalloc/(\d{1,9})\b", folder or "")
    return int(named[1]) if named else None
