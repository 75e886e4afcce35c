"""Finds tables in a block, whether or not they kept their header, their alignment and their line breaks."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from jobexplain.model.capture import Line
from jobexplain.text.block import Block
from jobexplain.text.layout import Layout
from jobexplain.text.prose import is_prose

_RULER = re.compile(r"[\s|+:]*+[-=_─]{3}[-=_─\s|+:]*+")
_LONGEST_HEADER = 4000
_MOST_WRAPS = 4
_NARROWEST_WRAP = 60


class Row(Struct, gc=False):
    layout: Layout  # the same object for all rows of one table
    line: Line  # with its wrapped parts joined
    cells: dict[str, str | None]  # by column name in upper case; an empty cell is "" or None


@dataclass(frozen=True)
class TableFormat:
    """A family of tables, such as all that ps can print."""

    columns: Mapping[str, str]  # a pattern for each known column name, in upper case
    recognises: Callable[[Sequence[str]], bool]  # whether a header with these names is ours
    headerless: Sequence[Sequence[str]] = ()  # usual column sets, to try by shape
    optional: Collection[str] = ()  # the few columns whose cell may be blank in a table with no ruler

    def rows(self, block: Block, expected: Sequence[Sequence[str]] = ()) -> Iterator[Row]:
        """Yield and take the rows. `expected` holds the column sets that the block's command implies."""
        return _Scan(self, block, [*expected, *self.headerless]).rows()

    def layout_of(self, header: Line) -> Layout | None:
        text = header.text.strip()
        if len(text) > _LONGEST_HEADER or not self._any_name.search(text.upper()):
            return None
        delimiter = next((mark for mark in "|;," if text.count(mark) > max(text.count(" ") * (mark != "|"), 0)), None)
        if delimiter:
            words = [word.strip() for word in text.strip(delimiter).upper().split(delimiter)]
        else:
            words = self._words.findall(text.upper())
        names = self._numbered([self._full_name(word) for word in words])
        if not self._mostly_known(names) or not self.recognises(names):
            return None
        boxed = delimiter is not None and text.startswith(delimiter)
        return Layout(names, self.columns, self.optional, header, delimiter, boxed)

    def continues_header(self, text: str) -> bool:
        words = self._words.findall(text.upper()) if len(text) < _LONGEST_HEADER else []
        return bool(words) and all(word in self.columns for word in words)

    def _mostly_known(self, names: list[str]) -> bool:
        known = sum(name in self.columns for name in names)
        return known >= 2 and known >= len(names) * 0.4 and not any(name[:1].isdigit() for name in names)

    def _numbered(self, names: list[str]) -> list[str]:
        """A format that knows `NAME#2` tells a second column of one name from the first."""
        return [
            f"{name}#2" if f"{name}#2" in self.columns and name in names[:index] else name
            for index, name in enumerate(names)
        ]

    def _full_name(self, word: str) -> str:
        """A narrow column cuts its own name short."""
        if word in self.columns or len(word) < 4:
            return word
        return min((name for name in self.columns if name.startswith(word)), key=len, default=word)

    @cached_property
    def _words(self) -> re.Pattern[str]:
        phrases = sorted((name for name in self.columns if " " in name), key=len, reverse=True)
        return re.compile("|".join([*(rf"{re.escape(phrase)}(?!\S)" for phrase in phrases), r"\S+"]))

    @cached_property
    def _any_name(self) -> re.Pattern[str]:
        return re.compile(rf"(?<![^\s|;,])(?:{'|'.join(map(re.escape, self.columns))})(?![^\s|;,])")


