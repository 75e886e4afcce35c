"""Makes a job of its attributes, which `qstat -f`, mails and logs all give by the same names."""

import re
from typing import Any

from jobexplain.model.capture import Line
from jobexplain.schedulers.pbs.facts import PHASES, Chunk, PbsJob
from jobexplain.text.dates import parse_time
from jobexplain.text.values import parse_duration, parse_int, parse_size, parse_spent

Attributes = dict[str, tuple[str, Line]]  # by name in lower case

_HOST = re.compile(r"(?:^|\+)\(?([A-Za-z][\w.-]*+)")
_PAIR = re.compile(r"(?<!\S)([A-Za-z_][\w.]*+)=(\S++)")
_MOST_ORDINARY_STATUS = 255  # above it, PBS adds 256 to the signal that ended the job


def hosts_in(text: str) -> tuple[str, ...] | None:
    """Of `n1/0*8+n2/0*8` or `(n1:ncpus=8)+(n2:ncpus=8)`."""
    return tuple(dict.fromkeys(_HOST.findall(text))) or None


def pairs_in(line: Line) -> Attributes:
    return {name.lower(): (value, line) for name, value in _PAIR.findall(line.text.rpartition(";")[2])}


def _user(text: str) -> str:
    return text.partition("@")[0]


# Each field with its parser and the attributes that give it, the most telling first.
_FIELDS: dict[str, tuple[Any, str]] = {
    "name": (str, "job_name jobname"),
    "owner": (_user, "job_owner owner euser user"),
    "state": (str, "job_state"),
    "queue": (str, "queue"),
    "hosts": (hosts_in, "exec_host exec_vnode"),
    "submitted": (parse_time, "ctime qtime"),
    "started": (parse_time, "stime start_time"),
    "ended": (parse_time, "obittime comp_time"),
    "elapsed": (parse_spent, "resources_used.walltime"),
    "time_limit": (parse_duration, "resource_list.walltime"),
    "cpus": (parse_int, "resource_list.ncpus resource_list.procs"),
    "memory": (parse_size, "resource_list.mem"),
    "gpus": (parse_int, "resource_list.ngpus"),
    "cpu_seconds": (parse_spent, "resources_used.cput"),
    "stdout": (lambda path: path.partition(":")[2] or path, "output_path"),
    "stderr": (lambda path: path.partition(":")[2] or path, "error_path"),
    "comment": (str, "comment sched_hint"),
    "holds": (str, "hold_types"),
    "depend": (str, "depend"),
    "not_before": (parse_time, "execution_time"),
    "estimated_start": (parse_time, "estimated.start_time"),
    "run_count": (parse_int, "run_count start_count"),
    "scattered": (lambda place: "scatter" in place, "resource_list.place"),
    "node_count": (parse_int, "resource_list.nodect"),
    "memory_used": (parse_size, "resources_used.mem"),
    "exit_status": (parse_int, "exit_status"),
}


def job_of(line: Line, number: str | None, attributes: Attributes, **known: Any) -> PbsJob:
    """`known` holds the fields that the text gives in other ways."""
    fields = dict(known)
    lines: dict[str, Line] = fields.pop("field_lines", {})
    for field, (parse, names) in _FIELDS.items():
        if given := next((attributes[name] for name in names.split() if name in attributes), None):
            fields[field], lines[field] = parse(given[0]) if given[0] else None, given[1]
    for kind in ("nodes", "select"):
        if given := attributes.get(f"resource_list.{kind}"):
            fields |= {"request": f"{kind}={given[0]}", "chunk": _chunk(given[0])}
            lines["request"] = given[1]
    if (chunk := fields.get("chunk")) and chunk.cpus and not fields.get("cpus"):
        fields["cpus"] = chunk.count * chunk.cpus
    fields["phase"] = PHASES.get(fields.get("state") or "", fields.get("phase"))
    if (status := fields.get("exit_status")) is not None and fields["phase"] in (None, "ended", "ending"):
        fields |= _ending(status) | {"phase": fields["phase"] or "ended"}
        lines["exit_code"] = lines["exit_status"]
    if hosts := fields.get("hosts"):
        fields["master_host"] = hosts[0]
    return PbsJob(line=line, id=number, field_lines=lines, **fields)


def _ending(status: int) -> dict[str, Any]:
    if status > _MOST_ORDINARY_STATUS:
        return {"failed": True, "signal": status % 128}
    return {"failed": status != 0, "exit_code": status if status >= 0 else None}


def _chunk(request: str) -> Chunk | None:
    """Only for a request whose chunks are all alike."""
    if "+" in request:
        return None
    parts = request.split(":")
    amounts = dict(part.partition("=")[::2] for part in parts)
    cpus, gpus = (parse_int(amounts.get(new) or amounts.get(old)) for new, old in (("ncpus", "ppn"), ("ngpus", "gpus")))
    return Chunk(parse_int(parts[0]) or 1, cpus, parse_size(amounts.get("mem")), gpus)
