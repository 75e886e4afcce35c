"""Keeps a few programs running until Ctrl-C or SIGTERM, then ends them all."""

import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from billiard.util import set_pdeathsig

from jobexplain.model.errors import ExplainError

PATIENCE_SECONDS = 5  # work that is cut off is taken up again after a restart
POLL_SECONDS = 0.1
PAUSE_SECONDS = 1
QUICK_SECONDS = 15
MOST_QUICK_EXITS = 5


@dataclass
class Program:
    name: str
    command: Sequence[str]
    sockets: Sequence[int] = ()


class _Child:
    def __init__(self, program: Program, folder: Path) -> None:
        self.program, self.folder = program, folder
        self.quick_exits = 0
        self.has_worked = False
        self.start()

    def start(self) -> None:
        self.started_at = time.monotonic()
        self.process = subprocess.Popen(
            self.program.command,
            cwd=self.folder,  # gunicorn and Celery import from the folder that they run in
            stdin=subprocess.DEVNULL,
            pass_fds=self.program.sockets,
            preexec_fn=_die_with_parent if sys.platform == "linux" else None,
        )

    def restart(self) -> None:
        """One that was killed, or has worked before, always comes back: a full disk, say, may clear."""
        name, status = self.program.name, self.process.returncode
        self.has_worked |= time.monotonic() - self.started_at > QUICK_SECONDS
        self.quick_exits += status >= 0 and not self.has_worked
        if self.quick_exits >= MOST_QUICK_EXITS:
            raise ExplainError(f"The {name} process does not start. Its messages above say why.")
        print(f"jobexplain: the {name} process ended with status {status}; starting it again", file=sys.stderr)
        self.start()


def supervise(programs: Sequence[Program], folder: Path) -> None:
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda number, _: signals.append(number))
    children = [_Child(program, folder) for program in programs]
    try:
        while not signals:
            ended = [child for child in children if child.process.poll() is not None]
            time.sleep(PAUSE_SECONDS if ended else POLL_SECONDS)
            for child in () if signals else ended:
                child.restart()
    finally:
        _stop([child.process for child in children])


def _stop(processes: Sequence[subprocess.Popen[bytes]]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    for process in processes:
        process.terminate()
    for process in processes:
        try:
            process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _die_with_parent() -> None:
    """Even after `kill -9` of the supervisor, nothing is left to hold the port or to run a second beat."""
    set_pdeathsig(signal.SIGTERM)
