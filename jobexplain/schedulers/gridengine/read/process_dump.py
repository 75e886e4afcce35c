"""The lines that name a job and its hosts in a dump of `job_number:`, `master_host:` and `host:` with ps tables."""

import re
from collections.abc import Iterator

from jobexplain.model.hosts import is_host_name
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.text.block import Block, reader

_LABEL = re.compile(r"\s*+(master_host|host): ++(\S++)")


@reader("Grid Engine process dump")
def read_process_dump(block: Block) -> Iterator[GridJob]:
    for line in block.unread() if block.job else ():
        if (label := _LABEL.fullmatch(line.text)) and is_host_name(label[2]):
            block.take(line)
            master = label[2] if label[1] == "master_host" else None
            yield GridJob(
                line=line, id=block.job, number=block.job, phase="running", hosts=(label[2],), master_host=master
            )
