"""The sentences of `scheduling info` and of `qalter -w`, by kind."""

import re
from typing import Literal

from msgspec import Struct

from jobexplain.model.capture import Line

Kind = Literal[
    "error",
    "hold",
    "dependency",
    "start time",
    "job limit",
    "task limit",
    "quota",
    "reservation",
    "offer",
    "pe slots",
    "full",
    "overloaded",
    "down",
    "forbidden",
    "unsuitable",
    "not asked for",
    "no queue",
    "silent",
]

_PLACE = r'(?:in|at|on) (?:cluster queue|queue instance|queue|host) "(?P<place>[^"]*+)"'
_CANNOT = rf"cannot run (?:{_PLACE}|globally) because"
_DROPPED = r'queue (?:instance )?"(?P<place>[^"]*+)" (?:dropped because it )?is'
_FORMS: tuple[tuple[Kind, str], ...] = (
    ("error", r"job is in error state"),
    ("hold", r"job is in hold state|job dropped because of \w++ hold"),
    ("dependency", r"job dropped because of job dependencies"),
    ("start time", r"execution time not reached"),
    ("job limit", r"job dropped because of user limitations"),
    ("task limit", r"not all array tasks may be started due to \S+|.*\btask concurrency.*"),
    (
        "quota",
        r'cannot run (?:.* )?because (?:it )?exceeds limit (?:"(?P<value>[^"]*+)" )?in rule "?(?P<name>[^"\s]+)"?',
    ),
    ("reservation", rf"{_CANNOT} .* due to a reservation"),
    ("offer", rf"{_CANNOT} it offers only (?P<source>[ghq]\w):(?P<name>[^=\s]++)=(?P<value>\S+).*"),
    ("pe slots", r'cannot run in PE "(?P<name>[^"]*+)" because it only offers (?P<value>\d{1,10}) slots'),
    ("full", rf"{_DROPPED} full"),
    ("overloaded", rf"{_DROPPED} (?:overloaded|in suspend alarm):?(?P<value>.*)"),
    ("overloaded", r'\(\d+ slots\) would (?:put|set) queue \w* ?"(?P<place>[^"]*+)" in(?:to)? load alarm state'),
    ("down", rf"{_DROPPED} (?P<value>disabled|suspended|temporarily not available)"),
    ("down", rf"cannot run {_PLACE} until (?P<value>clean up) of a previous run has finished"),
    ("forbidden", r'has no permission for [a-z ]+ "?(?P<place>[^"\s]+)"?'),
    ("forbidden", r'cannot run because no access to PE "(?P<place>[^"]*+)"'),
    ("forbidden", r'.*(?:correct project|a project|not allowed) to run in [a-z ]+ "(?P<place>[^"]*+)".*'),
    ("not asked for", rf"{_CANNOT} it (?:is not contained in its hard queue list.*|was not reserved by .*)"),
    ("unsuitable", rf"{_CANNOT} (?P<value>of cluster queue|job requests unknown resource.*|(?:it|the|PE|ckpt) .*)"),
    ("unsuitable", r"does not request 'forced' resource \S+ of [a-z ]+ \"?(?P<place>[^\"\s]+)\"?"),
    ("unsuitable", r"does not request globally 'forced' resource \S+|cannot run because requested ckpt object .*"),
    ("unsuitable", r'PE "[^"]*+" dropped because allocation rule is not suitable|no matching pe found'),
    ("no queue", r"verification: no suitable queues"),
    ("silent", r"verification: (?:found|job is already) .*"),
    ("silent", r"cannot run because (?:total slots of PE|resources requested are|available slots combined) .*"),
    ("silent", r"parallel job requires more slots than available|job filter: this job got ignored .*"),
    ("silent", r"all queues dropped because of overload or full|\((?:collecting of )?scheduler job information .*"),
)
_PATTERNS = [(kind, re.compile(form, re.IGNORECASE)) for kind, form in _FORMS]
_OPENING = re.compile(r"(?:Job (?:\d++ |(?=cannot)))?(?:\(-l (?P<asked>.{0,600}?)\) (?=cannot))?")
_LONGEST = 1000


class Remark(Struct, frozen=True, kw_only=True):
    line: Line
    kind: Kind
    text: str
    asked: str | None = None  # the job's -l list
    place: str | None = None  # a queue, queue instance or host
    source: str | None = None  # "hc"
    name: str | None = None  # the resource, quota rule or parallel environment
    value: str | None = None


def parse_remark(line: Line, text: str) -> Remark | None:
    text = " ".join(text[:_LONGEST].split())
    opening = _OPENING.match(text)
    assert opening  # all of it is optional
    for kind, pattern in _PATTERNS:
        if match := pattern.fullmatch(text, opening.end()):
            return Remark(line=line, kind=kind, text=text, asked=opening["asked"], **match.groupdict())
    return None
