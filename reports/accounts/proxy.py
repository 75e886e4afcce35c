"""Sign-in by a header, which counts only when the request provably came from the site's proxy."""

import socket
from collections.abc import Callable

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.http import HttpRequest, HttpResponseBase
from django.utils.crypto import constant_time_compare

from jobexplain.model.errors import BadInput
from reports.accounts.local import account
from reports.accounts.staff import Visitor, record_membership


def comes_from_proxy(request: HttpRequest) -> bool:
    """Loopback proves nothing: all users of a login node share it."""
    if secret := settings.CONFIG.proxy_secret:
        return constant_time_compare(request.headers.get("X-Proxy-Secret", ""), secret)
    connection = request.META.get("gunicorn.socket")
    return connection is not None and connection.family == socket.AF_UNIX


def client_address(request: HttpRequest) -> str:
    forwarded = request.headers.get("X-Forwarded-For") if comes_from_proxy(request) else None
    return forwarded.rpartition(",")[2].strip() if forwarded else str(request.META.get("REMOTE_ADDR", ""))


def proxy_sign_in(respond: Callable[[HttpRequest], HttpResponseBase]) -> Callable[[HttpRequest], HttpResponseBase]:
    """Middleware. It starts no session, so that a sign-in ends when the proxy's does."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        header = settings.CONFIG.proxy_user_header
        if header and comes_from_proxy(request) and (name := request.headers.get(header)):
            request.user = _visitor(request, name)
        return respond(request)

    return middleware


def _visitor(request: HttpRequest, name: str) -> Visitor:
    try:
        user: User = account(name)
    except BadInput:
        return AnonymousUser()
    if header := settings.CONFIG.proxy_groups_header:
        groups = request.headers.get(header, "").split(",")
        record_membership(user, settings.CONFIG.staff_group in map(str.strip, groups))
    return user if user.is_active else AnonymousUser()
