"""Lists the parts of the Slurm folder."""

from jobexplain.schedulers.scheduler import Scheduler

SCHEDULER = Scheduler(name="slurm", title="Slurm")
