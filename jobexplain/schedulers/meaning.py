"""One of a scheduler's own messages in plain words."""

from collections.abc import Mapping
from typing import Self

from msgspec import Struct, structs

from jobexplain.model.findings import Action, Cause, Confidence, Fix, Step

# How a site's own filter words it when it refuses a job.
SPENT_BUDGET = (
    r"(?:[Ii]nsufficient|[Nn]ot enough|[Nn]o|over|out of) (?:remaining )?(?:funds|credit|balance|budget|point|SUs)"
    r"|(?:budget|balance|allocation) (?:is |has been )?(?:exhausted|overdrawn|negative|used up)"
)


class Meaning(Struct, frozen=True):
    """Its texts and commands are templates, which each scheduler fills from the job."""

    cause: Cause
    action: Action
    says: str  # follows "Job 27 "
    detail: str
    fixes: tuple[Fix, ...] = ()
    next: tuple[Step, ...] = ()
    confidence: Confidence = "likely"  # a reason is only what the last attempt to schedule hit

    def filled(self, words: Mapping[str, str], arguments: Mapping[str, str]) -> Self:
        """With `words` in its texts, and `arguments`, which the caller has quoted for a shell, in its commands."""
        return structs.replace(
            self,
            says=self.says.format_map(words),
            detail=self.detail.format_map(words),
            fixes=tuple(
                Fix(fix.who, fix.text.format_map(words), fix.command and fix.command.format_map(arguments))
                for fix in self.fixes
            ),
            next=tuple(structs.replace(step, command=step.command.format_map(arguments)) for step in self.next),
        )
