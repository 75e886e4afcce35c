"""`qstat -j` as text, whole or in fragments, with the scheduler's remarks; also those of `qalter -w` and `qsub -w`."""

import bisect
import re
from collections import defaultdict
from collections.abc import Iterator

from jobexplain.model.fact import Fact
from jobexplain.model.jobs import Phase, Share
from jobexplain.schedulers.gridengine.amounts import parse_amount
from jobexplain.schedulers.gridengine.cluster import offer
from jobexplain.schedulers.gridengine.jobs import STATE, GridJob, Remarks, Request, phase_of
from jobexplain.schedulers.gridengine.names import JOB_NUMBER, split_list, split_settings
from jobexplain.schedulers.gridengine.paths import output_path
from jobexplain.schedulers.gridengine.read.records import Entry, Record, records
from jobexplain.schedulers.gridengine.read.scheduling import take_remarks
from jobexplain.schedulers.gridengine.remarks import Remark
from jobexplain.schedulers.mentions import mentioned_job
from jobexplain.text.block import Block, reader
from jobexplain.text.dates import parse_time
from jobexplain.text.values import parse_int

# One of these shows that a record is Grid Engine's.
_TELLING = (
    r"job_number|exec_file|sge_o_\w+|(?:hard|soft|master hard)[ _](?:resource|queue)_list|scheduling info"
    r"|parallel environment|(?:jid|ja_ad)_(?:predecessor|successor)_list(?: \(req\))?|job-array tasks|env_list"
    r"|std(?:out|err|in)_path_list"
)
_OTHER = (
    r"submission_time|execution_time|deadline|owner|uid|group|gid|account|cwd|merge|reserve|notify|job_name|priority"
    r"|jobshare|mail_list|mail_options|shell_list|job_args|script_file|script_size|project|department|binding|mbind"
    r"|job_type|context|restart|version|verify_suitable_queues|maximum concurrency|task_concurrency|pending_tasks|ar_id"
    r"|jclass|submit_cmd|category_id|request_dispatch_info|checkpoint_\w+|supplementary group|effective_submit_cmd"
)
_OF_A_TASK = r"error reason|usage|job_state|exec_host_list|start_time|binding|granted_req\.|resource map"
_ENTRY = re.compile(rf"\s*+(?:({_TELLING}|{_OTHER})|({_OF_A_TASK}) ++(\d{{1,10}})):(?: |$)(.*)")
_IS_TELLING = re.compile(rf"{_TELLING}|(?:{_OF_A_TASK}) \d+")
_ASKED_ABOUT = re.compile(rf"\bq(?:stat|alter)\b[^|]{{0,200}}? ({JOB_NUMBER})(?![\w,])")


@reader("qstat -j", "qstat", "qalter", "qsub")
def read_details(block: Block) -> Iterator[Fact]:
    asked_about = match[1] if (match := _ASKED_ABOUT.search(block.command or "")) else None
    remarks = list(take_remarks(block))
    found = [record for record in records(block, _entry, "job_number".__eq__) if _is_ours(record)]
    block.take(*(line for record in found for line in record.span))
    if (remarks or found) and not block.live and not any(map(_number, found)):
        asked_about = asked_about or mentioned_job(block)
    numbers = [_number(record) or asked_about for record in found]
    starts = [record.line.number for record in found]
    said: dict[str | None, list[Remark]] = defaultdict(list)
    for named, remark in remarks:
        before = bisect.bisect_right(starts, remark.line.number)
        said[named or (numbers[max(before - 1, 0)] if found else asked_about)].append(remark)
    for number, record in zip(numbers, found, strict=True):
        yield from _described(number, record, said.get(number, []))
    described = set(numbers)
    for number, own in said.items():
        yield from _remarked(number, own, block.command or "", number in described)


def _entry(text: str) -> Entry | None:
    match = _ENTRY.match(text)
    return (match[1] or f"{match[2]} {match[3]}", match[4]) if match else None


def _is_ours(record: Record) -> bool:
    return any(map(_IS_TELLING.fullmatch, record.values))


def _number(record: Record) -> str | None:
    named = re.search(
        rf"(?:^|job_scripts/)({JOB_NUMBER})", record.values.get("job_number") or record.values.get("exec_file", "")
    )
    return named[1] if named else None


def _described(number: str | None, record: Record, remarks: list[Remark]) -> Iterator[Fact]:
    # Only a record with both its ends shows that what it does not mention was not asked for.
    whole = {"submission_time", "script_file"} <= record.values.keys()
    yield _job(number, record, remarks, whole)
    yield _request(number, record, whole)
    errors = [(record.lines[name], text) for name, text in record.values.items() if name.startswith("error reason")]
    if errors:
        lines = tuple(line.with_text(text) for line, text in errors)
        yield Remarks(line=lines[0], number=number, errors=lines)


