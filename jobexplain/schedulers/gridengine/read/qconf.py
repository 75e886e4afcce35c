"""What `qconf -s...` shows: queues, hosts, parallel environments, lists, resources and quota sets."""

import re
from collections.abc import Iterator

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.schedulers.gridengine.cluster import QuotaRule, QuotaSet, Resource, Settings, SettingsKind
from jobexplain.schedulers.gridengine.names import split_settings
from jobexplain.schedulers.gridengine.read.records import Entry, records
from jobexplain.schedulers.gridengine.read.summaries import quota_filters
from jobexplain.text.block import Block, reader
from jobexplain.text.prose import is_prose

# The setting that opens each kind of object, and others of which it must have one.
_KINDS: dict[str, tuple[SettingsKind, set[str]]] = {
    "qname": ("queue", {"hostlist", "pe_list", "qtype", "h_rt"}),
    "hostname": ("host", {"load_scaling", "complex_values", "load_values"}),
    "pe_name": ("pe", {"allocation_rule"}),
    "name": ("access list", {"entries"}),
    "group_name": ("host group", {"hostlist"}),
    "algorithm": ("scheduler", {"maxujobs", "schedd_job_info"}),
    "execd_spool_dir": ("cluster", {"mailer", "max_aj_instances"}),
}
_ENTRY = re.compile(r" {0,8}([a-z][a-z_]{2,40}) ++(\S.*)")
_LISTS = {"hostlist", "entries", "pe_list", "user_lists", "xuser_lists", "projects", "xprojects", "qtype"}
_RESOURCE = re.compile(
    r"\s*+(\S++) ++(\S++) ++(INT|DOUBLE|MEMORY|TIME|BOOL|HOST|RSMAP|C?STRING|RESTRING) ++([<>=!]=?|EXCL)"
    r" ++(YES|NO|FORCED) ++(YES|NO|JOB|HOST) ++(\S++) .*"
)
_QUOTA_SET = re.compile(r"\s*+(name|description|enabled|limit) ++(.*)")


@reader("qconf", "qconf")
def read_qconf(block: Block) -> Iterator[Fact]:
    yield from _resources(block)
    yield from _quota_sets(block)
    for record in records(block, _entry, _KINDS.__contains__):
        opening, name = next(iter(record.values.items()))
        if opening in _KINDS and _KINDS[opening][1] & record.values.keys():
            block.take(*record.span)
            kind = _KINDS[opening][0]
            name = "" if kind in ("scheduler", "cluster") else name
            yield Settings(line=record.line, field_lines=record.lines, kind=kind, name=name, values=record.values)


def _entry(text: str) -> Entry | None:
    entry = _ENTRY.fullmatch(text)
    return (entry[1], entry[2]) if entry and (entry[1] in _LISTS or not is_prose(text)) else None


def _resources(block: Block) -> Iterator[Resource]:
    for line in block.unread():
        if row := _RESOURCE.fullmatch(line.text):
            block.take(line)
            name, shortcut, kind, relation, requestable, consumable, default = row.groups()
            yield Resource(
                line=line,
                name=name,
                shortcut=shortcut,
                type=kind,
                relation=relation,
                forced=requestable == "FORCED",
                consumable=consumable,
                default=default,
            )


def _quota_sets(block: Block) -> Iterator[QuotaSet]:
    lines: list[Line] | None = None
    for line in block.unread():
        if line.text.strip() == "{":
            lines = [line]
        elif lines and line.text:
            lines.append(line)
            if line.text.strip() == "}":
                if quota_set := _quota_set(lines):
                    block.take(*lines)
                    yield quota_set
                lines = None


def _quota_set(lines: list[Line]) -> QuotaSet | None:
    entries: list[tuple[str, list[str], Line]] = []
    for line in lines[1:-1]:
        if entries and entries[-1][1][-1].endswith("\\"):
            entries[-1][1].append(line.text.strip())
        elif entry := _QUOTA_SET.fullmatch(line.text):
            entries.append((entry[1], [entry[2]], line))
    values = {name: parts[0] for name, parts, _ in entries}
    if not {"name", "limit"} <= values.keys():
        return None
    limits = [
        (" ".join(part.rstrip("\\ ") for part in parts), line) for name, parts, line in entries if name == "limit"
    ]
    rules = (_quota_rule(values["name"], position, *limit) for position, limit in enumerate(limits, 1))
    enabled = values.get("enabled", "").upper() in ("TRUE", "1")
    return QuotaSet(line=lines[1], name=values["name"], enabled=enabled, rules=tuple(rules))


def _quota_rule(set_name: str, position: int, text: str, line: Line) -> QuotaRule:
    scope, _, limits = f" {text}".rpartition(" to ")
    named = re.match(r" name (\S+)", scope)
    name = f"{set_name}/{named[1] if named else position}"
    filters = quota_filters(scope[named.end() if named else 0 :])
    return QuotaRule(line=line, name=name, filters=filters, limits=split_settings(limits))
