"""Makes captures. Secrets are masked here, so that nothing later can store or show them."""

from typing import Any

from jobexplain.model.capture import Capture
from jobexplain.text.secrets import mask


def make_capture(name: str, text: str, *, error: str | None = None, **origin: Any) -> Capture:
    # PostgreSQL cannot store NUL, and /proc separates arguments with it.
    return Capture(name=name, text=mask(text.replace("\0", " ")), error=error and mask(error), **origin)
