"""A reason for waiting that the user quotes, without the row or the record in which it stood."""

import re
from collections.abc import Iterator

from jobexplain.model.fact import Fact
from jobexplain.schedulers.mentions import mentioned_job
from jobexplain.schedulers.slurm.reasons.lookup import meaning_of
from jobexplain.text.block import Block, reader

# A reason that is also a common word counts only in the form in which Slurm prints it.
_REASON = re.compile(
    r"\((?P<bracketed>Resources|Priority|Dependency|Licenses|Reservation)\)"
    r"|Reason=(?P<keyed>Resources|Priority|Dependency|Licenses|Reservation)\b"
    r"|(?P<code>(?:QOS|Assoc)(?:Grp|Max|Min)[A-Z]\w++|Partition(?:Config|Down|Inactive|\w{4}Limit)"
    r"|DependencyNeverSatisfied|JobHeld\w++|JobArrayTaskLimit|BadConstraints|Invalid(?:Account|QOS)|BeginTime"
    r"|ReqNodeNotAvail(?:,[ _]?(?:UnavailableNodes: ?[\w\[\],-]++|Reserved.for.maintenance|May.be.reserved))?"
    r"|Nodes.required.for.job.are.DOWN|launch.failed.requeued.held)"
)


class QuotedReason(Fact, frozen=True, kw_only=True):
    reason: str
    job: str | None


@reader("Slurm reason")
def read_quoted_reason(block: Block) -> Iterator[QuotedReason]:
    """The line stays unread, since it is mostly a sentence that says more."""
    for line in block.unread():
        if (found := _REASON.search(line.text, 0, 1000)) and meaning_of(reason := found[found.lastgroup or 0]):
            yield QuotedReason(line=line, reason=reason, job=mentioned_job(block))
            return
