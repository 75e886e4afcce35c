"""Feature expressions: `a&b`, `a|b`, `(a|b)&c`, `[rack1|rack2]`, `[gpu*2&bigmem*1]`."""

import functools
import re

_TOKEN = re.compile(r"[&,|()\[\]]|[^&,|()\[\]]++")
_COUNTED = re.compile(r"([^&,|()\[\]*]++)\*(\d{1,9})")
_ONE_OF = re.compile(r"\[([^\[\]*]++)\]")
_OPTION = re.compile(r"(?>(?:\([^()]*+\)|[^|()])+)")
_MOST_VARIANTS = 64


@functools.lru_cache(maxsize=4096)
def matches(expression: str, features: frozenset[str]) -> bool | None:
    """Whether one node may be part of the job. Slurm works from left to right. None if it is malformed."""
    outer: list[tuple[bool, str, str]] = []
    value, operator, bracket = True, "&", ""
    for token in _TOKEN.findall(expression):
        if token in "&,|":
            # Each node serves one of the counts within square brackets.
            operator = "|" if bracket == "[" and "*" in expression else token
            continue
        if token in "([":
            outer.append((value, operator, bracket))
            value, operator, bracket = True, "&", token
            continue
        if token not in ")]":
            name, counted, _ = token.partition("*")
            term = name in features or (bool(counted) and not outer)
        elif outer:
            term, (value, operator, bracket) = value, outer.pop()
        else:
            return None
        value = value or term if operator == "|" else value and term
    return None if outer else value


def variants(expression: str) -> list[str]:
    """`[a|b]` wants all nodes alike, so each of its options is a request of its own."""
    choice = _ONE_OF.search(expression)
    options = _OPTION.findall(choice[1]) if choice else []
    if not choice or not 1 < len(options) <= _MOST_VARIANTS:
        return [expression]
    return [f"{expression[: choice.start()]}({option}){expression[choice.end() :]}" for option in options]


def counts(expression: str) -> dict[str, int]:
    """How many of the job's nodes must have each counted feature."""
    return {name: int(count) for name, count in _COUNTED.findall(expression)} if "*" in expression else {}


def names(expression: str) -> frozenset[str]:
    return frozenset(token.partition("*")[0] for token in _TOKEN.findall(expression) if token not in "&,|()[]")
