"""Lists of trackable resources (`cpu=4,mem=400M,gres/gpu=1`), of generic ones (`gpu:a100:2`) and of licences."""

import functools
import re
from collections import defaultdict
from collections.abc import Mapping

from jobexplain.text.phrases import say_count, say_number, say_size
from jobexplain.text.values import parse_number, parse_size

Amounts = Mapping[str, float]

_REMARK = re.compile(r"\([^()]*+\)?")
_NOUNS = {"cpu": "CPU", "node": "node", "billing": "billing unit", "jobs": "job"}


@functools.lru_cache(maxsize=4096)
def parse_tres(text: str | None) -> Amounts | None:
    """Memory is in bytes. None when the text lists nothing."""
    pairs = (item.partition("=") for item in (text or "").split(","))
    amounts = {name: parse_size(value, "m") if name == "mem" else _count(value) for name, _, value in pairs}
    return {name: amount for name, amount in amounts.items() if amount is not None} or None


@functools.lru_cache(maxsize=4096)
def parse_gres(text: str | None) -> Amounts | None:
    """By kind and by type: `gres:gpu:a100:2(S:0)` is `{"gpu": 2, "gpu:a100": 2}`. `(null)` is empty, not unknown."""
    if text is None:
        return None
    amounts: dict[str, float] = defaultdict(float)
    for item in _REMARK.sub("", text).split(","):
        parts = [part for part in re.split("[:=]", re.sub("^gres[:/]", "", item)) if part not in ("", "no_consume")]
        if not parts or parts[0] in ("cpu", "N/A") or "/" in parts[0]:
            continue
        count = _count(parts[-1]) if len(parts) > 1 else None
        names = parts if count is None else parts[:-1]
        for name in {names[0], ":".join(names[:2])}:
            amounts[name] += 1 if count is None else count
    return dict(amounts)


def gres_in(tres: Amounts) -> Amounts:
    """The generic resources of a TRES list, named as `parse_gres` names them."""
    amounts = {name.removeprefix("gres/"): amount for name, amount in tres.items() if name.startswith("gres/")}
    kinds: dict[str, float] = defaultdict(float)
    for name, amount in amounts.items():
        kinds[name.partition(":")[0]] += amount
    return {**kinds, **amounts}


def say_tres(name: str, amount: float) -> str:
    """`4 CPUs`, `16 GiB of memory`, `2 a100 GPUs`."""
    if name == "mem":
        return f"{say_size(amount)} of memory"
    kind, _, model = name.removeprefix("gres/").partition(":")
    if kind == "gpu":
        return say_count(amount, f"{model} GPU".lstrip())
    if name.startswith("license/"):
        return say_count(amount, f"{name.removeprefix('license/')} licence")
    return (
        say_count(amount, _NOUNS[name]) if name in _NOUNS else f"{say_number(amount)} of {name.removeprefix('gres/')}"
    )


def _count(text: str) -> float | None:
    """Slurm shortens large counts by powers of 1024, as in `2K`."""
    return parse_size(text) if text[-1:] in tuple("KMGTP") else parse_number(text)
