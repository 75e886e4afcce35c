"""Lists the parts of the Slurm folder."""

from jobexplain.schedulers.scheduler import Scheduler
from jobexplain.schedulers.slurm.readers.registry import CONTROLLER_READERS

SCHEDULER = Scheduler(name="slurm", title="Slurm", readers=CONTROLLER_READERS)
