"""Messages to workers. Losing one loses nothing, since the sweep sends it again."""

import logging

from jobexplain.celery import app

logger = logging.getLogger(__name__)


def wake(lane: str) -> None:
    send("work", lane)


def send(task: str, *arguments: str) -> None:
    try:
        app.send_task(task, arguments)
    except Exception as error:  # each transport has its own errors
        logger.warning("The broker took no message, so work waits for the next sweep: %s", error)
