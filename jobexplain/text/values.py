"""Numbers, durations and sizes as commands print them. Text that is none of them gives None."""

import math
import re

_UNLIMITED = {"UNLIMITED", "INFINITE", "INFINITY"}
_NUMBER = re.compile(r"-?\d{1,30}(?:[.,]\d{1,30})?")
_CLOCK = re.compile(r"(?:(\d{1,9})[-+])?(\d{1,12})(?::(\d{1,2}))?(?::(\d{1,2}))?(?:[.,](\d{1,9}))?")
_SPELLED = re.compile(r"(\d{1,12}(?:[.,]\d{1,9})?) ?(ms|us|ns|[wdhms])[a-z]{0,6} ?")
_UNIT_SECONDS = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_SIZE = re.compile(r"(\d{1,30}(?:[.,]\d{1,30})?) ?([kmgtpe]?)(i?b)?", re.IGNORECASE)
_PREFIXES = "bkmgtpe"


def parse_int(text: str | None) -> int | None:
    return int(text) if text and len(text) < 31 and text.removeprefix("-").isdecimal() else None


def parse_number(text: str | None) -> float | None:
    """A number with a decimal point or a decimal comma."""
    return float(text.replace(",", ".")) if text and _NUMBER.fullmatch(text) else None


def parse_duration(text: str | None, bare_unit: float = 1) -> float | None:
    """Seconds in `1-02:03:04`, `2:03:04`, `3:04.50`, `2h 30m` or `UNLIMITED`. A bare number counts `bare_unit`s."""
    if not text:
        return None
    if clock := _CLOCK.fullmatch(text):
        days, first, second, third, fraction = clock.groups()
        part = float(f"0.{fraction}") if fraction else 0.0
        if days or third:
            return int(days or 0) * 86400 + int(first) * 3600 + int(second or 0) * 60 + int(third or 0) + part
        return int(first) * 60 + int(second) + part if second else (int(first) + part) * bare_unit
    if text.upper() in _UNLIMITED:
        return math.inf
    if len(text) > 80 or _SPELLED.sub("", text):
        return None
    return sum(float(amount.replace(",", ".")) * _UNIT_SECONDS[unit] for amount, unit in _SPELLED.findall(text))


def parse_spent(text: str | None) -> float | None:
    """Seconds that have passed or were used. Unlike a limit, these are never `UNLIMITED`."""
    seconds = parse_duration(text)
    return None if seconds == math.inf else seconds


def parse_size(text: str | None, bare_unit: str = "b") -> int | None:
    """Bytes in `4000M`, `1.5g` or `8.90 GB`, by powers of 1024. A bare number counts `bare_unit`s."""
    if not text or not (size := _SIZE.fullmatch(text)):
        return None
    prefix = (size[2] or ("b" if size[3] else bare_unit)).lower()
    return round(float(size[1].replace(",", ".")) * (1 << 10 * _PREFIXES.index(prefix)))
