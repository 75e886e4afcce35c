"""API tokens. They are random and long, so a fast hash is enough to store them."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.utils import timezone

from reports.models import ApiToken


def new_token(user: User, label: str = "") -> str:
    token = f"jx_{secrets.token_hex(24)}"
    ApiToken.objects.create(user=user, digest=_digest(token), label=label)
    return token


def user_of_token(authorization: str) -> User | None:
    """`authorization` is the header's value."""
    scheme, _, token = authorization.partition(" ")
    if scheme.lower() != "bearer":
        return None
    found = ApiToken.objects.select_related("user").filter(digest=_digest(token.strip()), user__is_active=True).first()
    if found and found.used_on != (today := timezone.localdate()):
        ApiToken.objects.filter(pk=found.pk).update(used_on=today)
    return found.user if found else None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
