"""squeue, in its default, long, custom, delimited and headerless forms."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import structs

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.complaints import Complaint
from jobexplain.schedulers.slurm.complaints import COMPLAINTS, EMPTY_QUEUE
from jobexplain.schedulers.slurm.ids import PRINTED_ID, array_throttle
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.readers.values import clocks, job_state, option, totals
from jobexplain.schedulers.slurm.states import STATE_CODE, STATE_NAME, full_state
from jobexplain.schedulers.slurm.tres import Amounts, parse_gres, parse_tres
from jobexplain.text.block import Block, reader
from jobexplain.text.dates import parse_time
from jobexplain.text.layout import INTEGER, TEXT, WORD, Layout
from jobexplain.text.nodesets import expand
from jobexplain.text.tables import Row, TableFormat
from jobexplain.text.values import parse_duration, parse_int, parse_size, parse_spent

_DURATION = r"(?:\d[\d:-]*+|UNLIMI\w*+|INVALID|NOT_SET|Partition\w*+|N/A)"
_BRACKETED = r"\((?>(?:[^()]++|\([^()]*+\)?)*)\)?"
_FREE_TEXT = r"(?:ReqNodeNotAvail,|Nodes req|launch fail|job requeued|user env|Job's|Job is|uid \d)\S*+(?: \S++){0,20}"
_NODES = r"(?:[A-Za-z]|\d++[a-z.-])[\w.,\[\]-]*+"
_WORDS = """PARTITION USER ACCOUNT QOS GROUP PRIORITY START_TIME END_TIME SUBMIT_TIME ELIGIBLE_TIME SCHEDNODES
    MIN_MEMORY TRES_ALLOC TRES_PER_NODE TRES_PER_JOB TRES_PER_TASK GRES OVER_SUBSCRIBE REQ_NODES EXC_NODES RESERVATION
    LICENSES DEPENDENCY EXEC_HOST ARRAY_JOB_ID ARRAY_TASK_ID MIN_TMP_DISK PENDING_TIME CLUSTER S:C:T"""
_COUNTS = "CPUS TASKS NTASKS_PER_NODE CPUS_PER_TASK MIN_CPUS NICE RESTART_COUNT UID"
_COLUMNS = {
    **dict.fromkeys(("JOBID", "JOBID#2"), PRINTED_ID),
    **dict.fromkeys(("ST", "STATE"), f"(?:{STATE_NAME}|{STATE_CODE})"),
    **dict.fromkeys(("TIME", "TIME_LIMIT", "TIMELIMIT", "TIME_LEFT"), _DURATION),
    **dict.fromkeys(("NAME", "COMMENT", "COMMAND", "WORK_DIR", "FEATURES", "?", "??"), TEXT),
    **dict.fromkeys(("NODES", *_COUNTS.split()), INTEGER),
    **dict.fromkeys(_WORDS.split(), WORD),
    "NODELIST(REASON)": rf"(?:{_BRACKETED}|\(\S++|{_NODES})",
    "NODELIST": _NODES,
    "(REASON)": _BRACKETED,
    "REASON": rf"(?:{_FREE_TEXT}|{_BRACKETED}|\S++)",
    "WAITING": "(?:PD|PENDING)",
}
_HEADERLESS = [
    layout.split()
    for layout in (
        "JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)",
        "JOBID PARTITION NAME USER STATE TIME TIME_LIMIT NODES NODELIST(REASON)",
        "JOBID PARTITION NAME USER ST START_TIME NODES SCHEDNODES NODELIST(REASON)",
        "JOBID ? WAITING ?? (REASON)",  # a site's own format, of which only this much is sure
        "JOBID ? WAITING (REASON)",
    )
]
# For a command line's -o and -O.
_LETTERS = """i=JOBID A=JOBID P=PARTITION j=NAME u=USER a=ACCOUNT q=QOS t=ST T=STATE M=TIME l=TIME_LIMIT L=TIME_LEFT
    D=NODES C=CPUS c=MIN_CPUS m=MIN_MEMORY R=NODELIST(REASON) r=REASON N=NODELIST Q=PRIORITY S=START_TIME e=END_TIME
    V=SUBMIT_TIME E=DEPENDENCY b=TRES_PER_NODE f=FEATURES k=COMMENT Z=WORK_DIR o=COMMAND"""
_FIELDS = """jobarrayid=JOBID username=USER statecompact=ST timeused=TIME numnodes=NODES numcpus=CPUS
    reasonlist=NODELIST(REASON) prioritylong=PRIORITY"""
_HEADINGS = {name.replace("_", "").lower(): name for name in _COLUMNS} | dict(
    pair.split("=") for pair in f"{_LETTERS} {_FIELDS}".split()
)
_FILTER = re.compile(r" -[pwtAqnMR]| --(?:part|node|state|acc|qos|name|clu|res|start)|\|")
_TELLING = {"ST", "STATE", "NODELIST(REASON)", "REASON", "DEPENDENCY"}


class _Squeue(TableFormat):
    def layout_of(self, header: Line) -> Layout | None:
        """sacct has columns of the same names, but does not print them in capitals."""
        return None if "JobID" in header.text else super().layout_of(header)


_FORMAT = _Squeue(
    _COLUMNS,
    recognises=lambda names: "JOBID" in names and not _TELLING.isdisjoint(names),
    headerless=_HEADERLESS,
    optional=("NODELIST", "DEPENDENCY", "REQ_NODES", "EXC_NODES"),
)


@reader("squeue", "squeue")
def read_squeue(block: Block) -> Iterator[Fact]:
    lines = block.unread()
    jobs = [job for row in _FORMAT.rows(block, _asked_for(block)) if (job := _job(row))]
    yield from jobs
    if jobs and not block.live:
        yield from clocks(block)
    elif not block.live and len(block.unread()) < len(lines) and not _FILTER.search(block.command or ""):
        yield from _empty_queue(lines)


def _empty_queue(lines: list[Line]) -> Iterator[Complaint]:
    """A header with nothing under it that could be a row."""
    header = next(filter(_FORMAT.layout_of, lines), None)
    if header and not any(re.match(r"\W*+\d", line.text) for line in lines if line.number > header.number):
        yield Complaint(line=header, scheduler="slurm", rank=len(COMPLAINTS), meaning=EMPTY_QUEUE, message="", job=None)


def _asked_for(block: Block) -> list[Sequence[str]]:
    if block.program != "squeue":
        return []
    letters = re.findall(r"%\.?\d*+([A-Za-z])", option(block.command, "-o", "--format") or "")
    fields = re.findall(r"(?:^|,)([\w-]++)", (option(block.command, "-O", "--Format") or "").lower())
    names = [_HEADINGS.get(word.replace("-", ""), word) for word in letters or fields]
    return [names] if _FORMAT.recognises(names) else []


def _job(row: Row) -> SlurmJob | None:
    get = row.cells.get
    job_id, raw_id = _ids(row)
    if not re.fullmatch(PRINTED_ID, job_id):
        return None
    place = get("NODELIST(REASON)") or get("NODELIST") or ""
    reason = get("REASON") or get("(REASON)") or (place if place.startswith("(") else None)
    reason = reason[1:].removesuffix(")") if reason and reason.startswith("(") else reason
    state = full_state(get("STATE") or get("ST") or get("WAITING"))
    fields = job_state(state, reason, parse_time(get("START_TIME")), parse_time(get("END_TIME")))
    return SlurmJob(
        line=row.line,
        id=job_id,
        raw_id=raw_id,
        name=get("NAME"),
        owner=get("USER"),
        account=_text(get("ACCOUNT")) or None,
        qos=_text(get("QOS")) or None,
        queue=get("PARTITION"),
        priority=parse_int(get("PRIORITY")),
        nice=parse_int(get("NICE")),
        dependency=_text(get("DEPENDENCY")),
        restarts=parse_int(get("RESTART_COUNT")),
        submitted=parse_time(get("SUBMIT_TIME")),
        eligible=parse_time(get("ELIGIBLE_TIME")),
        elapsed=parse_spent(get("TIME")),
        hosts=None if fields["phase"] == "waiting" else expand(place) or None,
        master_host=next(iter(expand(get("EXEC_HOST"))), None),
        work_dir=get("WORK_DIR"),
        array_throttle=array_throttle(job_id),
        **fields,
        **_request(row),
    )


def _ids(row: Row) -> tuple[str, str | None]:
    """%i and %A have one heading. The second is the plain number of a task or a component."""
    get = row.cells.get
    first, second = get("JOBID") or "", get("JOBID#2")
    if (tasks := _text(get("ARRAY_TASK_ID"))) and first.isdecimal():
        array = get("ARRAY_JOB_ID") or first
        return f"{array}_{tasks}" if tasks.isdecimal() else f"{array}_[{tasks}]", first
    return (second, first) if second and first.isdecimal() else (first, second)


def _request(row: Row) -> dict[str, Any]:
    get = row.cells.get
    left, used = parse_duration(get("TIME_LEFT")), parse_duration(get("TIME") or "0")
    from_left = left + used if left and used is not None and ("TIME" in row.cells or get("ST") == "PD") else None
    return {
        **totals(parse_tres(get("TRES_ALLOC"))),
        "time_limit": parse_duration(get("TIME_LIMIT") or get("TIMELIMIT")) or from_left,
        "nodes": parse_int(get("NODES")),
        "cpus": parse_int(get("CPUS")),
        "tasks": parse_int(get("TASKS")) or None,
        "tasks_per_node": parse_int(get("NTASKS_PER_NODE")),
        "cpus_per_task": parse_int(get("CPUS_PER_TASK")),
        "cpus_per_node": parse_int(get("MIN_CPUS")),
        "min_memory": parse_size(get("MIN_MEMORY"), "m"),
        "gres_per_node": _gres(row, get("TRES_PER_NODE") or get("GRES")),
        "gres_per_job": _gres(row, get("TRES_PER_JOB")),
        "gres_per_task": _gres(row, get("TRES_PER_TASK")),
        "features": _text(get("FEATURES")) if row.layout.delimiter else None,  # a column may have cut it short
        "oversubscribe": get("OVER_SUBSCRIBE"),
        "required_nodes": None if get("REQ_NODES") is None else expand(get("REQ_NODES")),
        "excluded_nodes": None if get("EXC_NODES") is None else expand(get("EXC_NODES")),
        "licenses": _text(get("LICENSES")),
        "reservation": _text(get("RESERVATION")),
    }


def _gres(row: Row, cell: str | None) -> Amounts | None:
    """A column may have cut the type short, as in `gres/gpu:l`, so only the kind is sure."""
    gres = parse_gres(cell)
    return gres if row.layout.delimiter or not gres else {name: gres[name] for name in gres if ":" not in name}


def _text(cell: str | None) -> str | None:
    return "" if cell in ("(null)", "N/A") else cell


def departed_jobs(snapshot: Snapshot) -> Iterator[SlurmJob]:
    """A job that a later, empty queue no longer shows is in no known state."""
    for empty in (complaint.line for complaint in snapshot.all(Complaint) if complaint.meaning is EMPTY_QUEUE):
        for job in snapshot.all(SlurmJob):
            earlier = (job.line.capture, job.line.number) < (empty.capture, empty.number)
            if earlier and job.id and job.from_controller and job.phase != "ended":
                yield structs.replace(job, state=None, phase=None, reason=None)
