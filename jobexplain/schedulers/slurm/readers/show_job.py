"""`scontrol show job`."""

import re
from collections.abc import Iterator
from typing import Any

from jobexplain.model.jobs import Share
from jobexplain.schedulers.mentions import mentioned_job
from jobexplain.schedulers.slurm.ids import JOB_ID
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.readers.records import Record, RecordFormat, before
from jobexplain.schedulers.slurm.readers.values import job_state, node_range, totals, without_id
from jobexplain.schedulers.slurm.tres import gres_in, parse_gres, parse_tres
from jobexplain.text.block import Block, reader
from jobexplain.text.dates import parse_time
from jobexplain.text.nodesets import expand
from jobexplain.text.values import parse_duration, parse_int, parse_size, parse_spent

_AFTER_NAME = re.compile(r"(?<!\S)(?:UserId=\S++(?: GroupId=|$)|HetJobIdSet=[\d,-]++(?!\S))")
_AFTER_TEXT = before(
    *("WorkDir", "SubmitLine", "(?:Admin|System)?Comment", "Extra", "Std(?:Err|In|Out)", "Switches", "Power"),
    *("(?:Cpus|Mem)PerTres", "Tres[A-Z][a-z]++[A-Za-z]*+", "MailUser", "BurstBuffer(?:State)?", "NtasksPerTRES"),
)
_TEXTS = ("Command", "WorkDir", "SubmitLine", "AdminComment", "SystemComment", "Comment", "Extra", "StdErr", "StdOut")
_FORMAT = RecordFormat(
    "JobId",
    marks=("JobState", "NumCPUs", "EligibleTime", "ReqNodeList"),
    free_text={"JobName": _AFTER_NAME, "Name": _AFTER_NAME, **dict.fromkeys(_TEXTS, _AFTER_TEXT)},
)
_FIELDS = {
    "UserId": "owner",
    "Priority": "priority",
    "Account": "account",
    "QOS": "qos",
    "JobState": "state",
    "Reason": "reason",
    "Dependency": "dependency",
    "FailedNode": "failed_node",
    "Restarts": "restarts",
    "ExitCode": "exit_code",
    "RunTime": "elapsed",
    "TimeLimit": "time_limit",
    "SubmitTime": "submitted",
    "EligibleTime": "eligible",
    "Partition": "queue",
    "ReqNodeList": "required_nodes",
    "ExcNodeList": "excluded_nodes",
    "NodeList": "hosts",
    "NumNodes": "nodes",
    "NumCPUs": "cpus",
    "TRES": "tres",
    "ReqTRES": "tres",
    "MinCPUsNode": "memory",
    "TresPerNode": "gres_per_node",
    "Features": "features",
    "Reservation": "reservation",
    "OverSubscribe": "oversubscribe",
    "Licenses": "licenses",
    "AdminComment": "admin_comment",
    "SystemComment": "system_comment",
    "StdOut": "stdout",
    "StdErr": "stderr",
}
_SHARE = re.compile(r"(?<!\S)Nodes=(\S++) CPU_IDs=([\d,-]++) Mem=(\d++)(?: GRES(?:_IDX)?=(\S*+))?")
_ASKED_FOR = re.compile(rf"\bjob(?:id)?[ =]({JOB_ID})(?!\S)", re.IGNORECASE)


@reader("scontrol show job", "scontrol")
def read_jobs(block: Block) -> Iterator[SlurmJob]:
    asked_for = _ASKED_FOR.search(block.command or "")
    records = list(_FORMAT.records(block))
    for record in records:
        job_id = _printed_id(record) or (asked_for and asked_for[1])
        yield _job(record, job_id or (mentioned_job(block) if len(records) == 1 else None))


def _printed_id(record: Record) -> str | None:
    get = record.get
    if (array := get("ArrayJobId")) and (tasks := get("ArrayTaskId")):
        return f"{array}_{tasks}" if tasks.isdecimal() else f"{array}_[{tasks}]"
    if (leader := get("HetJobId", "PackJobId")) and (offset := get("HetJobOffset", "PackJobOffset")):
        return f"{leader}+{offset}"
    return get("JobId") or None


def _job(record: Record, job_id: str | None) -> SlurmJob:
    get = record.get
    state = job_state(get("JobState"), _reason(record), parse_time(get("StartTime")), parse_time(get("EndTime")))
    waiting = state["phase"] == "waiting"
    owner, uid = without_id(get("UserId"))
    exit_code, _, signal = (get("ExitCode") or "").partition(":")
    if raised := re.match(r"RaisedSignal:(\d++)", get("Reason") or ""):
        signal = signal or raised[1]
    ended = state["phase"] in ("ended", "ending") or parse_int(get("Restarts"))
    times = {"StartTime": "expected_start" if waiting else "started", "EndTime": "ended" if ended else "expected_end"}
    return SlurmJob(
        line=record.lines[0],
        field_lines=record.lines_of(_FIELDS | times),
        id=job_id,
        raw_id=get("JobId"),
        name=record.values.get("JobName", record.values.get("Name")),
        owner=owner,
        uid=uid,
        group=without_id(get("GroupId"))[0],
        account=get("Account") or None,
        qos=get("QOS") or None,
        queue=get("Partition") or None,
        priority=parse_int(get("Priority")),
        nice=parse_int(get("Nice")),
        dependency=get("Dependency"),
        failed_node=get("FailedNode") or None,
        restarts=parse_int(get("Restarts")),
        exit_code=parse_int(exit_code) if ended else None,
        signal=parse_int(signal) if ended else None,
        elapsed=parse_spent(get("RunTime")),
        submitted=parse_time(get("SubmitTime")),
        eligible=parse_time(get("EligibleTime")),
        evaluated=parse_time(get("LastSchedEval")),
        hosts=None if waiting else expand(get("NodeList")) or None,
        master_host=None if waiting else get("BatchHost") or None,
        shares=_shares(record) or None,
        command=get("Command") or None,
        work_dir=get("WorkDir") or None,
        stdout=get("StdOut") or None,
        stderr=get("StdErr") or None,
        admin_comment=get("AdminComment") or None,
        system_comment=get("SystemComment") or None,
        **state,
        **_request(record),
    )


