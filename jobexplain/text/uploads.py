"""Turns files and pastes into a collection."""

from collections.abc import Iterable

from bs4.dammit import UnicodeDammit
from msgspec import structs

from jobexplain.model.capture import Capture, Collection
from jobexplain.model.errors import TooLarge
from jobexplain.text.captures import make_capture
from jobexplain.text.collected_file import read_collected
from jobexplain.text.limits import LONGEST_LINE, MOST_BYTES, MOST_FILES, MOST_LINES, MOST_NODES
from jobexplain.text.nodesets import nodes_named

_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]  # in this order, where there is no byte order mark


def read_uploads(files: Iterable[tuple[str, bytes]]) -> Collection:
    """`files` are (name, content). Raises TooLarge past a limit. A collected file opens into its captures."""
    subject = Collection(captures=())
    captures: list[Capture] = []
    size = lines = nodes = 0
    for count, (name, data) in enumerate(files, 1):
        size += len(data)
        lines += max(data.count(b"\n"), data.count(b"\r"))
        _check_totals(count, size, lines)
        text = _text_of(name, data)
        if (nodes := nodes + nodes_named(text)) > MOST_NODES:
            raise TooLarge(f"The input's node sets name more than {MOST_NODES:,} nodes in all, which is the limit.")
        if collected := read_collected(name, text):
            subject, text = collected
            captures += subject.captures
        if text.strip(" \n`") or not collected:
            captures.append(make_capture(name, text))
    return structs.replace(subject, captures=tuple(captures))


def _check_totals(files: int, size: int, lines: int) -> None:
    advice = "Send only the part that concerns the job."
    if files > MOST_FILES:
        raise TooLarge(f"A report takes at most {MOST_FILES} files. Join them, or send fewer.")
    if size > MOST_BYTES:
        raise TooLarge(f"The input is over the limit of {MOST_BYTES // 1_000_000} MB for a report. {advice}")
    if lines > MOST_LINES:
        raise TooLarge(f"The input is over the limit of {MOST_LINES:,} lines for a report. {advice}")


def _text_of(name: str, data: bytes) -> str:
    text = (UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or "") if data else ""
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if len(text) > LONGEST_LINE and max(map(len, text.split("\n"))) > LONGEST_LINE:
        raise TooLarge(f"{name} has a line over the limit of {LONGEST_LINE:,} characters.")
    return text
