"""Double spacing, elisions and indentation."""

import re

from jobexplain.model.capture import Line
from jobexplain.text.prose import is_prose

_ELISION = re.compile(
    r"\s*+(?:[.…⋮·](?>(?: ?[.…·])*)|:|[\[(<]?(?:\.{2,6}|…|-{2,6})? ?(?:snip+(?:ed)?|cut|truncated|omitted|etc\.?|"
    r"(?:\d+|many|some|more) (?:more |similar )?(?:lines?|rows?|more)(?: \w+){0,3})? ?(?:\.{2,6}|…|-{2,6})?[\])>]|"
    r"(?:\.{3}|…) ?[\w ]{1,40} ?(?:\.{3}|…))",
    re.IGNORECASE,
)
_SHORTEST_DOUBLE_SPACED = 3


def is_elision(text: str) -> bool:
    return len(text) < 80 and text.strip() not in ("]", ")", ">", "[]") and bool(_ELISION.fullmatch(text))


def single_spaced(lines: list[Line]) -> list[Line]:
    """Drop the blank lines of a stretch in which every other line is blank."""
    gaps = [
        index
        for index, line in enumerate(lines[1:-1], 1)
        if not line.text and all(text and not is_prose(text) for text in (lines[index - 1].text, lines[index + 1].text))
    ]
    dropped: set[int] = set()
    run: list[int] = []
    for gap in [*gaps, -1]:
        if run and gap != run[-1] + 2:
            if len(run) + 1 >= _SHORTEST_DOUBLE_SPACED or _stands_alone(lines, run[0]):
                dropped.update(run)
            run = []
        run.append(gap)
    return [line for index, line in enumerate(lines) if index not in dropped] if dropped else lines


def _stands_alone(lines: list[Line], gap: int) -> bool:
    """A header, a blank line and one row."""
    return not any(lines[index].text for index in (gap - 2, gap + 2) if 0 <= index < len(lines))


def dedented(lines: list[Line]) -> list[Line]:
    """Take off the indentation that all of the output shares."""
    indent = None
    for line in lines:
        depth = len(line.text) - len(line.text.lstrip())
        if line.text and (indent is None or depth < indent) and not is_prose(line.text):
            indent = depth
            if not indent:
                return lines
    margin = " " * (indent or 0)
    return [line.with_text(line.text.removeprefix(margin)) for line in lines]
