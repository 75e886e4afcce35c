"""Opens SSH connections with paramiko: checks the host's key, then signs in with ours."""

import contextlib
import functools
import logging
import socket
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import paramiko

from jobexplain.model.errors import Unreachable
from jobexplain.remote.known_hosts import KnownHosts
from jobexplain.remote.ssh_config import SshConfig, Target

SSH_ERRORS = (OSError, EOFError, paramiko.SSHException)

# Each failure is reported where it matters; paramiko would also print its traceback.
logging.getLogger("paramiko").setLevel(logging.CRITICAL)


@contextlib.contextmanager
def watchdog(seconds: float, bite: Callable[[], None]) -> Iterator[None]:
    """Several of paramiko's waits have no time-out, and only a close from another thread frees them."""
    timer = threading.Timer(seconds, bite)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


class Dialler:
    """Keeps every connection open until `close`: closing a tunnelled one early can kill the one that carries it."""

    def __init__(self, config: SshConfig, seconds: float) -> None:
        self._config = config
        self._seconds = seconds
        self._opened: list[paramiko.Transport] = []
        self._known_hosts = functools.cache(KnownHosts)
        self._key = functools.cache(_load_key)

    def dial(self, destination: str, through: paramiko.Transport | None = None) -> paramiko.Transport:
        """Without `through`, the way is the destination's own ProxyJump. Raises Unreachable."""
        try:
            target = self._config.target(destination)
            for jump in () if through else self._jumps(target):
                through = self._open(jump, through)
            return self._open(target, through)
        except (*SSH_ERRORS, ValueError) as error:
            raise Unreachable(str(error) or "the connection was closed") from error

    def close(self) -> None:
        for transport in self._opened:  # the outermost first
            transport.close()
        for transport in filter(threading.Thread.is_alive, self._opened):
            transport.join(self._seconds)

    def _jumps(self, target: Target) -> list[Target]:
        """The first jump may have jumps of its own. One that names itself, as under `Host *`, ends the way."""
        way = [target]
        while earlier := [jump for jump in map(self._config.target, way[0].jumps) if jump not in way]:
            way[:0] = earlier
        return way[:-1]

    def _open(self, target: Target, through: paramiko.Transport | None) -> paramiko.Transport:
        transport = paramiko.Transport(self._socket(target, through))
        self._opened.append(transport)
        transport.banner_timeout = transport.handshake_timeout = transport.auth_timeout = self._seconds * 2
        overdue = threading.Event()

        def give_up() -> None:
            overdue.set()
            transport.close()

        try:
            with watchdog(self._seconds, give_up):
                self._verify(transport, target)
                self._sign_in(transport, target)
        except SSH_ERRORS:
            if not overdue.is_set():
                raise
        if overdue.is_set():
            raise Unreachable(f"timed out: {target.name} did not finish the SSH handshake within {self._seconds:g} s")
        return transport

    def _socket(self, target: Target, through: paramiko.Transport | None) -> socket.socket | paramiko.Channel:
        address = (target.address, target.port)
        try:
            if through:
                return through.open_channel("direct-tcpip", address, ("127.0.0.1", 0), timeout=self._seconds)
            direct = socket.create_connection(address, self._seconds)
        except SSH_ERRORS as error:
            reason = getattr(error, "text", None) or getattr(error, "strerror", None) or error
            raise Unreachable(f"cannot connect to {target.name} on port {target.port}: {reason}") from error
        direct.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each round trip waits 40 ms
        return direct

    def _verify(self, transport: paramiko.Transport, target: Target) -> None:
        known_hosts = self._known_hosts(target.known_hosts)
        known = known_hosts.keys_of(target.known_as) or known_hosts.keys_of(target.address)
        kinds = {kind for kind, _ in known}
        options = transport.get_security_options()
        options.key_types = sorted(
            options.key_types, key=lambda kind: ("ssh-rsa" if kind.startswith("rsa-sha2") else kind) not in kinds
        )
        transport.start_client()
        shown = transport.get_remote_server_key()
        if shown.get_base64() not in {key for _, key in known}:
            problem = "has changed: it is not the one" if known else "is not"
            raise Unreachable(f"the host key of {target.name} ({shown.fingerprint}) {problem} in known_hosts")

    def _sign_in(self, transport: paramiko.Transport, target: Target) -> None:
        with contextlib.closing(paramiko.Agent()) as agent:
            keys = [*filter(None, map(self._key, target.keys)), *(agent.get_keys() if target.use_agent else ())]
            for key in keys:
                with contextlib.suppress(paramiko.AuthenticationException):
                    transport.auth_publickey(target.user, key)
                if transport.is_authenticated():
                    return
        if not keys:
            raise Unreachable(f"no SSH key for {target.name}: no IdentityFile is readable without a passphrase")
        raise Unreachable(f"{target.name} refused the SSH key of {target.user} (permission denied)")


def _load_key(file: Path) -> paramiko.PKey | None:
    """A missing or locked key is passed over, as ssh does in batch mode."""
    try:
        return paramiko.PKey.from_path(file)
    except (OSError, TypeError, ValueError, paramiko.SSHException, paramiko.pkey.UnknownKeyType):
        return None
