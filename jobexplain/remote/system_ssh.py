"""Carries commands over the system's ssh, for what paramiko lacks: Kerberos, host certificates, ProxyCommand."""

import math
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from jobexplain.model.errors import Unreachable
from jobexplain.remote.clusters import Cluster
from jobexplain.remote.command import Command
from jobexplain.remote.connection import Result
from jobexplain.remote.subprocesses import run_through


class SystemSsh:
    """One master connection to the login host carries its commands and the tunnels to the nodes."""

    def __init__(self, cluster: Cluster) -> None:
        if not shutil.which("ssh"):
            raise Unreachable("the ssh program is not installed")
        self._seconds = cluster.connect_timeout
        self._ssh = [
            *("ssh", "-T", "-oBatchMode=yes", "-oStrictHostKeyChecking=yes", "-oLogLevel=ERROR"),
            f"-oConnectTimeout={math.ceil(self._seconds)}",
            *(["-F", str(Path(cluster.ssh_config).expanduser())] if cluster.ssh_config else []),
        ]
        self._folder = Path(tempfile.mkdtemp(prefix="jobexplain-ssh-"))
        self._control = self._folder / "control"
        self._shared = [*self._ssh, "-S", str(self._control)]
        self._master: subprocess.Popen[bytes] | None = None
        self._tunnel: list[str] = []

    def open_login(self, host: str) -> None:
        log = self._folder / "log"
        # The master ends with its standard input, so it does not outlive a worker that is killed.
        master = [*self._shared, "-M", "-oControlPersist=no", "--", host, "cat"]
        with log.open("wb") as errors:
            self._master = subprocess.Popen(master, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=errors)
        deadline = time.monotonic() + self._seconds
        while not self._control.exists():
            if self._master.poll() is not None or time.monotonic() > deadline:
                said = " ".join(log.read_text(errors="replace").replace("@@", "").split())[-400:]
                raise Unreachable(said or f"timed out: {host} did not answer within {self._seconds:g} s")
            time.sleep(0.005)
        tunnel = shlex.join(self._shared).replace("%", "%%")
        self._tunnel = [f"-oProxyCommand={tunnel} -W '[%h]:%p' -- {shlex.quote(host)}"]

    def run_on_login(self, host: str, command: Command) -> Result:
        return run_through([*self._shared, "--", host], host, command)

    def run_on_node(self, host: str, command: Command) -> Result:
        return run_through([*self._ssh, "-oControlPath=none", *self._tunnel, "--", host], host, command)

    def close(self) -> None:
        if self._master:
            with self._master:
                self._master.terminate()
        shutil.rmtree(self._folder)
