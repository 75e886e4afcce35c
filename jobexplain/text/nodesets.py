"""Node sets such as `n[01-64],gpu3`."""

import functools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ClusterShell.NodeSet import RESOLVER_NOGROUP, NodeSet, NodeSetException
from ClusterShell.RangeSet import RangeSet

from jobexplain.model.errors import TooLarge
from jobexplain.model.hosts import is_host_name
from jobexplain.text.limits import LARGEST_NODE_SET

_RANGES = r"\[\d{1,18}+(?>(?:[-,]\d{1,18}+)*)\](?!\d{4})"  # digits after it multiply the range, which may overflow
_PATTERN = rf"[A-Za-z0-9](?>(?:[A-Za-z0-9._-]|{_RANGES})*)"
_SET = re.compile(rf"{_PATTERN}(?>(?:,{_PATTERN})*)")
_RANGED_PART = re.compile(rf"{_RANGES}(?>(?:[A-Za-z0-9._-]*+{_RANGES}){{0,20}})")
_NUMBER = re.compile(r"(\d+)")
_NO_NODES = {"None", "n/a", "N/A"}


@functools.lru_cache(maxsize=256)
def expand(text: str | None) -> tuple[str, ...]:
    """The names, each once, in the order written. Text that is no node set, or was cut short, gives none."""
    if not text or text in _NO_NODES or not _SET.fullmatch(text):
        return ()
    patterns = re.findall(_PATTERN, text)
    if sum(map(_size, patterns)) > LARGEST_NODE_SET:
        raise TooLarge(f"The node set {text[:60]} names more than {LARGEST_NODE_SET:,} nodes, which is the limit.")
    try:
        groups = [NodeSet(pattern, resolver=RESOLVER_NOGROUP) if "[" in pattern else [pattern] for pattern in patterns]
    except NodeSetException:
        return ()
    return tuple(dict.fromkeys(name for group in groups for name in group))


def fold(names: Iterable[str]) -> str:
    """`n[1-3],gpu1`. Names that are not host names, such as queue instances, are listed as they are."""
    unique = list(dict.fromkeys(names))
    if len(unique) < 2 or not all(map(is_host_name, unique)):
        return ",".join(unique)
    alike = defaultdict(list)
    for name in unique:
        parts = _NUMBER.split(name)
        alike[tuple(parts[::2])].append(parts)
    return ",".join(pattern for words in sorted(alike) for pattern in _folded(alike[words]))


def _folded(names: list[list[str]]) -> Iterator[str]:
    """Along the one number that varies most. NodeSet folds along all, which takes quadratic time."""
    axis = max(range(1, len(names[0]), 2)[::-1], key=lambda at: len({parts[at] for parts in names}), default=None)
    if axis is None:
        yield names[0][0]
        return
    numbers = defaultdict(list)
    for parts in names:
        numbers["".join(parts[:axis]), "".join(parts[axis + 1 :])].append(parts[axis])
    for (before, after), between in sorted(numbers.items()):
        yield f"{before}{between[0]}{after}" if len(between) == 1 else f"{before}[{RangeSet(','.join(between))}]{after}"


def nodes_named(text: str) -> int:
    """About how many names the text's node sets stand for. An array's range and a set over the limit are left out."""
    parts = (found for found in _RANGED_PART.finditer(text) if text[found.start() - 1 : found.start()] != "_")
    distinct = {text[max(part.start() - 12, 0) : part.end()]: part[0] for part in parts}
    return sum(size for size in map(_size, distinct.values()) if size <= LARGEST_NODE_SET)


def _size(pattern: str) -> int:
    def count(ranges: str) -> int:
        spans = (span.split("-") for span in ranges[1:-1].split(","))
        return sum(abs(int(span[-1]) - int(span[0])) + 1 for span in spans)

    return math.prod(count(ranges) for ranges in re.findall(_RANGES, pattern))
