"""Markdown and its kin: fences, bold, escapes, and marks round each line."""

import re

from jobexplain.text.prose import is_prose
from jobexplain.text.secrets import MASK

FENCE = "```"  # what every kind of fence becomes, for the block splitter

_FENCE = re.compile(r"\s*+(?:(?:```++|~~~++) ?[\w+-]{0,20}|\{(?:code|noformat)(?::[^{}]{0,80})?\}|\[/?(?i:code)\])")
_SHORT_RULER = re.compile(r"^--(?>(?: \| --)+) *+$", re.MULTILINE)
_REMARK = re.compile(r" (?:<--|<==|←)[^\n<>\"]{0,200}+$", re.MULTILINE)
_CLOSED_TAG = re.compile(r"\[/(b|i|u|code|color|font|size|quote)\]", re.IGNORECASE)
_BOLD = re.compile(r"(?<!\*)\*\*(?!\*)")
_ESCAPED = re.compile(r"\\([\[\]*#|<>])|(?<=\w)\\(_)(?=[\w\\])")
_MOST_SENTENCES_BEFORE = 30
_WRAPPERS = (
    re.compile(r" {0,4}[-*+•](?: (.*)|$)"),
    re.compile(r'\s*+"(.*)",?'),
    re.compile(r"\s*+'(.*)',?"),
)


def with_full_rulers(text: str) -> str:
    """GitHub rules a pasted table with `-- | --`, which would pass for a row of empty cells."""
    return _SHORT_RULER.sub(lambda ruler: ruler[0].replace("--", "---"), text) if "-- | --" in text else text


def without_remarks(text: str) -> str:
    """People point at a line with an arrow and a few words. After a header these would pass for columns."""
    return _REMARK.sub("", text) if " <--" in text or " <==" in text or " ←" in text else text


def without_forum_tags(text: str) -> str:
    """BBCode inside a line. Only a tag that is closed somewhere is one, unlike the `[i]` of `a[i]`."""
    for name in {name.lower() for name in _CLOSED_TAG.findall(text)} if "[/" in text else ():
        text = re.sub(rf"(?im)(?!^\[/?code\]$)\[/?{name}(?:=[^\[\]\n]{{1,40}})?\]", "", text)
    return text


def without_inline_marks(line: str) -> str:
    if _FENCE.fullmatch(line):
        return FENCE
    if "**" in line:
        line = _without_bold(line)
    if "`" in line:
        line = _without_backticks(line)
    return _ESCAPED.sub(r"\1\2", line) if "\\" in line else line


def without_wrappers(paragraph: list[str]) -> list[str]:
    """Bullets and quotes go only when all of the output has them: JSON and `ps -m` have them on some lines."""
    for wrapper in _WRAPPERS:
        marked = any(map(wrapper.fullmatch, paragraph[:_MOST_SENTENCES_BEFORE]))
        if marked and all(wrapper.fullmatch(line) or MASK in line or is_prose(line) for line in paragraph):
            paragraph = [
                (inner[1] or "").rstrip() if (inner := wrapper.fullmatch(line)) else line for line in paragraph
            ]
    return paragraph


def _without_bold(line: str) -> str:
    """An odd `**` in mid-line is a shell pattern or a power."""
    unmarked, count = _BOLD.subn("", line)
    return unmarked.rstrip() if count % 2 == 0 or line.lstrip().startswith("**") or line.endswith("**") else line


def _without_backticks(line: str) -> str:
    body = line.lstrip()
    indent = line[: len(line) - len(body)]
    inner = body.strip("`")
    # pstree draws its last branch with a backtick.
    if body.startswith("`-") and not body.endswith("`"):
        return line
    whole = body.startswith("`") and body.endswith("`")
    return (indent + inner).rstrip() if "`" not in inner.replace("`-", "") or (whole and "` `" in inner) else line
