"""Splits a capture into blocks, at prompts and host labels."""

import dataclasses
import re
from collections.abc import Collection, Iterator

from jobexplain.model.capture import Capture, Line
from jobexplain.text.block import Block
from jobexplain.text.damage.markup import FENCE
from jobexplain.text.damage.repair import repaired
from jobexplain.text.damage.spacing import dedented, is_elision
from jobexplain.text.host_labels import by_label, heading_host
from jobexplain.text.prompts import Prompt, parse_prompt
from jobexplain.text.prose import is_prose

_JOB_HEADING = re.compile(r"\s*job_number: (\d{1,18}(?:\.\d{1,18})?)")
# A table's row: by far the commonest line, and never a prompt, a heading or an elision.
_ROW = re.compile(r" *+[\w+-]++ ++\d++ ++[\d.]")


def blocks_of(index: int, capture: Capture, programs: Collection[str] = ()) -> Iterator[Block]:
    """`programs` are those that readers know, by which a bare command line is told from other text."""
    if capture.live:
        lines = [Line(index, number, text.rstrip()) for number, text in enumerate(capture.text.split("\n"), 1)]
        yield Block(lines, capture.name, capture.host, capture.job, live=True)
        return
    for block, fans_out in _Splitter(capture, programs).split(repaired(index, capture.text)):
        for host, lines in by_label(dedented(block.lines), fans_out).items():
            yield dataclasses.replace(block, lines=lines, host=host or block.host, taken=set())


class _Splitter:
    def __init__(self, capture: Capture, programs: Collection[str]) -> None:
        self._programs = programs
        self._job = capture.job
        self._logins = [capture.host]  # where an interactive ssh has led
        self._blocks = [(Block([], host=capture.host, job=capture.job), False)]
        self._fenced = False

    @property
    def _block(self) -> Block:
        return self._blocks[-1][0]

    def split(self, lines: list[Line]) -> list[tuple[Block, bool]]:
        """Each block, with whether its command ran on many hosts."""
        for index, line in enumerate(lines):
            if not line.text or _ROW.match(line.text):
                self._block.lines.append(line)
            elif line.text == FENCE:
                self._fence(line)
            elif is_elision(line.text):
                self._block.elided = True
            elif prompt := parse_prompt(line.text, self._programs, self._opens_paragraph()):
                self._prompt(line, prompt)
            else:
                if host := heading_host(lines, index):
                    self._heading(host)
                self._block.lines.append(line)
        return self._blocks

    def _opens_paragraph(self) -> bool:
        before = self._block.lines[-1].text if self._block.lines else ""
        return not before or is_prose(before)

    def _fence(self, line: Line) -> None:
        """A command's output ends with its fence."""
        self._block.lines.append(line.with_text(""))
        self._fenced = not self._fenced
        if not self._fenced and self._block.command and any(line.text for line in self._block.lines):
            self._blocks.append((Block([], host=self._logins[-1], job=self._job), False))

    def _prompt(self, line: Line, prompt: Prompt) -> None:
        if prompt.destination and not prompt.command:
            self._logins.append(prompt.destination)
        elif prompt.command in ("exit", "logout") and len(self._logins) > 1:
            self._logins.pop()
        host = None if prompt.fans_out else prompt.destination or prompt.host or self._logins[-1]
        if host is None and not prompt.fans_out and self._only_announces_host():
            host = self._block.host
        self._blocks.append((Block([], prompt.command or None, host, self._job, prompt=line), prompt.fans_out))

    def _only_announces_host(self) -> bool:
        return sum(bool(line.text) for line in self._block.lines[:4]) == 1 and self._block.command is None

    def _heading(self, host: str) -> None:
        previous = self._block
        if previous.lines and (job := _JOB_HEADING.fullmatch(previous.lines[-1].text)):
            self._job = previous.job = job[1]
        self._blocks.append((Block([], previous.command, host, self._job, prompt=previous.prompt), False))
