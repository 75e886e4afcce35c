"""The markups of ticket systems. In each, text from the input stays text."""

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass

from reports.page.wording import code_spans

_LINKED = re.compile(r"@|://|www\.|#\d")
_MARKDOWN_MARK = re.compile(r"[\\*_\[\]<>&|~$]")
_JIRA_MARK = re.compile(r"[\\&*_{}\[\]|!^~+]|\?(?=\?)|(?<!\w)-|-(?!\w)|:(?=//)|\((?=.{1,3}\))")


@dataclass(frozen=True)
class Markup:
    name: str
    label: Callable[[str], str]  # our own words
    prose: Callable[[str], str]  # one line, with `code` in backticks
    verbatim: Callable[[str], str]  # lines to show, or to copy, exactly
    line_break: str = "\n"


def _markdown_prose(text: str) -> str:
    """No backslash stops a tracker from making a link or a mention, so such words become code too."""
    pieces: list[tuple[str, bool]] = []
    for span, is_code in code_spans(text):
        words = [span] if is_code else re.findall(r"\S+|\s+", span.replace("`", "'"))
        pieces += [(word, is_code or bool(_LINKED.search(word))) for word in words]
    runs = itertools.groupby(pieces, key=lambda piece: piece[1])  # code spans that touch would pair up wrongly
    joined = (("".join(word for word, _ in run), is_code) for is_code, run in runs)
    return "".join(f"`{run}`" if is_code else _MARKDOWN_MARK.sub(r"\\\g<0>", run) for run, is_code in joined)


def _markdown_block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def _jira_text(text: str) -> str:
    """Entities, since a backslash before a backslash is a line break there."""
    return _JIRA_MARK.sub(lambda mark: f"&#{ord(mark[0])};", text)


def _jira_prose(text: str) -> str:
    return "".join(
        f"{{{{{_jira_text(span.strip())}}}}}" if is_code else _jira_text(span) for span, is_code in code_spans(text)
    )


def _jira_block(text: str) -> str:
    if "{noformat" in text.lower():  # nothing can be escaped inside the block
        return "\n".join(f"{{{{{_jira_text(line)}}}}}" for line in text.split("\n"))
    return f"{{noformat}}\n{text}\n{{noformat}}"


PLAIN = Markup("Plain text", label=lambda label: f"{label}:", prose=str, verbatim=str)
MARKDOWN = Markup(
    "Markdown", label=lambda label: f"**{label}:**", prose=_markdown_prose, verbatim=_markdown_block, line_break="  \n"
)
JIRA = Markup("Jira", label=lambda label: f"*{label}:*", prose=_jira_prose, verbatim=_jira_block)
MARKUPS = {"txt": PLAIN, "md": MARKDOWN, "jira": JIRA}
