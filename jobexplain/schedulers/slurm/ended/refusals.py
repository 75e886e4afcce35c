"""What each of Slurm's refusals at submission means."""

import re
from typing import NamedTuple

from jobexplain.model.findings import Action, Cause
from jobexplain.schedulers.meaning import SPENT_BUDGET


class Refusal(NamedTuple):
    pattern: str
    cause: Cause
    because: str  # follows "Slurm refused the job because "
    remedy: str
    command: str | None = None
    action: Action = "user"


_NODES = "sinfo -N -o '%N %P %c %m %G %f %T'"
_PARTITIONS = "scontrol show partition"
_ACCESS = "sacctmgr -P show assoc user=$USER format=Account,Partition,QOS,MaxSubmit,MaxWall,MaxTRES"
_NEVER: Cause = "request_unsatisfiable"

# The more telling message comes first, since one refusal may print several.
_REFUSALS = (
    Refusal(
        "DOS line breaks",
        "launch_failed",
        "its script has Windows line endings (CRLF)",
        "Convert the script to Unix line endings.",
        r"sed -i 's/\r$//' SCRIPT",
    ),
    Refusal(
        "not look like a batch script|script is empty|contains only whitespace|Unable to open file",
        "launch_failed",
        "the file is missing, or is no batch script",
        "Check the path, and make the first line `#!/bin/bash`.",
    ),
    Refusal(SPENT_BUDGET, "budget_exhausted", "its budget is spent", "Use another account, or ask for more budget."),
    Refusal(
        "Memory specification can ?not|Memory required by task",
        _NEVER,
        "it asks for more memory than any node of the partition offers",
        "Ask for less memory, or choose a partition with larger nodes. A node offers a little less than it has.",
        _NODES,
    ),
    Refusal(
        "More processors requested|CPU count|Node count specification|Task count specification",
        _NEVER,
        "it asks for more CPUs or nodes than the partition has or allows",
        "Ask for fewer, or spread the tasks over more nodes.",
        _NODES,
    ),
    Refusal(
        r"generic resource|Invalid GRES|\(TRES\) specification",
        _NEVER,
        "it asks for a kind of GPU or other resource that the cluster does not know",
        "Spell `--gres` as the nodes do.",
        _NODES,
    ),
    Refusal(
        "feature specification",
        _NEVER,
        "it asks for a feature that no node has",
        "Spell `--constraint` as the nodes do.",
        _NODES,
    ),
    Refusal(
        "node configuration is not available|nodes not in this partition|Invalid node name",
        _NEVER,
        "too few nodes of the partition, or none, have the CPUs, memory, GPUs and features that it asks for",
        "Compare the request for each node with what the nodes offer.",
        _NODES,
    ),
    Refusal(
        "time limit is invalid|partition configuration not available",
        _NEVER,
        "its time limit or size is missing or outside what the partition allows",
        "Set `--time` and `--nodes` within the partition's limits.",
        _PARTITIONS,
    ),
    Refusal(
        "invalid partition|No partition specified",
        _NEVER,
        "it names no partition that exists",
        "Choose one with `--partition`.",
        "sinfo -s",
    ),
    Refusal(
        "Invalid job array",
        _NEVER,
        "its `--array` is misspelt, or has an index above the cluster's largest",
        "Keep the indexes below `MaxArraySize`, and add an offset in the script.",
        "scontrol show config | grep MaxArraySize",
    ),
    Refusal(
        "Invalid license",
        _NEVER,
        "it asks for a licence that the cluster lacks, or for more than it has",
        "Check the name and the count.",
        "scontrol show licenses",
    ),
    Refusal(
        "Invalid account|Invalid qos|group not permitted|permission denied|Invalid wckey|Invalid user",
        "not_permitted",
        "you may not use this account, QOS or partition, or not together",
        "Name a combination that you have, or ask to be added.",
        _ACCESS,
    ),
    Refusal(
        "reservation",
        "reservation",
        "the reservation does not exist, is not open to you, or is in its way",
        "Check the reservation's name, users and times.",
        "scontrol show reservation",
    ),
    Refusal(
        "dependency",
        "dependency_failed",
        "it depends on a job that Slurm does not know, or that has failed",
        "Check the IDs in `--dependency`. Slurm forgets a job minutes after its end, so leave out those that are done.",
    ),
    Refusal(
        "partition not available|Partition in DOWN|submissions disabled",
        "partition_unavailable",
        "the partition takes no new jobs at present",
        "Use another partition, or wait until this one opens.",
        "sinfo -s",
    ),
    Refusal(
        "Required node not available",
        "nodes_unavailable",
        "nodes that it needs are down, drained or reserved",
        "See which nodes are out. If maintenance is near, a shorter `--time` may fit before it.",
        "sinfo -R",
    ),
    Refusal(
        "nodes are busy|Immediate execution impossible|can not start immediately",
        "resources_busy",
        "it was to start at once, and the nodes are busy",
        "Leave out `--immediate`, and let it wait.",
    ),
    Refusal(
        "MaxJobCount|temporarily un",
        "limit",
        "the cluster's queue is full",
        "Try again later.",
        action="wait",
    ),
    Refusal(
        "authentication|Munge",
        "launch_failed",
        "this host cannot prove who you are: its MUNGE service is down, or has another key or time",
        "Check that munged runs here and on the controller, with the same key and the same time.",
        "munge -n | unmunge",
        "admin",
    ),
    Refusal(
        "Unable to contact slurm controller|Socket timed out|Zero Bytes|I/O error writing|standby mode",
        "launch_failed",
        "its controller is down, overloaded or out of disk space",
        "Check the controller. A submission that timed out may have been accepted all the same.",
        "scontrol ping",
        "admin",
    ),
    Refusal(
        "unrecognized option|invalid option|Invalid directive|Invalid --|Invalid numeric|mutually exclusive",
        _NEVER,
        "one of its options is wrong",
        "Mend that option on the command line or in the `#SBATCH` lines.",
    ),
    Refusal(
        "violates accounting/QOS policy",
        _NEVER,
        "it breaks a limit of your account or QOS on size, time, or the number of queued jobs",
        "Compare the request with your limits. If you have many jobs queued, wait until some have ended.",
        _ACCESS,
    ),
)


def refusal_of(text: str) -> Refusal | None:
    return next((refusal for refusal in _REFUSALS if re.search(refusal.pattern, text, re.IGNORECASE)), None)
