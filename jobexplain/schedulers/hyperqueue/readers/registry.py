"""HyperQueue's readers, in the order in which they see a block."""

from collections.abc import Iterator

from jobexplain.schedulers.hyperqueue.facts import Server
from jobexplain.schedulers.hyperqueue.readers.command_lines import read_command_lines
from jobexplain.schedulers.hyperqueue.readers.explain_text import read_explanation
from jobexplain.schedulers.hyperqueue.readers.json_output import read_json
from jobexplain.schedulers.hyperqueue.readers.logs import read_log
from jobexplain.schedulers.hyperqueue.readers.tables import read_tables
from jobexplain.text.block import Block, reader

OWNER_LABEL = "The HyperQueue server belongs to"


@reader("hq owner", "echo")
def read_owner(block: Block) -> Iterator[Server]:
    """No output of `hq` names a user, so a look-up records whose server it asked."""
    for line in block.unread() if block.live else ():
        if line.text.startswith(OWNER_LABEL):
            block.take(line)
            yield Server(line=line, owner=line.text.removeprefix(OWNER_LABEL).strip() or None)


READERS = (read_owner, read_command_lines, read_json, read_explanation, read_tables, read_log)
