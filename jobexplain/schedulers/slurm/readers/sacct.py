"""sacct and sstat, in their default, long, custom, delimited and headerless forms."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec import structs

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.schedulers.slurm.history import EarlierRun, JobStep
from jobexplain.schedulers.slurm.ids import JOB_ID, PRINTED_ID
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.readers.sacct_cells import job_of, step_of
from jobexplain.schedulers.slurm.readers.values import option
from jobexplain.schedulers.slurm.states import STATE_NAME, has_failed, phase_of
from jobexplain.text.block import Block, reader
from jobexplain.text.layout import TEXT, WORD, Layout
from jobexplain.text.tables import Row, TableFormat

_HIDDEN_ID = r"(?:<\w++>|_?JOBID_?|\d*+[xX]{3,}+\d*+)"
_ID = rf"(?:{PRINTED_ID}|{_HIDDEN_ID})(?:\.[\w+]*+)?\+?"
_COUNT = r"\d++(?:\.\d++)?K?"
_SIZE = r"(?:\d[\d.]*+[KMGTP]?[nc?]?\+?)"
_DURATION = r"(?:\d[\d-]*+:[\d:.]*+\+?|UNLIMITED|Partition\S*+|INVALID)"
_TIME = r"(?:\d{4}-\d\d-\d\dT[\d:]*+\+?|Unknown|None|\d\d:\d\d:\d\d)"
_NAMES = "CLUSTER REASON FAILEDNODE MAXRSSNODE MAXVMSIZENODE MINCPUNODE"
_LISTS = "ALLOCTRES REQTRES ALLOCGRES REQGRES TRESUSAGEINTOT TRESUSAGEINMAX TRESUSAGEINAVE CONSUMEDENERGY FLAGS"
_OF_STEPS = "NTASKS MAXRSS AVERSS MAXVMSIZE AVEVMSIZE MAXDISKREAD MAXDISKWRITE AVECPU MINCPU MAXRSSNODE MAXRSSTASK"
_COLUMNS = {
    **dict.fromkeys(("JOBID", "JOBIDRAW"), _ID),
    **dict.fromkeys(("JOBNAME", "WORKDIR", "STDOUT", "STDERR", "COMMENT", "SUBMITLINE"), TEXT),
    **dict.fromkeys(f"{_NAMES} {_LISTS}".split(), WORD),
    **dict.fromkeys(("ALLOCCPUS", "NCPUS", "REQCPUS", "NNODES", "ALLOCNODES", "REQNODES", "NTASKS"), _COUNT),
    **dict.fromkeys(("UID", "PRIORITY", "MAXRSSTASK", "ELAPSEDRAW", "CPUTIMERAW", "TIMELIMITRAW"), _COUNT),
    **dict.fromkeys(("MAXRSS", "AVERSS", "MAXVMSIZE", "AVEVMSIZE", "MAXDISKREAD", "MAXDISKWRITE"), _SIZE),
    **dict.fromkeys(("ELAPSED", "TIMELIMIT", "CPUTIME", "TOTALCPU", "USERCPU", "SYSTEMCPU"), _DURATION),
    **dict.fromkeys(("AVECPU", "MINCPU", "PLANNED", "RESERVED", "SUSPENDED"), _DURATION),
    **dict.fromkeys(("SUBMIT", "ELIGIBLE", "START", "END"), _TIME),
    **dict.fromkeys(("EXITCODE", "DERIVEDEXITCODE"), r"\d{1,3}:\d{1,3}"),
    **dict.fromkeys(("USER", "GROUP", "PARTITION", "ACCOUNT", "QOS"), rf"(?!{_SIZE}(?<=[KMGnc])(?!\S))\S++"),
    "REQMEM": r"\d[\d.]*+[MGT]?[nc?]?",
    "STATE": rf"{STATE_NAME}(?: by(?: ?\w*+\+?)| b?\+)?",
    "NODELIST": r"(?:None assigned|\S++)",
}
# Blank in a step's row or in a job's. Once a paste has lost its alignment, only the cells' shapes tell which are.
_OPTIONAL = (*_OF_STEPS.split(), "USER", "GROUP", "PARTITION", "ACCOUNT", "QOS", "TIMELIMIT", "REQMEM", "REQTRES")
_HEADERLESS = [
    ("JOBID", "JOBNAME", "PARTITION", "ACCOUNT", "ALLOCCPUS", "STATE", "EXITCODE"),
    ("JOBID", "STATE", "EXITCODE"),
    ("JOBID", "?", "STATE", "EXITCODE"),
]
_NOT_THE_WORK = ("extern", "interactive")


class _Sacct(TableFormat):
    def layout_of(self, header: Line) -> Layout | None:
        """Other commands have columns of the same names, but print them in capitals or in lower case."""
        return None if header.text.isupper() or header.text.islower() else super().layout_of(header)


def _is_ours(names: Sequence[str]) -> bool:
    telling = {"STATE", "EXITCODE", "MAXRSS", "AVECPU", "TOTALCPU", "ELAPSED", "STDOUT"}.intersection(names)
    return len(telling) >= (1 if {"JOBID", "JOBIDRAW", "JOBNAME", "REQMEM"}.intersection(names) else 2)


_FORMAT = _Sacct({**_COLUMNS, "?": TEXT}, _is_ours, _HEADERLESS, _OPTIONAL, bare_delimiters="|")


@dataclass
class _Record:
    """One run of a job."""

    job_id: str | None
    job: SlurmJob | None = None
    steps: list[JobStep] = field(default_factory=list)


@reader("sacct", "sacct", "sstat")
def read_sacct(block: Block) -> Iterator[Fact]:
    runs: dict[tuple[int, object], list[_Record]] = {}
    asked_for = option(block.command, "-j", "--jobs") or ""
    only_job = asked_for if re.fullmatch(JOB_ID, asked_for) else None
    record, layout, tables = None, None, 0
    for row in _FORMAT.rows(block, _columns_asked_for(block)):
        if row.layout is not layout:
            record, layout, tables = None, row.layout, tables + bool(row.layout.header)
        job_id, step = _names(row, record, only_job)
        if (job_id and not re.fullmatch(PRINTED_ID, job_id)) or _says_nothing(row):
            continue
        if record is None or not step or record.job_id != job_id:
            record = _Record(job_id)
            runs.setdefault((tables, job_id or row.line.number), []).append(record)
        if step:
            record.steps.append(step_of(row, job_id, step))
        else:
            record.job = job_of(row, job_id, has_steps=not _without_steps(block))
    for records in runs.values():
        yield from _facts(records)


def _columns_asked_for(block: Block) -> list[Sequence[str]]:
    if block.program not in ("sacct", "sstat"):
        return []
    fields = (option(block.command, "-o", "--format") or "").upper().replace(" ", ",").split(",")
    words = [word.partition("%")[0] for word in fields if word]
    names = [min((name for name in _COLUMNS if name.startswith(word)), key=len, default=word) for word in words]
    return [names] if "STATE" in names or _is_ours(names) else []


def _says_nothing(row: Row) -> bool:
    """A spreadsheet adds empty rows, and rows of units."""
    return not (row.cells.get("JOBID") or row.cells.get("STATE") or re.search(r"\d", row.line.text))


def _without_steps(block: Block) -> bool:
    return bool(re.search(r" (?:-[a-zA-Z]*X|--allocations)", (block.command or "")[:2000]))


def _names(row: Row, before: _Record | None, only_job: str | None) -> tuple[str | None, str]:
    """The row's job, and its step unless it is the job's own row."""
    if printed := row.cells.get("JOBID") or row.cells.get("JOBIDRAW"):
        job_id, dot, step = printed.partition(".")
        if re.fullmatch(_HIDDEN_ID, job_id):
            return None, _step_name(step, row) if dot else ""
        if before and before.job_id and printed.endswith("+") and before.job_id.startswith(job_id.rstrip("+")):
            job_id, dot = before.job_id, "."  # the column is too narrow for the step's name
        return job_id, _step_name(step, row) if dot else ""
    is_step = before is not None and (only_job or row.cells.get("JOBNAME") in ("batch", *_NOT_THE_WORK))
    return only_job, _step_name("", row) if is_step else ""


def _step_name(printed: str, row: Row) -> str:
    start = printed.rstrip("+") or row.cells.get("JOBNAME") or f"in line {row.line.number}"
    return next((name for name in ("batch", *_NOT_THE_WORK) if name.startswith(start)), start)


def _facts(records: list[_Record]) -> Iterator[Fact]:
    """With -D, a job has a record for each run. So has an older job of the same ID, which ended for good."""
    *earlier, last = records
    job = last.job or _from_steps(last)
    for record in earlier:
        if (run := record.job) and run.id and run.owner == job.owner and _was_requeued(run):
            yield EarlierRun(line=run.line, job=run.id, state=run.state, hosts=run.hosts, elapsed=run.elapsed)
    yield job
    yield from last.steps


def _was_requeued(run: SlurmJob) -> bool:
    return run.state in ("REQUEUED", "NODE_FAIL", "PREEMPTED", "BOOT_FAIL")


def _from_steps(record: _Record) -> SlurmJob:
    """sstat, and a paste that has lost the job's own row. A batch step that was killed does not say why."""
    job = SlurmJob(line=record.steps[0].line, id=record.job_id, hearsay=True)
    batch = next((step for step in record.steps if step.step == "batch"), None)
    if batch is None or batch.state in (None, "CANCELLED"):
        return job
    return structs.replace(
        job,
        line=batch.line,
        state=batch.state,
        phase=phase_of(batch.state),
        failed=has_failed(batch.state),
        exit_code=batch.exit_code,
        signal=batch.signal,
    )
