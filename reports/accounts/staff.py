"""Staff come from an account's flag, or from the site's staff group."""

import grp
import os
import pwd
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import AnonymousUser, Group, User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse

Visitor = User | AnonymousUser
View = Callable[..., HttpResponse]


def is_staff(user: Visitor) -> bool:
    if not user.is_active:
        return False
    group = settings.CONFIG.staff_group
    return user.is_staff or (
        bool(group) and (user.groups.filter(name=group).exists() or _in_unix_group(user.username, group))
    )


def staff_only(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not is_staff(request.user):
            raise PermissionDenied
        return view(request, *args, **kwargs)

    return login_required(guarded)


def record_membership(user: User, member: bool) -> None:
    """Keep what LDAP or the proxy said, since a request with an API token passes neither."""
    name = settings.CONFIG.staff_group
    if name and member != user.groups.filter(name=name).exists():
        group, _ = Group.objects.get_or_create(name=name)
        (user.groups.add if member else user.groups.remove)(group)


def _in_unix_group(name: str, group: str) -> bool:
    try:
        return grp.getgrnam(group).gr_gid in os.getgrouplist(name, pwd.getpwnam(name).pw_gid)
    except KeyError:
        return False
