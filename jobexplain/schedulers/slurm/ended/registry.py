"""The rules for jobs that have ended. An array's summary leads the findings of its tasks."""

from jobexplain.schedulers.slurm.ended.arrays import array
from jobexplain.schedulers.slurm.ended.completed import completed, low_efficiency
from jobexplain.schedulers.slurm.ended.failed import exit_code, launch_failed
from jobexplain.schedulers.slurm.ended.interrupted import cancelled, node_failure, preempted
from jobexplain.schedulers.slurm.ended.limits import out_of_memory, time_limit
from jobexplain.schedulers.slurm.ended.rejected import rejected
from jobexplain.schedulers.slurm.ended.requeues import requeued

ENDED_RULES = (
    array,
    out_of_memory,
    time_limit,
    node_failure,
    preempted,
    cancelled,
    launch_failed,
    exit_code,
    completed,
    low_efficiency,
    requeued,
    rejected,
)
