"""Opens the kind of connection that a cluster's entry asks for."""

import socket
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Protocol

from jobexplain.model.errors import Unreachable
from jobexplain.model.hosts import is_host_name
from jobexplain.remote.clusters import Cluster
from jobexplain.remote.command import LOGIN_WIDTH, MOST_LOGIN_BYTES, MOST_NODE_BYTES, NODE_WIDTH, Command, Transcript
from jobexplain.remote.connection import Connection, Result
from jobexplain.remote.subprocesses import run_here
from jobexplain.remote.system_ssh import SystemSsh


class Ssh(Protocol):
    def open_login(self, host: str) -> None: ...

    def run_on_login(self, host: str, command: Command) -> Result: ...

    def run_on_node(self, host: str, command: Command) -> Result:
        """Through the login host, if one is open."""

    def close(self) -> None: ...


@contextmanager
def connect(cluster: Cluster) -> Iterator[Connection]:
    """Raises Unreachable. No connection, thread or child process outlives the block."""
    with closing(_ssh_for(cluster)) as ssh:
        if cluster.host:
            try:
                ssh.open_login(cluster.host)
            except Unreachable as error:
                raise Unreachable(f"Cluster {cluster.name} cannot be reached over SSH: {error}.") from error
        yield _Connection(cluster, ssh)


def _ssh_for(cluster: Cluster) -> Ssh:
    if cluster.ssh == "system":
        return SystemSsh(cluster)
    from jobexplain.remote.paramiko_ssh import ParamikoSsh  # takes 0.3 s, which explaining a file should not pay

    return ParamikoSsh(cluster)


@dataclass(frozen=True)
class _Connection:
    cluster: Cluster
    ssh: Ssh

    def run(self, commands: Sequence[str]) -> list[Result]:
        with ThreadPoolExecutor(LOGIN_WIDTH) as pool:
            return list(pool.map(self._on_login, commands))

    def run_on_nodes(self, commands: Sequence[tuple[str, str]], script: str = "") -> list[Result]:
        with ThreadPoolExecutor(NODE_WIDTH) as pool:
            return list(pool.map(lambda pair: self._on_node(pair[0], pair[1], script), commands))

    def _on_login(self, text: str) -> Result:
        command = Command(text, self.cluster.command_timeout, MOST_LOGIN_BYTES, self.cluster.setup)
        if self.cluster.host:
            return self.ssh.run_on_login(self.cluster.host, command)
        return run_here(socket.gethostname(), command)

    def _on_node(self, host: str, text: str, script: str) -> Result:
        command = Command(text, self.cluster.command_timeout, MOST_NODE_BYTES, self.cluster.setup, script)
        if not is_host_name(host):
            return Transcript(host, command).failed("the scheduler gave a name that is not a host name")
        if not self.cluster.host and host in (socket.gethostname(), socket.gethostname().partition(".")[0]):
            return run_here(host, command)
        try:
            return self.ssh.run_on_node(host, command)
        except Unreachable as error:
            return Transcript(host, command).failed(str(error))
