"""The text file that `jobexplain collect` writes: a heading, each capture under a heading of its own, and an end."""

import re

import msgspec

from jobexplain.model.capture import Capture, Collection
from jobexplain.model.errors import BadInput
from jobexplain.text.captures import make_capture

FORMAT = 1

_MARK = "#jobexplain-"
_QUOTE = f"{_MARK}quote "  # goes before a capture's own line that begins with the mark
_OPENING = re.compile(rf"^{_MARK}collection format (\d{{1,9}})(.*)\n", re.MULTILINE)
_HEADING = re.compile(rf"^{_MARK}capture (.*)\n", re.MULTILINE)
_END = re.compile(rf"^{_MARK}end[ \t]*$", re.MULTILINE)
_ADVICE = "Upload the file itself, as `jobexplain collect` wrote it."


class _Subject(msgspec.Struct):
    """Not the owner: an upload proves nothing about whose job it shows."""

    job: str | None = None
    scheduler: str | None = None
    cluster: str | None = None


def write_collected(collection: Collection) -> str:
    subject = _Subject(collection.job, collection.scheduler, collection.cluster)
    parts = [f"{_MARK}collection format {FORMAT} {_json(subject)}"]
    for capture in collection.captures:
        origin = {field: value for field, value in msgspec.structs.asdict(capture).items() if field != "text" and value}
        parts += [f"{_MARK}capture {_json(origin)}", re.sub(f"(?m)^(?={_MARK})", _QUOTE, capture.text)]
    return "\n".join([*parts, f"{_MARK}end\n"])


def read_collected(name: str, text: str) -> tuple[Collection, str] | None:
    """The collection in a text and the text around it, or None when there is none."""
    if _MARK not in text or not (opening := _OPENING.search(text)):
        return None
    if int(opening[1]) > FORMAT:
        raise BadInput(f"{name} has format {opening[1]}, from a later jobexplain. This one reads format {FORMAT}.")
    if not (end := _END.search(text, opening.end())):
        raise BadInput(f"{name} is cut short: its last line, {_MARK}end, is missing. {_ADVICE}")
    _, *sections = _HEADING.split(text[opening.end() : end.start()])
    try:
        subject = msgspec.json.decode(opening[2], type=_Subject)
        captures = tuple(map(_capture, sections[::2], sections[1::2]))
    except (msgspec.DecodeError, RecursionError) as error:
        raise BadInput(f"A {_MARK} heading in {name} is damaged, perhaps by line wrapping. {_ADVICE}") from error
    collection = Collection(captures=captures, **msgspec.structs.asdict(subject))
    return collection, text[: opening.start()] + text[end.end() :]


def _capture(heading: str, body: str) -> Capture:
    text = re.sub(f"(?m)^{_QUOTE}", "", body.removesuffix("\n"))
    origin = msgspec.json.decode(heading, type=dict[str, object])
    return make_capture(**msgspec.structs.asdict(msgspec.convert({**origin, "text": text}, Capture)))


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
