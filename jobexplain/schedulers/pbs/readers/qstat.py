"""Reads qstat's tables: the default one, and that of -a, -u, -n, -s and -x with the lines under each row."""

import re
from collections.abc import Iterator
from typing import Any

from jobexplain.model.capture import Line
from jobexplain.schedulers.pbs.facts import NUMBER, PHASES, PbsJob, PbsQueue, job_number
from jobexplain.schedulers.pbs.readers.attributes import hosts_in, job_of
from jobexplain.text.block import Block, reader
from jobexplain.text.layout import TEXT, WORD
from jobexplain.text.tables import Row, TableFormat
from jobexplain.text.values import parse_duration, parse_int, parse_size

_COUNT = r"\d++\*?|--|\*"
_CLOCK = r"\d[\d:]*+\*?|--"
_COLUMNS = {
    "JOB ID": rf"{NUMBER}(?:[.*]\S*+)?",
    "FULL ID": rf"{NUMBER}\.[A-Za-z]\S*+",  # with no header, only the server's name shows that a row is PBS's
    "NAME": TEXT,
    **dict.fromkeys(("USER", "USERNAME", "QUEUE", "JOBNAME", "MEMORY", "TIME#2"), WORD),
    **dict.fromkeys(("SESSID", "NDS", "TSK", "% DONE"), _COUNT),
    **dict.fromkeys(("TIME USE", "TIME"), _CLOCK),
    "S": f"[{''.join(PHASES)}]",
}
_QSTAT = TableFormat(
    _COLUMNS,
    recognises=lambda names: names[0] == "JOB ID" and "S" in names,
    headerless=[
        ("FULL ID", "USERNAME", "QUEUE", "JOBNAME", "SESSID", "NDS", "TSK", "MEMORY", "TIME", "S", "TIME#2"),
        ("FULL ID", "NAME", "USER", "TIME USE", "S", "QUEUE"),
    ],
)
_HOSTS = re.compile(r"\+?[A-Za-z][\w.-]*+/\d[\w.,*/+-]*+")
_ABOVE_HEADER = re.compile(r"\s*+(?:Est\s++)?Req'd\s++Req'd")
_COMMENT = re.compile(r"\s++\S|Not Running|Can Never Run|Job (?:run|held|Array|started)|job held")
# As `qstat -Q`, `qstat -q` and `qmgr -c 'print server'` give them.
_QUEUE_ROWS = [
    re.compile(r"\s*+([\w.-]++) ++\d++ ++\d++ ++(?:yes|no) ++(yes|no)(?: ++\d++){6} ++[ER].*"),
    re.compile(r"\s*+([\w.-]++)(?: ++(?:--|\d[\w:]*+)){7} ++[ED] ([RS])"),
    re.compile(r"\s*+set queue (\S++) started = (True|False)"),
]


@reader("PBS qstat", "qstat")
def read_qstat(block: Block) -> Iterator[PbsJob]:
    rows = list(_QSTAT.rows(block))
    if not rows:
        return
    unread = {line.number: line for line in block.unread()}
    block.take(*(line for line in unread.values() if _ABOVE_HEADER.match(line.text)))
    for row in rows:
        under = list(_lines_under(row, unread)) if "SESSID" in row.cells else []
        block.take(*under)
        yield _job(row, under)


@reader("PBS queues", "qstat", "qmgr")
def read_queues(block: Block) -> Iterator[PbsQueue]:
    for line in block.unread():
        if row := next(filter(None, (form.fullmatch(line.text) for form in _QUEUE_ROWS)), None):
            block.take(line)
            yield PbsQueue(line=line, name=row[1], started=row[2] in ("yes", "R", "True"))


def _lines_under(row: Row, unread: dict[int, Line]) -> Iterator[Line]:
    """The hosts that -n adds, then the one line of comment that -s adds."""
    number = row.line.number + 1
    while (line := unread.get(number)) and (line.text.strip() == "--" or _HOSTS.fullmatch(line.text.strip())):
        yield line
        number += 1
    if line and _COMMENT.match(line.text):
        yield line


def _job(row: Row, under: list[Line]) -> PbsJob:
    cells = {name: cell for name, cell in row.cells.items() if cell and cell != "--"}
    texts = [line.text.strip() for line in under if line.text.strip() != "--"]
    hosts = "".join(text for text in (row.line.text.split()[-1], *texts) if _HOSTS.fullmatch(text))
    fields: dict[str, Any] = {
        "name": cells.get("NAME") or cells.get("JOBNAME"),
        "owner": cells.get("USER") or cells.get("USERNAME"),
        "queue": cells.get("QUEUE"),
        "state": cells.get("S"),
        "hosts": hosts_in(hosts),
        "node_count": parse_int(cells.get("NDS")),
        "cpus": parse_int(cells.get("TSK")) or None,
        "memory": parse_size(cells.get("MEMORY")),
        "time_limit": _hours_first(cells.get("TIME")),
        "elapsed": _hours_first(cells.get("TIME#2")) if PHASES.get(cells.get("S", "")) != "waiting" else None,
    }
    if texts and not _HOSTS.fullmatch(texts[-1]):
        fields |= {"comment": texts[-1], "field_lines": {"comment": under[-1]}}
    return job_of(row.line, job_number(cells.get("JOB ID") or cells.get("FULL ID")), {}, **fields)


def _hours_first(cell: str | None) -> float | None:
    """PBS Pro leaves the seconds out."""
    clock = cell.split()[0] if cell else ""
    return parse_duration(f"{clock}:00" if clock.count(":") == 1 else clock)
