"""Finds the scheduler's remarks in text, and the refusals of qsub."""

import re
from collections.abc import Iterator

from jobexplain.schedulers.gridengine.jobs import Rejection
from jobexplain.schedulers.gridengine.names import JOB_NUMBER
from jobexplain.schedulers.gridengine.remarks import Remark, parse_remark
from jobexplain.text.block import Block, reader

_LABEL = re.compile(r"\s*+(?:scheduling info:|Unable to run job:)?\s*+")
_OPENING = re.compile(
    rf"Job (?P<number>{JOB_NUMBER}) |\((?:-l|no project|project|\d+ slots|Collecting|Scheduler)|cannot run"
    r"|queue (?:instance|\")|[Jj]ob (?:is in|dropped|cannot|Filter)|All queues|has no perm|does not request"
    r"|execution time|not all array|PE \"|verification:|no matching (?:pe|PE)|parallel job requires"
)
_REFUSAL = re.compile(
    r"(?:Unable to (?:run job|read script file because of error)"
    r"|DeniedByDrmException: code \d++"
    r"|(?=job rejected:|Job was rejected because|the requested parallel environment \""
    r"|unable to (?:send message to|contact) qmaster)):? ?([^`]{3,400})"
)
_AFTER_MESSAGE = re.compile(r"Exiting\.$|(?<=does not exist).*|(?<=unknown queue )(\"[^\"]*+\").*")
_MOST_WRAPS = 3


def take_remarks(block: Block) -> Iterator[tuple[str | None, Remark]]:
    """Each remark, with the job number that `qalter -w` puts before it."""
    lines = [line for line in block.unread() if line.text]
    verified, unread_from = None, 0
    for index, line in enumerate(lines):
        text = _LABEL.sub("", line.text, count=1)
        if index < unread_from or not (opening := _OPENING.match(text)):
            continue
        for end in range(index + 1, index + _MOST_WRAPS + 1):
            if remark := parse_remark(line, " ".join([text, *(rest.text for rest in lines[index + 1 : end])])):
                block.take(*lines[index:end])
                unread_from = end
                verified = opening["number"] or (verified if text.startswith("verification") else None)
                yield verified, remark
                break


@reader("qsub", "qsub", "qrsh", "qlogin")
def read_rejections(block: Block) -> Iterator[Rejection]:
    for line in block.unread():
        if refusal := _REFUSAL.search(line.text):
            block.take(line)
            yield Rejection(line=line, message=_AFTER_MESSAGE.sub(r"\1", refusal[1]).strip(" ."))
