"""Raw text with its origin. Make captures with `text.captures`, which masks secrets."""

from datetime import datetime

from msgspec import Struct


class Capture(Struct, frozen=True, kw_only=True):
    name: str  # the command, or the name of the uploaded file
    text: str
    host: str | None = None
    captured_at: datetime | None = None  # with a zone
    live: bool = False  # the exact output of our own command `name`, so there is no damage to undo
    cluster_wide: bool = False  # describes other people's jobs too, so only staff may open it
    job: str | None = None  # set where the text itself does not say, as in a job's output file
    error: str | None = None  # why the text is missing or cut short


class Collection(Struct, frozen=True, kw_only=True):
    """All that a report is made from. A live look-up also knows the job in question."""

    captures: tuple[Capture, ...]
    job: str | None = None
    scheduler: str | None = None
    cluster: str | None = None
    owner: str | None = None


class Line(Struct, frozen=True, gc=False):
    """One line with its damage undone. `number` still counts the capture's lines as pasted, from 1."""

    capture: int
    number: int
    text: str
    part: int = 0  # one line of HTML may show as several

    def with_text(self, text: str) -> "Line":
        return Line(self.capture, self.number, text, self.part)
