"""Reasons about the site's rules, other than the limits that name their resource."""

from jobexplain.model.findings import Fix, Step
from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.slurm.reasons.meaning import (
    OTHER_ACCOUNT,
    OTHER_PARTITION,
    OTHER_QOS,
    RESUBMIT,
    SHORTEN,
    SHOW_ACCESS,
    SHOW_JOB,
    SHOW_NODES,
    SHOW_PARTITION,
    START_ESTIMATE,
)

_SHOW_LIMITS = Step("scontrol show assoc_mgr", "It shows the limits of each account and QOS, and their use.")

POLICY = {
    "PartitionTimeLimit": Meaning(
        "request_unsatisfiable",
        "user",
        "asks for more time than {partition} allows, so it cannot start as it is",
        "Waiting does not help, unless an administrator raises the partition's `MaxTime`.",
        (SHORTEN, OTHER_PARTITION),
        (SHOW_PARTITION, SHOW_JOB),
        confidence="certain",
    ),
    "PartitionNodeLimit": Meaning(
        "request_unsatisfiable",
        "user",
        "asks for a number of nodes that {partition} does not allow or does not have",
        "The count is outside the partition's `MinNodes` and `MaxNodes`, or too many of its nodes are out of "
        "service. Waiting helps only in the second case.",
        (RESUBMIT, OTHER_PARTITION),
        (SHOW_PARTITION, SHOW_JOB),
    ),
    "PartitionConfig": Meaning(
        "request_unsatisfiable",
        "user",
        "asks for more than the nodes of {partition} have, or than its rules allow",
        "Compare the CPUs, memory and GPUs for each node with what the nodes offer. Waiting does not help.",
        (RESUBMIT, OTHER_PARTITION),
        (SHOW_JOB, SHOW_PARTITION, SHOW_NODES),
    ),
    "MaxMemPerLimit": Meaning(
        "request_unsatisfiable",
        "user",
        "asks for more memory for each CPU or node than {partition} allows",
        "Waiting does not help. Ask for less memory, or for more CPUs if the limit is for each CPU.",
        (RESUBMIT, OTHER_PARTITION),
        (SHOW_PARTITION, SHOW_JOB),
    ),
    "BadConstraints": Meaning(
        "request_unsatisfiable",
        "user",
        "asks for a mix of features, CPUs or memory that no nodes of {partition} offer",
        "Slurm sets such a job's priority to zero, so waiting does not help. It also happens when the nodes change "
        "after submission.",
        (RESUBMIT, OTHER_PARTITION),
        (SHOW_JOB, SHOW_NODES),
    ),
    "DeadLine": Meaning(
        "request_unsatisfiable",
        "user",
        "can no longer finish before the deadline that it was given",
        "Slurm removes a job once its time limit no longer fits before `--deadline`.",
        (RESUBMIT,),
        (SHOW_JOB,),
    ),
    "InvalidAccount": Meaning(
        "not_permitted",
        "user",
        "cannot start because {account} does not exist, or you are not a member of it",
        "The account may have expired or been changed since submission. Waiting helps only if the accounting "
        "database is briefly out of reach.",
        (OTHER_ACCOUNT,),
        (SHOW_ACCESS,),
    ),
    "InvalidQOS": Meaning(
        "not_permitted",
        "user",
        "cannot start because {qos} does not exist, or you may not use it with this account",
        "Waiting does not help.",
        (OTHER_QOS,),
        (SHOW_ACCESS,),
    ),
    "AccountNotAllowed": Meaning(
        "not_permitted",
        "user",
        "cannot start because {account} may not use {partition}",
        "The partition's `AllowAccounts` or `DenyAccounts` shuts it out. Waiting does not help.",
        (OTHER_PARTITION, OTHER_ACCOUNT),
        (SHOW_PARTITION, SHOW_ACCESS),
        confidence="certain",
    ),
    "QOSNotAllowed": Meaning(
        "not_permitted",
        "user",
        "cannot start because {qos} may not be used in {partition}",
        "The partition's `AllowQos` or `DenyQos`, or your association, shuts it out. Waiting does not help.",
        (OTHER_QOS, OTHER_PARTITION),
        (SHOW_PARTITION, SHOW_ACCESS),
        confidence="certain",
    ),
    "not in group permitted": Meaning(
        "not_permitted",
        "user",
        "cannot start because you are in none of the groups that may use {partition}",
        "The partition's `AllowGroups` shuts you out. Waiting does not help.",
        (OTHER_PARTITION,),
        (SHOW_PARTITION,),
        confidence="certain",
    ),
    "QOSUsageThreshold": Meaning(
        "budget_exhausted",
        "wait",
        "waits because {account} has used too much of its fair share for {qos}",
        "It can start when enough of the past usage has decayed, which may take days.",
        (OTHER_QOS,),
        (Step("sshare -l", "It shows each account's use against its share."),),
    ),
    "Job is at or exceeds": Meaning(
        "budget_exhausted",
        "user",
        "has reached a budget of computing time of its QOS or account",
        "Waiting helps only if the site lets usage decay or resets it.",
        (OTHER_ACCOUNT, Fix("admin", "Raise or renew the budget.")),
        (_SHOW_LIMITS,),
    ),
    "AssociationJobLimit": Meaning(
        "limit",
        "wait",
        "waits because its account or QOS already runs as many jobs as it may",
        "It can start when one of those jobs ends.",
        (START_ESTIMATE,),
        (_SHOW_LIMITS,),
    ),
    "AssociationResourceLimit": Meaning(
        "limit",
        "wait",
        "waits because it would pass a resource limit of its account or QOS",
        "The code does not say which limit. If other jobs fill it, it frees up as they end; if the request alone is "
        "too large, the job never starts.",
        (START_ESTIMATE,),
        (_SHOW_LIMITS, SHOW_JOB),
    ),
    "AssociationTimeLimit": Meaning(
        "limit",
        "user",
        "would pass a limit on time of its account or QOS",
        "The code does not say whether that is a limit for one job or a budget for all.",
        (SHORTEN,),
        (_SHOW_LIMITS, SHOW_JOB),
    ),
}
