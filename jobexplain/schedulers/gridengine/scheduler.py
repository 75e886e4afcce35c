"""Lists the parts of the Grid Engine folder."""

from jobexplain.schedulers.scheduler import Scheduler

SCHEDULER = Scheduler(name="gridengine", title="Grid Engine")
