"""The values of Grid Engine's resources: `4G`, `24:00:00`, `TRUE`, `infinity`."""

import math
import re
from typing import Literal

from jobexplain.text.phrases import say_duration, say_number, say_size

Unit = Literal["time", "size", "count"]

_NUMBER = re.compile(r"(-?\d{1,24}(?:[.,]\d{0,12})?) ?([kmgtKMGT]?)(?:B|s)?")
_TIME = re.compile(r"(?:(\d{1,9}):)?(\d{0,9}):(\d{0,9}):(\d{0,9})(?:\.\d{1,9})?")
_WORDS = {"INFINITY": math.inf, "TRUE": 1.0, "FALSE": 0.0}
_TIME_NAME = re.compile(r"[shd]_(?:rt|cpu)")
_SIZE_NAME = re.compile(r".*mem.*|[sh]_(?:data|rss|stack|core|fsize)|(?:virtual|swap)_\w+|[vm]f")


def parse_amount(text: str | None) -> float | None:
    """Bytes, seconds or a count. `k` is 1000 and `K` is 1024."""
    text = text or ""
    if number := _NUMBER.fullmatch(text):
        power = " kmgt".index(number[2].lower() or " ")
        return float(number[1].replace(",", ".")) * float((1024 if number[2].isupper() else 1000) ** power)
    if time := _TIME.fullmatch(text):
        days, hours, minutes, seconds = (int(part or 0) for part in time.groups())
        return days * 86400 + hours * 3600 + minutes * 60 + seconds
    return _WORDS.get(text.upper())


def guess_unit(resource: str, example: str) -> Unit:
    """For input that lacks the cluster's list of resources."""
    if ":" in example or _TIME_NAME.fullmatch(resource):
        return "time"
    return "size" if example[-1:].upper() in set("KMGT") or _SIZE_NAME.fullmatch(resource[:100]) else "count"


def say_amount(unit: Unit, amount: float) -> str:
    if amount == math.inf:
        return "unlimited"
    return {"time": say_duration, "size": say_size, "count": say_number}[unit](amount)


def spell_amount(unit: Unit, amount: float) -> str:
    """As `qsub -l` takes it, rounded down."""
    whole = int(amount)
    if unit == "time":
        return f"{whole // 3600}:{whole // 60 % 60:02}:{whole % 60:02}"
    if unit == "size" and whole >= 1 << 20:
        return f"{whole >> 20}M" if whole % (1 << 30) else f"{whole >> 30}G"
    return str(whole)
