"""What Celery runs. `jobexplain.celery` has the schedule."""

from django.conf import settings

from jobexplain.celery import app
from reports.health import record_heartbeat
from reports.retention import purge_old
from reports.work.lanes import sweep_lanes, work_on

GRACE_SECONDS = 20  # after the soft limit, for connections to close before the process is killed


@app.task(
    name="work",
    soft_time_limit=settings.CONFIG.report_seconds,
    time_limit=settings.CONFIG.report_seconds + GRACE_SECONDS,
)
def work(lane: str) -> None:
    work_on(lane)


@app.task(name="sweep")
def sweep() -> None:
    sweep_lanes()
    record_heartbeat()


@app.task(name="purge")
def purge() -> None:
    purge_old()
