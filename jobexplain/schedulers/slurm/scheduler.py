"""Lists the parts of the Slurm folder."""

from jobexplain.schedulers.scheduler import Scheduler
from jobexplain.schedulers.slurm.live.collector import COLLECTOR
from jobexplain.schedulers.slurm.readers.registry import CONTROLLER_READERS, HISTORY_READERS
from jobexplain.schedulers.slurm.unseen import not_seen

SCHEDULER = Scheduler(
    name="slurm",
    title="Slurm",
    readers=(*CONTROLLER_READERS, *HISTORY_READERS),
    rules=(not_seen,),
    collector=COLLECTOR,
)
