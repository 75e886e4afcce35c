"""The script that lists a job's processes on a node."""

import shlex
from collections.abc import Sequence
from importlib import resources

PROBE_NAME = "probe.sh"


def probe_script() -> str:
    return resources.files(__package__).joinpath(PROBE_NAME).read_text()


def probe_command(arguments: Sequence[str]) -> str:
    """Runs the script from standard input, so that nothing is installed on the node."""
    return shlex.join(["sh", "-s", "--", *arguments])
