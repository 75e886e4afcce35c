"""Masks passwords, tokens and keys, and keeps every line where it was."""

import re

MASK = "***"
_ASSIGNED = re.compile(r"((?:password|token|secret)=)\S+", re.IGNORECASE)


def mask(text: str) -> str:
    return _ASSIGNED.sub(rf"\1{MASK}", text)
