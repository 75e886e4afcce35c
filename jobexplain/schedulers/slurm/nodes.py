"""Nodes, and their states in the words of scontrol and of sinfo."""

import functools
from collections.abc import Hashable
from datetime import datetime
from typing import Self

from jobexplain.model.fact import Fact
from jobexplain.schedulers.slurm.tres import Amounts

_SUFFIXES = {
    "*": "NOT_RESPONDING",
    "~": "POWERED_DOWN",
    "#": "POWERING_UP",
    "!": "POWER_DOWN",
    "%": "POWERING_DOWN",
    "$": "MAINTENANCE",
    "@": "REBOOT_REQUESTED",
    "^": "REBOOT_ISSUED",
    "-": "PLANNED",
    "+": "COMPLETING",
}
# For each of scontrol's words, the others that mean it.
_SYNONYMS = {
    "ALLOCATED": "ALLOC",
    "BLOCKED": "BLOCK",
    "CLOUD": "",
    "COMPLETING": "COMP",
    "DOWN": "ERROR ERR",
    "DRAIN": "DRAINED DRAINING DRNG",
    "FAIL": "FAILING FAILG",
    "FUTURE": "FUTR",
    "IDLE": "",
    "INVALID_REG": "INVAL",
    "MAINTENANCE": "MAINT",
    "MIXED": "MIX",
    "NOT_RESPONDING": "NO_RESPOND",
    "PLANNED": "PLND",
    "POWER_DOWN": "POW_DN",
    "POWERED_DOWN": "POWER POWERED_DN",
    "POWERING_DOWN": "POWRING_DN",
    "POWERING_UP": "POWER_UP POW_UP",
    "REBOOT_ISSUED": "",
    "REBOOT_REQUESTED": "REBOOT BOOT",
    "RESERVED": "RESV",
    "UNKNOWN": "UNK",
}
_WORDS = {word: flag for flag, others in _SYNONYMS.items() for word in (flag, *others.split())}

# Nothing runs on a node that has one of these flags.
NOT_UP = frozenset({"DOWN", "NOT_RESPONDING", "POWERED_DOWN", "POWERING_DOWN", "POWERING_UP", "REBOOT_ISSUED"})

# A pattern for a table's cells.
NODE_STATE = rf"(?i:{'|'.join(dict.fromkeys(word[:4] for word in _WORDS))})[A-Za-z_+*~#!%$@^-]*+"


class Node(Fact, frozen=True, kw_only=True):
    name: str
    state: str | None = None  # as printed
    flags: frozenset[str] | None = None  # the state in scontrol's words: IDLE, DRAIN, POWERING_UP
    counted_out: bool | None = None  # a summary counts it as neither allocated nor idle
    reason: str | None = None  # why it is down or drained
    reason_by: str | None = None
    reason_time: datetime | None = None
    partitions: tuple[str, ...] | None = None
    cpus: int | None = None  # this and `memory` are what jobs can have
    cpus_used: int | None = None
    threads_per_core: int | None = None
    memory: int | None = None
    memory_used: int | None = None
    tmp_disk: int | None = None
    gres: Amounts | None = None
    gres_used: Amounts | None = None
    features: frozenset[str] | None = None
    owner: str | None = None  # the user who has it to themselves; empty when nobody does
    slurmd_started: datetime | None = None

    @property
    def key(self) -> Hashable:
        return self.name

    def outdated(self, earlier: Self) -> frozenset[str]:
        if self.flags is None or earlier.flags is None or not self.flags.isdisjoint(earlier.flags - {"IDLE"}):
            return frozenset()
        of_the_state = {"reason", "reason_by", "reason_time", "cpus_used", "memory_used", "gres_used", "owner"}
        return frozenset(() if self.flags == earlier.flags else of_the_state)


@functools.lru_cache(maxsize=256)
def state_flags(text: str | None) -> frozenset[str] | None:
    """`IDLE+DRAIN`, `drng@` or `idle#` in scontrol's words."""
    flags: set[str] = set()
    for part in (text or "").upper().split("+"):
        word = part.rstrip("".join(_SUFFIXES))
        cut_short = (flag for known, flag in _WORDS.items() if len(word) > 3 and known.startswith(word))
        flags.update([_WORDS.get(word) or next(cut_short, word)], (_SUFFIXES[mark] for mark in part[len(word) :]))
    if text and text.endswith("+"):
        flags.add(_SUFFIXES["+"])
    return frozenset(flags - {""}) or None
