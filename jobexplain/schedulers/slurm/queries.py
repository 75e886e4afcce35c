"""The live commands whose output the readers of the controller's state expect."""

import shlex
from collections.abc import Iterable

from jobexplain.schedulers.session import Query
from jobexplain.schedulers.slurm.ids import command_id

# No name, command, comment or path: nothing here is a user's free text. Features may hold "|", so they come last.
QUEUE_FIELDS = (
    *("JobArrayID", "JobID", "UserName", "Account", "QOS", "Partition", "State", "Reason", "PriorityLong", "Nice"),
    *("SubmitTime", "EligibleTime", "StartTime", "EndTime", "TimeUsed", "TimeLimit", "NodeList", "NumNodes"),
    *("NumCPUs", "NumTasks", "NTPerNode", "cpus-per-task", "MinCpus", "MinMemory", "tres-alloc"),
    *("tres-per-node", "tres-per-job", "tres-per-task", "OverSubscribe", "ReqNodes", "Reservation"),
    *("Licenses", "Dependency", "RestartCnt", "Feature"),
)
_SQUEUE = f"squeue --all -O '{':|,'.join(QUEUE_FIELDS)}:'"


def plain(command: str, *, cluster_wide: bool = False) -> Query:
    """Times and array lists in full, whatever the account's environment asks for."""
    variables = "SLURM_TIME_FORMAT=standard SLURM_BITSTR_LEN=0"
    return Query(f"{variables} {command}", name=command, cluster_wide=cluster_wide)


QUEUE = plain(_SQUEUE, cluster_wide=True)
NODES = plain("scontrol --all -d show node", cluster_wide=True)
PARTITIONS = Query("scontrol --all show partition", cluster_wide=True)
RESERVATIONS = plain("scontrol show reservation", cluster_wide=True)
LICENSES = Query("scontrol show licenses", cluster_wide=True)
CONFIG = plain("scontrol show config", cluster_wide=True)  # its first line is the cluster's clock
LIMITS = Query("scontrol show assoc_mgr flags=assoc,qos", cluster_wide=True)
QOS_FLAGS = Query("sacctmgr -P show qos format=Name,Flags,UsageFactor", cluster_wide=True, optional=True)
PRIORITIES = Query("sprio -o '%i|%r|%Y|%S|%A|%B|%F|%J|%P|%Q|%N|%T'", cluster_wide=True, optional=True)

# All that the rules for waiting jobs need besides the jobs themselves. Ask these first: a later answer is the present.
CLUSTER = (CONFIG, QUEUE, NODES, PARTITIONS, RESERVATIONS, LICENSES, LIMITS, QOS_FLAGS, PRIORITIES)


def show_job(job_id: str) -> Query:
    return plain(f"scontrol --all -d show job {shlex.quote(command_id(job_id))}")


def queue_rows(job_ids: Iterable[str]) -> Query:
    """Ask it after `show_job`, whose free text could pass for a field, so that the state comes from here."""
    return plain(f"{_SQUEUE} -t all -j {shlex.quote(','.join(dict.fromkeys(map(command_id, job_ids))))}")


def owner_queries(user: str) -> tuple[Query, ...]:
    """A waiting job's owner: their fair share, the QOSs that they may use, and their groups."""
    name = shlex.quote(user)
    commands = (
        f"sshare -P -l -U -u {name}",
        f"sacctmgr -P show assoc where user={name} format=Account,User,Partition,QOS",
        f"id -- {name}",
    )
    return tuple(Query(command, optional=True) for command in commands)
