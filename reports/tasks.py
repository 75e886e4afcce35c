"""What Celery runs. `jobexplain.celery` has the schedule."""

from typing import Any

from celery.signals import worker_ready
from django.conf import settings

from jobexplain.celery import app
from reports.health import record_heartbeat
from reports.retention import purge_old
from reports.summaries.schedule import tick
from reports.summaries.surveying import MOST_SECONDS
from reports.work.lanes import sweep_lanes, work_on
from reports.work.wake import send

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


@worker_ready.connect
def sweep_at_start(**signal: Any) -> None:
    send("sweep")


@app.task(name="summarise", soft_time_limit=MOST_SECONDS, time_limit=MOST_SECONDS + GRACE_SECONDS)
def summarise() -> None:
    tick()


@app.task(name="purge")
def purge() -> None:
    purge_old()
