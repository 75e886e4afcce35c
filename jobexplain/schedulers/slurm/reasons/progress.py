"""Reasons about the job's own course: holds, dependencies, preparation and earlier runs."""

from jobexplain.model.findings import Fix
from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.slurm.reasons.meaning import (
    RELEASE,
    SHOW_BUFFER,
    SHOW_JOB,
    SHOW_RUNS,
)

_MEND_NODE = Fix("admin", "Look in the slurmctld and slurmd logs for this job, and mend the node that they blame.")

PROGRESS = {
    "Dependency": Meaning(
        "dependency",
        "wait",
        "waits for another job, which it was told to follow",
        "It queues as usual once that job has started or ended as required. If a job further up the chain has "
        "failed, it waits for ever.",
        (
            Fix(
                "user",
                "Drop the dependency. The job may then run before its input is ready.",
                "scontrol update JobId={job} Dependency=",
            ),
        ),
        (SHOW_JOB,),
    ),
    "DependencyNeverSatisfied": Meaning(
        "dependency_failed",
        "user",
        "will never start, because a job that it depends on did not end as required",
        "Usually that job failed or was cancelled. Slurm keeps this one queued until someone cancels it.",
        (
            Fix("user", "Cancel the job, mend the one that failed, and submit both again.", "scancel {job}"),
            Fix(
                "user",
                "Drop the dependency. The job then runs without the other's results.",
                "scontrol update JobId={job} Dependency=",
            ),
        ),
        (SHOW_JOB,),
        confidence="certain",
    ),
    "BeginTime": Meaning(
        "begin_time",
        "wait",
        "is not allowed to start before a set time",
        "Either it was submitted with `--begin`, or it was requeued, after which Slurm makes it pause for about two "
        "minutes.",
        (Fix("user", "Let it start as soon as there is room.", "scontrol update JobId={job} StartTime=now"),),
        (SHOW_JOB,),
    ),
    "JobHeldUser": Meaning(
        "held",
        "user",
        "is on hold, and will not start until you release it",
        "The hold comes from `sbatch --hold`, from `scontrol hold`, or from a tool that submits for you.",
        (RELEASE,),
        confidence="certain",
    ),
    "JobHeldAdmin": Meaning(
        "held",
        "admin",
        "was put on hold by an administrator, or by Slurm itself",
        "It will not start until an administrator releases it. The job's comments may say why.",
        (Fix("admin", "Release the job once the reason for the hold is gone.", "scontrol release {job}"),),
        (SHOW_JOB,),
        confidence="certain",
    ),
    "job requeued in": Meaning(
        "held",
        "user",
        "ran, was put back in the queue, and is on hold there",
        "That follows `scontrol requeuehold`, a failed prolog, or an exit code that the site has chosen for it. It "
        "will not run again until it is released.",
        (RELEASE,),
        (SHOW_RUNS,),
    ),
    "JobHoldMaxRequeue": Meaning(
        "launch_failed",
        "admin",
        "was requeued so many times that Slurm has put it on hold",
        "Each attempt to run it failed, most often on a node whose prolog or file system is broken.",
        (_MEND_NODE, RELEASE),
        (SHOW_RUNS,),
    ),
    "JobLaunchFailure": Meaning(
        "launch_failed",
        "admin",
        "could not be launched on its node",
        "The script never ran. Usual causes are a failing prolog, a file system that is full or not mounted, or a "
        "user account that the node does not know. Only the node's slurmd log says which. A job that is held after "
        "this waits until it is released.",
        (_MEND_NODE, RELEASE),
        (SHOW_RUNS, SHOW_JOB),
    ),
    "user env retrieval failed": Meaning(
        "launch_failed",
        "user",
        "was put on hold because Slurm could not load your login environment on the node",
        "With `--export=NONE` or `--get-user-env`, Slurm runs your login scripts on the node. They were too slow, "
        "waited for input, or your home folder was not reachable.",
        (
            Fix(
                "user",
                "Take slow or interactive commands out of your shell's start-up files, then release the job.",
                "scontrol release {job}",
            ),
        ),
        (SHOW_RUNS,),
        confidence="certain",
    ),
    "JobArrayTaskLimit": Meaning(
        "limit",
        "wait",
        "waits because its array already runs as many tasks at once as it was told to",
        "The throttle is the number after `%` in `--array`. The next task starts when a running one ends.",
        (
            Fix(
                "user",
                "Lift the throttle. More tasks then run at once, and share your other limits.",
                "scontrol update JobId={job} ArrayTaskThrottle=0",
            ),
        ),
        confidence="certain",
    ),
    "Prolog": Meaning(
        "preparing",
        "wait",
        "waits for the site's prolog, a script that prepares its nodes",
        "That normally takes seconds. If it lasts for many minutes, the prolog hangs and an administrator must look.",
        next=(SHOW_JOB,),
    ),
    "Cleaning": Meaning(
        "preparing",
        "wait",
        "was requeued, and waits until its last run has been cleaned up",
        "It queues as usual once the old processes and the epilog have ended.",
        next=(SHOW_RUNS,),
    ),
    "SchedDefer": Meaning(
        "preparing",
        "wait",
        "waits for the scheduler's next pass",
        "The site has told Slurm not to try each job at the moment of submission. It is looked at within a minute "
        "or so.",
        next=(SHOW_JOB,),
    ),
    "FedJobLock": Meaning(
        "preparing",
        "wait",
        "waits while the clusters of its federation settle which of them runs it",
        "That normally takes seconds. If it lasts, one of the clusters is out of reach.",
        next=(SHOW_JOB,),
    ),
    "BurstBufferStageIn": Meaning(
        "preparing",
        "wait",
        "waits while its data is copied into the burst buffer",
        "It can start when the copy is done.",
        next=(SHOW_BUFFER,),
    ),
    "BurstBufferOperation": Meaning(
        "launch_failed",
        "admin",
        "cannot start because an operation on its burst buffer failed",
        "The job's comments usually hold the storage system's message. Check the `#DW` or `#BB` lines of the script "
        "too.",
        (RELEASE,),
        (SHOW_JOB, SHOW_BUFFER),
    ),
    "BlockFreeAction": Meaning(
        "preparing",
        "wait",
        "waits while its block of nodes is being freed",
        "It can start when the block is ready.",
    ),
    "SystemFailure": Meaning(
        "launch_failed",
        "admin",
        "was stopped by a failure of Slurm, a file system or the network",
        "The job is not at fault. The controller's log has the details.",
        (_MEND_NODE,),
        (SHOW_JOB, SHOW_RUNS),
    ),
    "NonZeroExitCode": Meaning(
        "exit_code",
        "user",
        "ended its last run with an error or on a signal",
        "The job's own output should say why.",
        next=(SHOW_RUNS, SHOW_JOB),
    ),
    "TimeLimit": Meaning(
        "timeout",
        "user",
        "reached its time limit in its last run",
        "It needs a longer limit, or checkpoints from which to go on.",
        next=(SHOW_RUNS,),
    ),
    "InactiveLimit": Meaning(
        "timeout",
        "user",
        "was ended because its `srun` or `salloc` stopped answering",
        "That happens when the terminal or the login node that holds an interactive job goes away. A batch job does "
        "not depend on it.",
        next=(SHOW_RUNS,),
    ),
    "OutOfMemory": Meaning(
        "out_of_memory",
        "user",
        "ran out of memory in its last run",
        "It needs a larger `--mem`, or less data in memory at once.",
        next=(SHOW_RUNS,),
    ),
}
