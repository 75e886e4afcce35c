"""Finds Grid Engine's XML documents in a block, and gives each element its line."""

import contextlib
import re
from collections.abc import Iterator
from xml.parsers import expat

from jobexplain.model.capture import Line
from jobexplain.text.block import Block

_ROOT = re.compile(
    r"\s*+(?:<\?xml[^>]*+>\s*+)?(<(job_info|detailed_job_info|unknown_jobs|qhost|qquota_result|qrstat)\b)"
)
_DECLARATION = re.compile(r"\s*+<\?xml[^>]*+>")
# Grid Engine copies control characters from a job's arguments, and 6.2 writes tags with no name.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|</?>|</?JATASK:[^<>]*+>")


class Element:
    __slots__ = ("attributes", "children", "line", "pieces", "tag")

    def __init__(self, tag: str, attributes: dict[str, str], line: Line) -> None:
        self.tag = tag
        self.attributes = attributes
        self.line = line
        self.children: list[Element] = []
        self.pieces: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip().replace("%lt;", "<")  # as 8.1.9 misspells the entity

    def all(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]

    def first(self, tag: str) -> "Element | None":
        return next((child for child in self.children if child.tag == tag), None)

    def get(self, tag: str) -> str | None:
        return child.text or None if (child := self.first(tag)) else None

    def items(self, tag: str) -> list["Element"]:
        """The members of a list, whose own tags differ from one version to the next."""
        return child.children if (child := self.first(tag)) else []

    def texts(self, tag: str, field: str) -> tuple[str, ...]:
        return tuple(text for item in self.items(tag) if (text := item.get(field)))

    def lines(self, **tags: str) -> dict[str, Line]:
        return {name: child.line for name, tag in tags.items() if (child := self.first(tag))}


def documents(block: Block) -> Iterator[Element]:
    """Parsing starts at the root, so a DTD is never read. A broken document counts as far as it is sound."""
    lines = iter(block.unread())
    for line in lines:
        if root := _ROOT.match(line.text):
            yield from _parse(block, line.with_text(line.text[root.start(1) :]), lines)
        elif _DECLARATION.fullmatch(line.text):
            block.take(line)


def _parse(block: Block, line: Line, following: Iterator[Line]) -> list[Element]:
    top = Element("", {}, line)
    open_elements = [top]

    def start(tag: str, attributes: dict[str, str]) -> None:
        element = Element(tag, attributes, line)
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def characters(text: str) -> None:
        if not text.isspace():
            open_elements[-1].pieces.append(text)

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: open_elements.pop()
    parser.CharacterDataHandler = characters
    with contextlib.suppress(expat.ExpatError, StopIteration):
        while True:
            parser.Parse(_NOT_XML.sub(" ", line.text) + "\n")
            block.take(line)
            if top.children and len(open_elements) == 1:
                break
            line = next(following)
    return top.children