def _job(number: str | None, record: Record, remarks: list[Remark], whole: bool) -> GridJob:
    values = record.values
    of_tasks = {name.rpartition(" ")[0]: name for name in reversed(values) if name[-1].isdigit()}
    is_array = "job-array tasks" in values or None
    task = {} if is_array else {field: values[name] for field, name in of_tasks.items()}
    usage = split_settings(task.get("usage"))
    state = task["job_state"] if re.fullmatch(STATE, task.get("job_state", "")) else None
    hosts = (host.partition(":") for host in split_list(task.get("exec_host_list")))
    shares = tuple(Share(host=host, state=state, cpus=parse_int(slots)) for host, _, slots in hosts)

    def path(name: str, letter: str) -> str | None:
        given = values.get(name, "").rpartition(":")[2]
        where = (values.get("cwd"), number, values.get("job_name"), values.get("owner"), bool(is_array))
        return output_path(given, letter, *where) if given or whole else None

    return GridJob(
        line=record.line,
        field_lines=record.lines_of(cpu_seconds=of_tasks.get("usage", ""), state=of_tasks.get("job_state", "")),
        id=number,
        number=number,
        is_array=is_array,
        name=values.get("job_name"),
        owner=values.get("owner"),
        state=state,
        phase=phase_of(state) if state else _phase(record, remarks, whole),
        hosts=tuple(share.host for share in shares) or None,
        master_host=shares[0].host if shares else None,
        shares=shares or None,
        cpus=sum(share.cpus or 0 for share in shares) or None,
        submitted=parse_time(values.get("submission_time")),
        started=parse_time(task.get("start_time")),
        elapsed=parse_amount(usage.get("wallclock")),
        cpu_seconds=parse_amount(usage.get("cpu")),
        peak_memory=parse_amount(usage.get("maxvmem")),
        stdout=path("stdout_path_list", "o"),
        stderr=None if values.get("merge") == "y" else path("stderr_path_list", "e"),
    )


def _phase(record: Record, remarks: list[Remark], whole: bool) -> Phase | None:
    """Only Univa prints the state. An array counts as waiting while some of its tasks do."""
    of_tasks = [name.rpartition(" ") for name in record.values if name[-1].isdigit()]
    started = {task for field, _, task in of_tasks if field in ("usage", "exec_host_list")}
    if any(field == "error reason" and task not in started for field, _, task in of_tasks):
        return "waiting"
    if not started:
        return "waiting" if whole and remarks else None
    own = any(remark.kind not in ("full", "down", "overloaded", "silent") for remark in remarks)
    return "waiting" if own and "job-array tasks" in record.values else "running"


def _request(number: str | None, record: Record, whole: bool) -> Request:
    values = record.values

    def given(*names: str) -> str | None:
        return next((values[name] for name in names if name in values), "" if whole else None)

    def listed(*names: str) -> tuple[str, ...] | None:
        return None if (text := given(*names)) is None else split_list(text)

    resources, pe = given("hard resource_list", "hard_resource_list"), given("parallel environment")
    return Request(
        line=record.line,
        field_lines=record.lines_of(
            resources="hard resource_list",
            queues="hard_queue_list",
            pe="parallel environment",
            predecessors="jid_predecessor_list",
            array_predecessors="ja_ad_predecessor_list",
            start_after="execution_time",
            reservation="ar_id",
            most_tasks_at_once="maximum concurrency",
        ),
        number=number,
        resources=None if resources is None else split_settings(resources),
        queues=listed("hard_queue_list"),
        master_queues=listed("master hard queue_list"),
        pe=pe and pe.split()[0],
        slots=(pe or "").partition("range:")[2].strip() or None,
        project=given("project"),
        group=values.get("group"),
        predecessors=listed("jid_predecessor_list"),
        array_predecessors=listed("ja_ad_predecessor_list"),
        start_after=parse_time(values.get("execution_time")),
        reservation=values.get("ar_id"),
        reserves=values["reserve"] == "y" if "reserve" in values else None,
        most_tasks_at_once=parse_int(given("maximum concurrency", "task_concurrency")),
        folder=values.get("cwd"),
    )


def _remarked(number: str | None, remarks: list[Remark], command: str, described: bool) -> Iterator[Fact]:
    line = remarks[0].line
    if not described:
        yield GridJob(line=line, id=number, number=number)
        if asked := next((remark for remark in remarks if remark.asked), None):
            yield Request(line=asked.line, number=number, resources=split_settings(asked.asked))
    no_queue = any(remark.kind == "no queue" for remark in remarks)
    fails_when_empty = no_queue if re.search(r" -w [ve]\b", command) else None
    telling = tuple(remark for remark in remarks if remark.kind != "silent")
    yield Remarks(line=line, number=number, scheduling=telling or None, fails_when_empty=fails_when_empty)
    for remark in remarks:
        if remark.kind == "offer" and remark.source and remark.name and remark.value:
            yield offer(remark.line, remark.place or "", remark.source, remark.name, remark.value)
