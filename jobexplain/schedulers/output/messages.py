"""Reads the lines that matter out of a job's output."""

import re
from collections.abc import Iterator, Sequence

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.schedulers.output.symptoms import HINT, LAST_LINE, SYMPTOMS, Symptom, Weight
from jobexplain.text.block import Block, reader

_LONGEST_MESSAGE = 400
_LONGEST_SUBJECT = 160
_RANK_LABEL = re.compile(r"^\d{1,7}: ")  # from `srun --label`
_TRACEBACK = re.compile(r"Traceback \(most recent call last\)|\s*+File \"[^\"]*+\", line \d|\s++at [\w.$]++\(")
_REFUSAL = re.compile(r"job submission failed: |Unable to (?:allocate resources|run job): |\bqsub: (?!waiting|job )")
# The schedulers' spool folders, and the default names of output files.
_JOB_IN_PATH = re.compile(
    r"/job0*(\d{1,12})/slurm_script|\bslurm-(\d{1,12}(?:_\d{1,9})?)\.out|\w\.[oe](\d{2,12})\b"
    r"|/(?:mom_priv/jobs|job_scripts)/(\d{1,12})\b"
)


class Message(Fact, frozen=True, kw_only=True):
    symptom: Symptom
    subject: str  # the command, file or error that the line names
    job: str | None


@reader("job output", "tail", "cat", "less", "head")
def read_output(block: Block) -> Iterator[Message]:
    lines = [line for line in block.unread() if line.text]
    job = block.job or _job_in(block.command or "")
    messages = [message for line in lines if (message := _message(line, SYMPTOMS, job))]
    if block.job is None and job is None and all(message.symptom.weight == Weight.VAGUE for message in messages):
        return  # nothing says that this is a job's output
    if block.job is None and job is None and any(_REFUSAL.search(line.text, 0, 600) for line in block.lines):
        return  # the program that gave up is the one that tried to submit a job
    if block.job and lines and not messages:
        messages = list(filter(None, [_message(lines[-1], [LAST_LINE], job)]))
    block.take(*(message.line for message in messages), *(line for line in lines if _TRACEBACK.match(line.text)))
    yield from messages


def _message(line: Line, symptoms: Sequence[Symptom], job: str | None) -> Message | None:
    text = line.text[:_LONGEST_MESSAGE].strip()
    if symptoms is SYMPTOMS and not HINT.search(text):
        return None
    text = _RANK_LABEL.sub("", text)
    for symptom in symptoms:
        if match := symptom.pattern.search(text):
            subject = match[match.lastindex][:_LONGEST_SUBJECT] if match.lastindex else ""
            return Message(line=line, symptom=symptom, subject=subject, job=job or _job_in(text))
    return None


def _job_in(text: str) -> str | None:
    return match[match.lastindex or 0] if (match := _JOB_IN_PATH.search(text)) else None
