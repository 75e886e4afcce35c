"""The unit that readers work on: the output of one command on one host, as far as the text tells."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact


@dataclass
class Block:
    lines: list[Line]  # damage undone; blank lines and fences stay, as empty text
    command: str | None = None  # from a prompt, or the live capture's name
    host: str | None = None
    job: str | None = None
    live: bool = False
    elided: bool = False  # "..." stood for lines
    prompt: Line | None = None  # the line that gave `command`; it is not among `lines`
    taken: set[int] = field(default_factory=set)
    _left: list[Line] | None = field(default=None, init=False, repr=False, compare=False)

    @property
    def program(self) -> str | None:
        """The command's first word, without sudo, variable assignments or a folder."""
        words = (word for word in (self.command or "").split() if "=" not in word and word not in ("sudo", "env"))
        return next((word.rpartition("/")[2] for word in words), None)

    def unread(self) -> list[Line]:
        """Each reader asks, so only what was left for the one before is looked through."""
        left = self.lines if self._left is None else self._left
        self._left = [line for line in left if _place(line) not in self.taken] if self.taken else left
        return list(self._left)

    def take(self, *lines: Line) -> None:
        """Mark lines as read, so that no later reader sees them and the report does not list them as skipped."""
        self.taken.update(map(_place, lines))

    def set_aside(self, lines: Iterable[Line]) -> None:
        """Keep lines from later readers, without counting them as read."""
        places = set(map(_place, lines))
        self._left = [line for line in self.unread() if _place(line) not in places]


def _place(line: Line) -> int:
    return line.part << 32 | line.number


@dataclass(frozen=True)
class Reader:
    """Turns the lines that it recognises into facts, takes them, and leaves the rest.

    A live capture goes only to the readers that list its program. A paste goes to those first, then to all others.
    """

    name: str  # shown in the report: "squeue"
    programs: tuple[str, ...]
    read: Callable[[Block], Iterable[Fact]]
    json: bool = False  # a long JSON document goes to no other reader


def reader(name: str, *programs: str, json: bool = False) -> Callable[[Callable[[Block], Iterable[Fact]]], Reader]:
    return lambda read: Reader(name, programs, read, json)
