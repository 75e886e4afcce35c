"""Rows of squeue and sacct whose columns nothing names. Only the cells that their shape gives away are read."""

import re
from collections.abc import Iterator
from typing import Any

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.schedulers.slurm.history import JobStep
from jobexplain.schedulers.slurm.ids import JOB_ID
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.readers.values import job_state
from jobexplain.schedulers.slurm.reasons.lookup import meaning_of
from jobexplain.schedulers.slurm.states import STATE_NAME, full_state
from jobexplain.text.block import Block, reader
from jobexplain.text.prose import is_prose
from jobexplain.text.values import parse_int

_OPENING = re.compile(rf"\s*+(?:b?')?(?P<job>{JOB_ID})(?:\.(?P<step>\d++|ba[a-z]*+|ex[a-z]*+)\+?)?[\s|,;]")
_CELL = re.compile(r"\([^|]*\)|[^\s|,;]++")
_STATE = re.compile(rf"(?=.{{6}}){STATE_NAME}|PD|CG|CF")
_TIME = re.compile(r"(?:\d++-)?\d++(?::\d\d){1,2}|\d{4}-\d\d-\d\dT[\d:]++")
_STATUS = re.compile(r"(\d{1,3}):(\d|1\d\d)")  # two digits after the colon may be seconds
_ONLY_SLURMS = ("OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL")
_LONGEST_ROW = 600


@reader("Slurm rows")
def read_loose_rows(block: Block) -> Iterator[Fact]:
    openings = [(line, found) for line in block.unread() if (found := _OPENING.match(line.text))]
    # A process in state R looks the same.
    is_queue = bool(openings) and (block.program == "squeue" or any(" PD " in line.text for line in block.lines))
    for line, opening in openings:
        cells = _CELL.findall(line.text, opening.end(), _LONGEST_ROW)
        states = (full_state(cell) for cell in cells if _STATE.fullmatch(cell) or (is_queue and cell == "R"))
        if (state := next(filter(None, states), None)) and (fact := _fact(line, opening, state, cells, block)):
            block.take(line)
            yield fact


def _fact(line: Line, opening: re.Match[str], state: str, cells: list[str], block: Block) -> Fact | None:
    status = next(filter(None, map(_STATUS.fullmatch, cells)), None)
    texts = (cell.strip("()") for cell in reversed(cells) if cell[0] == "(" or cell[0].isupper() != cell.isupper())
    reason = next((text for text in texts if meaning_of(text)), None)
    is_parsable = opening[0].endswith("|")
    is_slurms = block.program in ("squeue", "sacct") or is_parsable or state in _ONLY_SLURMS or status or reason
    if not (is_slurms or any(map(_TIME.fullmatch, cells))) or is_prose(line.text.partition("(")[0]):
        return None
    code, signal = map(parse_int, status.groups()) if status else (None, None)
    if step := opening["step"]:
        name = {"ba": "batch", "ex": "extern"}.get(step[:2], step)
        return JobStep(line=line, job=opening["job"], step=name, state=state, exit_code=code, signal=signal)
    fields: dict[str, Any] = job_state(state, reason, None, None) | {"from_controller": None}
    return SlurmJob(line=line, id=opening["job"], exit_code=code, signal=signal, **fields)
