"""Lists the parts of the HyperQueue folder."""

from jobexplain.schedulers.scheduler import Scheduler

SCHEDULER = Scheduler(name="hyperqueue", title="HyperQueue")
