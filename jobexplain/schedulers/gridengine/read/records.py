"""Cuts `name value` lines into records, as `qstat -j`, qacct and qconf print them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from jobexplain.model.capture import Line
from jobexplain.text.block import Block
from jobexplain.text.prose import is_prose

_RULER = re.compile(r"\s*+={20,}")
_MOST_WRAPS = 6
_WIDEST_MAIL = 80

Entry = tuple[str, str]  # a name and its value


@dataclass
class Record:
    values: dict[str, str] = field(default_factory=dict)
    lines: dict[str, Line] = field(default_factory=dict)
    span: list[Line] = field(default_factory=list)  # with rulers and the ends of wrapped lines

    @property
    def line(self) -> Line:
        return next(iter(self.lines.values()))

    def lines_of(self, **names: str) -> dict[str, Line]:
        return {field: self.lines[name] for field, name in names.items() if name in self.lines}


def records(block: Block, entry_in: Callable[[str], Entry | None], opens: Callable[[str], bool]) -> Iterator[Record]:
    """A ruler, an opening name or a repeated one starts the next record. The caller takes those that are its own."""
    record = Record()
    between: list[Line] = []
    for line in block.unread():
        entry = entry_in(line.text)
        if not entry:
            between.append(line)
            continue
        name, value = entry
        rulers = [other for other in between if _RULER.fullmatch(other.text)]
        if record.values and (rulers or opens(name) or name in record.values):
            yield _continued(record, between, to_next_entry=False)
            record = Record()
        elif record.values:
            _continued(record, between, to_next_entry=True)
        record.values[name], record.lines[name] = value.strip(), line
        record.span += [*rulers[-1:], line]
        between = []
    if record.values:
        yield _continued(record, between, to_next_entry=False)


def _continued(record: Record, between: list[Line], to_next_entry: bool) -> Record:
    """Add to the last value the lines that follow a backslash, or that a narrow window wrapped."""
    name = next(reversed(record.values))
    wrapped = to_next_entry and len(between) <= _MOST_WRAPS and all(line.text for line in between)
    parts = [record.values[name]]
    for line in between:
        if not (parts[-1].endswith("\\") or wrapped or _goes_on(name, record.span[-1].text, line.text)):
            break
        parts.append(line.text.strip())
        record.span.append(line)
    record.values[name] = " ".join(part.rstrip("\\ ") for part in parts)
    return record


def _goes_on(name: str, before: str, text: str) -> bool:
    """An error is long and often the last entry, so no entry after it shows that it was wrapped."""
    words = text.split()
    is_full = bool(words) and len(before) <= _WIDEST_MAIL < len(before) + len(words[0]) + 12
    return name.startswith("error reason") and is_full and not (words[0][0].isupper() and is_prose(text))
