"""Reasons about the cluster: other jobs, nodes, partitions and reservations."""

from jobexplain.model.findings import Fix, Step
from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.slurm.reasons.meaning import (
    OTHER_PARTITION,
    RELEASE,
    SHORTEN,
    SHOW_BUFFER,
    SHOW_JOB,
    SHOW_NODES,
    SHOW_OUTAGES,
    SHOW_PARTITION,
    SHOW_QUEUE,
    SHOW_RESERVATIONS,
    START_ESTIMATE,
)

_LEAVE_RESERVATION = Fix(
    "user",
    "Let the job run outside the reservation. It then queues like any other.",
    "scontrol update JobId={job} ReservationName=",
)
_SHOW_PRIORITY = Step("sprio -l -j {job}", "It shows the factors that make up the job's priority.")
_SHOW_LICENCES = Step("scontrol show licenses", "It shows how many of each licence are in use.")

CAPACITY = {
    "None": Meaning(
        "unknown",
        "wait",
        "is waiting, and Slurm has not given a reason yet",
        "That is usual in the first seconds after submission, or far down a long queue. If it lasts, the scheduler "
        "may be overloaded, or nodes may be powering up.",
        (START_ESTIMATE,),
        (SHOW_JOB, SHOW_QUEUE),
        confidence="possible",
    ),
    "Priority": Meaning(
        "priority",
        "wait",
        "waits its turn behind jobs of higher priority in {partition}",
        "Slurm has not yet tested whether the job fits, so another obstacle may follow. Priority usually grows with "
        "waiting, and a short job may be slipped into a gap earlier.",
        (START_ESTIMATE, SHORTEN),
        (SHOW_QUEUE, _SHOW_PRIORITY, SHOW_JOB),
    ),
    "Resources": Meaning(
        "resources_busy",
        "wait",
        "is next in line in {partition}, but the nodes that could run it do not have enough free",
        "Idle CPUs prove nothing: memory, GPUs, a feature or a whole free node may be what is short. It starts when "
        "running jobs free that.",
        (START_ESTIMATE,),
        (SHOW_JOB, SHOW_NODES, SHOW_QUEUE),
    ),
    "Nodes required for job are DOWN": Meaning(
        "nodes_unavailable",
        "wait",
        "waits because too few nodes of {partition} are usable: they are out of service, or kept for jobs of higher "
        "priority",
        "Slurm only counted the nodes. It also says this when all are healthy and a job ahead, in a partition that "
        "shares them, is waiting. Then the job starts in its turn; nodes that are out need an administrator.",
        (START_ESTIMATE, OTHER_PARTITION),
        (SHOW_OUTAGES, SHOW_JOB, SHOW_NODES),
        confidence="possible",
    ),
    "ReqNodeNotAvail": Meaning(
        "nodes_unavailable",
        "wait",
        "needs a node that is not available now: it is down, drained or reserved",
        "The commonest cause is a time limit that runs into a maintenance reservation. A node that is down or "
        "drained needs an administrator.",
        (SHORTEN, OTHER_PARTITION),
        (SHOW_OUTAGES, SHOW_RESERVATIONS, SHOW_JOB),
        confidence="possible",
    ),
    "ReqNodeNotAvail, UnavailableNodes": Meaning(
        "nodes_unavailable",
        "admin",
        "cannot get the nodes that it needs while some are out of service ({nodes})",
        "Unless the job names its nodes, Slurm lists every unavailable node of the partition, needed or not, so a "
        "reservation ahead may be the real obstacle.",
        (Fix("admin", "Return the nodes to service once they are mended."), OTHER_PARTITION),
        (SHOW_OUTAGES, SHOW_RESERVATIONS, SHOW_JOB),
    ),
    "ReqNodeNotAvail, May be reserved": Meaning(
        "reservation",
        "wait",
        "needs nodes that are kept for a reservation or for another job",
        "Slurm 24.11 also says this when a node that the job names is drained, so check the nodes' state.",
        (START_ESTIMATE, SHORTEN),
        (SHOW_RESERVATIONS, SHOW_OUTAGES, SHOW_JOB),
        confidence="possible",
    ),
    "ReqNodeNotAvail, Reserved for maintenance": Meaning(
        "reservation",
        "user",
        "cannot start because its time limit would run into a maintenance window",
        "Slurm starts a job only if it is sure to end before the maintenance begins. If you just wait, it starts "
        "after the maintenance.",
        (SHORTEN,),
        (SHOW_RESERVATIONS, SHOW_JOB),
        confidence="certain",
    ),
    "Reservation": Meaning(
        "reservation",
        "wait",
        "waits for the reservation that it asked for to begin, or to have room",
        "It starts once the reservation is active, has free nodes, and lasts as long as the job's time limit.",
        (_LEAVE_RESERVATION,),
        (SHOW_RESERVATIONS, SHOW_JOB),
    ),
    "ReservationDeleted": Meaning(
        "reservation",
        "user",
        "asks for a reservation that has ended, was deleted or cannot be used",
        "The job does not start until it leaves that reservation. Slurm may also have put it on hold.",
        (_LEAVE_RESERVATION, RELEASE),
        (SHOW_RESERVATIONS,),
    ),
    "Licenses": Meaning(
        "license",
        "wait",
        "waits for a software licence, since too few are free",
        "It starts when jobs that hold the licence end.",
        (START_ESTIMATE,),
        (_SHOW_LICENCES, SHOW_JOB),
    ),
    "NodeDown": Meaning(
        "nodes_unavailable",
        "admin",
        "needs a node that is down",
        "It starts when the node is back in service.",
        (OTHER_PARTITION,),
        (SHOW_OUTAGES, SHOW_JOB),
    ),
    "FrontEndDown": Meaning(
        "nodes_unavailable",
        "admin",
        "cannot be launched because no front-end node is up",
        "On this kind of system a front-end node runs every batch script, so no job starts until one is back.",
    ),
    "PartitionDown": Meaning(
        "partition_unavailable",
        "admin",
        "cannot start because {partition} is closed",
        "An administrator has stopped the partition from starting jobs, often for maintenance. The job stays queued "
        "until it opens.",
        (OTHER_PARTITION,),
        (SHOW_PARTITION,),
        confidence="certain",
    ),
    "Constraints": Meaning(
        "resources_busy",
        "wait",
        "waits for nodes with the features that it asks for",
        "Nodes with those features are not available at present.",
        (START_ESTIMATE,),
        (SHOW_JOB, SHOW_NODES),
    ),
    "MaxPoweredUpNodes": Meaning(
        "limit",
        "wait",
        "waits because starting it would pass the cluster's cap on power or on powered-up nodes",
        "It starts when other jobs end and their nodes become free.",
        (START_ESTIMATE,),
    ),
    "MpiPortsBusy": Meaning(
        "resources_busy",
        "wait",
        "waits for the network ports that Slurm reserves for MPI, which running jobs hold",
        "It starts when one of them ends. An administrator can widen the range with `MpiParams=ports=`.",
        (START_ESTIMATE,),
    ),
    "NvidiaImexChannels": Meaning(
        "resources_busy",
        "wait",
        "waits for an NVIDIA IMEX channel, by which GPUs of different nodes share memory",
        "Running jobs hold all the channels. It starts when one of them ends.",
        (START_ESTIMATE,),
    ),
    "BurstBufferResources": Meaning(
        "resources_busy",
        "wait",
        "waits for space in the burst buffer, the cluster's fast temporary storage",
        "It starts when other jobs have copied their data out.",
        (START_ESTIMATE,),
        (SHOW_BUFFER,),
    ),
    "Topology": Meaning(
        "resources_busy",
        "wait",
        "waits for enough free nodes that lie close together in the network",
        "Free nodes are not enough: they must share a switch, block or segment. A request that is larger than any "
        "such unit never starts.",
        (START_ESTIMATE,),
        (SHOW_JOB, SHOW_NODES),
        confidence="possible",
    ),
}
