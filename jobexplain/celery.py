"""The Celery application. Its tasks are in `reports.tasks`."""

import os

from celery import Celery
from celery.schedules import crontab
from django.conf import settings

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "jobexplain.settings")
os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks import every view, which a worker never needs
_config = settings.CONFIG
_sweep_seconds = _config.lease_seconds / 4

# The worker imports these before it forks, so that no process pays for paramiko on its first look-up.
_modules = ["reports.tasks", *(["jobexplain.remote.paramiko_ssh"] if settings.CLUSTERS else [])]

app = Celery("jobexplain", include=_modules)
app.conf.update(
    timezone=_config.time_zone,
    beat_schedule={
        "sweep": {"task": "sweep", "schedule": _sweep_seconds, "options": {"expires": _config.lease_seconds}},
        "summarise": {"task": "summarise", "schedule": _config.lease_seconds, "options": {"expires": 60}},
        "purge": {"task": "purge", "schedule": crontab(hour=3, minute=30)},
    },
    broker_connection_max_retries=None,
    task_ignore_result=True,
    task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_max_memory_per_child=500_000,  # kB: give back what a large upload took
    worker_prefetch_multiplier=1,
)
if _config.broker_url:
    app.conf.broker_url = _config.broker_url
    # A web request must not wait long for a broker that is down.
    app.conf.broker_transport_options = {"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 5}
else:
    _queue = str(settings.DATA_DIR / "queue")
    app.conf.broker_url = "filesystem://localhost"
    app.conf.broker_transport = "jobexplain.broker:Transport"
    app.conf.broker_transport_options = {
        "data_folder_in": _queue,
        "data_folder_out": _queue,
        "control_folder": str(settings.DATA_DIR / "queue-control"),
    }
