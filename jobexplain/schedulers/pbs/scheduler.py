"""Lists the parts of the PBS folder."""

from jobexplain.schedulers.scheduler import Scheduler

SCHEDULER = Scheduler(name="pbs", title="PBS")
