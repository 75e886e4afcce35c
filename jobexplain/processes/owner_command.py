"""How a job's owner runs the probe on the job's nodes, where the service account may not."""

import shlex
from collections.abc import Sequence

from jobexplain.model.hosts import is_host_name
from jobexplain.processes.probe import PROBE_NAME

ON_THE_NODE = f"sh {PROBE_NAME}"

_GRID_ENGINE_SPOOL = "\"$(qconf -sconf | sed -n 's/^execd_spool_dir *//p')\""
_GRID_ENGINE_HOSTS = """qstat -f -s r | awk -v j={} '$1 ~ /@/ {{split($1, q, "@")}} $1 == int(j) {{print q[2]}}'"""
_HYPERQUEUE_HOSTS = """hq --output-mode json worker list | grep '"hostname"' | cut -d'"' -f4"""
_MOST_NAMED = 8


def owner_command(scheduler: str | None, job_id: str | None, hosts: Sequence[str] = ()) -> str:
    """One line for a login node. With no job, or no way to its nodes, it is `ON_THE_NODE`."""
    if job_id is None:
        return ON_THE_NODE
    job = shlex.quote(job_id)
    match scheduler:
        case "slurm":
            return _through_srun(job_id, len(hosts))
        case "gridengine":
            return _over_ssh(hosts, _GRID_ENGINE_HOSTS.format(job), f"gridengine {job} {_GRID_ENGINE_SPOOL}")
        case "hyperqueue":
            return _over_ssh(hosts, _HYPERQUEUE_HOSTS, 'hyperqueue "$(id -un)"')
    return ON_THE_NODE


def _through_srun(job_id: str, nodes: int) -> str:
    leader, _, component = job_id.partition("+")
    # srun knows an array's task only by its raw number.
    number = leader if leader.isdecimal() else _from_squeue(leader, "%A")
    group = f" --het-group={component}" if component.isdecimal() else ""
    # Without --nodes, srun would start the one task on one node only.
    spread = f"--nodes={nodes or _from_squeue(job_id, '%D')} --ntasks-per-node=1"
    return f"srun --jobid={number}{group} --overlap {spread} {ON_THE_NODE}"


def _from_squeue(job_id: str, field: str) -> str:
    return f"$(squeue -h -t R -j {shlex.quote(job_id)} -o {field} | head -n 1)"


def _over_ssh(hosts: Sequence[str], lister: str, arguments: str) -> str:
    named = 0 < len(hosts) <= _MOST_NAMED and all(map(is_host_name, hosts))
    nodes = " ".join(hosts) if named else f"$({lister} | sort -u)"
    return f'for node in {nodes}; do ssh "$node" sh -s {arguments} <{PROBE_NAME}; done'
