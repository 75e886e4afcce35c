"""Which of a survey's sentences a job's owner may read.

A survey's rules see everyone, since reading the cluster again for each user would take users times jobs. A name cannot
be taken out of a sentence afterwards, so a sentence that might hold one is withheld whole.
"""

import re

from jobexplain.collect import anonymised
from jobexplain.model.findings import Evidence, Finding, Fix
from jobexplain.model.jobs import Job
from jobexplain.survey.collecting import Collected

_NOBODY = "(nobody)"
_WORD_SHAPES = (re.compile(r"[\w.@-]++"), re.compile(r"\w++"), re.compile(r"[^\W_]++"))


class Privacy:
    def __init__(self, collected: Collected) -> None:
        self._owners = {
            (line.capture, line.number): job.owner
            for job in collected.snapshot.all(Job)
            for line in (job.line, *(job.field_lines or {}).values())
        }
        self._users = set(self._owners.values())
        public = anonymised(collected.answers, _NOBODY, collected.cluster.scheduler)
        self._naming_someone = {
            (index, number)
            for index, (whole, cleaned) in enumerate(zip(collected.answers, public, strict=True))
            for number, (before, after) in enumerate(
                zip(whole.text.split("\n"), cleaned.text.split("\n"), strict=True), 1
            )
            if before != after
        }

    def allows(self, user: str, finding: Finding, fix: Fix | None) -> bool:
        """Only if a look-up would show the user each line that it cites, and no word of it is another user's name."""
        said = " ".join([finding.title, *([fix.text, fix.command or ""] if fix else [])])
        words = {word.rstrip(".") for shape in _WORD_SHAPES for word in shape.findall(said)}
        may_see = bool(finding.evidence) and all(self._may_see(user, evidence) for evidence in finding.evidence)
        return may_see and words & self._users <= {user}

    def _may_see(self, user: str, evidence: Evidence) -> bool:
        place = evidence.capture, evidence.line
        return self._owners[place] == user if place in self._owners else place not in self._naming_someone
