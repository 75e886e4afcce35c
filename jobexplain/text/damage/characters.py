"""Colour codes, typographic characters and quoted-printable. No step here adds or removes a line break."""

import quopri
import re

MOVED_UP = "\0"  # all that is left of a line that was joined to the one before; a capture holds no NUL

_ESCAPE = r"(?:\x1b|\^\[|␛|\ufffd|\\e|\\033|\\x1b|\\u001b)"
_TERMINAL_CODE = re.compile(
    rf"{_ESCAPE}\[[0-9;?]{{0,40}}+[A-Za-z]|\x1b\][^\x07\x1b\n]{{0,500}}+(?:\x07|\x1b\\)|\x1b[()][0-9A-Z]|\x1b[=>]"
)
_BARE_TERMINAL_CODE = re.compile(r"(?:\(B)?\[(?:\d\d?(?:;\d{1,3}){0,5}m|[mK](?![a-z]))")  # the escape was dropped
_TERMINAL_HINTS = ("\x1b", "^[", "␛", "\ufffd", "\\e", "\\033", "\\x1b", "\\u001b")
_IN_ASCII = [
    (re.compile(odd), plain)
    for odd, plain in (
        ("[\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff]", ""),
        ("[\xa0\u2000-\u200a\u202f\u205f\u3000△▽]", " "),  # htop puts its sort arrow between two titles
        ("[\u2018-\u201b]", "'"),
        ("[\u201c-\u201f]", '"'),
        ("\u2014", "--"),  # editors make the long dash of two hyphens
        ("[\u2010-\u2013\u2212]", "-"),
    )
]
_ENCODING_HEADER = "Content-Transfer-Encoding: quoted-printable"
_QUOTED_PRINTABLE = re.compile(rf"=3D|=20\n|=C2=A0|{_ENCODING_HEADER}")
_SOFT_BROKEN_LINE = re.compile(r"(?>(?:[^\n]*=\n)*)[^\n]*+")


def plain_characters(text: str) -> str:
    if _is_quoted_printable(text):
        text = _SOFT_BROKEN_LINE.sub(_decoded, text.replace(_ENCODING_HEADER, ""))
    if any(hint in text for hint in _TERMINAL_HINTS):
        text = _TERMINAL_CODE.sub("", text)
    if "(B[m" in text or "[0m" in text:
        text = _BARE_TERMINAL_CODE.sub("", text)
    for odd, plain in () if text.isascii() else _IN_ASCII:
        text = odd.sub(plain, text)
    return text


def _is_quoted_printable(text: str) -> bool:
    """In such a mail every equals sign is an escape, which tells it from `JobName=3D`."""
    if "=" not in text or not _QUOTED_PRINTABLE.search(text):
        return False
    bare = len(re.findall(r"=(?![0-9A-F]{2}|\n)", text))
    return "quoted-printable" in text or bare == 0


def _decoded(lines: re.Match[str]) -> str:
    whole = quopri.decodestring(lines[0].encode()).decode(errors="replace").replace("\n", " ").replace("\0", " ")
    return whole + f"\n{MOVED_UP}" * lines[0].count("\n")
