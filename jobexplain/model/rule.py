"""A rule is a function from a snapshot to findings, with a permanent code and its own explanation."""

import inspect
from collections.abc import Callable, Iterable

from msgspec import Struct, structs

from jobexplain.model.findings import Finding
from jobexplain.model.snapshot import Snapshot

Check = Callable[[Snapshot], Iterable[Finding]]


class Rule(Struct, frozen=True):
    code: str
    name: str
    explanation: str  # the help page: plain paragraphs, with `code` in backticks
    check: Check

    def __call__(self, snapshot: Snapshot) -> list[Finding]:
        return [structs.replace(finding, code=self.code) for finding in self.check(snapshot)]


def rule(code: str, name: str) -> Callable[[Check], Rule]:
    """Make a rule of a function whose docstring says what it finds, why that hurts, and the remedy."""
    return lambda check: Rule(code, name, inspect.getdoc(check) or "", check)
