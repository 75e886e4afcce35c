"""`getent passwd`, for the name of whoever cancelled a job."""

import re
from collections.abc import Iterator

from jobexplain.schedulers.slurm.history import UserName
from jobexplain.text.block import Block, reader

_ENTRY = re.compile(r"([^\s:]++):[^:]*+:(\d++)(?::|$)")


@reader("getent passwd", "getent")
def read_user_names(block: Block) -> Iterator[UserName]:
    for line in block.unread() if block.program == "getent" else ():
        if entry := _ENTRY.match(line.text):
            block.take(line)
            yield UserName(line=line, name=entry[1], uid=entry[2])
