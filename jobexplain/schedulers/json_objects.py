"""Finds the JSON objects in a block, and the line of each of their keys.

The standard decoder reads the values. It gives no positions, so a scan of braces and keys supplies them: both meet
objects in the order in which they close.
"""

import bisect
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from jobexplain.model.capture import Line
from jobexplain.text.dates import parse_time

_TOKEN = re.compile(r'"((?>(?:[^"\\\n]|\\.)*))"?( *+:)?|[{}]')
_ESCAPE = re.compile(r"\\.")
_DEEPEST_SALVAGE = 3
LARGEST_NUMBER = 1e18


@dataclass(slots=True)
class _Span:
    start: int
    first: int  # its first descendant, in the order of closing
    keys: dict[str, int]
    end: int = 0


class Source:
    """Lines as one text. A string that a terminal wrapped is made whole again."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        parts, in_string = [], False
        for line in lines:
            if in_string or line.text.lstrip().startswith(('"', "{", "[{")) or '":' in line.text:
                in_string ^= _ESCAPE.sub("", line.text).count('"') % 2 == 1
            in_string &= bool(line.text)
            parts.append(line.text if in_string else line.text + "\n")
        self.text = "".join(parts)
        self._starts = [0, *itertools.accumulate(map(len, parts))]

    def index_at(self, offset: int) -> int:
        return bisect.bisect_right(self._starts, offset) - 1


@dataclass(slots=True)
class Node:
    """A JSON object. A key that is missing or of another type gives None, so unknown shapes are harmless."""

    values: dict[str, Any]
    span: _Span
    source: Source

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def line(self, key: str = "") -> Line:
        return self.source.lines[self.source.index_at(self.span.keys.get(key, self.span.start))]

    @property
    def lines(self) -> Sequence[Line]:
        return self.source.lines[self.source.index_at(self.span.start) : self.source.index_at(self.span.end - 1) + 1]

    @property
    def opens_list(self) -> bool:
        return self.source.text[max(self.span.start - 40, 0) : self.span.start].rstrip().endswith("[")

    @property
    def closes_list(self) -> bool:
        return self.source.text[self.span.end : self.span.end + 40].lstrip().startswith("]")

    def text(self, key: str) -> str | None:
        value = self.values.get(key)
        # JSON may spell half a surrogate pair or a NUL, and neither can be stored.
        return value.encode(errors="replace").decode().replace("\0", " ") if isinstance(value, str) else None

    def number(self, key: str, least: float = 0) -> float | None:
        value = self.values.get(key)
        return value if type(value) in (int, float) and least <= self.values[key] < LARGEST_NUMBER else None

    def integer(self, key: str, least: float = 0) -> int | None:
        return None if (value := self.number(key, least)) is None else int(value)

    def time(self, key: str) -> datetime | None:
        return parse_time(self.text(key))

    def items(self, key: str) -> list[Any]:
        return value if isinstance(value := self.values.get(key), list) else []

    def strings(self, key: str) -> list[str]:
        return [item for item in self.items(key) if isinstance(item, str) and item.isprintable()]

    def child(self, key: str) -> "Node":
        """An empty object where there is none."""
        value = self.values.get(key)
        return value if isinstance(value, Node) else Node({}, self.span, self.source)

    def children(self, key: str) -> list["Node"]:
        return nodes_in(self.values.get(key))


def nodes_in(value: object) -> list[Node]:
    return [item for item in value if isinstance(item, Node)] if isinstance(value, list) else []


def outermost_objects(lines: Sequence[Line]) -> Iterator[Node]:
    """Of an object that was cut short or lost lines, the whole objects inside it."""
    source = Source(lines)
    spans = _spans(source.text)
    yield from _decoded(source, spans, 0, len(spans), _DEEPEST_SALVAGE)


def _spans(text: str) -> list[_Span]:
    closed: list[_Span] = []
    unclosed: list[_Span] = []
    for token in _TOKEN.finditer(text):
        if token[0] == "{":
            unclosed.append(_Span(token.start(), len(closed), {}))
        elif unclosed and token[0] == "}":
            unclosed[-1].end = token.end()
            closed.append(unclosed.pop())
        elif unclosed and token[2]:
            unclosed[-1].keys[token[1]] = token.start()
    return closed


def _decoded(source: Source, spans: list[_Span], start: int, stop: int, depth: int) -> Iterator[Node]:
    outermost = []
    while stop > start:
        outermost.append(stop - 1)
        stop = spans[stop - 1].first
    for index in reversed(outermost):
        if node := _decode(source, spans[spans[index].first : index + 1]):
            yield node
        elif depth:
            yield from _decoded(source, spans, spans[index].first, index, depth - 1)


def _decode(source: Source, spans: list[_Span]) -> Node | None:
    whole, closing = spans[-1], iter(spans)
    text = source.text[whole.start : whole.end].replace("\n", "")
    try:
        node: Node = json.loads(text, object_hook=lambda values: Node(values, next(closing, whole), source))
    except (ValueError, RecursionError):
        return None
    return node
