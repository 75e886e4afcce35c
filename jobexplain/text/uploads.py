"""Turns files and pastes into a collection."""

from collections.abc import Iterable

from jobexplain.model.capture import Collection
from jobexplain.text.captures import make_capture


def read_uploads(files: Iterable[tuple[str, bytes]]) -> Collection:
    """`files` are (name, content). Raises TooLarge past a limit. A collected file opens into its captures."""
    return Collection(captures=tuple(make_capture(name, data.decode(errors="replace")) for name, data in files))
