"""The script that lists a job's processes on a node."""

import shlex
from collections.abc import Sequence
from importlib import resources

from jobexplain.model.capture import Capture

PROBE_NAME = "probe.sh"
PROBE_TOOLS = ("awk", "getconf", "grep", "id", "sed", "sleep", "tr", "xargs")


def probe_script() -> str:
    return resources.files(__package__).joinpath(PROBE_NAME).read_text()


def probe_command(arguments: Sequence[str]) -> str:
    """Runs the script from standard input, so that nothing is installed on the node."""
    return shlex.join(["sh", "-s", "--", *arguments])


def found_nothing(capture: Capture) -> bool:
    """Whether a live run came to its end without a process of the job."""
    return capture.name.startswith(PROBE_NAME) and " end processes=0 " in capture.text.rstrip().rpartition("\n")[2]


def failed_probes(captures: Sequence[Capture]) -> dict[str | None, str]:
    """The reason, for each host on which a live run failed."""
    probes = (capture for capture in captures if capture.live and capture.name.startswith(PROBE_NAME))
    return {capture.host: capture.error for capture in probes if capture.error}
