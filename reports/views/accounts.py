"""One's own password and API tokens, and staff's page of all accounts."""

from typing import Any, cast

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from jobexplain.model.errors import BadInput
from reports.accounts.local import account, sign_in_path
from reports.accounts.staff import staff_only
from reports.accounts.tokens import new_token
from reports.forms import TokenForm
from reports.models import ApiToken
from reports.site import absolute_url
from reports.views.lists import page_of, searched
from reports.views.signin import CAME_BY_LINK, spend_attempt

_CHANGES = {
    "promote": {"is_staff": True},
    "demote": {"is_staff": False},
    "enable": {"is_active": True},
    "disable": {"is_active": False},
}


@require_safe
@login_required
def own(request: HttpRequest) -> HttpResponse:
    return _own_page(request)


@require_POST
@login_required
def set_password(request: HttpRequest) -> HttpResponse:
    form = _password_form(request, request.POST)
    if form is None:
        raise Http404
    spend_attempt(request, request.user.get_username())
    if not form.is_valid():
        return _own_page(request, status=400, password_form=form)
    update_session_auth_hash(request, form.save())
    request.session.pop(CAME_BY_LINK, None)
    messages.info(request, "Your password is set.")
    return redirect("account")


@require_POST
@login_required
@never_cache
def add_token(request: HttpRequest) -> HttpResponse:
    form = TokenForm(request.POST)
    if not form.is_valid():
        return _own_page(request, status=400, token_form=form)
    return _own_page(request, token=new_token(cast(User, request.user), form.cleaned_data["label"]))


@require_POST
@login_required
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    get_object_or_404(ApiToken, user=request.user, pk=token_id).delete()
    messages.info(request, "The token is revoked.")
    return redirect("account")


@require_safe
@staff_only
def everyone(request: HttpRequest) -> HttpResponse:
    return _staff_page(request)


@require_POST
@staff_only
@never_cache
def invite(request: HttpRequest) -> HttpResponse:
    user = account(request.POST.get("user", "").strip())
    if not user.is_active:
        raise BadInput(f"The account {user.username} is disabled. Enable it first.")
    return _staff_page(request, invited=user, link=absolute_url(request, sign_in_path(user)))


@require_POST
@staff_only
def change(request: HttpRequest, user_id: int) -> HttpResponse:
    user, what = get_object_or_404(User, pk=user_id), request.POST.get("change", "")
    if what == "revoke":
        user.api_tokens.all().delete()
    elif what in _CHANGES and user != request.user:
        User.objects.filter(pk=user.pk).update(**_CHANGES[what])
    else:
        raise BadInput("That change cannot be made. Your own account is changed by other staff.")
    messages.info(request, f"The account {user.username} is changed.")
    return redirect("accounts")


def _password_form(request: HttpRequest, data: Any = None) -> "SetPasswordForm[User] | PasswordChangeForm | None":
    """None for those whom LDAP or the proxy signs in: a password here would outlast their account there."""
    user = cast(User, request.user)
    if request.session.get(CAME_BY_LINK):
        return SetPasswordForm(user, data)
    return PasswordChangeForm(user, data) if user.has_usable_password() else None


def _own_page(request: HttpRequest, status: int = 200, **more: Any) -> HttpResponse:
    context = {"password_form": _password_form(request), "token_form": TokenForm(), **more}
    return render(request, "accounts/own.html", context, status=status)


def _staff_page(request: HttpRequest, **more: Any) -> HttpResponse:
    search = searched(request, "q")
    users = User.objects.filter(username__icontains=search).prefetch_related("api_tokens", "groups")
    context = {"page": page_of(request, users.order_by("username")), "search": search, **more}
    return render(request, "staff/accounts.html", context)
