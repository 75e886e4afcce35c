"""What sbatch, srun and salloc say when they refuse a job."""

import re
from collections.abc import Iterator

from jobexplain.schedulers.slurm.history import Rejection
from jobexplain.text.block import Block, reader

_SAID = re.compile(
    r"(?:\b(sbatch|srun|salloc): (?:error:|fatal:|(?=unrecognized|invalid option|Requ\w++ (?:node|partition)))"
    r"|(?=[Bb]atch job submission failed: ))(.*)"
)
_WILL_WAIT = re.compile(r"Required node|Requested partition")
_ACCEPTED = re.compile(r"queued and waiting|Granted job allocation|Submitted batch job")
_SUMMARY = re.compile(r"(?:[Bb]atch job submission|Job submit/allocate) failed: |Unable to allocate resources: ")


@reader("sbatch")
def read_rejections(block: Block) -> Iterator[Rejection]:
    """An error of srun, or one beside a job that was accepted, counts only when a refusal follows."""
    pending: list[Rejection] = []
    for line in block.unread():
        if said := _SAID.search(line.text, 0, 600):
            *_, message = parts = _SUMMARY.split(said[2])
            pending.append(
                Rejection(line=line, program=said[1] or "sbatch", message=message.strip(" ->`"), final=len(parts) > 1)
            )
            if pending[-1].final:
                yield from _taken(block, pending)
                pending = []
    if pending and not any(_ACCEPTED.search(line.text) for line in block.lines):
        yield from _taken(block, [said for said in pending if said.program != "srun" or _WILL_WAIT.match(said.message)])


def _taken(block: Block, rejections: list[Rejection]) -> list[Rejection]:
    block.take(*(rejection.line for rejection in rejections))
    return [rejection for rejection in rejections if rejection.message]
