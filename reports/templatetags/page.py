"""Filters for the report page."""

from collections.abc import Sequence
from typing import TypeVar

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from jobexplain.catalogue import RULES
from jobexplain.model.findings import Action, Finding
from jobexplain.text import phrases
from reports.page import wording
from reports.page.examples import EXAMPLES, Example

T = TypeVar("T")

register = template.Library()
register.filter("clip", wording.clip)
register.filter("zoned", wording.say_zoned)
register.filter("who_acts", wording.who_acts)
register.filter("scheduler_title", wording.scheduler_title)
register.filter("command", phrases.say_command)
register.filter("listed", phrases.say_list)

_TONES = {"never": "bad", "not_now": "warn", "fits": "good"}


@register.filter
def prose(text: str) -> SafeString:
    """Escapes the text, and sets what stands in backticks as code."""
    spans = wording.code_spans(text)
    return format_html_join("", "{}", ([format_html("<code>{}</code>", s) if code else s] for s, code in spans))


@register.filter
def paragraphs(text: str) -> SafeString:
    return format_html_join("\n", "<p>{}</p>", ([prose(part)] for part in text.split("\n\n") if part.strip()))


@register.filter
def tone(word: str) -> str:
    """The stylesheet's colour for the outcome of a fit test."""
    return _TONES.get(word, "plain")


@register.filter
def finding_tone(finding: Finding | None) -> str:
    if finding is None or (finding.severity == "note" and finding.cause != "healthy") or finding.cause == "unknown":
        return "plain"
    if finding.action in ("none", "wait"):
        return "good" if finding.cause == "healthy" else "info"
    return "bad" if finding.severity == "blocker" else "warn"


@register.filter
def has_help(code: str) -> bool:
    """An old report may name a rule that this version lacks."""
    return code in RULES


@register.filter
def spaced(word: str) -> str:
    return word.replace("_", " ")


@register.filter
def whose_fix(who: Action) -> str:
    return wording.WHOSE_FIX[who]


@register.filter
def at(items: Sequence[T], index: int) -> T:
    return items[index]


@register.filter
def counted(number: int, nouns: str) -> str:
    """`3|counted:"process,processes"`; a regular plural can be left out."""
    return phrases.say_count(number, *nouns.split(","))


@register.filter
def number(value: float | None) -> str:
    return "" if value is None else phrases.say_number(value)


@register.filter
def duration(seconds: float | None) -> str:
    return "" if seconds is None else phrases.say_duration(seconds)


@register.filter
def size(amount: int | None) -> str:
    return "" if amount is None else phrases.say_size(amount)


@register.filter
def any_has(entries: Sequence[object], field: str) -> bool:
    return any(getattr(entry, field) for entry in entries)


@register.simple_tag
def examples() -> dict[str, Example]:
    return EXAMPLES
