"""Tells a person's sentences from a command's output."""

import re

_WORD = re.compile(r"(?<!\S)[(\"'`]?[^\W\d_]++(?>(?:['’-][^\W\d_]++)*)[)\"'`]?[.,:;!?]*+(?!\S)")
_SIGN_OFF = re.compile(r"(thanks|thank you|cheers|regards|best|hi|hello|dear)\b", re.IGNORECASE)


def is_prose(text: str) -> bool:
    words = text.split(maxsplit=40)[:40]
    if not words or "   " in text.strip() or text.isupper():
        return False
    plain = len(_WORD.findall(" ".join(words)))
    if len(words) >= 4:
        return plain >= 0.7 * len(words)
    return plain >= len(words) - 1 and words[0].istitle() and (words[-1][-1] in ".:?!," or bool(_SIGN_OFF.match(text)))


def looks_like_output(text: str) -> bool:
    """Columns, `key=value` pairs or mostly figures: a line that the user expects us to have read."""
    words = text.split(maxsplit=40)[:40]
    if len(words) < 2 or is_prose(text):
        return False
    figures = sum(any(map(str.isdigit, word[:40])) for word in words)
    pairs = sum("=" in word for word in words)
    return pairs >= 2 or figures >= max(4, len(words) / 2) or (figures > 0 and "  " in text.strip())
