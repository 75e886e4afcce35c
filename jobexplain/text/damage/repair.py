"""The steps, in the order in which they undo the damage."""

import itertools

from jobexplain.model.capture import Line
from jobexplain.text.damage.characters import plain_characters
from jobexplain.text.damage.html_source import shown_lines
from jobexplain.text.damage.markup import (
    FENCE,
    with_full_rulers,
    without_forum_tags,
    without_inline_marks,
    without_remarks,
    without_wrappers,
)
from jobexplain.text.damage.prefixes import without_prefix
from jobexplain.text.damage.spacing import single_spaced


def repaired(capture: int, text: str) -> list[Line]:
    lines: list[Line] = []
    for number, raw in shown_lines(with_full_rulers(without_remarks(without_forum_tags(plain_characters(text))))):
        part = lines[-1].part + 1 if lines and lines[-1].number == number else 0
        lines.append(Line(capture, number, without_inline_marks(without_prefix(raw).rstrip()).expandtabs(), part))
    return single_spaced(_unwrapped(single_spaced(lines)))


def _unwrapped(lines: list[Line]) -> list[Line]:
    result: list[Line] = []
    for is_paragraph, group in itertools.groupby(lines, key=lambda line: line.text not in ("", FENCE)):
        run = list(group)
        texts = [line.text for line in run]
        if is_paragraph and (inner := without_wrappers(texts)) is not texts:
            run = [line.with_text(without_inline_marks(text)) for line, text in zip(run, inner, strict=True)]
        result += run
    return result
