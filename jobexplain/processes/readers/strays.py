"""Lines of ps and top that fit no table as they stand: behind a prefix, inside marks, or with cells run together."""

import itertools
import re
from collections.abc import Iterator

from jobexplain.text.tables import Strays

_QUOTED = re.compile(r"`([^`]{30,}+)`")
_EMPHASIS = re.compile(r"(?<!\S)[*_\"](?=\w)|(?<=\w)[*_\"](?!\S)")
_RUN_TOGETHER = re.compile(r"(?<= [RSD])(?=\d{3})|(?<= \d)(?=-\d\d )|(?<=\d[mgt])(?=\d)|(?<= \d\.\d)(?=\d{4,9}:)")
_SPLIT_STATE = re.compile(r"(?<= [RSDTZ]) (?=[<N] )")  # as the top of procps 2 prints it
_WORD_START = re.compile(r"(?<!\S)\S")
_MOST_PREFIX_WORDS = 14
_BEFORE_HEADER = re.compile(r"^.{1,200}: (?= *+[A-Z%]++ ++[A-Z%]++ )")
_AFTER_HEADER = re.compile(
    r"(?:(?<= COMMAND)|(?<= CMD)) ++(?:[^A-Z%|]|[A-Z][a-z])(?!.*\d:\d\d).*"
)  # a time would be a row's


def _rows_within(text: str) -> Iterator[str]:
    text = quoted[1] if (quoted := _QUOTED.search(text)) else text
    text = _SPLIT_STATE.sub("", _RUN_TOGETHER.sub(" ", _EMPHASIS.sub("", text)))
    yield text
    yield f"{text} -"  # a narrow window leaves no room for the command
    yield from (text[word.start() :] for word in itertools.islice(_WORD_START.finditer(text), 1, _MOST_PREFIX_WORDS))


def _header_within(text: str) -> str:
    return _AFTER_HEADER.sub("", _BEFORE_HEADER.sub("", text))


# A terminal and then a time, or a split state; a state, two percentages and a time.
OF_PS = Strays(
    re.compile(r" (?:\?\??|pts/\d++) ++(?:\S++ ++){0,3}[\d-]++:\d\d| [RSD] [<N] "), _rows_within, _header_within
)
OF_TOP = Strays(re.compile(r" \*?[RSDTZI][*<N ]{0,12}+\d[\d.,* ]{4,30}+:\d\d"), _rows_within, _header_within)
