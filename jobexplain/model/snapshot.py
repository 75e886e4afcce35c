"""The facts of all captures, joined."""

import copy
import functools
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import datetime
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, cast

from jobexplain.model.capture import Capture, Line
from jobexplain.model.fact import Fact
from jobexplain.model.findings import Evidence
from jobexplain.model.jobs import Clock, Job
from jobexplain.model.thresholds import Thresholds

F = TypeVar("F", bound=Fact)
J = TypeVar("J", bound=Job)
T = TypeVar("T")
P = ParamSpec("P")

MOST_EVIDENCE = 12
LONGEST_EVIDENCE = 600


def derived(compute: Callable[Concatenate["Snapshot", P], T]) -> Callable[Concatenate["Snapshot", P], T]:
    """Compute once for each snapshot and hashable arguments. The result must not depend on the subjects."""

    @functools.wraps(compute)
    def cached(snapshot: "Snapshot", /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (compute, args, *kwargs.items())
        if key not in snapshot.memo:
            snapshot.memo[key] = compute(snapshot, *args, **kwargs)
        return cast(T, snapshot.memo[key])

    return cached


class Snapshot:
    """`facts` come oldest first: of two that describe one thing, the later is the present."""

    def __init__(self, captures: Sequence[Capture], facts: Iterable[Fact], thresholds: Thresholds | None = None):
        self.captures = captures
        self.thresholds = thresholds or Thresholds()
        self.memo: dict[Hashable, Any] = {}
        self._subjects: Sequence[Job] | None = None
        self._present: dict[type[Fact], dict[Hashable, Fact]] = defaultdict(dict)
        self._history: dict[tuple[type[Fact], Hashable], list[Fact]] = defaultdict(list)
        for fact in facts:
            self._add(fact)

    def _add(self, fact: Fact) -> None:
        present = self._present[type(fact)]
        key = object() if fact.key is None else fact.key
        if (earlier := present.get(key)) is not None:
            self._history[type(fact), key].append(earlier)
            fact = fact.joined(earlier)
        present[key] = fact

    def amend(self, facts: Iterable[Fact]) -> None:
        """Put facts that were worked out from the others in place of those with their keys."""
        for fact in list(facts):
            self._present[type(fact)][object() if fact.key is None else fact.key] = fact
            self.memo.clear()

    def __bool__(self) -> bool:
        return any(kind is not Clock for kind in self._present)

    @property
    def live(self) -> bool:
        return any(capture.live for capture in self.captures)

    @property
    def now(self) -> datetime | None:
        """The latest reading of the cluster's clock. Rules never look at this machine's."""
        return max((clock.now for clock in self.all(Clock)), default=None)

    def all(self, kind: type[F]) -> Sequence[F]:
        """The present facts of a class and its subclasses, in the order of first mention."""
        if kind not in self.memo:
            groups = [facts for known, facts in self._present.items() if issubclass(known, kind)]
            self.memo[kind] = [fact for facts in groups for fact in facts.values()]
        return cast(Sequence[F], self.memo[kind])

    def get(self, kind: type[F], key: Hashable) -> F | None:
        return cast(F | None, self._present.get(kind, {}).get(key))

    def history(self, fact: F) -> Sequence[F]:
        """Earlier descriptions of the same thing, oldest first."""
        return cast(Sequence[F], self._history.get((type(fact), fact.key), ()))

    def subjects(self, kind: type[J]) -> list[J]:
        """The jobs that rules explain: all of a paste's; live, the one in question and those that it hangs on."""
        jobs = self.all(Job) if self._subjects is None else self._subjects
        return [job for job in jobs if isinstance(job, kind)]

    def about(self, jobs: Iterable[Job]) -> Self:
        """The same facts with other subjects."""
        view = copy.copy(self)
        view._subjects = list(jobs)
        return view

    def cite(self, *lines: Line | None) -> tuple[Evidence, ...]:
        """Evidence that quotes each line once, as it was pasted."""
        places = list(dict.fromkeys((line.capture, line.number) for line in lines if line))[:MOST_EVIDENCE]
        return tuple(Evidence(capture, number, self._pasted(capture, number)) for capture, number in places)

    def _pasted(self, capture: int, number: int) -> str:
        start, end = _line_starts(self, capture)[number - 1 : number + 1]
        return self.captures[capture].text[start : min(end, start + LONGEST_EVIDENCE)].rstrip()


@derived
def _line_starts(snapshot: Snapshot, capture: int) -> Sequence[int]:
    text = snapshot.captures[capture].text
    return array("q", [0, *map(re.Match.end, re.finditer("\n", text)), len(text)])
