"""Signing in: by password, local or LDAP, or by a one-time link."""

from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET

from reports import rates
from reports.accounts.local import user_of_link
from reports.accounts.proxy import client_address
from reports.web.refusals import refusal

USERS_AT_ONE_ADDRESS = 5
CAME_BY_LINK = "came_by_link"  # in the session: may set a password without knowing the old one


class SignIn(LoginView):
    template_name = "accounts/sign-in.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        spend_attempt(request, request.POST.get("username", ""))
        return super().post(request, *args, **kwargs)


def spend_attempt(request: HttpRequest, name: str) -> None:
    most = settings.CONFIG.sign_ins_per_minute
    # Directories ignore case, spacing and width in a name, so the count must too.
    name = "".join(User.normalize_username(name).casefold().split())
    rates.spend("sign-in attempts", f"address {client_address(request)}", most * USERS_AT_ONE_ADDRESS)
    rates.spend("sign-in attempts", f"name {name}", most)


@require_GET
def by_link(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = user_of_link(user_id, token)
    if user is None:
        return refusal(request, 404, "This sign-in link has been used or has expired.")
    auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    request.session[CAME_BY_LINK] = True
    messages.info(request, f"You are signed in. To come back later, set a password: click {user.username} above.")
    return redirect("home")
