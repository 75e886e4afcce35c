"""How a command is wrapped before it runs, and how its end is told, whatever carries it."""

import math
import shlex
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

from jobexplain.remote.connection import Result

MOST_LOGIN_BYTES = 50_000_000
MOST_NODE_BYTES = 10_000_000
# sshd allows ten sessions on a connection by default, and frees a closed one a moment late.
LOGIN_WIDTH = 8
NODE_WIDTH = 64

_MOST_ERROR_BYTES = 2000
_GRACE_SECONDS = 2  # lets the far side's own `timeout` act first, so that nothing is left running there
_TIMED_OUT = (124, 137)
_START = "--jobexplain-output--"  # what comes before it is from the shell's start-up files or from `setup`


@dataclass(frozen=True)
class Command:
    text: str
    seconds: float
    most_bytes: int
    setup: str | None = None
    stdin: str = ""

    @property
    def line(self) -> str:
        """For the account's own shell, which may be csh. Closing a connection does not end what it started."""
        run = shlex.join(["sh", "-c", f"echo {_START}; LC_ALL=C; export LC_ALL; {self.text}"])
        if self.setup:
            run = '"$SHELL" -c ' + shlex.quote(f"{self.setup.strip().rstrip(';')}; exec {run}")
        return f"exec timeout -k 1 {math.ceil(self.seconds)} {run}" + ("" if self.stdin else " </dev/null")


@dataclass
class Transcript:
    """Gathers what one command prints, up to its deadline and its cap."""

    host: str
    command: Command
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    _began: float = field(default_factory=time.monotonic)
    _output: bytearray = field(default_factory=bytearray)
    _errors: bytearray = field(default_factory=bytearray)

    @property
    def seconds_left(self) -> float:
        return max(self._began + self.command.seconds + _GRACE_SECONDS - time.monotonic(), 0)

    @property
    def flooded(self) -> bool:
        return len(self._output) > self.command.most_bytes

    @property
    def wants_more(self) -> bool:
        return self.seconds_left > 0 and not self.flooded

    def add_output(self, data: bytes) -> None:
        self._output += data

    def add_errors(self, data: bytes) -> None:
        self._errors += data[: _MOST_ERROR_BYTES - len(self._errors)]

    def ended(self, status: int | None) -> Result:
        """`status` is None when the command was not seen to end."""
        before, started, output = (
            self._output[: self.command.most_bytes].decode(errors="replace").partition(f"{_START}\n")
        )
        said = " ".join(self._errors.decode(errors="replace").split())
        if cut := self._why_cut(status):
            # Half a line would be read as a whole one.
            return Result(self.host, self.started_at, output[: output.rfind("\n") + 1], cut)
        if not started:
            return self.failed(said or " ".join(before[:_MOST_ERROR_BYTES].split()) or "the command did not start")
        error = f"{said} (exit status {status})" if said else f"exit status {status}"
        return Result(self.host, self.started_at, output, error if status else None)

    def failed(self, reason: str) -> Result:
        return Result(self.host, self.started_at, "", reason)

    def _why_cut(self, status: int | None) -> str | None:
        if self.flooded:
            return f"the output was cut off at {self.command.most_bytes // 1_000_000} MB"
        if status in _TIMED_OUT or (status is None and not self.seconds_left):
            return f"timed out: no complete answer within {self.command.seconds:g} s"
        return "the connection was lost" if status is None else None
