"""Explains a failure by what the job itself wrote."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence

from jobexplain.model.findings import Confidence, Finding, Fix
from jobexplain.model.jobs import Job
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.output.messages import Message
from jobexplain.schedulers.output.symptoms import Weight
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_job, say_signal


@rule("output.last-words", "The job's own error message")
def last_words(snapshot: Snapshot) -> Iterator[Finding]:
    """The job's output names what went wrong: a missing command, module or library, a full disk, a crash.

    A scheduler knows only the exit code, while the program usually says why it gave up. This quotes the line that
    matters from the end of the output. It is given as the cause only when the job failed by itself. If the job runs,
    ended well or was ended from outside, the line is only a note, since scripts often carry on after an error.

    Mend what the line names, and submit the job again. With `set -e` at its top, a script stops at the first command
    that fails, so that the exit code and the last line belong together.
    """
    by_job = _messages_by_job(snapshot)
    for job in snapshot.subjects(Job) if by_job else ():
        if messages := by_job.get(job.id):
            message = _most_telling(messages, job)
            if job.crashed or (job.phase is None and message.symptom.weight > Weight.VAGUE):
                yield _as_cause(snapshot, message, job, job.id)
            elif message.symptom.weight > Weight.VAGUE:
                yield _as_note(snapshot, message, job)
    if not snapshot.all(Job):
        for job_id, messages in by_job.items():
            yield _as_cause(snapshot, _most_telling(messages, None), None, job_id)


@derived
def _messages_by_job(snapshot: Snapshot) -> dict[str | None, list[Message]]:
    """Output that names no job belongs to the only job, or else to the only one that failed."""
    jobs = snapshot.all(Job)
    ids = {job.id for job in jobs}
    suspects = [job for job in jobs if job.failed] or jobs
    named = {message.job for message in snapshot.all(Message) if message.job}
    default = suspects[0].id if len(suspects) == 1 else named.pop() if len(named) == 1 and not jobs else None
    by_job = defaultdict(list)
    for message in snapshot.all(Message):
        known = message.job is not None and (message.job in ids or default is None or snapshot.live)
        by_job[message.job if known else default].append(message)
    return by_job


def _most_telling(messages: Sequence[Message], job: Job | None) -> Message:
    """The last of the weightiest, unless the exit code shows that the script went on after it."""
    last = max(reversed(messages), key=lambda message: (_fits(message, job), message.symptom.weight))
    return next((message for message in messages if message.symptom.name in last.symptom.follows_from), last)


def _status(job: Job | None) -> int | None:
    return (job and (128 + job.signal if job.signal else job.exit_code)) or None


def _fits(message: Message, job: Job | None) -> bool:
    expected = message.symptom.exit_codes
    return not expected or _status(job) in (None, *expected)


def _confidence(message: Message, job: Job | None) -> Confidence:
    if message.symptom.weight == Weight.LAST_LINE or not _fits(message, job):
        return "possible"
    status = _status(job)
    return "certain" if status and status > 125 and status in message.symptom.exit_codes else "likely"


def _as_cause(snapshot: Snapshot, message: Message, job: Job | None, job_id: str | None) -> Finding:
    confidence = _confidence(message, job)
    where = f" on {fold(job.hosts)}" if job and job.hosts else ""
    status = _status(job)
    how = say_signal(job.signal) if job and job.signal else f"exit code {status}"
    ending = f"It ended with {how}{where}. " if status else ""
    doubt = "" if _fits(message, job) else " That is not the usual code for this error, so the script went on after it."
    return Finding(
        cause=message.symptom.cause,
        scheduler=job.scheduler if job else None,
        job=job_id,
        severity="blocker",
        confidence=confidence,
        action="user",
        title=f"{say_job(job_id)} {'failed' if _fits(message, job) else 'may have failed'} because {_says(message)}.",
        detail=f"{ending}Its output says: `{_plain(message.line.text.strip()[:300])}`.{doubt}",
        evidence=snapshot.cite(message.line, job.at("exit_code") if job else None),
        fixes=(_fix(message),),
        hosts=(job.hosts or ()) if job else (),
        root=message.symptom.name if message.symptom.weight > Weight.VAGUE else None,
    )


def _as_note(snapshot: Snapshot, message: Message, job: Job) -> Finding:
    return Finding(
        cause=message.symptom.cause,
        scheduler=job.scheduler,
        job=job.id,
        severity="note",
        confidence="possible",
        action="none",
        title=f"{say_job(job.id)} wrote in its output that {_says(message)}.",
        detail="The scheduler does not put the job's state down to this. It matters only if results are missing.",
        evidence=snapshot.cite(message.line),
        fixes=(_fix(message),),
    )


def _says(message: Message) -> str:
    return message.symptom.says.format(_plain(message.subject))


def _plain(text: str) -> str:
    """A backtick would end the quotation."""
    return text.replace("`", "'")


def _fix(message: Message) -> Fix:
    command = message.symptom.command
    return Fix("user", message.symptom.remedy, command and command.format(shlex.quote(message.subject)))
