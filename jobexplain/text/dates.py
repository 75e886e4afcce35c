"""Dates as commands print them, read as naive times on the cluster's clock."""

import re
from datetime import datetime

# The beginnings of month names in English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTHS = (
    "jan|jän|ene|gen",
    "feb|fév|fev",
    "mar|mär|mrz|mrt|maa",
    "apr|avr|abr",
    "may|mai|mag|mei",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|aoû|ago",
    "sep|set",
    "oct|okt|ott|out",
    "nov",
    "dec|dez|déc|dic",
)
_MONTH = re.compile("|".join(f"({names})" for names in _MONTHS), re.IGNORECASE)
_TIME = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d{1,9})?)?(?: (?P<half>[AP]M))?"
_NAME = r"[^\W\d_]{2,10}\.?"
_ZONE = r"(?: [A-Z]{2,5}| ?[+-]\d\d:?\d\d| [+-]\d\d|Z)?"
_PLAIN = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", re.ASCII)  # four to a row of Slurm's queue
_FORMS = [
    re.compile(form)
    for form in (
        rf"(?P<year>\d{{4}})-(?P<month>\d\d)-(?P<day>\d\d)[T ]{_TIME}{_ZONE}",
        rf"(?P<month>\d\d)/(?P<day>\d\d)/(?P<year>\d{{4}}) {_TIME}",  # Grid Engine and PBS, in every locale
        rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{{4}}),? {_TIME}{_ZONE}",
        rf"(?:{_NAME},? )?(?P<month>{_NAME}) (?P<day>\d\d?) {_TIME}{_ZONE} (?P<year>\d{{4}})",
        rf"(?:{_NAME},? )?(?P<day>\d\d?)\.? (?P<month>{_NAME}) {_TIME}{_ZONE} (?P<year>\d{{4}})",
        rf"(?:{_NAME},? )?(?P<day>\d\d?)\.? (?P<month>{_NAME}) (?P<year>\d{{4}}),? {_TIME}{_ZONE}",
    )
]


def parse_time(text: str | None) -> datetime | None:
    """A whole date and time, to the second. A zone in the text is dropped."""
    if not text or not 12 < len(text) < 60:
        return None
    try:
        return datetime.fromisoformat(text) if _PLAIN.fullmatch(text) else _in_any_form(" ".join(text.split()))
    except ValueError:
        return None


def _in_any_form(text: str) -> datetime | None:
    parts = next((match for form in _FORMS if (match := form.fullmatch(text))), None)
    if not parts:
        return None
    hour = int(parts["hour"]) % 12 + 12 * (parts["half"] == "PM") if parts["half"] else int(parts["hour"])
    day = (int(parts["year"]), _month(parts["month"]), int(parts["day"]))
    return datetime(*day, hour, int(parts["minute"]), int(parts["second"] or 0))


def _month(text: str) -> int:
    return named.lastindex or 0 if (named := _MONTH.match(text)) else int(text)
