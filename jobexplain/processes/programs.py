"""Names the program in a command line."""

import functools
import re

from jobexplain.model.processes import Process

_LONGEST_PATH = 1000
_RUNTIMES = re.compile(r"(?:i?python|java|node|julia|dotnet|mono|matlab|ruby|Rscript).*|R", re.IGNORECASE)


def program_of(process: Process) -> str:
    """`bash` for `/bin/bash x.sh` and `-bash`; `xhpl` for `[xhpl] <defunct>`; `sshd` for `sshd: ann@pts/0`."""
    return _name(process.command.partition(" ")[0][:_LONGEST_PATH]) if process.command else ""


@functools.lru_cache(maxsize=4096)
def _name(word: str) -> str:
    return word.strip("[]") if word.startswith("[") else word.rpartition("/")[2].strip("-():")


def same_program(one: Process, other: Process) -> bool:
    """top and pstree cut a name short, and name a script where ps names its interpreter."""
    if not one.command or not other.command:
        return True
    names = [program_of(process).rstrip("+")[:15] for process in (one, other)]
    return names[0] in other.command or names[1] in one.command


def is_runtime(process: Process) -> bool:
    """These run any program, and start helpers that sleep unless they are called upon."""
    return bool(_RUNTIMES.fullmatch(program_of(process)))


def has_terminal(process: Process) -> bool:
    return process.tty not in (None, "?", "??")
