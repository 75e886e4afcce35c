"""Makes captures. Secrets are masked here, so that nothing later can store or show them."""

from typing import Any

from jobexplain.model.capture import Capture
from jobexplain.text.secrets import mask


def make_capture(name: str, text: str, *, live: bool = False, error: str | None = None, **origin: Any) -> Capture:
    def clean(raw: str) -> str:
        # PostgreSQL cannot store NUL, and /proc separates arguments with it.
        return mask(raw.replace("\0", " "), wrapped=not live)

    return Capture(name=clean(name), text=clean(text), live=live, error=error and clean(error), **origin)