def _reason(record: Record) -> str | None:
    """scontrol prints free text with underscores for spaces. A list of nodes keeps its own."""
    if (reason := record.values.get("Reason")) is None:
        return None
    text, mark, nodes = reason.partition("UnavailableNodes:")
    return text.replace("_", " ") + mark + nodes


def _request(record: Record) -> dict[str, Any]:
    get = record.get
    tres = parse_tres(get("AllocTRES", "ReqTRES", "TRES"))
    nodes, max_nodes = node_range(get("NumNodes"))
    asked_for_range = nodes != max_nodes or (max_nodes != 1 and (tres or {}).get("node") == max_nodes)
    in_doubt = "ReqTRES" in record.values and not asked_for_range
    *hardware, threads = (get("ReqB:S:C:T", "ReqS:C:T") or "").split(":")
    tasks_per_node, *spread = (get("NtasksPerN:B:S:C") or "").split(":")
    constrained = {*hardware, *spread, get("Socks/Node"), get("CoreSpec"), get("Switches")} - {"0", "*", "", None}
    # Lines for generic resources are printed only when they are set, so only a whole record shows that none is.
    unset = "" if tres and not gres_in(tres) and "WorkDir" in record.values else None
    return {
        **totals(tres),
        "cpus": node_range(get("NumCPUs"))[0],
        "nodes": nodes,
        "max_nodes_in_doubt" if in_doubt else "max_nodes": max_nodes,
        "tasks": parse_int(get("NumTasks")) or None,
        "tasks_per_node": parse_int(tasks_per_node),
        "cpus_per_task": parse_int(get("CPUs/Task")),
        "cpus_per_node": parse_int(get("MinCPUsNode")),
        "threads_per_core": parse_int(threads),
        "layout": _layout(record) if constrained else None,
        "memory_per_cpu": parse_size(get("MinMemoryCPU"), "m"),
        "memory_per_node": parse_size(get("MinMemoryNode"), "m"),
        "tmp_disk": parse_size(get("MinTmpDiskNode"), "m"),
        "gres_per_node": parse_gres(get("TresPerNode", "Gres") or unset),
        "gres_per_job": parse_gres(get("TresPerJob")),
        "gres_per_task": parse_gres(get("TresPerTask")),
        "gres_per_socket": parse_gres(get("TresPerSocket")),
        "cpus_per_gres": parse_gres(get("CpusPerTres")),
        "memory_per_gres": parse_gres(get("MemPerTres")),
        "features": get("Features"),
        "oversubscribe": get("OverSubscribe"),
        "exclusive": get("Exclusive"),
        "contiguous": get("Contiguous") == "1" or None,
        "required_nodes": None if get("ReqNodeList") is None else expand(get("ReqNodeList")),
        "excluded_nodes": None if get("ExcNodeList") is None else expand(get("ExcNodeList")),
        "licenses": get("Licenses"),
        "reservation": get("Reservation"),
        "time_limit": parse_duration(get("TimeLimit")),
        "time_min": parse_duration(get("TimeMin")),
        "array_throttle": parse_int(get("ArrayTaskThrottle")) or None,
    }


def _layout(record: Record) -> str:
    keys = ("ReqB:S:C:T", "NtasksPerN:B:S:C", "Socks/Node", "CoreSpec", "Switches")
    return " ".join(f"{key}={value}" for key in keys if (value := record.get(key)) and value.strip("0:*"))


def _shares(record: Record) -> tuple[Share, ...]:
    """What `scontrol -d` adds for each group of nodes."""
    if "CPU_IDs" not in record.values:
        return ()
    last = record.places.get("MinCPUsNode", record.lines[-1]).number
    found = (share for line in record.lines if line.number <= last for share in _SHARE.findall(line.text))
    shares = {
        host: Share(host=host, cpus=_count(cpu_ids), memory=parse_size(memory, "m"), gpus=_gpus(gres))
        for hosts, cpu_ids, memory, gres in found
        for host in expand(hosts)
    }
    return tuple(shares.values())


def _count(cpu_ids: str) -> int:
    spans = [[parse_int(end) or 0 for end in span.split("-")] for span in cpu_ids.split(",")]
    return sum(span[-1] - span[0] + 1 for span in spans)


def _gpus(gres: str) -> int:
    return int((parse_gres(gres) or {}).get("gpu", 0))
