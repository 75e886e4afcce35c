"""Accounts, and the one-time links by which they first sign in."""

import getpass

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.urls import reverse

from jobexplain.model.errors import BadInput


def check_user_name(name: str) -> None:
    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError as error:
        raise BadInput(f"{name[:60]!r} is not a user name.") from error


def account(name: str, *, staff_if_new: bool = False) -> User:
    """The account of a cluster user, made without a password if it is new."""
    check_user_name(name)
    new = {"password": UNUSABLE_PASSWORD_PREFIX, "is_staff": staff_if_new}
    return User.objects.get_or_create(username=name, defaults=new)[0]


def sign_in_path(user: User) -> str:
    """The token covers the time of the last sign-in, so using it ends it."""
    return reverse("sign-in-link", args=[user.pk, default_token_generator.make_token(user)])


def user_of_link(user_id: int, token: str) -> User | None:
    user = User.objects.filter(pk=user_id, is_active=True).first()
    return user if default_token_generator.check_token(user, token) else None


def first_staff_account() -> User | None:
    """The account of whoever runs the server, for as long as staff have no other way in."""
    with_password = User.objects.filter(is_staff=True).exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    if settings.CONFIG.proxy_user_header or settings.CONFIG.ldap_url or with_password.exists():
        return None
    try:
        name = getpass.getuser()
    except (KeyError, OSError):  # a container's user ID may have no name
        name = "admin"
    user = account(name, staff_if_new=True)
    return user if user.is_staff and user.is_active else None
