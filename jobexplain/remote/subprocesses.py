"""Runs a command through a child process: a shell here, or the system's ssh."""

import contextlib
import os
import selectors
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence

from jobexplain.remote.command import Command, Transcript
from jobexplain.remote.connection import Result


def run_here(host: str, command: Command) -> Result:
    # A service account's own shell is often nologin.
    return run_through(["env", f"SHELL={shutil.which('bash') or '/bin/sh'}", "sh", "-c"], host, command)


def run_through(program: Sequence[str], host: str, command: Command) -> Result:
    """`program` takes the command line as its last argument."""
    transcript = Transcript(host, command)
    with tempfile.TemporaryFile() as stdin:
        stdin.write(command.stdin.encode())
        stdin.seek(0)
        child = subprocess.Popen(
            [*program, command.line],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    with child:
        try:
            _drain(child, transcript)
            return transcript.ended(child.wait(0 if transcript.flooded else transcript.seconds_left))
        except subprocess.TimeoutExpired:
            return transcript.ended(None)
        finally:
            if child.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)


def _drain(child: subprocess.Popen[bytes], transcript: Transcript) -> None:
    assert child.stdout
    assert child.stderr
    with selectors.DefaultSelector() as streams:
        streams.register(child.stdout, selectors.EVENT_READ, transcript.add_output)
        streams.register(child.stderr, selectors.EVENT_READ, transcript.add_errors)
        while streams.get_map() and transcript.wants_more:
            for stream, _ in streams.select(transcript.seconds_left):
                if data := os.read(stream.fd, 1 << 16):
                    stream.data(data)
                else:
                    streams.unregister(stream.fileobj)
