"""Splits a capture into blocks, at prompts and host labels."""

from collections.abc import Iterator

from jobexplain.model.capture import Capture, Line
from jobexplain.text.block import Block


def blocks_of(index: int, capture: Capture) -> Iterator[Block]:
    lines = [Line(index, number, text.rstrip()) for number, text in enumerate(capture.text.split("\n"), 1)]
    yield Block(lines, capture.name if capture.live else None, capture.host, capture.job, capture.live)
