"""Finds tables in a block, whether or not they kept their header, their alignment and their line breaks."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from jobexplain.model.capture import Line
from jobexplain.text.block import Block
from jobexplain.text.layout import Layout
from jobexplain.text.margins import NARROWEST_MARGIN, Margins, is_other_output
from jobexplain.text.prose import is_prose

_RULER = re.compile(r"[\s|+:]*+[-=_─]{3}[-=_─\s|+:]*+")
_DELIMITERS = ('","', '";"', "|", ";", ",")
_TITLE = re.compile(r"\s*+(?:[A-Z%][^\d=]*+)?")
_ONLY_DASHES = re.compile(r"\s*+\S++(?>(?: ++-){4,})")  # fits any columns, so it tells of none
_FIGURE = re.compile(r"\d")
_OPENS_WITH_NUMBER = re.compile(r"\d++(?!: )")  # and not with the label of `srun --label`
_LONGEST_HEADER = 4000
_MOST_WRAPS = 4
_LONGEST_TAIL = 200
_LONGEST_UNBROKEN = 20_000
_MOST_VAIN_SEARCHES = 50  # each tries every layout at every word


class Row(Struct, gc=False):
    layout: Layout  # the same object for all rows of one table
    line: Line  # with its wrapped parts joined
    cells: dict[str, str | None]  # by column name in upper case; an empty cell is "" or None
    seams: tuple[int, ...] = ()  # where in the line its parts were joined; the spacing there is lost


@dataclass(frozen=True)
class Strays:
    """How to find a row in a line that fits no columns as it stands."""

    telltale: re.Pattern[str]  # found in most rows, and in little else
    rows_within: Callable[[str], Iterator[str]]  # what the row may have been, the least changed first
    header_within: Callable[[str], str]


@dataclass(frozen=True)
class TableFormat:
    """A family of tables, such as all that ps can print."""

    columns: Mapping[str, str]  # a pattern for each known column name, in upper case
    recognises: Callable[[Sequence[str]], bool]  # whether a header with these names is ours
    headerless: Sequence[Sequence[str]] = ()  # usual column sets, to try by shape
    optional: Collection[str] = ()  # the few columns whose cell may be blank in a table with no ruler
    bare_delimiters: Sequence[str] = ()  # with which the command also prints rows that have no header
    unfinished: tuple[str, ...] = ()  # endings with which no row ends, so that the next line is its rest
    strays: Strays | None = None

    def rows(self, block: Block, expected: Sequence[Sequence[str]] = ()) -> Iterator[Row]:
        """Yield and take the rows. `expected` holds the column sets that the block's command implies."""
        return _Scan(self, block, [*self._layouts(expected), *self._usual_layouts]).rows()

    def layout_of(self, header: Line) -> Layout | None:
        text = header.text.strip()
        if not self.names_a_column(text):
            return None
        delimiter = next((mark for mark in _DELIMITERS if text.count(mark) > text.count(" ") * (mark != "|")), None)
        if delimiter:
            words = [word.strip() for word in text.strip(delimiter).upper().split(delimiter)]
        else:
            words = self._words.findall(text.upper())
        names = self._numbered([self._full_name(word) for word in words])
        is_command_line = any(" -" in name for name in names)  # `ps -o pid,user,time`
        if is_command_line or not self._mostly_known(names) or not self.recognises(names):
            return None
        if sum(name in self.columns for name in names) < 0.75 * len(names) and is_prose(text):
            return None
        boxed = delimiter is not None and text.startswith(delimiter)
        return Layout(names, self.columns, self.optional, header, delimiter, boxed)

    def names_a_column(self, text: str) -> bool:
        """A quick test for a header. A sentence too may name a column, but in few of its words."""
        if len(text) > _LONGEST_HEADER or self._first_words.isdisjoint(words := _words_in(text)):
            return False
        return sum(word in self._first_words or word in self._by_start for word in words) >= 0.25 * len(words)

    def extends(self, header: str, joined: str) -> bool:
        """Whether `joined` is the start of a header with more of its names, and not a line before a header."""
        if len(joined) > _LONGEST_HEADER:
            return False
        start, whole = ([*map(self._full_name, self._words.findall(text.upper()))] for text in (header, joined))
        rest = whole[len(start) - (start[-1] != whole[len(start) - 1]) :] if len(whole) >= len(start) else []
        more = sum(name in self.columns for name in rest) > 0.6 * len(rest) and rest[0] != start[0]
        return more and self._mostly_known(start) and not is_prose(header) and not any(map(_FIGURE.match, rest))

    def _layouts(self, column_sets: Sequence[Sequence[str]]) -> list[Layout]:
        return [
            Layout(names, self.columns, self.optional, delimiter=delimiter)
            for delimiter in (None, *self.bare_delimiters)
            for names in column_sets
        ]

    @cached_property
    def _usual_layouts(self) -> list[Layout]:
        """Shared by all blocks, so that their patterns are compiled once."""
        return self._layouts(self.headerless)

    def _mostly_known(self, names: list[str]) -> bool:
        known = sum(name in self.columns for name in names)
        return known >= 2 and known >= len(names) * 0.4 and not any(map(_FIGURE.match, names))

    def _numbered(self, names: list[str]) -> list[str]:
        """A format that knows `NAME#2` tells a second column of one name from the first."""
        return [
            f"{name}#2" if f"{name}#2" in self.columns and name in names[:index] else name
            for index, name in enumerate(names)
        ]

    def _full_name(self, word: str) -> str:
        """A narrow column cuts its own name short."""
        return self._by_start.get(word, word)

    @cached_property
    def _by_start(self) -> dict[str, str]:
        longest_first = sorted(self.columns, key=len)[::-1]
        return {name[:end]: name for name in longest_first for end in range(4, len(name) + 1)}

    @cached_property
    def _words(self) -> re.Pattern[str]:
        phrases = sorted((name for name in self.columns if " " in name), key=len, reverse=True)
        return re.compile("|".join([*(rf"{re.escape(phrase)}(?!\S)" for phrase in phrases), r"\S+"]))

    @cached_property
    def _first_words(self) -> frozenset[str]:
        return frozenset(name.split()[0] for name in self.columns)


