"""The `Key=Value` records of `scontrol show`: whole, on one line, wrapped, or in fragments."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from jobexplain.model.capture import Line
from jobexplain.text.block import Block

_KEY = re.compile(r"(?<!\S)([A-Z][\w:/]{1,40}+)=")
_NOTHING = {"(null)", "N/A", "n/a", "None", "Unknown"}
_HEADS = {"JobId", "NodeName", "PartitionName", "ReservationName", "LicenseName", "ClusterName", "StepId"}
_MOST_TEXT_LINES = 30


@dataclass
class Record:
    lines: list[Line] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)  # a key's first value, since free text comes later
    places: dict[str, Line] = field(default_factory=dict)

    def get(self, *keys: str) -> str | None:
        """The first of these keys that has a value. Empty when they are there but say nothing, None when absent."""
        found = None
        for key in keys:
            if (value := self.values.get(key)) is not None:
                found = "" if value in _NOTHING else value
                if found:
                    break
        return found

    def lines_of(self, keys: Mapping[str, str]) -> dict[str, Line]:
        """For `Fact.field_lines`, from the field that each key fills."""
        return {name: self.places[key] for key, name in keys.items() if key in self.places}


@dataclass(frozen=True)
class RecordFormat:
    head: str  # the key that opens a record
    marks: Collection[str]  # keys that only this kind of record has; it needs one
    free_text: Mapping[str, re.Pattern[str]] = field(default_factory=dict)  # for such a key, what comes after its value
    inner_heads: Collection[str] = ()  # keys that open other records, but are a field in this one

    def records(self, block: Block) -> Iterator[Record]:
        """Yield the records, and take their lines."""
        lines = block.unread()
        text = "\n".join(line.text for line in lines)
        if not any(f"{mark}=" in text for mark in self.marks):  # else every format would parse every other's records
            return
        for record in self._candidates(lines):
            first = next(iter(record.values))
            if (first == self.head or first not in _HEADS) and any(mark in record.values for mark in self.marks):
                block.take(*record.lines)
                yield record

    def _candidates(self, lines: list[Line]) -> Iterator[Record]:
        record, position = Record(), 0
        while position < len(lines):
            line = lines[position]
            after_gap = not lines[position - 1].text
            position += 1
            text = line.text.lstrip()
            opening = _KEY.match(text)
            if record.lines and text and (not opening or self._opens_another(record, opening[1], line, after_gap)):
                if not opening and _runs_on(lines, position):
                    record.lines.append(line)
                    continue
                yield record
                record = Record()
            if opening:
                record.lines.append(line)
                if (ending := self._read(record, line, text)) and (rest := _text_lines(lines, position, ending)):
                    record.lines += rest
                    position += len(rest)
        if record.lines:
            yield record

    def _opens_another(self, record: Record, key: str, line: Line, after_gap: bool) -> bool:
        indented = line.text[0] == " "
        inner = key in self.inner_heads and indented and self.head in record.values
        return (key in _HEADS and not inner) or (after_gap and not indented)

    def _read(self, record: Record, line: Line, text: str) -> re.Pattern[str] | None:
        """Add a line's fields. If it ends in free text, give what is to come after that."""
        found = _KEY.match(text)
        while found:
            key, ending = found[1], self.free_text.get(found[1])
            end = (ending or _KEY).search(text, found.end())
            if key not in record.values:
                value = text[found.end() : end.start() if end else None].strip()
                record.values[key] = value if ending else value.partition("  ")[0]
                record.places[key] = line
            if ending and not end:
                return ending
            found = end and _KEY.search(text, end.start())
        return None


def before(*keys: str) -> re.Pattern[str]:
    """Free text ends where one of these patterns for a key begins."""
    return re.compile(rf"(?<!\S)(?:{'|'.join(keys)})=")


def _text_lines(lines: list[Line], position: int, ending: re.Pattern[str]) -> list[Line]:
    """The further lines of free text that holds line breaks. Slurm indents its own lines, but not these."""
    following = lines[position : position + _MOST_TEXT_LINES]
    for count, line in enumerate(following):
        if ending.match(line.text.lstrip()):
            return following[:count] if line.text[0] == " " and following[0].text[:3] != "   " else []
        if line.text.startswith("JobId=") and " JobName=" in line.text:
            break
    return []


def _runs_on(lines: list[Line], position: int) -> bool:
    """Whether the line before `position` is a wrapped part or an elision, and the record goes on after it."""
    following = _KEY.match(lines[position].text.lstrip()) if position < len(lines) else None
    return following is not None and following[1] not in _HEADS and len(lines[position - 1].text.split()) < 9
