"""A Slurm job as squeue, scontrol, sacct, seff and the logs describe it."""

from datetime import datetime
from typing import Self

from msgspec import structs

from jobexplain.model.jobs import Job
from jobexplain.schedulers.slurm.ids import covers
from jobexplain.schedulers.slurm.tres import Amounts

NARROWEST_COLUMN = 8  # a name this long may have been cut short
_NAMES = ("name", "owner", "queue", "account", "qos", "reason")


class SlurmJob(Job, frozen=True, kw_only=True):
    """`id` is spelled as squeue prints it: `27`, `27_3`, `27_[4-9%2]`, `21+1`.

    `reason` is spelled as squeue's %r, so free text has its spaces. `queue` may list several partitions.
    """

    scheduler: str = "slurm"
    from_controller: bool | None = None  # squeue or scontrol described it
    hearsay: bool = False  # its state is inferred, from a log or from its steps
    uid: int | None = None
    group: str | None = None
    account: str | None = None
    qos: str | None = None
    priority: int | None = None
    nice: int | None = None
    dependency: str | None = None  # empty when it has none; likewise the other texts and lists of the request
    eligible: datetime | None = None
    expected_start: datetime | None = None  # of a waiting job: the backfill estimate, or its begin time
    expected_end: datetime | None = None  # of a running job: when its time limit ends it
    evaluated: datetime | None = None  # when the scheduler last looked at it
    restarts: int | None = None
    failed_node: str | None = None
    work_dir: str | None = None
    command: str | None = None
    admin_comment: str | None = None
    system_comment: str | None = None
    cancelled_by: str | None = None  # a UID or a name
    max_rss: int | None = None

    # The request.
    tres: Amounts | None = None  # "cpu", "mem" in bytes, "gres/gpu"
    nodes: int | None = None  # for a waiting job, Slurm's guess; what it asked for is in `tres`
    max_nodes: int | None = None
    max_nodes_in_doubt: int | None = None  # later releases print `1-1` for `-n14` just as for `-N1 -n14`
    tasks: int | None = None
    tasks_per_node: int | None = None
    cpus_per_task: int | None = None
    cpus_per_node: int | None = None  # the fewest on each
    threads_per_core: int | None = None
    layout: str | None = None  # a demand on sockets, cores or switches, as Slurm prints it
    memory_per_cpu: int | None = None
    memory_per_node: int | None = None  # 0 is all of the node's
    min_memory: int | None = None  # one of the two above: squeue does not say which
    tmp_disk: int | None = None
    gres_per_node: Amounts | None = None
    gres_per_job: Amounts | None = None
    gres_per_task: Amounts | None = None
    gres_per_socket: Amounts | None = None
    cpus_per_gres: Amounts | None = None
    memory_per_gres: Amounts | None = None  # in MiB
    features: str | None = None
    oversubscribe: str | None = None  # OK, YES, USER, MCS, TOPO; before 26.05, NO is --exclusive
    exclusive: str | None = None  # from 26.05: NO, NODE, USER, MCS, TOPO
    contiguous: bool | None = None
    required_nodes: tuple[str, ...] | None = None
    excluded_nodes: tuple[str, ...] | None = None
    licenses: str | None = None
    reservation: str | None = None
    time_min: float | None = None
    array_throttle: int | None = None

    @property
    def partitions(self) -> list[str]:
        return self.queue.split(",") if self.queue else []

    @property
    def crashed(self) -> bool:
        return self.state == "FAILED" and (super().crashed or not (self.exit_code or self.signal))

    def answers_to(self, job_id: str) -> bool:
        return job_id == self.raw_id or (self.id is not None and covers(self.id, job_id))

    def outdated(self, earlier: Self) -> frozenset[str]:
        stale = super().outdated(earlier)
        if stale:
            return stale | {"expected_start", "expected_end", "dependency", "priority"}
        if earlier.reason == "Prolog" and self.from_controller:
            return frozenset({"reason"})
        # A job that was released or given another reason is no longer described by its old priority and start.
        moved_on = None not in (self.reason, earlier.reason) and self.reason != earlier.reason
        return frozenset({"expected_start", "dependency", "priority"} if moved_on else ())

    def joined(self, earlier: Self) -> Self:
        """Accounting knows neither CONFIGURING nor COMPLETING, and keeps an old reason: the controller's word wins."""
        hidden = {"starting": ("running",), "ending": ("running", "ended"), "waiting": ("waiting",)}
        if earlier.from_controller and not self.from_controller and self.phase in hidden.get(earlier.phase or "", ()):
            return Job.joined(earlier, self)
        if self.hearsay and earlier.state and not earlier.hearsay and (earlier.phase == "ended" or not self.state):
            return Job.joined(earlier, self)
        cut_short = {name: None for name in _NAMES if _is_cut(getattr(self, name), getattr(earlier, name))}
        later = structs.replace(self, **cut_short) if cut_short else self
        return Job.joined(later._quoting(earlier) if earlier.field_lines and not self.field_lines else later, earlier)

    def _quoting(self, record: Self) -> Self:
        """Where a table's row only repeats a record, the record's line is the better evidence: it names its fields."""
        lines = record.field_lines or {}
        same = {name: line for name, line in lines.items() if getattr(self, name) == getattr(record, name)}
        return structs.replace(self, field_lines=same)


def _is_cut(name: str | None, whole: str | None) -> bool:
    return bool(name and whole and NARROWEST_COLUMN <= len(name) < len(whole) and whole.startswith(name.rstrip("+")))
