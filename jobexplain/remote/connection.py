"""What every way of reaching a cluster offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol


@dataclass(frozen=True)
class Result:
    host: str
    started_at: datetime
    output: str  # standard output, as far as it came
    error: str | None = None  # None after exit status 0; else the cause, with the start of standard error


class Connection(Protocol):
    def run(self, commands: Sequence[str]) -> list[Result]:
        """Run shell commands on the login host, side by side, after the cluster's `setup`."""

    def run_on_nodes(self, commands: Sequence[tuple[str, str]], script: str = "") -> list[Result]:
        """Run each (host, command) side by side, with `script` as standard input. A bad node costs only its result."""
