"""Resources as `hq` spells them in options and tables, and as findings say them."""

import re
from collections.abc import Iterable

from jobexplain.schedulers.hyperqueue.facts import ALL, Variant
from jobexplain.text.phrases import say_count, say_duration, say_list, say_number, say_size
from jobexplain.text.values import parse_duration, parse_number, parse_size

_MIB = 1 << 20
_NAMED = re.compile(r"([\w/.-]++):? ++(.+)")
_GROUPS = re.compile(r"(\d{1,9})x(\d{1,9})")
_RANGE = re.compile(r"range\((\d{1,9}) ?- ?(\d{1,9})\)")


def parse_span(text: str | None) -> float | None:
    """Seconds in `2h 30m`, `1day` or `1:30:00`. `None` is no limit."""
    return ALL if text == "None" else parse_duration(text and text.strip("\"'"))


def parse_capacity(text: str) -> float | None:
    """How much `8`, `2x18`, `5x2 1x6`, `187.36 GiB`, `range(0-3)`, `sum(512)` or `[[0,1],[2,3]]` provides."""
    text = text.strip("\"' ").removesuffix(" [coupled]")
    if text.startswith("["):
        return len(re.findall(r"[^\s\[\],]+", text))
    if span := _RANGE.fullmatch(text):
        return int(span[2]) - int(span[1]) + 1
    if groups := _GROUPS.findall(text):
        return sum(int(count) * int(size) for count, size in groups)
    if text.endswith("iB") and (size := parse_size(text)):
        return size / _MIB
    return parse_number(text.removeprefix("sum(").removesuffix(")"))


def parse_summary(lines: Iterable[str]) -> dict[str, float] | None:
    """A worker's resources: `cpus 2x18; mem 187.36 GiB`, or one on each line. None unless every part is understood."""
    amounts = {}
    for part in (part.strip() for line in lines for part in line.split(";")):
        named = _NAMED.fullmatch(re.sub(r"^([\dx ]+) cpus$", r"cpus \1", part))
        if not named or (amount := parse_capacity(named[2])) is None:
            return None
        amounts[named[1]] = amount
    return amounts or None


def parse_variant(wishes: Iterable[tuple[str, str]], time: float | None = None) -> Variant | None:
    """From pairs such as (`cpus`, `4 compact!`), (`gpus`, `all`) and (`nodes`, `2`)."""
    amounts, strict = {}, False
    for name, wish in wishes:
        first = wish.strip().partition(" ")[0]
        if (amount := ALL if first == "all" else parse_number(first)) is None:
            return None
        amounts[name.strip()] = amount
        strict |= wish.endswith("!")
    if 0 < (nodes := amounts.pop("nodes", 0)) < ALL:
        return Variant(nodes=int(nodes), time=time)
    return Variant(amounts=tuple(sorted(amounts.items())), time=time, strict=strict) if amounts or time else None


def say_amount(resource: str, amount: float) -> str:
    """The figure alone: `4`, `2 GiB`, `all`."""
    if amount == ALL:
        return "all"
    return say_size(amount * _MIB) if resource == "mem" else say_number(amount)


def say_resource(resource: str, amount: float) -> str:
    """`4 CPUs`, `2 GiB of memory`, `1 of `gpus/nvidia``."""
    if resource == "cpus":
        return "all CPUs" if amount == ALL else say_count(amount, "CPU")
    return f"{say_amount(resource, amount)} of {'memory' if resource == 'mem' else f'`{resource}`'}"


def say_variant(variant: Variant) -> str:
    """`4 CPUs and 1 of `gpus` for 2 h`."""
    parts = [say_count(variant.nodes, "whole node")] if variant.nodes else [say_resource(*a) for a in variant.amounts]
    return say_list(parts or ["a worker"]) + (f" for {say_duration(variant.time)}" if variant.time else "")
