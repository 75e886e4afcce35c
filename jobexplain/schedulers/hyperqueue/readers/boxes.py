"""The bordered tables of `hq`, whose cells may run over several lines."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from jobexplain.model.capture import Line
from jobexplain.text.block import Block

_PLAIN = str.maketrans("│┃║─━═┌┬┐├┼┤└┴┘╭╮╰╯╞╪╡", "|||---" + "+" * 16)
_RULER = re.compile(r"[+|](?=[-:+| ]*-)[-:+| ]{3,}+")
_MOST_WRAPS = 6


@dataclass
class Entry:
    """One row of a list, or one record: the lines of each cell, by the lower-case name of its column or row."""

    line: Line
    cells: dict[str, list[str]] = field(default_factory=dict)
    lines: dict[str, Line] = field(default_factory=dict)

    def __contains__(self, name: str) -> bool:
        return name in self.cells

    def add(self, name: str, text: str, line: Line) -> None:
        self.cells.setdefault(name, []).extend([text] if text else [])
        self.lines.setdefault(name, line)

    def all(self, name: str) -> list[str]:
        return self.cells.get(name, [])

    def text(self, *names: str) -> str | None:
        """The first line of the first of these cells that is not empty."""
        return next((self.cells[name][0] for name in names if self.cells.get(name)), None)

    def at(self, **names: str) -> dict[str, Line]:
        """The lines of cells, under the names of the fields that they fill."""
        return {known_as: self.lines[name] for known_as, name in names.items() if name in self.lines}


@dataclass
class Box:
    rows: list[tuple[Line, list[str]]] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    closed: bool = False  # it has its bottom border

    @property
    def header(self) -> list[str]:
        return [name.lower() for name in self.rows[0][1]]

    def entries(self) -> list[Entry]:
        """As a list under a header. A row with no first cell continues the one above."""
        entries: list[Entry] = []
        header = self.header
        for line, cells in self.rows[1:]:
            if cells[0] or not entries:
                entries.append(Entry(line))
            for name, text in zip(header, cells, strict=True):
                entries[-1].add(name, text, line)
        return entries

    def record(self) -> Entry:
        """As names on the left and values on the right."""
        entry, name = Entry(self.rows[0][0]), ""
        for line, cells in self.rows:
            name = cells[0].lower() or name
            entry.add(name, cells[-1], line)
        return entry


def boxes_in(block: Block) -> Iterator[Box]:
    box, corners, rulers = Box(), list[int](), 0
    for lines, text in _unwrapped(block):
        ruled = bool(_RULER.fullmatch(text))
        cells = _cut(text, corners) if not ruled and text[0] == text[-1] == "|" else []
        fits = rulers == 0 if ruled else bool(box.rows) and len(cells) == len(box.rows[0][1])
        if box.rows and not fits:
            yield box
            box = Box()
        if ruled:
            corners = [index for index, mark in enumerate(text) if mark in "+|"]
        elif cells:
            box.rows.append((lines[0], cells))
        rulers, box.closed = (rulers + 1 if ruled else 0), ruled
        box.lines += lines if ruled or cells else []
    if box.rows:
        yield box


def _unwrapped(block: Block) -> Iterator[tuple[list[Line], str]]:
    """Lines with plain borders. One that opens with a border goes on until the border closes."""
    lines = [line for line in block.unread() if line.text]
    index = 0
    while index < len(lines):
        parts = lines[index : index + 1]
        if parts[0].text.lstrip()[:1].translate(_PLAIN) in ("|", "+"):
            ahead = lines[index : index + _MOST_WRAPS]
            count = next((n for n, line in enumerate(ahead, 1) if line.text[-1].translate(_PLAIN) in "|+"), 1)
            parts = ahead[:count]
        index += len(parts)
        yield parts, "".join(part.text for part in parts).strip().translate(_PLAIN)


def _cut(text: str, corners: list[int]) -> list[str]:
    """At the border's corners while the row is aligned with them, since a name or an error may hold a bar."""
    if len(corners) > 1 and len(text) == corners[-1] + 1 and all(text[corner] == "|" for corner in corners):
        return [text[left + 1 : right].strip() for left, right in itertools.pairwise(corners)]
    return [cell.strip() for cell in text[1:-1].split("|")]
