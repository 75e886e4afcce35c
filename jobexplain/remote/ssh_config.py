"""What an OpenSSH client configuration says about one host."""

import getpass
import glob
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import paramiko

from jobexplain.model.errors import Unreachable

_DEFAULT_KEYS = ("~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa")
_INCLUDE = re.compile(r"^[ \t]*Include[ \t=]+(.*)$", re.IGNORECASE | re.MULTILINE)
_DEEPEST_INCLUDE = 8


@dataclass(frozen=True)
class Target:
    name: str
    address: str
    port: int
    user: str
    known_as: str  # its name in known_hosts
    known_hosts: tuple[Path, ...]
    keys: tuple[Path, ...]
    use_agent: bool
    jumps: tuple[str, ...]


class SshConfig:
    def __init__(self, path: str | None) -> None:
        file = Path(path or "~/.ssh/config").expanduser()
        try:
            self._config = paramiko.SSHConfig.from_text(_with_includes(file) if path or file.exists() else "")
        except (OSError, ValueError, paramiko.SSHException) as error:
            raise Unreachable(f"The SSH configuration {file} cannot be read: {error}") from error

    def target(self, destination: str) -> Target:
        """`destination` is `[user@]host[:port]`, as ProxyJump spells it."""
        parts = urlsplit(f"//{destination}")
        name = destination.rpartition("@")[2].partition(":")[0]  # `parts.hostname` is in lower case
        options = self._config.lookup(name)
        if options.get("proxycommand"):
            raise Unreachable(f'{name} has a ProxyCommand, which needs ssh = "system" in the clusters file')
        address, port = options["hostname"], parts.port or int(options.get("port", 22))
        known_hosts = options.get("userknownhostsfile", "~/.ssh/known_hosts")
        site_hosts = options.get("globalknownhostsfile", "/etc/ssh/ssh_known_hosts")
        jumps = options.get("proxyjump", "none")
        return Target(
            name=name,
            address=address,
            port=port,
            user=parts.username or options.get("user") or getpass.getuser(),
            known_as=options.get("hostkeyalias") or (address if port == 22 else f"[{address}]:{port}"),
            known_hosts=tuple(Path(file).expanduser() for file in f"{known_hosts} {site_hosts}".split()),
            keys=tuple(Path(file).expanduser() for file in options.get("identityfile", _DEFAULT_KEYS)),
            use_agent=options.get("identitiesonly", "no").lower() != "yes",
            jumps=() if jumps.lower() == "none" else tuple(jumps.split(",")),
        )


def _with_includes(file: Path, depth: int = 0) -> str:
    """paramiko does not follow Include."""

    def included(line: re.Match[str]) -> str:
        patterns = [Path.home() / ".ssh" / Path(pattern).expanduser() for pattern in shlex.split(line[1])]
        files = [Path(name) for pattern in patterns for name in sorted(glob.glob(str(pattern)))]  # noqa: PTH207
        return "\n".join(_with_includes(found, depth + 1) for found in files if depth < _DEEPEST_INCLUDE)

    return _INCLUDE.sub(included, file.read_text())
