"""Real Redis, PostgreSQL, nginx and slapd, each on a free loopback port for the length of a `with`."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support import free_port, need_program, unavailable, wait_for


def listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def _running(command, port, end=signal.SIGTERM, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as process:
        try:
            wait_for(lambda: listening(port), what=command[0])
            yield
        finally:
            process.send_signal(end)


def redis(port):
    """Keeps nothing on disk and is killed at the end, so the next one on this port starts empty."""
    program = need_program("redis-server", "redis-server")
    return _running([program, "--bind", "127.0.0.1", "--port", str(port), "--save", ""], port, signal.SIGKILL)


@contextmanager
def postgres():
    """Gives the URL of an empty database."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
    if programs is None:
        unavailable("needs PostgreSQL: install the Debian package postgresql")
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "user": "postgres" if os.geteuid() == 0 else None}  # it refuses to run as root
        if options["user"]:
            shutil.chown(folder, options["user"])
        initdb = [programs / "initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C"]
        subprocess.run([*initdb, "data"], check=True, stdout=subprocess.DEVNULL, **options)
        server = [programs / "postgres", "-F", "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", folder]
        with _running(server, port, signal.SIGINT, **options):
            ready = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port), "-U", "test", "-d", "postgres"]
            wait_for(lambda: subprocess.run(ready).returncode == 0, what="PostgreSQL")
            yield f"postgres://test@127.0.0.1:{port}/postgres"


def nginx(folder, port, locations):
    temporary = "".join(
        f"{kind}_temp_path {folder}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}\n"
        f"http {{ access_log off; {temporary} server {{ listen 127.0.0.1:{port}; {locations} }} }}\n"
    )
    return _running([need_program("nginx", "nginx-light"), "-e", "stderr", "-c", folder / "nginx.conf"], port)


@contextmanager
def slapd(folder, suffix, entries):
    """Gives the URL of a directory that holds these LDIF entries."""
    port = free_port()
    schemas = "".join(
        f"include /etc/ldap/schema/{name}.schema\n" for name in ("core", "cosine", "nis", "inetorgperson")
    )
    (folder / "slapd.conf").write_text(
        f"{schemas}modulepath /usr/lib/ldap\nmoduleload back_mdb\ndatabase mdb\nsuffix {suffix}\ndirectory {folder}\n"
    )
    configuration = ["-f", folder / "slapd.conf"]
    subprocess.run([need_program("slapadd", "slapd"), *configuration], input=entries, text=True, check=True)
    url = f"ldap://127.0.0.1:{port}"
    with _running([need_program("slapd", "slapd"), *configuration, "-d", "0", "-h", url], port):
        yield url