class _Scan:
    """One pass over a block's unread lines."""

    def __init__(self, table_format: TableFormat, block: Block, headerless: Sequence[Sequence[str]]) -> None:
        self.format = table_format
        self.block = block
        self.lines = block.unread()
        self.position = 0
        self.layout: Layout | None = None
        self.candidates = [Layout(names, table_format.columns, table_format.optional) for names in headerless]

    def rows(self) -> Iterator[Row]:
        while self.position < len(self.lines):
            if not self.lines[self.position].text:
                self.position += 1
            elif self.layout and self.layout.header and _RULER.fullmatch(self.lines[self.position].text):
                self._ruler(self.layout)
            elif row := self._next_row():
                yield row

    def _next_row(self) -> Row | None:
        layout = self.layout
        # A delimited header would pass for a row.
        if layout and not layout.delimiter and (row := self._row(layout)):
            return row
        if self._header():
            return None
        if layout and layout.delimiter and (row := self._row(layout)):
            return row
        for candidate in self.candidates:
            if candidate is not layout and (row := self._row(candidate, known=False)):
                self.layout = candidate
                return row
        if layout and not (layout.distinctive or layout.delimiter):
            self.layout = None  # a loose layout would take later prose for rows
        self.position += 1
        return None

    def _header(self) -> bool:
        line = self.lines[self.position]
        count = 1
        while not self.block.live and count < _MOST_WRAPS and self.format.continues_header(self._text(count)):
            count += 1
        if self._text(count - 1).split() == line.text.split():  # repeated, not wrapped
            count = 1
        joined = Line(line.capture, line.number, " ".join(self._text(offset) for offset in range(count)))
        if not (layout := self.format.layout_of(joined)):
            return False
        self.layout = layout
        self._advance(count)
        return True

    def _ruler(self, layout: Layout) -> None:
        spans = [dashes.span() for dashes in re.finditer(r"\S+", self._text(0))]
        if len(spans) == len(layout.names):
            layout.spans = spans
        self._advance(1)

    def _row(self, layout: Layout, known: bool = True) -> Row | None:
        line = self.lines[self.position]
        text, count = line.text, 1
        cells = layout.cut(text)
        while cells is None:
            if count >= (_MOST_WRAPS if known else 2) or not self._wraps(layout, count, strictly=not known):
                return None
            text, count = self._join(text, count), count + 1
            cells = layout.cut(text)
        if layout.open_ended and not layout.delimiter and (tail := self._tail(layout, count)):
            text, count = "".join([text, *tail]), count + len(tail)
            cells = layout.cut(text) or cells
        self._advance(count)
        whole = line if count == 1 else Line(line.capture, line.number, text)
        return Row(layout, whole, dict(zip(layout.names, cells, strict=True)))

    def _tail(self, layout: Layout, count: int) -> list[str]:
        """The lines onto which a whole row's last cell runs."""
        parts: list[str] = []
        while self._wraps(layout, count) and self._was_full(count) and not self._starts_row(layout, count):
            parts.append(self._join("", count))
            count += 1
        return parts

    def _wraps(self, layout: Layout, offset: int, strictly: bool = False) -> bool:
        """Whether the line at `offset` may be the rest of the line before it."""
        text = self._text(offset)
        if self.block.live or not text or (strictly and not self._was_full(offset)):
            return False
        line = self.lines[self.position + offset]
        if layout.cut(text) is not None or is_prose(text) or is_prose(self._text(0)) or _RULER.fullmatch(text):
            return False
        return self.format.layout_of(line) is None

    def _was_full(self, offset: int) -> bool:
        """Whether the first word at `offset` would have run past a usual margin on the line before."""
        before, text = self._text(offset - 1), self._text(offset)
        return len(before) + len(text.split(maxsplit=1)[0]) >= _NARROWEST_WRAP or len(before.split()) >= 5

    def _starts_row(self, layout: Layout, offset: int) -> bool:
        """Whether a new row, itself wrapped or of another layout, begins at `offset`."""
        text = self._text(offset)
        if any(other.cut(text) for other in self.candidates):
            return True
        for following in range(offset + 1, offset + _MOST_WRAPS):
            if not self._text(following) or layout.cut(self._text(following)):
                break
            text = self._join(text, following)
            if layout.cut(text):
                return True
        return False

    def _join(self, text: str, offset: int) -> str:
        """A terminal breaks at its width, in mid-word; a mail program breaks at a space."""
        in_word = len(self._text(offset - 1)) == self._terminal_width
        return text + self._text(offset) if in_word else f"{text} {self._text(offset).lstrip()}"

    @cached_property
    def _terminal_width(self) -> int | None:
        widths = [len(line.text) for line in self.lines if not is_prose(line.text)]
        widest = max(widths, default=0)
        return widest if widest >= 80 and (widest == 80 or widths.count(widest) > 1) else None

    def _text(self, offset: int) -> str:
        index = self.position + offset
        return self.lines[index].text if index < len(self.lines) else ""

    def _advance(self, count: int) -> None:
        self.block.take(*self.lines[self.position : self.position + count])
        self.position += count
