"""Reads what PBS tells the user unasked: mails, lines in a job's error file, qsub's refusals, a quoted comment."""

import itertools
import re
from collections.abc import Iterator

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.schedulers.mentions import mentioned_job
from jobexplain.schedulers.pbs.facts import NUMBER, Kill, PbsJob, Refusal
from jobexplain.schedulers.pbs.readers.attributes import Attributes, job_of, pairs_in
from jobexplain.schedulers.pbs.wording.refusals import REFUSALS
from jobexplain.text.block import Block, reader

_MAIL = re.compile(rf"\s*+PBS Job Id: *+({NUMBER})")
_MAIL_FIELD = re.compile(r"\s*+(Job Name|Exec host): *+(.*)")
_ENDS = re.compile(r"Aborted by PBS|Execution terminated|[Jj]ob deleted|Post job file|error has occurred processing")
_KILL = re.compile(
    rf"PBS: job killed: .++|Cgroup mem(?:sw|ory)? limit exceeded.*+"
    rf"|Job ({NUMBER})\S*+ has exceeded memory allocation.*+"
)
_ERROR_FILE = re.compile(r"\.[eo](\d{1,12}+)(?![\w.-])|(?<!\d)(\d{1,12}+)\.[\w.-]{1,60}\.(?:ER|OU)\b")
_QSUB = re.compile(r"\bqsub: (.++)")
_QUOTED_COMMENT = re.compile(r"(?:Not Running|Can Never Run): [A-Z][^`\"]{8,400}")
_LONGEST_MAIL = 30


@reader("PBS messages", "qsub")
def read_messages(block: Block) -> Iterator[Fact]:
    lines = block.unread()
    named = _ERROR_FILE.search(block.command or "")
    for index, line in enumerate(lines):
        if mail := _MAIL.match(line.text):
            body = list(itertools.takewhile(_is_in_mail, lines[index + 1 : index + _LONGEST_MAIL]))
            block.take(line, *body)
            yield _mailed(line, mail[1], body)
        elif kill := _KILL.search(line.text):
            block.take(line)
            yield Kill(line=line, job=kill[1] or (named and (named[1] or named[2])) or block.job, text=kill[0])
        elif (refusal := _QSUB.search(line.text)) and REFUSALS.meaning_of(refusal[1]):
            block.take(line)
            yield Refusal(line=line, text=refusal[1])
        elif not block.taken and (comment := _QUOTED_COMMENT.search(line.text)):
            yield job_of(line, mentioned_job(block), {}, phase="waiting", comment=comment[0])
            block.take(line)


def _is_in_mail(line: Line) -> bool:
    return bool(line.text) and not _MAIL.match(line.text)


def _mailed(line: Line, number: str, body: list[Line]) -> PbsJob:
    attributes: Attributes = {}
    said: list[Line] = []
    for part in body:
        if field := _MAIL_FIELD.match(part.text):
            attributes[field[1].lower().replace(" ", "_")] = field[2], part
        elif "=" in part.text.split()[0]:
            attributes |= pairs_in(part)
        else:
            said.append(part)
    notice = " ".join(part.text.strip() for part in said)
    torque = "exec_host" in attributes or None  # PBS Pro's mail does not name the host
    if not _ENDS.search(notice):
        phase = "running" if "Begun execution" in notice else None
        lines = {"comment": said[0]} if said else {}
        return job_of(line, number, attributes, torque=torque, phase=phase, comment=notice or None, field_lines=lines)
    lines = {"notice": said[min(1, len(said) - 1)]}  # the first line only says that it ended
    return job_of(line, number, attributes, torque=torque, phase="ended", notice=notice, field_lines=lines)
