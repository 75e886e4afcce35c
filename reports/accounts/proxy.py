"""Sign-in by a header, which counts only when the request provably came from the site's proxy."""

import socket

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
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


def user_of_proxy(request: HttpRequest) -> Visitor | None:
    """None when the proxy names nobody. No session is started, so a sign-in ends when the proxy's does."""
    config = settings.CONFIG
    name = request.headers.get(config.proxy_user_header)
    if not (name and comes_from_proxy(request)):
        return None
    try:
        user = account(name)
    except BadInput:
        return AnonymousUser()
    if config.proxy_groups_header:
        groups = request.headers.get(config.proxy_groups_header, "").split(",")
        record_membership(user, config.staff_group in map(str.strip, groups))
    return user if user.is_active else AnonymousUser()
