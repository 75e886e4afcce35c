"""`id`, for partitions that admit only some groups."""

import re
from collections.abc import Iterator

from jobexplain.schedulers.slurm.accounts import Membership
from jobexplain.text.block import Block, reader

_ID = re.compile(r"uid=\d++\(([^()]++)\) gid=\S++ groups=(.*)")


@reader("id", "id")
def read_groups(block: Block) -> Iterator[Membership]:
    if block.program != "id":
        return
    for line in block.unread():
        if found := _ID.fullmatch(line.text):
            block.take(line)
            yield Membership(line=line, name=found[1], groups=frozenset(re.findall(r"\(([^()]++)\)", found[2])))
