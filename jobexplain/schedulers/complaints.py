"""Errors of a scheduler's own commands and daemons, which say nothing of how a job stands."""

import re
import shlex
from collections.abc import Hashable, Iterator, Mapping

from jobexplain.model.fact import Fact
from jobexplain.model.findings import Finding
from jobexplain.model.jobs import Job
from jobexplain.model.processes import Listing
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.mentions import mentioned_job
from jobexplain.text.block import Block, Reader
from jobexplain.text.phrases import say_quotation

_MOST_LINES = 2000
_LONGEST_LINE = 600


class Complaint(Fact, frozen=True, kw_only=True):
    scheduler: str
    rank: int  # the lowest is the most telling
    meaning: Meaning  # `says` is a whole sentence, which may hold `{message}`; commands may hold `{job}`
    message: str
    job: str | None

    @property
    def key(self) -> Hashable:
        return self.scheduler, self.rank


def complaint_reader(scheduler: str, title: str, meanings: Mapping[str, Meaning]) -> Reader:
    """`meanings` are by pattern, the most telling first. Its outer group is quoted, or else all that it matches.

    A group `job` inside that one names the job.
    """

    def read(block: Block) -> Iterator[Complaint]:
        left = {line.text[:_LONGEST_LINE] for line in block.unread()[-_MOST_LINES:]} - {""}
        if not left:
            return
        text = "\n".join(left)
        for rank, (pattern, meaning) in enumerate(meanings.items()):
            if not re.search(pattern, text, re.MULTILINE):
                continue
            searched = ((line, re.search(pattern, line.text[:_LONGEST_LINE])) for line in block.unread()[-_MOST_LINES:])
            if found := [(line, match) for line, match in searched if match]:
                line, first = found[0]
                message, job = first[first.lastindex or 0], first.groupdict().get("job") or mentioned_job(block)
                block.take(*(line for line, _ in found))
                yield Complaint(line=line, scheduler=scheduler, rank=rank, meaning=meaning, message=message, job=job)

    return Reader(f"{title} errors", (), read)


@rule("output.scheduler-error", "An error of the scheduler itself")
def complaints(snapshot: Snapshot) -> Iterator[Finding]:
    """One of the scheduler's commands or daemons printed an error: it does not know the job, or a part of it is down.

    Such a line seldom names a job, and a log holds many that do no harm. So it leads the report only where the input
    does not show a job that runs or has ended.

    A scheduler forgets a job soon after its end, and its accounting then has it. Faults of the daemons are for an
    administrator.
    """
    if not (complaint := min(snapshot.all(Complaint), key=lambda complaint: complaint.rank, default=None)):
        return
    meaning, jobs = complaint.meaning, snapshot.all(Job)
    aside = bool(snapshot.all(Listing)) or any(job.state and job.phase != "waiting" for job in jobs)
    if meaning.cause == "unknown" and (aside or any(job.state for job in jobs)):
        return
    own = [job.id for job in jobs if job.scheduler == complaint.scheduler]
    job_id = own[0] if len(own) == 1 else None if jobs else complaint.job
    said = say_quotation(complaint.message)
    unquoted = complaint.message and "{message}" not in meaning.says
    filled = meaning.filled({"message": said}, {"job": shlex.quote(job_id or "JOBID")})
    yield Finding(
        cause=meaning.cause,
        scheduler=complaint.scheduler,
        job=job_id,
        severity="note" if aside or meaning.cause == "unknown" else "warning",
        confidence="possible",
        action=meaning.action,
        title=f"{filled.says}.",
        detail=f"The message is {said}. {meaning.detail}" if unquoted else meaning.detail,
        evidence=snapshot.cite(complaint.line),
        fixes=filled.fixes,
        next=filled.next,
    )
