"""A real sshd on a loopback port, for the account that runs the tests."""

import getpass
import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support import free_port, need_program, wait_for


def make_key(path, kind="ed25519"):
    """Write a key pair and give the public half as known_hosts spells it."""
    subprocess.run([need_program("ssh-keygen", "openssh-client"), "-qt", kind, "-N", "", "-f", path], check=True)
    return " ".join(Path(f"{path}.pub").read_text().split()[:2])


class Sshd:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.host_key = make_key(folder / "host_key")
        self.second_host_key = make_key(folder / "host_key_ecdsa", "ecdsa")
        make_key(folder / "key")

    def client_config(self, folder, extra="", known_hosts=None):
        """An ssh_config in which every name leads to this server, unless `extra` says otherwise."""
        known = f"[127.0.0.1]:{self.port} {self.host_key}" if known_hosts is None else known_hosts
        (folder / "known_hosts").write_text(known + "\n")
        (folder / "config").write_text(
            f"{extra}\nHost *\n HostName 127.0.0.1\n Port {self.port}\n User {getpass.getuser()}\n"
            f" IdentityFile {self.folder}/key\n IdentitiesOnly yes\n UserKnownHostsFile {folder}/known_hosts\n"
        )
        return str(folder / "config")

    def listening(self):
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self.port)) == 0


@contextmanager
def running_sshd(folder, settings="", inside=()):
    """`inside` is a command that runs the server, such as `unshare`."""
    program = need_program("sshd", "openssh-server")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    server = Sshd(folder)
    (folder / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{server.port}\nHostKey {folder}/host_key\nHostKey {folder}/host_key_ecdsa\n"
        f"AuthorizedKeysFile {folder}/key.pub\nAuthenticationMethods publickey\nStrictModes no\nPidFile none\n"
        f"SetEnv HOME={folder}\n"  # keeps the account's own start-up files out
        f"{settings}\n"
    )
    with subprocess.Popen([*inside, program, "-D", "-f", folder / "sshd_config", "-E", folder / "log"]) as process:
        try:
            wait_for(server.listening, what="sshd")
            yield server
        finally:
            process.kill()