def _words_in(text: str) -> list[str]:
    return text.upper().replace("|", " ").replace(";", " ").replace(",", " ").replace('"', " ").split()


def _opens_bracket(text: str) -> bool:
    return text.rfind("(") > text.rfind(")")


class _Scan:
    """One pass over a block's unread lines. Offsets count from the line at `position`."""

    def __init__(self, table_format: TableFormat, block: Block, candidates: list[Layout]) -> None:
        self.format = table_format
        self.block = block
        self.lines = block.unread()
        self.margins = Margins(self.lines)
        self.position = 0
        self.layout: Layout | None = None
        self.unbroken = False  # the line before belongs to the table
        self.candidates = candidates
        self.strays = None if block.live else table_format.strays
        self.vain_searches = 0

    @cached_property
    def any_opening(self) -> re.Pattern[str]:
        return re.compile("|".join(dict.fromkeys(other.opening.pattern for other in self.candidates)))

    def rows(self) -> Iterator[Row]:
        while self.position < len(self.lines):
            text = self.lines[self.position].text
            if not text:
                self._skip()
            elif self.unbroken and self.layout and _RULER.fullmatch(text):
                self._ruler(self.layout)
            elif row := self._next_row(text):
                yield row
                if row.layout.distinctive and not row.layout.delimiter:
                    yield from self._plain_rows(row.layout)

    def _plain_rows(self, layout: Layout) -> Iterator[Row]:
        """The quick way through a long table: a row that another row follows is whole."""
        start, names, cut = self.position, layout.names, layout.cut
        cells = cut(self._text(0))
        while cells and (following := cut(self._text(1))):
            yield Row(layout, self.lines[self.position], dict(zip(names, cells, strict=False)))
            self.position += 1
            cells = following
        self.block.take(*self.lines[start : self.position])

    def _next_row(self, text: str) -> Row | None:
        layout = self.layout
        loose = layout is not None and (layout.delimiter is not None or not layout.distinctive)
        if layout and not loose and (row := self._row(layout)):
            return row
        if self._header():  # before the rows of a loose layout, for one of which it would pass
            return None
        if layout and loose:
            if self._leaves(layout, text):
                self.layout = None
            elif row := self._row(layout):
                return row
        if self.candidates and self.any_opening.match(text) and not _ONLY_DASHES.fullmatch(text):
            for candidate in self.candidates:
                if candidate is not layout and (row := self._row(candidate, known=False)):
                    self.layout = candidate
                    return row
        if self.strays and (self.unbroken or self._is_stray(text)) and (row := self._stray_row(self.strays, text)):
            return row
        if layout and loose and not layout.delimiter:
            self.layout = None
        self._skip()
        return None

    def _is_stray(self, text: str) -> bool:
        return self.strays is not None and ":" in text and bool(self.strays.telltale.search(text))

    def _stray_row(self, strays: Strays, text: str) -> Row | None:
        by_shape = self._is_stray(text)
        for inner in strays.rows_within(text):
            layouts = (self.layout, *(self.candidates if by_shape and self.any_opening.match(inner) else ()))
            if layout := next((one for one in layouts if one and one.distinctive and one.cut(inner)), None):
                self.lines[self.position] = self.lines[self.position].with_text(inner)
                self.layout = layout
                return self._row(layout)
        self.vain_searches += 1
        self.strays = strays if self.vain_searches < _MOST_VAIN_SEARCHES else None
        return None

    def _leaves(self, layout: Layout, text: str) -> bool:
        """Whether a line is a sentence or another table's header, which a loose layout would take for a row."""
        if self.block.live:
            return False
        if layout.delimiter:
            names = text.split(layout.delimiter)
            wider = len(names) > len(layout.names) + 1 + layout.boxed
            return wider and all(_TITLE.fullmatch(name) for name in names)
        return (text.isupper() and bool(_TITLE.fullmatch(text))) or (not self.unbroken and is_prose(text))

    def _header(self) -> bool:
        line = self.lines[self.position]
        # A row may hold words that name columns, as squeue's `Priority` does, and trying it for a header is slow.
        if (self.unbroken and _OPENS_WITH_NUMBER.match(line.text)) or not self.format.names_a_column(line.text):
            return False
        text, count = self.strays.header_within(line.text) if self.strays else line.text, 1
        while not self.block.live and count < _MOST_WRAPS and self._text(count):
            longer = next((joined for joined in self._joins(text, count) if self.format.extends(text, joined)), None)
            if not longer:
                break
            text, count = longer, count + 1
        if not (layout := self.format.layout_of(Line(line.capture, line.number, text))):
            return False
        self.layout = layout
        self._take(count)
        return True

    def _ruler(self, layout: Layout) -> None:
        spans = [dashes.span() for dashes in re.finditer(r"\S+", self._text(0))]
        if len(spans) == len(layout.names) and layout.header:
            layout.spans = spans
        self._take(1)

    def _part_rows(self, layout: Layout, last_cell: str) -> None:
        """Where line breaks were lost, a row's last cell holds the rows after it. They get a line of their own."""
        line = self.lines[self.position]
        for gap in re.finditer(" ++", last_cell):
            if layout.cut(rest := last_cell[gap.end() :]):
                parts = [line.with_text(line.text.removesuffix(rest).rstrip()), line.with_text(rest)]
                self.lines[self.position : self.position + 1] = parts
                return

    def _row(self, layout: Layout, known: bool = True) -> Row | None:
        cells = layout.cut(self._text(0))
        if cells and layout.distinctive and len(last := cells[-1] or "") < _LONGEST_UNBROKEN and self._is_stray(last):
            self._part_rows(layout, last)
            cells = layout.cut(self._text(0))
        line = self.lines[self.position]
        text, count = line.text, 1
        if cells is None:
            if not (wrapped := self._wrapped_row(layout, 0, known)):
                return None
            text, count = wrapped
        while not (layout.delimiter or self.block.live) and self._runs_on(layout, text, count):
            text, count = self._joins(text, count)[0], count + 1
        seams: tuple[int, ...] = ()
        if count > 1:
            line, cells = Line(line.capture, line.number, text), layout.cut(text) or cells
            seams = tuple(self._seams(text, count))
        self._take(count)
        return Row(layout, line, dict(zip(layout.names, cells or (), strict=False)), seams)

    def _seams(self, joined: str, count: int) -> Iterator[int]:
        end = len(self._text(0))
        for offset in range(1, count):
            yield end
            part = self._text(offset).lstrip()
            end = joined.find(part, end) + len(part)

    def _wrapped_row(self, layout: Layout, start: int, known: bool = True) -> tuple[str, int] | None:
        """The row that the lines from `start` make together, and the offset after them."""
        text = self._text(start)
        begun = layout.delimiter in text if layout.delimiter else layout.opening.match(text)
        if self.block.live or not begun or (not (known and layout.distinctive) and is_prose(text)):
            return None
        for offset in range(start + 1, start + _MOST_WRAPS):
            if not self._may_continue(layout, text, offset) or not (known or self._is_long(offset - 1)):
                return None
            if not known and self._is_like(layout, text, self._text(offset)):
                return None
            joins = self._joins(text, offset)
            if whole := next((joined for joined in joins if layout.cut(joined)), None):
                return whole, offset + 1
            text = joins[0]
        return None

    def _is_like(self, layout: Layout, text: str, following: str) -> bool:
        """Whether two lines are rows of some other table, and not the halves of one row of this."""
        return len(text.split()) == len(following.split()) > 5 and bool(layout.opening.match(following))

    def _runs_on(self, layout: Layout, row: str, offset: int) -> bool:
        """Whether a whole row's last cell runs onto the line at `offset`."""
        text = self._text(offset)
        if not layout.open_ended:
            return _opens_bracket(row) and text.endswith(")") and self._may_continue(layout, row, offset)
        return (
            offset < _LONGEST_TAIL
            and self._may_continue(layout, row, offset)
            and (
                row.endswith(self.format.unfinished)
                or (self.margins.was_forced(self.position + offset) and not is_other_output(text))
            )
            and not (self._is_stray(text) or any(other.cut(text) for other in self.candidates))
            and not (layout.distinctive and self._wrapped_row(layout, offset))
        )

    def _may_continue(self, layout: Layout, row: str, offset: int) -> bool:
        text = self._text(offset)
        if not text or layout.cut(text) is not None or _RULER.fullmatch(text):
            return False
        if self._is_stray(text) and layout.cut(f"{text} -"):  # a row that lacks only its last cell
            return False
        in_brackets = _opens_bracket(row) or text.startswith("(") or (text.endswith(")") and "(" in text)
        expected = in_brackets or row.endswith(self.format.unfinished)
        return (expected or not is_prose(text)) and not self._is_header(offset)

    def _is_header(self, offset: int) -> bool:
        """Column names with commas between them are an argument of ps, unless a row follows."""
        layout = self.format.layout_of(self.lines[self.position + offset])
        return layout is not None and (layout.delimiter != "," or layout.cut(self._text(offset + 1)) is not None)

    def _is_long(self, offset: int) -> bool:
        return len(self._text(offset)) >= NARROWEST_MARGIN or len(self._text(offset).split(maxsplit=5)) >= 5

    def _joins(self, text: str, offset: int) -> list[str]:
        """A terminal breaks at its width, in mid-word; a mail program breaks at a space. The likelier comes first."""
        spaced = f"{text} {self._text(offset).lstrip()}"
        return [text + self._text(offset), spaced] if self.margins.is_in_word(self.position + offset) else [spaced]

    def _text(self, offset: int) -> str:
        index = self.position + offset
        return self.lines[index].text if index < len(self.lines) else ""

    def _take(self, count: int) -> None:
        self.block.take(*self.lines[self.position : self.position + count])
        self.position += count
        self.unbroken = True

    def _skip(self) -> None:
        self.position += 1
        self.unbroken = False
