"""The schedulers that the product knows."""

from jobexplain.schedulers.gridengine.scheduler import SCHEDULER as GRID_ENGINE
from jobexplain.schedulers.hyperqueue.scheduler import SCHEDULER as HYPERQUEUE
from jobexplain.schedulers.pbs.scheduler import SCHEDULER as PBS
from jobexplain.schedulers.slurm.scheduler import SCHEDULER as SLURM

SCHEDULERS = {scheduler.name: scheduler for scheduler in (SLURM, GRID_ENGINE, HYPERQUEUE, PBS)}
