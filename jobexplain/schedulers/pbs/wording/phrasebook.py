"""Finds what one of PBS's messages means, and makes a finding of it.

A meaning's texts and commands may hold `{job}`, `{queue}` and the names of its pattern's groups.
"""

import re
import shlex
from collections.abc import Mapping
from functools import cached_property

from msgspec import structs

from jobexplain.model.findings import Evidence, Finding, Step
from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.pbs.facts import PbsJob
from jobexplain.text.phrases import say_job

SHOW_JOB = Step("qstat -f {job}", "Its `comment` line gives the scheduler's reason, and the rest the job's request.")
SHOW_ENDED = Step("qstat -xf {job}", "It shows an ended job's exit status and usage. On Torque, leave out the `x`.")
SHOW_NODES = Step("pbsnodes -a", "It shows what each node has, what is in use, and why a node is out.")
TRACE = Step("tracejob -n 7 {job}", "On the server's host, it gathers what the logs say about the job.")

_LONGEST_MESSAGE = 600


class Phrasebook:
    """Patterns are matched without any spaces, since qstat wraps in mid-word and a paste blurs where."""

    def __init__(self, meanings: Mapping[str, Meaning]) -> None:
        self._meanings = meanings

    def meaning_of(self, message: str) -> tuple[Meaning, dict[str, str]] | None:
        """The first meaning that fits, with the words that its pattern picked out."""
        squeezed = "".join(message[:_LONGEST_MESSAGE].split())
        for pattern, meaning in self._patterns:
            if found := pattern.search(squeezed):
                return meaning, {name: word for name, word in found.groupdict().items() if word}
        return None

    @cached_property
    def _patterns(self) -> list[tuple[re.Pattern[str], Meaning]]:
        return [(re.compile(text.replace(" ", ""), re.IGNORECASE), meaning) for text, meaning in self._meanings.items()]


def finding_of(meaning: Meaning, job: PbsJob | None, evidence: tuple[Evidence, ...], **words: str) -> Finding:
    number = job.id if job else None
    queue = words.pop("queue", None) or (job.queue if job else None)
    said = {"queue": f"queue {queue}" if queue else "its queue", **words}
    quoted = {
        name: shlex.quote(word) for name, word in {"job": number or "JOBID", "queue": queue or "QUEUE", **words}.items()
    }
    filled = meaning.filled(said, quoted)
    return Finding(
        cause=meaning.cause,
        scheduler="pbs",
        job=number,
        severity="note" if meaning.cause in ("unknown", "healthy") else "blocker",
        confidence=meaning.confidence,
        action=meaning.action,
        title=f"{say_job(number)} {filled.says}.",
        detail=filled.detail.strip(),
        evidence=evidence,
        fixes=filled.fixes,
        next=filled.next,
        root=said["queue"] if queue and "{queue}" in meaning.says else None,
    )


def quoting(finding: Finding, message: str) -> Finding:
    """The finding, with PBS's own words before its detail."""
    words = " ".join(message[:_LONGEST_MESSAGE].replace("`", "'").split()).rstrip(".")
    return structs.replace(finding, detail=f"PBS says: `{words}`. {finding.detail}")
