"""`qstat -j -xml`."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.model.jobs import Clock
from jobexplain.schedulers.gridengine.amounts import parse_amount
from jobexplain.schedulers.gridengine.jobs import GridJob, Remarks, Request
from jobexplain.schedulers.gridengine.paths import output_path
from jobexplain.schedulers.gridengine.read.xml import Element
from jobexplain.schedulers.gridengine.remarks import Remark, parse_remark
from jobexplain.text.values import parse_int

_ARRAY_BIT = 0x80  # of JB_type
_MOST_GENERAL_REMARKS = 500  # there is one for each full queue instance, and every job shares them
_YEAR_5000 = 10**11  # Univa counts in milliseconds, and Open Cluster Scheduler in microseconds


def detailed_jobs(root: Element, clock: Clock | None) -> Iterator[Fact]:
    own, general = _messages(root)
    for job in root.items("djob_info"):
        if number := job.get("JB_job_number"):
            line = job.lines(number="JB_job_number")["number"]
            request = _request(job, line, clock)
            yield _job(job, request, clock)
            yield request
            said = (message for task in job.items("JB_ja_tasks") for message in task.items("JAT_message_list"))
            errors = (error for message in said for error in message.all("QIM_message"))
            yield Remarks(
                line=line,
                number=number,
                scheduling=(*own[number], *general) if own[number] else general,
                errors=tuple(error.line.with_text(error.text) for error in errors),
            )


def _messages(root: Element) -> tuple[dict[str, list[Remark]], tuple[Remark, ...]]:
    """Those about single jobs, and those about the cluster."""
    own: dict[str, list[Remark]] = defaultdict(list)
    general: list[Remark] = []
    for group in root.items("messages"):
        for message in (*group.items("SME_message_list"), *group.items("SME_global_message_list")):
            text = message.first("MES_message")
            if remark := text and parse_remark(text.line, text.text):
                numbers = message.texts("MES_job_number_list", "ULNG_value")
                for remarks in [own[number] for number in numbers] or [general]:
                    remarks.append(remark)
    return own, tuple(general[:_MOST_GENERAL_REMARKS])


def _job(job: Element, request: Request, clock: Clock | None) -> GridJob:
    is_array = bool((parse_int(job.get("JB_type")) or 0) & _ARRAY_BIT)
    started = [task for task in job.items("JB_ja_tasks") if parse_int(task.get("JAT_status"))]
    usage = _usage(started[0]) if started and not is_array else {}
    name, owner = job.get("JB_job_name"), job.get("JB_owner")

    def path(tag: str, letter: str) -> str | None:
        given = next(iter(job.texts(tag, "PN_path")), None)
        return output_path(given, letter, request.folder, request.number, name, owner, is_array)

    return GridJob(
        line=request.line,
        id=request.number,
        number=request.number,
        is_array=is_array,
        name=name,
        owner=owner,
        phase="running" if started else "waiting",
        submitted=_time(job.get("JB_submission_time"), clock),
        time_limit=parse_amount((request.resources or {}).get("h_rt")),
        cpu_seconds=usage.get("cpu"),
        peak_memory=usage.get("maxvmem"),
        stdout=path("JB_stdout_path_list", "o"),
        stderr=None if job.get("JB_merge_stderr") == "true" else path("JB_stderr_path_list", "e"),
    )


def _usage(task: Element) -> dict[str, float]:
    """The master's, with that of the parallel job's other tasks."""
    lists = [
        task.items("JAT_scaled_usage_list"),
        *(part.items("PET_scaled_usage") for part in task.items("JAT_task_list")),
    ]
    totals: dict[str, float] = defaultdict(float)
    for entry in (entry for entries in lists for entry in entries):
        totals[entry.get("UA_name") or ""] += parse_amount(entry.get("UA_value")) or 0
    return totals


def _request(job: Element, line: Line, clock: Clock | None) -> Request:
    asked = {entry.get("CE_name") or "": entry.first("CE_stringval") for entry in job.items("JB_hard_resource_list")}
    lines = job.lines(pe="JB_pe", start_after="JB_execution_time", most_tasks_at_once="JB_ja_task_concurrency")
    ranges = (f"{span.get('RN_min')}-{span.get('RN_max')}" for span in job.items("JB_pe_range"))
    return Request(
        line=line,
        field_lines=lines | {f"-l {name}": value.line for name, value in asked.items() if value},
        number=job.get("JB_job_number"),
        resources={name: value.text for name, value in asked.items() if value},
        queues=job.texts("JB_hard_queue_list", "QR_name"),
        master_queues=job.texts("JB_master_hard_queue_list", "QR_name"),
        pe=job.get("JB_pe") or "",
        slots=",".join(ranges) or None,
        project=job.get("JB_project") or "",
        group=job.get("JB_group"),
        predecessors=job.texts("JB_jid_predecessor_list", "JRE_job_number"),
        array_predecessors=job.texts("JB_ja_ad_predecessor_list", "JRE_job_number"),
        start_after=_time(job.get("JB_execution_time"), clock),
        reservation=job.get("JB_ar") if parse_int(job.get("JB_ar")) else None,
        reserves=job.get("JB_reserve") == "true",
        most_tasks_at_once=parse_int(job.get("JB_ja_task_concurrency")),
        folder=job.get("JB_cwd"),
    )


def _time(epoch: str | None, clock: Clock | None) -> datetime | None:
    """In UTC when the text does not give the cluster's zone."""
    seconds = parse_int(epoch) or 0
    while seconds > _YEAR_5000:
        seconds //= 1000
    offset = clock.utc_offset or 0 if clock else 0
    return datetime(1970, 1, 1) + timedelta(seconds=seconds + offset) if seconds > 0 else None
