"""How findings say figures and lists, so that all rules say them alike."""

import itertools
import math
import re
import signal
from collections.abc import Iterable
from datetime import datetime


def say_count(number: float, noun: str, plural: str | None = None) -> str:
    """`1 CPU`, `1,024 CPUs`."""
    return f"{say_number(number)} {noun if number == 1 else plural or noun + 's'}"


def say_number(number: float) -> str:
    return f"{number:,.2f}".rstrip("0").rstrip(".")


def say_list(items: Iterable[str], most: int = 5, last: str = "and") -> str:
    """`a, b and c`; past `most`, `a, b and 7 more`."""
    shown = list(dict.fromkeys(items))
    if len(shown) > most + 1:
        shown[most:] = [f"{len(shown) - most:,} more"]
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def say_ranges(numbers: Iterable[int]) -> str:
    """`1-3,7`, as `--array` takes them."""
    runs = itertools.groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return ",".join(f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)


def say_duration(seconds: float) -> str:
    """The two largest units: `45 s`, `25 min 20 s`, `3 h 45 min`, `2 d 4 h`."""
    if seconds == math.inf:
        return "unlimited"
    if seconds < 10:
        return f"{say_number(max(seconds, 0))} s"
    days, rest = divmod(round(seconds), 86400)
    parts = [(days, "d"), (rest // 3600, "h"), (rest // 60 % 60, "min"), (rest % 60, "s")]
    first = next(index for index, (amount, _) in enumerate(parts) if amount)
    return " ".join(f"{amount} {unit}" for amount, unit in parts[first : first + 2] if amount)


def say_size(size: float) -> str:
    """`512 MiB`, `3.91 GiB`."""
    units = ("B", "KiB", "MiB", "GiB", "TiB", "PiB")
    power = min(max(int(size).bit_length() - 1, 0) // 10, len(units) - 1)
    return f"{say_number(size / 1024**power)} {units[power]}"


def say_share(share: float) -> str:
    """`82%`, and `0.4%` rather than `0%`."""
    return f"{share:.1%}" if 0 < share < 0.01 else f"{share:.0%}"


def say_time(time: datetime, now: datetime | None = None) -> str:
    """`07:56:33` on the same day as `now`, else `2014-01-31 07:56`."""
    return f"{time:%H:%M:%S}" if now and now.date() == time.date() else f"{time:%Y-%m-%d %H:%M}"


def say_signal(number: int) -> str:
    """`signal 9 (SIGKILL)`."""
    return f"signal {number} ({signal.Signals(number).name})" if number in set(signal.Signals) else f"signal {number}"


def say_job(job_id: str | None) -> str:
    """The opening of a sentence: `Job 27`, or `The job` when the paste has lost the ID."""
    return f"Job {job_id}" if job_id else "The job"


def say_command(command: str) -> str:
    """A capture's name, without the variables before it and the long field lists that our own commands carry."""
    words = re.sub(r"^(?>(?:[A-Z_]++=\S*+ )+)", "", command[:1000]).split()
    return " ".join("..." if len(word) > 24 and re.search("[,|]", word) else word for word in words)


def say_quotation(text: str, longest: int = 200) -> str:
    """Someone else's words in backticks. A backtick of their own would end the quotation."""
    words = " ".join(text[: 4 * longest].replace("`", "'").split()).rstrip(".")
    return f"`{words[:longest]}{'...' * (len(words) > longest)}`"


def say_unmarked(text: str, longest: int = 100) -> str:
    """Someone else's words as a part of our sentence."""
    return say_quotation(text, longest)[1:-1]


def printable(text: str) -> str:
    """Job names and command lines are other people's text, and must not drive a terminal."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "?", text)
