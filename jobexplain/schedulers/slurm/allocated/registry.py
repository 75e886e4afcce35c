"""The rules for jobs that hold nodes."""

from jobexplain.schedulers.slurm.allocated.completing import completing
from jobexplain.schedulers.slurm.allocated.configuring import configuring
from jobexplain.schedulers.slurm.allocated.lost_nodes import nodes_lost
from jobexplain.schedulers.slurm.allocated.running import node_silent, running, step_blocked, suspended

ALLOCATED_RULES = (configuring, completing, suspended, step_blocked, running, node_silent, nodes_lost)
