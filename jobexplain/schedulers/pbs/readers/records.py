"""Reads the `name = value` records of `qstat -f` and `pbsnodes`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.schedulers.pbs.facts import NUMBER, job_number
from jobexplain.schedulers.pbs.readers.attributes import Attributes, job_of
from jobexplain.schedulers.pbs.readers.nodes import node_of
from jobexplain.text.block import Block, reader
from jobexplain.text.margins import is_other_output
from jobexplain.text.prose import is_prose

# `qstat -f -F json` has one attribute on a line too, and nests those with a dot in their name.
_ATTRIBUTE = re.compile(
    r"(?P<indent>\s*+)(?:(?P<name>[A-Za-z_][\w.-]*+) =(?: |$)|\"(?P<key>[\w.-]++)\": ?)(?P<value>.*)"
)
_JOB_HEADING = re.compile(
    rf"\s*+(?:Job I[dD]: *+(?P<plain>{NUMBER})(?P<server>\.\S++)?|\"(?P<json>{NUMBER})\.\S+\": ?\{{)"
)
_OTHER_HEADING = re.compile(r"\s*+(?:(?:Queue|Server|Resv ID): \S++|(?P<node>[A-Za-z][\w.\[\]-]*+))")
_OF_A_JOB = re.compile(r"job_state|exit_status|hold_types|resource_list\..*|resources_used\.(?:cput|walltime)")
_JOB_COMMENT = re.compile(r"Not Running|Can Never Run|Job run at|Job held|job held|Job Array")
_OF_A_NODE = {"np", "ntype", "pcpus", "mom", "resources_available.ncpus"}
_FULL_LINE = 70  # qstat breaks a value near column 80, in mid-word


@dataclass
class _Record:
    heading: Line | None = None
    lines: list[Line] = field(default_factory=list)
    parts: dict[str, tuple[list[str], Line]] = field(default_factory=dict)
    torque: bool | None = None


@reader("PBS records", "qstat", "pbsnodes", json=True)
def read_records(block: Block) -> Iterator[Fact]:
    for record in _records(block.unread()):
        attributes = {name: ("".join(parts).strip(), line) for name, (parts, line) in record.parts.items()}
        if attributes and (fact := _fact(record, attributes, block)):
            block.take(*record.lines, *filter(None, [record.heading]))
            yield fact


def _fact(record: _Record, attributes: Attributes, block: Block) -> Fact | None:
    heading = record.heading.text if record.heading else ""
    line = record.heading or record.lines[0]
    if job := _JOB_HEADING.fullmatch(heading):
        return job_of(line, job["plain"] or job["json"], attributes, torque=record.torque)
    if any(map(_OF_A_JOB.fullmatch, attributes)) or _JOB_COMMENT.match(attributes.get("comment", ("",))[0]):
        asked = [word for word in (block.command or "").split() if job_number(word)]
        return job_of(line, job_number(asked[0]) if len(asked) == 1 else None, attributes, torque=record.torque)
    node = _OTHER_HEADING.fullmatch(heading)
    is_node = block.program == "pbsnodes" or not _OF_A_NODE.isdisjoint(attributes)
    return (
        node_of(line, node["node"], attributes) if node and node["node"] and is_node and "state" in attributes else None
    )


def _records(lines: list[Line]) -> Iterator[_Record]:
    record, group = _Record(), ""
    last: tuple[list[str], int] | None = None  # the value that may go on, and its line's indent
    for index, line in enumerate(lines):
        text = line.text
        if _JOB_HEADING.fullmatch(text) or (last is None and _opens_other_record(lines, index)):
            yield record
            record, last = _Record(line), None
        elif attribute := _ATTRIBUTE.fullmatch(text):
            name, value = attribute["name"] or group + attribute["key"], attribute["value"]
            if attribute["key"] and value == "{":
                group = f"{name}." if record.heading else ""
                continue
            if name.lower() in record.parts:
                yield record
                record = _Record()
            last = (
                [value.rstrip(",").strip('"').replace("\\/", "/") if attribute["key"] else value],
                attribute.end("indent"),
            )
            _add(record, name, last[0], line)
        elif last and (rest := _rest_of_value(text, lines[index - 1].text, last[1])):
            last[0].append(rest)
            record.lines.append(line)
        else:
            last, group = None, "" if text.strip().startswith("}") else group
    yield record


def _add(record: _Record, name: str, parts: list[str], line: Line) -> None:
    record.parts[name.lower()] = parts, line
    record.lines.append(line)
    if name in ("exit_status", "Exit_status"):
        record.torque = name == "exit_status"


def _opens_other_record(lines: list[Line], index: int) -> bool:
    following = lines[index + 1].text if index + 1 < len(lines) else ""
    return " = " in following and bool(_OTHER_HEADING.fullmatch(lines[index].text))


def _rest_of_value(text: str, before: str, indent: int) -> str | None:
    """qstat goes on after a tab. A mail program, or a web page that drops the tab, goes on at the margin."""
    rest = text.lstrip()
    if not rest or rest.startswith("}"):
        return None
    if len(text) - len(rest) > indent:
        return text[8:] if text[8:9] == " " and text[9:10] != " " else rest
    if len(before) + len(rest.split(maxsplit=1)[0]) < _FULL_LINE or is_other_output(text):
        return None
    if is_prose(text) and rest[0].isupper():
        return None
    return rest if len(before) > _FULL_LINE + 2 else f" {rest}"
