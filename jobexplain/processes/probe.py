"""The script that lists a job's processes on a node."""

import shlex
from collections.abc import Sequence
from importlib import resources

from jobexplain.model.capture import Capture

PROBE_NAME = "probe.sh"


def probe_script() -> str:
    return resources.files(__package__).joinpath(PROBE_NAME).read_text()


def probe_command(arguments: Sequence[str]) -> str:
    """Runs the script from standard input, so that nothing is installed on the node."""
    return shlex.join(["sh", "-s", "--", *arguments])


def owner_command(scheduler: str | None, job_id: str | None, nodes: int) -> str:
    """How a job's owner runs the script. Outside Slurm it is for a shell on the node."""
    if scheduler != "slurm" or job_id is None:
        return f"sh {PROBE_NAME}"
    # Without --nodes, srun would start the one task on one node only.
    spread = [f"--nodes={nodes}", "--ntasks-per-node=1"] if nodes else []
    leader, _, component = job_id.partition("+")
    # srun knows an array's task only by its raw number.
    number = leader if leader.isdecimal() else f"$(squeue -h -j {shlex.quote(leader)} -o %A)"
    group = [f"--het-group={component}"] if component.isdecimal() else []
    return " ".join(["srun", f"--jobid={number}", *group, "--overlap", *spread, "sh", PROBE_NAME])


def failed_probes(captures: Sequence[Capture]) -> dict[str | None, str]:
    """The reason, for each host on which a live run failed."""
    probes = (capture for capture in captures if capture.live and capture.name.startswith(PROBE_NAME))
    return {capture.host: capture.error for capture in probes if capture.error}
