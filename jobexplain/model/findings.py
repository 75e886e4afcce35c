"""What rules say. These values are stored in reports, so a field may be added but never changed."""

from typing import Literal, get_args

from msgspec import Struct

Action = Literal["none", "wait", "user", "admin"]
Severity = Literal["blocker", "warning", "note"]
Confidence = Literal["certain", "likely", "possible"]

# In the order of precedence: of two findings of one severity, the earlier cause is the verdict.
Cause = Literal[
    "dependency_failed",
    "launch_failed",
    "stuck_configuring",
    "stuck_completing",
    "out_of_memory",
    "timeout",
    "node_failure",
    "preempted",
    "cancelled",
    "exit_code",
    "held",
    "request_unsatisfiable",
    "not_permitted",
    "budget_exhausted",
    "dependency",
    "begin_time",
    "partition_unavailable",
    "nodes_unavailable",
    "limit",
    "license",
    "reservation",
    "nodes_booting",
    "preparing",
    "priority",
    "resources_busy",
    "stopped",
    "io_wait",
    "zombies",
    "orphans",
    "worker_idle",
    "gpu_idle",
    "oversubscribed",
    "thread_imbalance",
    "rank_imbalance",
    "job_idle",
    "unknown",
    "healthy",
]
CAUSES: tuple[Cause, ...] = get_args(Cause)


class Evidence(Struct, frozen=True, gc=False):
    capture: int
    line: int
    text: str


class Fix(Struct, frozen=True, gc=False):
    who: Action
    text: str  # what it does and what it costs
    command: str | None = None  # every value from the input is shell-quoted


class Step(Struct, frozen=True, gc=False):
    """A command whose output would settle what the input cannot."""

    command: str
    why: str


class Figures(Struct, frozen=True):
    """A small table that backs a finding, such as an array's failures by cause."""

    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


class Finding(Struct, frozen=True, kw_only=True):
    """A note becomes the verdict only when its cause is `unknown` or `healthy` and nothing is more serious."""

    code: str = ""  # filled in from the rule
    cause: Cause
    scheduler: str | None = None
    job: str | None = None
    whole: bool = False  # sums up an array: it leads its tasks' findings, and is not about any one of them
    severity: Severity
    confidence: Confidence
    action: Action
    title: str  # one plain sentence with the job's own names and numbers; it may become the headline
    detail: str = ""
    evidence: tuple[Evidence, ...] = ()
    fixes: tuple[Fix, ...] = ()
    next: tuple[Step, ...] = ()
    figures: Figures | None = None
    hosts: tuple[str, ...] = ()  # where it was seen, or the nodes that it blames
    root: str | None = None  # the thing to blame, by which summaries group: "node n4", "QOS onejob"
    wasted_core_hours: float | None = None
    waits_on: tuple[str, str] | None = None  # the scheduler and ID of a job whose cause is this one's too
