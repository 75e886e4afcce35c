"""Tells the workers of task runners by their command lines."""

import re

HYPERQUEUE = "HyperQueue"

_WORKERS = re.compile(
    r"(?P<HyperQueue>^(?:\S*/)?hq\S*+ (?:\S++ ){0,7}?worker start\b)"
    r"|(?P<Dask>dask[-_ ](?:cuda[-_ ])?worker)"
    r"|(?P<Ray>^ray::IDLE|\braylet\b)"
    r"|(?P<Celery>\bcelery\b.{0,200} worker\b)"
    r"|(?P<Parsl>process_worker_pool)"
    r"|(?P<IPython>\bipengine|ipyparallel\.engine)"
    r"|(?P<Spark>CoarseGrainedExecutorBackend)"
    r"|(?P<TaskVine>\b(?:vine|work_queue)_worker)"
)
_LONGEST = 4000


def runner_of(command: str | None) -> str | None:
    """The name of the task runner whose worker this is."""
    if not command or not ("worker" in command or "ray" in command or "engine" in command or "Executor" in command):
        return None
    return found.lastgroup if (found := _WORKERS.search(command[:_LONGEST])) else None
