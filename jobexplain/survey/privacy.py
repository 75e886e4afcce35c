"""Which of a survey's sentences a job's owner may read.

A survey's rules see everyone, since reading the cluster again for each user would take users times jobs. A name cannot
be taken out of a sentence afterwards, so a sentence that might hold one is withheld whole.
"""

import re

from jobexplain.model.findings import Evidence, Finding, Fix
from jobexplain.model.jobs import Job
from jobexplain.model.snapshot import Snapshot

_WORD_SHAPES = (re.compile(r"[\w.@-]*\w"), re.compile(r"\w+"), re.compile(r"[^\W_]+"))


class Privacy:
    def __init__(self, snapshot: Snapshot) -> None:
        self._captures = snapshot.captures
        self._owners = {
            (line.capture, line.number): job.owner
            for job in snapshot.all(Job)
            for line in (job.line, *(job.field_lines or {}).values())
        }
        self._users = set(self._owners.values())

    def allows(self, user: str, finding: Finding, fix: Fix | None) -> bool:
        """Only if it rests on the user's own jobs alone, and no word of it is another user's name."""
        said = " ".join([finding.title, *([fix.text, fix.command or ""] if fix else [])])
        words = {word for shape in _WORD_SHAPES for word in shape.findall(said[:10_000])}
        is_own = bool(finding.evidence) and all(self._is_own(user, evidence) for evidence in finding.evidence)
        return is_own and words & self._users <= {user}

    def _is_own(self, user: str, evidence: Evidence) -> bool:
        owner = self._owners.get((evidence.capture, evidence.line))
        return owner == user or not self._captures[evidence.capture].cluster_wide
