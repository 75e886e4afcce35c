"""What one test of `jobexplain check` found."""

from typing import Literal

from msgspec import Struct


class Outcome(Struct, frozen=True):
    status: Literal["ok", "warning", "failed"]  # with a warning the service works, but sees or does less
    subject: str
    text: str
    mend: str | None = None
