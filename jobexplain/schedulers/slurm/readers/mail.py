"""The subjects of the mails that `--mail-type` sends."""

import re
from collections.abc import Iterator

from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.states import full_state, has_failed, phase_of
from jobexplain.text.block import Block, reader
from jobexplain.text.values import parse_int, parse_spent

_SUBJECT = re.compile(
    r"(?:SLURM|Slurm) (?:Array (?:Task|Summary) )?Job_id=(?P<id>\d{1,10}(?:[_+]\d{1,10})?)(?:_\*)?(?: \(\d++\))? "
    r"Name=(?P<name>.{0,300}) (?P<event>Began|Ended|Failed|Requeued|Reached)"
    r"(?:[^,]*+, Run time (?P<elapsed>[\d:-]++))?(?:, (?P<state>[A-Z_]{6,}+))?"
    r"(?:.*ExitCode \[?(?:\d++-)?(?P<code>\d++))?(?:.*MaxSignal \[(?P<signal>\d++))?"
)
_IMPLIED = {"Began": "RUNNING", "Reached": "RUNNING", "Requeued": "REQUEUED", "Failed": "FAILED"}


@reader("Slurm mail")
def read_mail(block: Block) -> Iterator[SlurmJob]:
    for line in block.unread():
        if "Job_id=" in line.text and (subject := _SUBJECT.search(line.text, 0, 1000)):
            block.take(line)
            code, signal = parse_int(subject["code"]), parse_int(subject["signal"])
            state = full_state(subject["state"]) or _IMPLIED.get("Failed" if code or signal else subject["event"])
            yield SlurmJob(
                line=line,
                id=subject["id"],
                name=subject["name"],
                state=state,
                phase=phase_of(state),
                failed=has_failed(state),
                elapsed=parse_spent(subject["elapsed"]),
                exit_code=code,
                signal=signal,
            )
