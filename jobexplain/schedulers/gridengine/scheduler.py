"""Lists the parts of the Grid Engine folder."""

from jobexplain.schedulers.gridengine.collect import COLLECTOR
from jobexplain.schedulers.gridengine.complaints import COMPLAINTS
from jobexplain.schedulers.gridengine.fit.table import fit_tables
from jobexplain.schedulers.gridengine.names import NAME
from jobexplain.schedulers.gridengine.read.registry import READERS
from jobexplain.schedulers.gridengine.rules import (
    arrays,
    capacity,
    dependencies,
    ended,
    errors,
    holds,
    never,
    queues,
    rejected,
    running,
    throttles,
    unplaced,
)
from jobexplain.schedulers.gridengine.rules.subjects import next_steps
from jobexplain.schedulers.scheduler import Scheduler

SCHEDULER = Scheduler(
    name=NAME,
    title="Grid Engine",
    readers=READERS,
    complaints=COMPLAINTS,
    rules=(
        errors.error_state,
        holds.held,
        holds.start_time,
        dependencies.dependency,
        never.never_fits,
        queues.queues_unavailable,
        queues.no_hosts,
        queues.queue_states,
        throttles.throttle,
        capacity.quota,
        capacity.licence,
        capacity.resources_busy,
        unplaced.waiting_otherwise,
        rejected.rejected,
        running.running,
        running.host_lost,
        running.between_states,
        running.suspended,
        running.usage,
        ended.not_started,
        ended.time_limit,
        ended.out_of_memory,
        ended.ended_from_outside,
        ended.exit_status,
        ended.finished,
        arrays.array,
    ),
    links=dependencies.links,
    fit=fit_tables,
    next_steps=next_steps,
    collector=COLLECTOR,
)
