"""Carries commands over paramiko."""

import contextlib
import time

import paramiko

from jobexplain.remote.clusters import Cluster
from jobexplain.remote.command import Command, Transcript
from jobexplain.remote.connection import Result
from jobexplain.remote.handshake import SSH_ERRORS, Dialler, watchdog
from jobexplain.remote.ssh_config import SshConfig

_CHUNK = 1 << 20
_POLL_SECONDS = 0.1


class ParamikoSsh:
    def __init__(self, cluster: Cluster) -> None:
        self._dialler = Dialler(SshConfig(cluster.ssh_config), cluster.connect_timeout)
        self._login: paramiko.Transport | None = None

    def open_login(self, host: str) -> None:
        self._login = self._dialler.dial(host)

    def run_on_login(self, host: str, command: Command) -> Result:
        assert self._login
        return _run(self._login, host, command)

    def run_on_node(self, host: str, command: Command) -> Result:
        return _run(self._dialler.dial(host, self._login), host, command)

    def close(self) -> None:
        self._dialler.close()


def _run(transport: paramiko.Transport, host: str, command: Command) -> Result:
    transcript = Transcript(host, command)
    try:
        channel = _open_session(transport, transcript)
        with channel, watchdog(transcript.seconds_left, channel.close):
            channel.exec_command(command.line)
            # An end-of-file that crosses the channel's close makes sshd drop the whole connection.
            if command.stdin:
                with contextlib.suppress(OSError):  # a refused login ends before it reads, and says why
                    channel.sendall(command.stdin.encode())
                channel.shutdown_write()
            _drain(channel, transcript)
            status = channel.recv_exit_status() if transcript.wants_more else -1
    except SSH_ERRORS as error:
        if transcript.seconds_left and transport.is_active():
            return transcript.failed(f"{host} did not open a session: {error}")
        status = -1
    return transcript.ended(status if status >= 0 else None)


def _open_session(transport: paramiko.Transport, transcript: Transcript) -> paramiko.Channel:
    """sshd refuses a session past MaxSessions, and a busy one is slow to free those that have ended."""
    while True:
        try:
            return transport.open_session(timeout=transcript.seconds_left)
        except paramiko.SSHException:
            if not transport.is_active() or transcript.seconds_left < 1:
                raise
            time.sleep(_POLL_SECONDS)


def _drain(channel: paramiko.Channel, transcript: Transcript) -> None:
    """Both streams share one window, so an unread standard error would stall the output."""
    channel.settimeout(_POLL_SECONDS)
    ended = False
    while not ended and transcript.wants_more:
        with contextlib.suppress(TimeoutError):
            data = channel.recv(_CHUNK)
            transcript.add_output(data)
            ended = not data
        if channel.recv_stderr_ready():
            transcript.add_errors(channel.recv_stderr(_CHUNK))
