"""HTML source as the text that a browser shows. A table row becomes `| a | b |`."""

import html
import re
from collections.abc import Iterator

from jobexplain.text.damage.characters import MOVED_UP

_BREAKING = "br|p|div|pre|li|ul|ol|h[1-6]|table|blockquote|hr|details|summary"
_INLINE = (
    "span|a|b|i|u|em|strong|code|tt|font|samp|kbd|small|img|wbr|html|head|body|meta|link|title|thead|tbody|"
    "col|colgroup|caption|center|input|button|label|o:p|!doctype"
)
# Only HTML's own tags: `<defunct>` and Grid Engine's XML are content. html.parser is quadratic on broken input.
_TAG = re.compile(rf"<(/?)({_BREAKING}|{_INLINE}|tr|td|th|script|style)(?=[\s/>])[^<>]{{0,2000}}+>", re.IGNORECASE)
_CLOSED = re.compile(r"</(?:span|pre|code|t[dhr]|div|p|b|a|font|tt|strong)>|<(?:br ?/?|pre)>", re.IGNORECASE)
# A job's name or a command line may hold tags too, but there they neither open a line nor lay text out.
_LAID_OUT = re.compile(
    rf"^[>\s]{{0,40}}+<(?:{_BREAKING}|{_INLINE}|t[rdh])(?=[\s/>])|<br ?/?>(?:$|.{{0,2000}}?<br)|</pre>|&nbsp;",
    re.IGNORECASE | re.MULTILINE,
)
_BREAKS = frozenset(_BREAKING.replace("h[1-6]", "h1|h2|h3|h4|h5|h6").split("|"))
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,7}|#x[0-9a-fA-F]{1,6});")


def shown_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line with the number of the source line on which it begins."""
    if "<" in text and _CLOSED.search(text) and _LAID_OUT.search(text):
        return ((number, _unescaped(line)) for number, line in _Page(text).lines)
    lines: Iterator[tuple[int, str]] = enumerate(text.split("\n"), 1)
    if MOVED_UP in text:
        lines = (line for line in lines if line[1] != MOVED_UP)
    if "&" not in text:
        return lines
    # Mail archives keep entities after their tags are gone. In a line of XML they belong to the format.
    return ((number, line if "</" in line or "/>" in line else _unescaped(line)) for number, line in lines)


def _unescaped(line: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), line).replace("\xa0", " ").replace("\n", " ")


class _Page:
    def __init__(self, source: str) -> None:
        self.lines: list[tuple[int, str]] = []
        self._number = self._began = 1
        self._parts: list[str] = []
        self._cells: list[str] | None = None  # inside a table row
        self._hidden = False
        self._just_broke = False
        position = 0
        for tag in _TAG.finditer(source):
            self._text(source[position : tag.start()])
            self._tag(tag[2].lower(), closing=bool(tag[1]))
            self._number += tag[0].count("\n")
            position = tag.end()
        self._text(source[position:])
        self._end_line()

    def _text(self, text: str) -> None:
        for index, piece in enumerate(text.split("\n")):
            if index:
                self._number += 1
                if piece == MOVED_UP:
                    continue
                self._source_break()
            if piece and not self._hidden:
                self._began = self._began if self._parts or self._cells is not None else self._number
                self._parts.append(piece)

    def _source_break(self) -> None:
        if self._cells is not None:
            self._parts.append(" ")
        elif self._parts or not self._just_broke:
            self._end_line()
        self._just_broke = False

    def _tag(self, name: str, closing: bool) -> None:
        if name in ("script", "style"):
            self._hidden = not closing
        elif name in ("td", "th") and self._cells is not None:
            self._cells += [] if closing else [self._flush()]
        elif name in ("tr", "table", "pre") or (name in _BREAKS and self._cells is None):
            if self._parts or self._cells or name == "br":
                self._end_line()
            self._cells = [] if name == "tr" and not closing else None
            self._began, self._just_broke = self._number, True

    def _end_line(self) -> None:
        text = self._flush()
        if self._cells:
            text = f"| {' | '.join(' '.join(cell.split()) for cell in [*self._cells[1:], text])} |"
        self.lines.append((self._began, text))
        self._began = self._number

    def _flush(self) -> str:
        text, self._parts = "".join(self._parts), []
        return text
