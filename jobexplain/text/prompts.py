"""Shell prompts, and the commands and hosts that they name."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from jobexplain.model.hosts import is_host_name
from jobexplain.text.prose import is_prose

_USER_AT_HOST = r"[\w.-]{1,64}(?:@|[ _]at[ _])(?P<host>[\w.-]{1,253}+)"
_SURE_PROMPT = re.compile(
    r" {0,8}(?:\([\w./-]{1,60}\)[ -]?)?(?:\[[\d: /-]{5,24}\] ?)?(?:"
    r"\[(?P<bracketed>[^\n$#]{1,300})\] ?[$#%>]"
    rf"|{_USER_AT_HOST}(?:[: ][^$#%>]{{0,300}}+)?[$#%>]"
    r"|-?(?:ba|z|tc|k)?sh-[\d.]{1,8}[$#]|PS [^>]{1,200}>|\$>?|❯"
    r")(?: ++|$|(?=[a-z]))(?P<command>.*)"
)
# These also begin comments and other text, so the command has to be one that we know.
_LIKELY_PROMPT = re.compile(r" {0,8}(?:➜ +\S+|[\w.:/~-]{0,100}(?: [~/]\S{0,200})? ?[$#%>]) *+(?P<command>\S.*)")
_SIGNLESS_PROMPT = re.compile(rf" {{0,8}}\[?{_USER_AT_HOST}[: ][~/]\S{{0,200}}+ ++(?P<command>\S.*)")
_IN_BRACKETS = re.compile(rf"(?:.* )?{_USER_AT_HOST}")
_OPTIONS_WITH_VALUE = {
    "ssh": "bcDEeFIiJLlmOopQRSWw",
    "pdsh": "wxlRfutg",
    "clush": "wxglftuo",
    "watch": "n",
    "sudo": "ug",
    "time": "",
}


@dataclass(frozen=True)
class Prompt:
    command: str  # without ssh, sudo and the like
    host: str | None = None  # that the prompt shows
    destination: str | None = None  # that ssh goes to
    fans_out: bool = False  # by pdsh or clush


def parse_prompt(text: str, programs: Collection[str], opens_paragraph: bool) -> Prompt | None:
    if sure := _SURE_PROMPT.fullmatch(text):
        shown = _IN_BRACKETS.match(sure["bracketed"] or "")
        return _unwrapped(sure["command"], shown["host"] if shown else sure["host"])
    if (likely := _LIKELY_PROMPT.fullmatch(text)) and _is_known(likely["command"], programs):
        return _unwrapped(likely["command"])
    if (signless := _SIGNLESS_PROMPT.fullmatch(text)) and _is_known(signless["command"], programs):
        return _unwrapped(signless["command"], signless["host"])
    if opens_paragraph and _is_known(text, programs) and _is_bare_command(text.strip()):
        return _unwrapped(text.strip().removesuffix(":"))
    return None


def _is_known(command: str, programs: Collection[str]) -> bool:
    program = command.strip().partition(" ")[0].rpartition("/")[2]
    return program in programs or program in _OPTIONS_WITH_VALUE


def _is_bare_command(text: str) -> bool:
    """Not "top - 14:50:07 up", a table's row, or "squeue shows this"."""
    if re.match(r"\S+ (?:- |\d+ |output|shows|says|gives)", text):
        return False
    return bool(re.match(r"\S++ ++-{1,2}[a-zA-Z]", text)) or ("  " not in text and (" -" in text or not is_prose(text)))


def _unwrapped(command: str, host: str | None = None) -> Prompt:
    words = command.split()
    position, destination, fans_out = 0, None, False
    while position < len(words) and (wrapper := words[position]) in _OPTIONS_WITH_VALUE:
        position += 1
        while position < len(words) and (option := words[position]).startswith("-"):
            position += 2 if len(option) == 2 and option[1] in _OPTIONS_WITH_VALUE[wrapper] else 1
        fans_out = fans_out or wrapper in ("pdsh", "clush")
        if wrapper == "ssh" and position < len(words):
            name = words[position].rpartition("@")[2]
            destination = name if is_host_name(name) else None
            position += 1
    inner = " ".join(words[position:])
    if position and inner[:1] in ("'", '"'):
        inner = inner[1:].replace(inner[0], "", 1)
    return Prompt(inner, host, destination, fans_out)
