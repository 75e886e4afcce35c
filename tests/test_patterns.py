"""Before 3.11.5, as on Debian 12, Python matches a possessive repeat of a group wrongly. An atomic group is sound."""

import re

import pytest

from tests.support import ROOT

POSSESSIVE_GROUP = re.compile(r"(?:(?<!\\)\)|\{[A-Za-z_]\w*\})(?:[*+?]|\{+\d*,?\d*\}+)\+")


@pytest.mark.parametrize(
    ("source", "found"), [("(?:ab)*+", True), ("{_PAIR}{{1,3}}+", True), ("(?>(?:ab)*)", False), (r"\)++", False)]
)
def test_a_possessive_group_is_told_from_an_atomic_one(source, found):
    assert bool(POSSESSIVE_GROUP.search(source)) == found


def test_no_pattern_repeats_a_group_possessively():
    files = [file for package in ("jobexplain", "reports") for file in (ROOT / package).rglob("*.py")]
    assert files
    assert [line for file in files for line in file.read_text().splitlines() if POSSESSIVE_GROUP.search(line)] == []
