"""Lists the parts of the Slurm folder."""

from jobexplain.schedulers.scheduler import Scheduler
from jobexplain.schedulers.slurm.live.collector import COLLECTOR
from jobexplain.schedulers.slurm.readers.registry import CONTROLLER_READERS, HISTORY_READERS
from jobexplain.schedulers.slurm.unseen import not_seen
from jobexplain.schedulers.slurm.waiting.blockers import WAITING_RULES, fit_tables
from jobexplain.schedulers.slurm.waiting.chains import links

SCHEDULER = Scheduler(
    name="slurm",
    title="Slurm",
    readers=(*CONTROLLER_READERS, *HISTORY_READERS),
    rules=(*WAITING_RULES, not_seen),
    links=links,
    fit=fit_tables,
    collector=COLLECTOR,
)
