"""`scontrol show node`."""

import re
from collections.abc import Iterator

from jobexplain.model.hosts import is_host_name
from jobexplain.schedulers.slurm.nodes import Node, state_flags
from jobexplain.schedulers.slurm.readers.records import Record, RecordFormat, before
from jobexplain.schedulers.slurm.readers.values import without_id
from jobexplain.schedulers.slurm.tres import Amounts, gres_in, parse_gres, parse_tres
from jobexplain.text.block import Block, reader
from jobexplain.text.dates import parse_time
from jobexplain.text.values import parse_int, parse_size

_AFTER_TEXT = before("Comment", "Extra", "InstanceId", "InstanceType", "ReservationName", "TLSCertLastRenewal")
_FORMAT = RecordFormat(
    "NodeName",
    marks=("CPUAlloc", "CPUTot", "CfgTRES", "AllocMem", "TmpDisk", "SlurmdStartTime"),
    free_text=dict.fromkeys(("Reason", "Comment", "Extra"), _AFTER_TEXT),
    inner_heads=("ReservationName",),
)
_FIELDS = {
    "State": "state",
    "Reason": "reason",
    "CPUAlloc": "cpus_used",
    "CPUTot": "cpus",
    "AllocMem": "memory_used",
    "RealMemory": "memory",
    "Gres": "gres",
    "AllocTRES": "gres_used",
    "GresUsed": "gres_used",
    "Features": "features",
    "AvailableFeatures": "features",
    "SlurmdStartTime": "slurmd_started",
}
_SIGNATURE = re.compile(r"\[([^\s@\[]++)@([^\[\]]++)\]$")
_ASKED_FOR = re.compile(r"\bnodes?[ =](\S++)")


@reader("scontrol show node", "scontrol")
def read_nodes(block: Block) -> Iterator[Node]:
    asked_for = _ASKED_FOR.search(block.command or "")
    for record in _FORMAT.records(block):
        if is_host_name(name := record.get("NodeName") or (asked_for[1] if asked_for else "")):
            yield _node(record, name)


def _node(record: Record, name: str) -> Node:
    get = record.get
    reason = get("Reason") or ""
    signed = _SIGNATURE.search(reason)
    memory = parse_size(get("RealMemory"), "m")
    features, partitions = get("AvailableFeatures", "Features"), get("Partitions")
    return Node(
        line=record.lines[0],
        field_lines=record.lines_of(_FIELDS),
        name=name,
        state=get("State"),
        flags=state_flags(get("State")),
        reason=(reason[: signed.start()].strip() if signed else reason) or None,
        reason_by=signed[1] if signed else None,
        reason_time=parse_time(signed[2]) if signed else None,
        partitions=tuple(partitions.split(",")) if partitions else None,
        cpus=parse_int(get("CPUEfctv", "CPUTot")),
        cpus_used=parse_int(get("CPUAlloc")),
        threads_per_core=parse_int(get("ThreadsPerCore")),
        memory=memory and memory - (parse_size(get("MemSpecLimit"), "m") or 0),
        memory_used=parse_size(get("AllocMem"), "m"),
        tmp_disk=parse_size(get("TmpDisk"), "m"),
        gres=parse_gres(get("Gres")),
        gres_used=_gres_used(record),
        features=None if features is None else frozenset(filter(None, features.split(","))),
        owner=get("Owner") and without_id(get("Owner"))[0],
        slurmd_started=parse_time(get("SlurmdStartTime")),
    )


def _gres_used(record: Record) -> Amounts | None:
    """Without `scontrol -d`, only the use of those that accounting tracks is known."""
    if record.get("GresUsed") is not None:
        return parse_gres(record.get("GresUsed"))
    if record.get("AllocTRES") is None:
        return None
    tracked = gres_in(parse_tres(record.get("CfgTRES")) or {})
    return {**dict.fromkeys(tracked, 0), **gres_in(parse_tres(record.get("AllocTRES")) or {})}
