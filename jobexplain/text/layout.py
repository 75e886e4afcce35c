"""One table's columns, and how a line is cut into its cells."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from jobexplain.model.capture import Line
from jobexplain.text.prose import is_prose

# Patterns for a column's cells. A pattern of one's own must have no capturing group.
WORD = r"\S++"
INTEGER = r"-?\d++"
DECIMAL = r"-?\d++(?:[.,]\d++)?"
TEXT = r"\S++(?: ++\S++){0,11}?"  # may hold spaces; in the last column it takes the rest of the line

_OPENING_CELLS = 3
_TAB = 8


class Layout:
    """Cells are found by their delimiter, by the ruler under the header, by tab stops, or else by their shape alone."""

    def __init__(
        self,
        names: Sequence[str],
        patterns: Mapping[str, str],
        optional: Collection[str] = (),
        header: Line | None = None,
        delimiter: str | None = None,
        boxed: bool = False,
    ) -> None:
        self.names = tuple(names)
        self.header = header
        self.delimiter = delimiter
        self.boxed = boxed
        self.spans: list[tuple[int, int]] | None = None
        self._patterns = [patterns.get(name, WORD) for name in names]
        self._optional = optional
        self.open_ended = self._patterns[-1] == TEXT
        self.distinctive = sum(pattern not in (WORD, TEXT) for pattern in self._patterns) >= 3

    def cut(self, text: str) -> Sequence[str | None] | None:
        if self.delimiter:
            return self._cut_at_delimiters(text, self.delimiter)
        if self.spans and (cells := self._cut_at_ruler(text, self.spans)):
            return cells
        if self._is_tabbed and (cells := self._cut_at_tabs(text)):
            return cells
        match = self.shape.match(text) or (self._shape_with_remark and self._shape_with_remark.match(text))
        return match.groups() if match else None

    @cached_property
    def shape(self) -> re.Pattern[str]:
        """Group N matches column N, from 1."""
        return re.compile("".join(self._cells) + r"\s*+$")

    @cached_property
    def opening(self) -> re.Pattern[str]:
        """How a row begins, even one whose rest was wrapped onto the next line."""
        if self.delimiter:
            return re.compile(rf"[^{self.delimiter}]++[{self.delimiter}]")
        return re.compile("".join(self._cells[: min(_OPENING_CELLS, len(self.names) - 1)]))

    @cached_property
    def _shape_with_remark(self) -> re.Pattern[str] | None:
        """With no last column to take it, what follows is a remark or a column that the header does not name."""
        return re.compile("".join(self._cells)) if self.distinctive and not self.open_ended else None

    @cached_property
    def _cells(self) -> list[str]:
        patterns = [*self._patterns[:-1], ".++"] if self.open_ended else self._patterns
        cells = [rf"\s*+({pattern})(?!\S)" for pattern in patterns]
        return [
            f"(?:{cell})?" if name in self._optional else cell for name, cell in zip(self.names, cells, strict=True)
        ]

    def _cut_at_delimiters(self, text: str, delimiter: str) -> list[str] | None:
        cells = (text.strip().removeprefix(delimiter).removesuffix(delimiter) if self.boxed else text).split(delimiter)
        surplus = len(cells) - len(self.names)
        if surplus > 0 and not cells[-1].strip():  # as `sacct -p` ends its lines
            cells.pop()
            surplus -= 1
        if surplus > 0 and TEXT in self._patterns:  # free text may hold the delimiter
            start = len(self.names) - 1 if self.open_ended else self._patterns.index(TEXT)
            cells[start : start + surplus + 1] = [delimiter.join(cells[start : start + surplus + 1])]
        cells = [cell.strip(' "' if '"' in delimiter else None) for cell in cells]
        if len(cells) != len(self.names):
            return None
        if self.header is None:
            needed = zip(self.names, cells, self._strict, strict=True)
            whole = all(cell or not pattern or name in self._optional for name, cell, pattern in needed)
            return cells if whole and self._fit(cells, text) else None
        # Sentences hold commas and semicolons too, so there the cells must prove themselves.
        return cells if delimiter == "|" or self._fit(cells, text) else None

    def _cut_at_ruler(self, text: str, spans: list[tuple[int, int]]) -> list[str] | None:
        if any(text[start - 1 : start].strip() for start, _ in spans[1:]):
            return None
        cells = [text[start:end].strip() for start, end in spans[:-1]] + [text[spans[-1][0] :].strip()]
        return cells if cells[0] and any(cells[1:]) and self._fit(cells, text) else None

    @cached_property
    def _is_tabbed(self) -> bool:
        names = _at_tab_stops(self.header.text) if self.header else []
        return len(names) == len(self.names) > 2 and all(names)

    def _cut_at_tabs(self, text: str) -> list[str] | None:
        """Only for a row with empty cells, whose shape may not tell which they are."""
        cells = _at_tab_stops(text)
        fits = len(cells) == len(self.names) and cells[0] and not all(cells) and self._fit(cells, text)
        return cells if fits else None

    def _fit(self, cells: list[str], text: str) -> bool:
        checked = [(cell, pattern) for cell, pattern in zip(cells, self._strict, strict=True) if cell and pattern]
        return all(pattern.fullmatch(cell) for cell, pattern in checked) if checked else not is_prose(text)

    @cached_property
    def _strict(self) -> list[re.Pattern[str] | None]:
        return [None if pattern in (WORD, TEXT) else re.compile(pattern) for pattern in self._patterns]


def _at_tab_stops(text: str) -> list[str]:
    """The cells of a line whose tabs have become spaces."""

    def tabs(gap: re.Match[str]) -> str:
        return gap[0] if gap.end() % _TAB else "\t" * (gap.end() // _TAB - gap.start() // _TAB)

    return re.sub(" ++", tabs, text).split("\t")
