"""`qacct -j`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from jobexplain.model.fact import Fact
from jobexplain.schedulers.gridengine.amounts import parse_amount
from jobexplain.schedulers.gridengine.jobs import GridJob, Request, master_first, signal_in, with_whole_arrays
from jobexplain.schedulers.gridengine.names import job_id
from jobexplain.schedulers.gridengine.read.records import Entry, Record, records
from jobexplain.schedulers.gridengine.read.requests import hard_resources
from jobexplain.schedulers.mentions import mentioned_job
from jobexplain.text.block import Block, reader
from jobexplain.text.dates import parse_time
from jobexplain.text.values import parse_int

_WORDS = r"qname|hostname|group|owner|project|department|jobname|account|granted_pe|submit_host|jc_name|bound_cores"
_FIGURES = (
    r"jobnumber|taskid|pe_taskid|priority|slots|exit_status|ru_\w+|wallclock|cpu|mem|io|iow|ioops"
    r"|max(?:vmem|rss|pss)|arid|ar_sub_time|(?:qsub|start|end)_time"
)
_ENTRY = re.compile(
    rf"\s*+(?:({_WORDS}) ++(\S++)|({_FIGURES}):? ++((?:-?\d|undefined|NONE|-/-|\w{{3}} \w{{3}} +\d).*)"
    r"|(failed):? ++(\d++(?: *+:.*)?)|(cwd|submit_cmd|category|deleted_by) ++(.*))"
)
_TELLING = {"jobnumber", "qsub_time", "ru_wallclock", "maxvmem", "granted_pe"}


@reader("qacct", "qacct")
def read_qacct(block: Block) -> Iterator[Fact]:
    found = list(filter(_is_ours, records(block, _entry, "qname".__eq__)))
    block.take(*(line for record in found for line in record.span))
    asked = mentioned_job(block) if any("jobnumber" not in record.values for record in found) else None
    runs: dict[tuple[str | None, str | None], list[Record]] = defaultdict(list)
    for record in found:
        taskid = record.values.get("taskid", "")
        runs[_first_word(record, "jobnumber") or asked, taskid if parse_int(taskid) else None].append(record)
    # Job numbers are used again in the end, and the last job of a number is the one meant.
    latest = {number: _identity(group[-1]) for (number, _), group in sorted(runs.items(), key=_by_last_line)}
    jobs = []
    for (number, task), group in runs.items():
        if group := [record for record in group if _identity(record) == latest[number]]:
            master = next((record for record in reversed(group) if not _is_slave(record, group[-1])), group[-1])
            jobs.append(_job(number, task, master, group))
            yield _request(number, master)
    yield from with_whole_arrays(jobs)


def _entry(text: str) -> Entry | None:
    match = _ENTRY.fullmatch(text)
    return (match[match.lastindex - 1], match[match.lastindex]) if match and match.lastindex else None


def _is_ours(record: Record) -> bool:
    """People grep a few lines out of a record, and qconf has some of the same names."""
    names = record.values.keys()
    if names & _TELLING:
        return len(names) > 1
    return {"failed", "exit_status"} <= names or ":" in record.values.get("failed", "")


def _by_last_line(run: tuple[object, list[Record]]) -> int:
    return run[1][-1].line.number


def _identity(record: Record) -> tuple[str | None, str | None]:
    return record.values.get("owner"), record.values.get("jobname")


def _is_slave(record: Record, last: Record) -> bool:
    """Each task of a parallel job has a record. Where none is marked, the master's is written last."""
    return record.values.get("pe_taskid", "NONE") != "NONE" if "pe_taskid" in last.values else record is not last


def _start(record: Record) -> datetime:
    return parse_time(record.values.get("start_time")) or datetime.min


def _first_word(record: Record, name: str) -> str | None:
    return next(iter(record.values.get(name, "").replace(":", " ").split()), None)


def _job(number: str | None, task: str | None, record: Record, group: list[Record]) -> GridJob:
    values = record.values
    failure, status = parse_int(_first_word(record, "failed")), parse_int(_first_word(record, "exit_status"))
    # The records of this run, and not those of one that was rescheduled.
    run = [other for other in group if _start(other) >= _start(record)]
    cpu = [seconds for other in run if (seconds := parse_amount(other.values.get("cpu"))) is not None]
    failed = None if failure is None and status is None else bool(failure or status)
    started, ended = parse_time(values.get("start_time")), parse_time(values.get("end_time"))
    elapsed = parse_amount(values.get("ru_wallclock") or values.get("wallclock"))
    if elapsed is None and started and ended and started <= ended:
        elapsed = (ended - started).total_seconds()
    return GridJob(
        line=record.lines.get("jobnumber", record.line),
        field_lines=record.lines_of(
            failure="failed",
            exit_code="exit_status",
            elapsed="ru_wallclock",
            cpu_seconds="cpu",
            peak_memory="maxvmem",
            deleted_by="deleted_by",
            master_host="hostname",
            submitted="qsub_time",
            started="start_time",
            ended="end_time",
        ),
        id=job_id(number, task),
        number=number,
        tasks=task,
        name=values.get("jobname"),
        owner=values.get("owner"),
        state="failed" if failed else "finished",
        phase="ended",
        failed=failed,
        queue=values.get("qname"),
        hosts=master_first(values.get("hostname"), (other.values.get("hostname", "") for other in run)) or None,
        master_host=values.get("hostname"),
        submitted=parse_time(values.get("qsub_time")),
        started=started,
        ended=ended,
        elapsed=elapsed,
        cpus=parse_int(values.get("slots")),
        cpu_seconds=sum(cpu) if cpu else None,
        peak_memory=parse_amount(values.get("maxvmem")),
        exit_code=status,
        signal=signal_in(status),
        failure=failure,
        failure_text=values["failed"].partition(":")[2].strip() if "failed" in values else None,
        deleted_by=None if values.get("deleted_by") == "NONE" else values.get("deleted_by"),
    )


def _request(number: str | None, record: Record) -> Request:
    source = "category" if "category" in record.values else "submit_cmd"
    options = record.values.get(source)
    return Request(
        line=record.lines.get(source, record.line),
        field_lines=record.lines_of(folder="cwd"),
        number=number,
        resources=None if options is None else hard_resources(options),
        folder=record.values.get("cwd"),
    )
