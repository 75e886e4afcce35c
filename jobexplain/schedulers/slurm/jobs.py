"""A Slurm job as squeue, scontrol, sacct, seff and the logs describe it."""

from collections.abc import Mapping
from datetime import datetime

from jobexplain.model.jobs import Job


class SlurmJob(Job, frozen=True, kw_only=True):
    """`id` is spelled as squeue prints it: `27`, `27_3`, `27_[4-9%2]`, `21+1`."""

    scheduler: str = "slurm"
    account: str | None = None
    qos: str | None = None
    priority: int | None = None
    nodes: int | None = None
    tasks: int | None = None
    cpus_per_task: int | None = None
    tres: Mapping[str, float] | None = None  # "cpu", "mem" in bytes, "gres/gpu"
    dependency: str | None = None
    eligible: datetime | None = None
    restarts: int | None = None
    failed_node: str | None = None
    work_dir: str | None = None
    cancelled_by: str | None = None  # a UID or a name
    max_rss: int | None = None
