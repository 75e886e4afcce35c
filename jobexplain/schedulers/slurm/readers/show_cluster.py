"""`scontrol show` for partitions, reservations, licences and the configuration."""

import math
import re
from collections.abc import Iterator

from jobexplain.model.fact import Fact
from jobexplain.model.jobs import Clock
from jobexplain.schedulers.slurm.cluster import License, Partition, Reservation, Setting
from jobexplain.schedulers.slurm.readers.records import Record, RecordFormat, before
from jobexplain.text.block import Block, reader
from jobexplain.text.dates import parse_time
from jobexplain.text.nodesets import expand
from jobexplain.text.values import parse_duration, parse_int, parse_size

_PARTITIONS = RecordFormat("PartitionName", marks=("AllowGroups", "MaxTime", "TotalNodes", "Nodes"))
_PARTITION_FIELDS = {
    "State": "state",
    "Nodes": "nodes",
    "MaxTime": "max_time",
    "MaxNodes": "max_nodes",
    "MaxMemPerNode": "max_memory_per_node",
    "AllowGroups": "allow_groups",
    "QoS": "qos",
    "PriorityTier": "tier",
}
_RESERVATIONS = RecordFormat(
    "ReservationName",
    marks=("Duration", "NodeCnt", "Flags"),
    free_text={"Comment": before("MaxStartDelay")},
    inner_heads=("NodeName", "PartitionName"),
)
_LICENSES = RecordFormat("LicenseName", marks=("Total",))
_SETTING = re.compile(r"\s*+([A-Z]\w++(?:\[\d++\])?) ++=(?: (.*))?")
_AS_OF = re.compile(r"\s*+Configuration data as of (\S++)")
_SETTING_NAMES = ("AccountingStorage", "Priority", "SelectType", "Scheduler", "Slurm", "PrivateData", "ResumeTimeout")


@reader("scontrol show partition", "scontrol")
def read_partitions(block: Block) -> Iterator[Partition]:
    for record in _PARTITIONS.records(block):
        if (name := record.get("PartitionName")) and name != "DEFAULT":
            yield _partition(record, name)


def _partition(record: Record, name: str) -> Partition:
    get = record.get
    return Partition(
        line=record.lines[0],
        field_lines=record.lines_of(_PARTITION_FIELDS),
        name=name,
        state=(get("State") or "").upper() or None,
        default=_yes(get("Default")),
        hidden=_yes(get("Hidden")),
        nodes=() if get("Nodes") == "" else None if get("Nodes") == "ALL" else expand(get("Nodes")) or None,
        max_time=parse_duration(get("MaxTime"), bare_unit=60),
        min_nodes=parse_int(get("MinNodes")),
        max_nodes=_most(get("MaxNodes")),
        max_cpus_per_node=_most(get("MaxCPUsPerNode")),
        max_memory_per_node=parse_size(get("MaxMemPerNode"), "m"),
        max_memory_per_cpu=parse_size(get("MaxMemPerCPU"), "m"),
        allow_accounts=_names(get("AllowAccounts")),
        deny_accounts=_names(get("DenyAccounts")),
        allow_qos=_names(get("AllowQos")),
        deny_qos=_names(get("DenyQos")),
        allow_groups=_names(get("AllowGroups")),
        root_only=_yes(get("RootOnly")),
        needs_reservation=_yes(get("ReqResv")),
        oversubscribe="EXCLUSIVE" if get("Exclusive") == "NODE" else get("OverSubscribe", "Shared"),
        select_parameters=get("SelectTypeParameters"),
        qos=get("QoS", "QOS"),
        tier=parse_int(get("PriorityTier")),
        resume_timeout=parse_duration(get("ResumeTimeout")),
    )


def _yes(text: str | None) -> bool | None:
    return text.upper() == "YES" if text else None


def _most(text: str | None) -> float | None:
    return math.inf if text == "UNLIMITED" else parse_int(text)


def _names(text: str | None) -> tuple[str, ...] | None:
    return None if text is None else tuple(name for name in text.split(",") if name not in ("ALL", ""))


@reader("scontrol show reservation", "scontrol")
def read_reservations(block: Block) -> Iterator[Reservation]:
    for record in _RESERVATIONS.records(block):
        get = record.get
        if name := get("ReservationName"):
            yield Reservation(
                line=record.lines[0],
                field_lines=record.lines_of({"Nodes": "nodes", "Users": "active"}),
                name=name,
                start=parse_time(get("StartTime")),
                end=parse_time(get("EndTime")),
                active=get("State") == "ACTIVE" if get("State") else None,
                nodes=expand(get("Nodes")),
                whole_nodes="CoreIDs" not in record.values,
                flags=_names(get("Flags")) or (),
                users=_names(get("Users")) or (),
                accounts=_names(get("Accounts")) or (),
                licenses=get("Licenses"),
            )


@reader("scontrol show licenses", "scontrol")
def read_licenses(block: Block) -> Iterator[License]:
    for record in _LICENSES.records(block):
        if name := record.get("LicenseName"):
            total, used, free = (parse_int(record.get(key)) for key in ("Total", "Used", "Free"))
            lines = record.lines_of({"Total": "total"})
            yield License(line=record.lines[0], field_lines=lines, name=name, total=total, used=used, free=free)


@reader("scontrol show config", "scontrol")
def read_config(block: Block) -> Iterator[Fact]:
    """`Name = value` is how PBS prints a job too, so a paste must show some name that only Slurm has."""
    lines = block.unread()
    settings = [(line, found) for line in lines if (found := _SETTING.fullmatch(line.text))]
    if not any(found[1].startswith(_SETTING_NAMES) for _, found in settings):
        return
    for line, found in settings:
        block.take(line)
        yield Setting(line=line, name=found[1], value=found[2] or "")
    for line in lines:
        if (as_of := _AS_OF.match(line.text)) and (now := parse_time(as_of[1])):
            block.take(line)
            yield Clock(line=line, now=now)
