"""WSGI middleware, for what must be settled before Django sees a request."""

import io
import socket
import time
from collections.abc import Iterable
from contextlib import closing, suppress
from wsgiref.types import InputStream, StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings

LINGER_SECONDS = 5


def gateway(application: WSGIApplication) -> WSGIApplication:
    def handle(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        _drop_prefix(environ)
        chunked = "HTTP_TRANSFER_ENCODING" in environ
        if not chunked and int(environ.get("CONTENT_LENGTH") or 0) == 0:
            return application(environ, start_response)
        return _with_body(application, environ, start_response, chunked)

    return handle


def _drop_prefix(environ: WSGIEnvironment) -> None:
    """Some proxies take the public URL's prefix off the path, and some leave it on."""
    prefix, path = settings.CONFIG.prefix, environ["PATH_INFO"]
    if f"{path}/".startswith(f"{prefix}/"):
        environ["PATH_INFO"] = path.removeprefix(prefix)


def _with_body(
    application: WSGIApplication, environ: WSGIEnvironment, start_response: StartResponse, chunked: bool
) -> Iterable[bytes]:
    sent = environ["wsgi.input"]
    if chunked:  # Django takes a body without a length for empty
        body = sent.read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)
        environ.update({"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))})
    with closing(application(environ, start_response)) as response:  # type: ignore[type-var]  # Django's all close
        yield from response
    _linger(sent, environ.get("gunicorn.socket"))


def _linger(sent: InputStream, connection: socket.socket | None) -> None:
    """Discard what still arrives after a refusal: closing on it resets the connection, and the answer is lost."""
    if connection is None:
        return
    deadline = time.monotonic() + LINGER_SECONDS
    timeout = connection.gettimeout()
    with suppress(OSError):
        connection.settimeout(LINGER_SECONDS)
        while time.monotonic() < deadline and sent.read(1 << 16):
            pass
        connection.settimeout(timeout)
