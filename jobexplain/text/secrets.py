"""Masks passwords, tokens, keys and a job's environment, and keeps every line where it was."""

import bisect
import functools
import re
from collections.abc import Iterator

from jobexplain.text.prose import is_prose
from jobexplain.text.secret_patterns import ROW_START, secret_spans

MASK = "[masked]"

_NARROWEST_WRAP = 40
_POSSIBLE_WRAP = re.compile(rf"\n((?>(?:> ?)*))(?!{ROW_START}|[\s\[$`<#*|]|[\w./-]++[=:]\s|[A-Z]\w*+=)(?=[^\n])")


def mask(text: str, wrapped: bool = True) -> str:
    """With `wrapped`, a secret is also found where a terminal broke it or its name in mid-word."""
    spans = [*secret_spans(text), *(_wrapped_spans(text) if wrapped else ())]
    parts: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if end > position:
            secret = text[max(start, position) : end]
            if start < position:  # overlaps the one before, whose mask covers the rest of this line
                secret = secret[len(secret.partition("\n")[0]) :]
            parts += [text[position:start], re.sub(r"(?<![^\n])([>\s]*+)[^\n]+", rf"\1{MASK}", secret)]
            position = end
    return "".join([*parts, text[position:]])


def _wrapped_spans(text: str) -> Iterator[tuple[int, int]]:
    """Search the text with its likely wraps closed up, and map the places back."""
    pieces: list[str] = []
    joints, shifts = [0], [0]  # where each piece begins in the closed-up text, and how far it has moved
    position = 0
    for wrap in filter(_is_wrap, _POSSIBLE_WRAP.finditer(text)):
        pieces.append(text[position : wrap.start()])
        joints.append(joints[-1] + len(pieces[-1]))
        position = wrap.end()
        shifts.append(position - joints[-1])
    pieces.append(text[position:])
    begins_sentence = functools.cache(lambda piece: is_prose(pieces[piece].partition("\n")[0]))
    for start, end in secret_spans("".join(pieces), closed_up=True) if position else ():
        # Telling prose is slow, so it is asked only of the lines that a secret runs on to.
        reached = range(max(bisect.bisect_left(joints, start), 1), bisect.bisect_left(joints, end))
        end = next((joints[piece] for piece in reached if begins_sentence(piece)), end)
        if start < end:
            yield start + shifts[bisect.bisect(joints, start) - 1], end + shifts[bisect.bisect(joints, end - 1) - 1]


def _is_wrap(wrap: re.Match[str]) -> bool:
    text = wrap.string
    width = wrap.start() - text.rfind("\n", 0, wrap.start()) - 1
    rest = text[wrap.end() : wrap.end() + width + 1].partition("\n")[0]
    return width >= max(_NARROWEST_WRAP, len(rest))
