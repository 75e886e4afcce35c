"""Hands each block of each capture to the readers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from jobexplain.model.capture import Capture, Line
from jobexplain.model.fact import Fact
from jobexplain.model.snapshot import Snapshot
from jobexplain.text.block import Block, Reader
from jobexplain.text.blocks import blocks_of
from jobexplain.text.prose import is_prose, looks_like_output

_SHORTEST_LONG_JSON = 500


@dataclass
class Reading:
    """What came of one capture."""

    facts: list[Fact] = field(default_factory=list)
    formats: list[str] = field(default_factory=list)
    lines_read: int = 0
    skipped: list[Line] = field(default_factory=list)
    prose: list[Line] = field(default_factory=list)


def read_capture(index: int, capture: Capture, readers: Sequence[Reader]) -> Reading:
    reading = Reading()
    may_hold_json = not capture.live and '": ' in capture.text
    for block in blocks_of(index, capture, {program for reader in readers for program in reader.programs}):
        for reader in _in_turn(block, readers, may_hold_json):
            if facts := list(reader.read(block)):
                reading.facts += facts
                reading.formats.append(reader.name)
        reading.lines_read += len(block.taken)
        if not block.live:
            reading.skipped += [line for line in block.unread() if looks_like_output(line.text)]
            reading.prose += [line for line in block.unread() if is_prose(line.text)]
    reading.facts.sort(key=lambda fact: fact.line.number)
    return reading


def read_snapshot(captures: Sequence[Capture], readers: Sequence[Reader]) -> Snapshot:
    """For a collector that needs one answer to choose its next query."""
    readings = (read_capture(index, capture, readers) for index, capture in enumerate(captures))
    return Snapshot(captures, (fact for reading in readings for fact in reading.facts))


def _in_turn(block: Block, readers: Sequence[Reader], may_hold_json: bool) -> Iterator[Reader]:
    """Thousands of short lines of JSON would take each reader of tables as long as a whole listing."""
    if may_hold_json and (document := _long_json(block.lines)):
        yield from (reader for reader in readers if reader.json)
        block.set_aside(document)
    yield from _readers_for(block, readers)


def _long_json(lines: list[Line]) -> list[Line]:
    """The indented lines under each opening bracket."""
    found: list[Line] = []
    inside = False
    for line in lines:
        if inside and line.text.startswith(" "):
            found.append(line)
        else:
            inside = line.text in ("[", "{")
    return found if len(found) >= _SHORTEST_LONG_JSON else []


def _readers_for(block: Block, readers: Sequence[Reader]) -> list[Reader]:
    program = block.program
    named = [reader for reader in readers if program in reader.programs]
    return named if block.live else named + [reader for reader in readers if program not in reader.programs]
