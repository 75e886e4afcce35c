"""Colour codes, odd spaces and quoted-printable. No step here adds or removes a line break."""

import quopri
import re

_ESCAPE = r"(?:\x1b|\^\[|␛|\ufffd|\\e|\\033|\\x1b|\\u001b)"
_TERMINAL_CODE = re.compile(
    rf"{_ESCAPE}\[[0-9;?]{{0,40}}+[A-Za-z]|\x1b\][^\x07\x1b\n]{{0,500}}+(?:\x07|\x1b\\)|\x1b[()][0-9A-Z]|\x1b[=>]"
)
_TERMINAL_HINTS = ("\x1b", "^[", "␛", "\ufffd", "\\e", "\\033", "\\x1b", "\\u001b")
_ODD_SPACE = re.compile("[\xa0\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_QUOTED_PRINTABLE = re.compile(r"=3D|=20\n|=C2=A0|Content-Transfer-Encoding: quoted-printable")
_SOFT_BROKEN_LINE = re.compile(r"(?:[^\n]*=\n)*+[^\n]*+")


def plain_characters(text: str) -> str:
    if _is_quoted_printable(text):
        text = _SOFT_BROKEN_LINE.sub(_decoded, text)
    if any(hint in text for hint in _TERMINAL_HINTS):
        text = _TERMINAL_CODE.sub("", text)
    if not text.isascii():
        text = _INVISIBLE.sub("", _ODD_SPACE.sub(" ", text))
    return text


def _is_quoted_printable(text: str) -> bool:
    """In such a mail every equals sign is an escape, which tells it from `JobName=3D`."""
    if "=" not in text or not _QUOTED_PRINTABLE.search(text):
        return False
    bare = len(re.findall(r"=(?![0-9A-F]{2}|\n)", text))
    return "quoted-printable" in text or bare == 0


def _decoded(lines: re.Match[str]) -> str:
    whole = quopri.decodestring(lines[0].encode()).decode(errors="replace").replace("\n", " ")
    return whole + "\n" * lines[0].count("\n")
