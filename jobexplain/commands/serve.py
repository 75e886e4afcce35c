"""`jobexplain serve`."""

import errno
import os
import socket
import sys
from argparse import Namespace
from pathlib import Path

from django.conf import settings

from jobexplain.config import Config
from jobexplain.model.errors import BadInput
from jobexplain.startup import start_django
from jobexplain.supervisor import Program, supervise

_CHECKOUT = Path(__file__).resolve().parents[2]  # or site-packages, once installed
_PYTHON = [sys.executable, "-P", "-m"]
_CELERY = [*_PYTHON, "celery", "--quiet", "--app", "jobexplain.celery"]


def run(options: Namespace) -> None:
    if options.bind:
        os.environ["JOBEXPLAIN_BIND"] = options.bind
    _make_paths_absolute()
    start_django()
    config: Config = settings.CONFIG
    programs = []
    if options.only in (None, "web"):
        listener = _listen(config, options.port)
        programs.append(_web(config, listener))
        _announce(config, listener)
    if options.only in (None, "worker"):
        programs.append(_worker(config))
    if options.only in (None, "beat"):
        programs.append(Program("beat", [*_CELERY, "beat", "--schedule", "beat-schedule"]))
    supervise(programs, settings.DATA_DIR)


def _make_paths_absolute() -> None:
    """The programs run in the data folder."""
    for variable, value in os.environ.items():
        setting = variable.removeprefix("JOBEXPLAIN_")
        if (
            value
            and setting != variable
            and (setting in ("DATA_DIR", "CLUSTERS", "ADVICE") or setting.endswith("_FILE"))
        ):
            os.environ[variable] = str(Path(value).expanduser().absolute())
    if (_CHECKOUT / "manage.py").exists():
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_CHECKOUT), os.environ.get("PYTHONPATH")]))


def _listen(config: Config, port: int) -> socket.socket:
    """The supervisor holds the socket, so that requests wait, and are not refused, while the server starts."""
    if config.bind.startswith("unix:"):
        return _listen_on_file(Path(config.bind.removeprefix("unix:")))
    if config.proxy_user_header and not config.proxy_secret:
        raise BadInput("JOBEXPLAIN_PROXY_USER_HEADER needs JOBEXPLAIN_PROXY_SECRET, or --bind unix:PATH.")
    try:
        return socket.create_server(
            (config.bind, port), family=socket.AF_INET6 if ":" in config.bind else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise BadInput(
                f"Port {port} on {config.bind} is in use. Choose another: serve --port {port + 1}"
            ) from error
        raise BadInput(f"Cannot listen on {config.bind}, port {port}: {error}") from error


def _listen_on_file(path: Path) -> socket.socket:
    try:
        if path.is_socket():
            with socket.socket(socket.AF_UNIX) as caller:
                if caller.connect_ex(str(path)) != errno.ECONNREFUSED:
                    raise BadInput(f"The socket {path} is in use.")
            path.unlink()
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(str(path))
        path.chmod(0o660)  # whoever can connect is trusted to name the user
        listener.listen()
    except OSError as error:
        raise BadInput(f"Cannot listen on {path}: {error}") from error
    return listener


def _web(config: Config, listener: socket.socket) -> Program:
    command = [*_PYTHON, "gunicorn", "jobexplain.wsgi", f"--bind=fd://{listener.fileno()}", "--preload"]
    command += [f"--workers={config.web_processes}", "--threads=8", "--graceful-timeout=3", "--log-level=warning"]
    return Program("web", [*command, "--no-control-socket"], [listener.fileno()])


def _worker(config: Config) -> Program:
    processes = config.upload_processes + config.lookups_per_cluster * len(settings.CLUSTERS)
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    return Program("worker", [*_CELERY, "worker", f"--concurrency={processes}", *alone])


def _announce(config: Config, listener: socket.socket) -> None:
    from reports.accounts.local import first_staff_account, sign_in_path  # needs Django to be set up

    origin = config.origin or _origin_of(listener)
    print(f"jobexplain is at {origin}{config.prefix}/")
    if user := first_staff_account():
        print(f"Sign in as {user.username} (staff) with this one-time link: {origin}{sign_in_path(user)}")
    if not settings.CLUSTERS:
        print("It explains pastes. To look jobs up too, set JOBEXPLAIN_CLUSTERS: see docs/settings.md.")
    sys.stdout.flush()


def _origin_of(listener: socket.socket) -> str:
    if listener.family == socket.AF_UNIX:
        return f"unix:{listener.getsockname()}:"
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
