"""Lists the parts of the Slurm folder."""

from jobexplain.schedulers.scheduler import Scheduler
from jobexplain.schedulers.slurm.allocated.registry import ALLOCATED_RULES
from jobexplain.schedulers.slurm.complaints import COMPLAINTS
from jobexplain.schedulers.slurm.ended.registry import ENDED_RULES
from jobexplain.schedulers.slurm.live.collector import COLLECTOR
from jobexplain.schedulers.slurm.readers.registry import CONTROLLER_READERS, HISTORY_READERS, REMNANT_READERS
from jobexplain.schedulers.slurm.readers.squeue import departed_jobs
from jobexplain.schedulers.slurm.telling import next_steps
from jobexplain.schedulers.slurm.unseen import not_seen
from jobexplain.schedulers.slurm.waiting.blockers import WAITING_RULES, fit_tables
from jobexplain.schedulers.slurm.waiting.chains import links
from jobexplain.schedulers.slurm.waiting.stated_reason import stated_reason

SCHEDULER = Scheduler(
    name="slurm",
    title="Slurm",
    readers=(*CONTROLLER_READERS, *HISTORY_READERS, *REMNANT_READERS),
    complaints=COMPLAINTS,
    rules=(*WAITING_RULES, stated_reason, *ENDED_RULES, *ALLOCATED_RULES, not_seen),
    complete=departed_jobs,
    links=links,
    fit=fit_tables,
    next_steps=next_steps,
    collector=COLLECTOR,
)
