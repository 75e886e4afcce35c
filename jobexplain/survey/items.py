"""What a survey finds. These values are stored, so a field may be added but never changed."""

import re
from typing import Literal, get_args

from msgspec import Struct

from jobexplain.model.findings import Action, Cause, Fix

# Of items that weigh the same, the earlier kind comes first.
Kind = Literal["bad_node", "blocked", "stuck", "never", "wasteful", "failed", "waiting"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Item(Struct, frozen=True, kw_only=True):
    """Jobs with one root cause. The first, which is the worst, is the example that `title` speaks of."""

    kind: Kind
    cause: Cause
    root: str
    action: Action
    user: str = ""  # empty when the root is no user's own, as a drained node is
    folded: bool = False  # one user's share of such an item, which staff need not see again
    sure: bool = True
    title: str  # may name other users
    fix: Fix | None = None
    topic: str = ""  # fixed words, which name no one
    is_private: bool = False  # whether `title` and `fix` are fit for the user's eyes
    jobs: tuple[str, ...]
    job_name: str = ""
    users: tuple[str, ...]  # the example's owner first
    wasted_core_hours: float = 0
    blocked_core_hours: float = 0
    longest_wait: float = 0

    @property
    def identity(self) -> tuple[str | bool, ...]:
        """The same from night to night, while its jobs come and go."""
        return self.kind, self.cause, self.root, self.user, self.folded

    @property
    def needs_mending(self) -> bool:
        """A long wait in a busy queue, or one whose cause is not known, does not."""
        return self.kind != "waiting" or (self.action in ("user", "admin") and self.cause != "unknown")

    @property
    def weight(self) -> float:
        return self.wasted_core_hours + self.blocked_core_hours

    @property
    def rank(self) -> tuple[bool, float, int, float, int]:
        return self.action != "admin", -self.weight, KINDS.index(self.kind), -self.longest_wait, -len(self.jobs)


class Tally(Struct, frozen=True, kw_only=True):
    """All the waiting, or all the failed, jobs of one cause."""

    cause: Cause
    jobs: int
    users: int
    wasted_core_hours: float
    longest_wait: float
    worst_job: str
    worst_user: str


class Overview(Struct, frozen=True, kw_only=True):
    jobs: int = 0
    running: int = 0
    probed: int = 0
    hours: float = 0  # how far back ended jobs count
    troubled: dict[Kind, int] = {}  # jobs of each kind
    wasted_core_hours: float = 0
    waits: tuple[Tally, ...] = ()
    failures: tuple[Tally, ...] = ()
    gaps: tuple[str, ...] = ()  # what could not be read, and why


def job_number(job_id: str) -> str:
    """An array's, whose waiting tasks go by another ID each night."""
    return re.split(r"\D", job_id, maxsplit=1)[0] or job_id


def look_up_id(job_id: str) -> str:
    """One task can be looked up, and a range of them only as its array."""
    return job_id if re.fullmatch(r"\d+(?:[_.+]\d+)?", job_id) else job_number(job_id)
