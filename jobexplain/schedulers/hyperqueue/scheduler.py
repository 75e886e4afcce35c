"""Lists the parts of the HyperQueue folder."""

from collections.abc import Iterator

from jobexplain.model.jobs import Job
from jobexplain.model.report import FitTable
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.hyperqueue.collect import COLLECTOR
from jobexplain.schedulers.hyperqueue.completion import complete
from jobexplain.schedulers.hyperqueue.facts import NAME, HqJob
from jobexplain.schedulers.hyperqueue.layers import links
from jobexplain.schedulers.hyperqueue.readers.registry import READERS
from jobexplain.schedulers.hyperqueue.rules import ended, idle, requests, status, supply, turns, wording
from jobexplain.schedulers.hyperqueue.stalls import stalls_of
from jobexplain.schedulers.scheduler import Scheduler


def _fit_tables(snapshot: Snapshot, job: Job) -> Iterator[FitTable]:
    for stall in stalls_of(snapshot, job) if isinstance(job, HqJob) else ():
        fits = (*stall.outlook.worker_fits, *stall.outlook.queue_fits) if stall.demand.request else ()
        yield from (fit.table(job.id) for fit in fits if fit.places)


SCHEDULER = Scheduler(
    name=NAME,
    title="HyperQueue",
    readers=READERS,
    complete=complete,
    rules=(
        requests.fits_nowhere,
        requests.allocation_loop,
        idle.stranded_tasks,
        idle.workers_take_nothing,
        idle.worker_outstays,
        supply.queue_paused,
        supply.allocations_fail,
        supply.allocation_pending,
        supply.no_worker,
        turns.workers_busy,
        turns.minimum_utilization,
        turns.priority,
        turns.dependencies,
        ended.tasks_failed,
        ended.failures_on_one_host,
        ended.cancelled,
        status.workers_lost,
        status.server_unreachable,
        status.cause_not_shown,
        status.healthy,
    ),
    links=links,
    fit=_fit_tables,
    next_steps=wording.job_steps,
    collector=COLLECTOR,
)
