"""Tells a line break that a terminal or a mail program made from one that the command printed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from jobexplain.model.capture import Line
from jobexplain.text.prose import is_prose

NARROWEST_MARGIN = 60
_NARROWEST_TERMINAL = 80
_MOST_SENTENCES = 20
_OTHER_OUTPUT = re.compile(
    r"\s*+(?:\[?\d{2,4}[-/]\d\d[-/]\d\d|[A-Z][a-z]{2} ++(?:[A-Z][a-z]{2} ++)?\d++ \d\d:|top - \d"  # dates
    r"|[A-Z][a-z]\w*+=\S*+ [A-Z]\S*=|[A-Za-z][\w-]*+(?: [A-Za-z]\w*+)?: "  # `JobId=7 JobName=a`, `srun: error`
    r"|[A-Z%]++(?: ++[A-Z%][^\sa-z]*+){2}|[`~]{3}|[$#>] |\S++ {3,}+\S)"  # headers, fences, prompts, columns
)


def is_other_output(text: str) -> bool:
    """Whether a line plainly begins something new, however full the line before it is."""
    return bool(_OTHER_OUTPUT.match(text))


@dataclass(frozen=True)
class _Paragraph:
    indexes: range
    margin: int
    terminal: bool


class Margins:
    """The margin of a run of lines is the length of its longest that could have been broken."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines
        self._latest = _Paragraph(range(0), 0, False)

    def was_forced(self, index: int) -> bool:
        """Whether the first word of a line would not have fitted on the line before."""
        before, text = self._lines[index - 1].text, self._lines[index].text
        indent = len(text) - len(text.lstrip())
        needed = len(before) + max(indent, 1) + len(text.split(maxsplit=1)[0])
        return (
            needed > self._around(index).margin >= NARROWEST_MARGIN or self._latest.margin < NARROWEST_MARGIN < needed
        )

    def is_in_word(self, index: int) -> bool:
        """Whether the line before filled a terminal, which breaks with no regard for words."""
        paragraph = self._around(index)
        return paragraph.terminal and len(self._lines[index - 1].text) == paragraph.margin

    def _around(self, index: int) -> _Paragraph:
        if index not in self._latest.indexes:
            start = end = index
            while start and self._lines[start - 1].text:
                start -= 1
            while end < len(self._lines) and self._lines[end].text:
                end += 1
            self._latest = _measure(range(start, end), [line.text for line in self._lines[start:end]])
        return self._latest


def _measure(indexes: range, texts: list[str]) -> _Paragraph:
    longest = sorted((text for text in texts if " " in text.strip()), key=len, reverse=True)
    margin = next((len(text) for text in longest[:_MOST_SENTENCES] if not is_prose(text)), 0)
    full = sum(len(text) == margin for text in texts)
    # A mail program leaves a ragged edge, with more lines just short of the margin than on it.
    nearly_full = sum(margin - 8 <= len(text) < margin - 1 for text in texts)
    usual = margin == _NARROWEST_TERMINAL or full > 1
    return _Paragraph(indexes, margin, margin >= _NARROWEST_TERMINAL and usual and full > nearly_full)
