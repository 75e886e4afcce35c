"""The fit test for a waiting job, against the nodes that a paste shows."""

from collections.abc import Iterator

from jobexplain.model.findings import Cause
from jobexplain.model.jobs import Job
from jobexplain.model.report import FitTable
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.fit import Fit, PlaceFit, check_amount, check_condition
from jobexplain.schedulers.pbs.facts import Chunk, PbsJob, PbsNode
from jobexplain.text.phrases import say_size

_TAKEN = ("job-exclusive", "job-busy", "resv-exclusive", "busy")
_MOST_REQUESTS = 50
_ANY_NODE = Chunk(1, None, None, None)  # for a job whose request is not shown


def fit_tables(snapshot: Snapshot, job: Job) -> Iterator[FitTable]:
    if isinstance(job, PbsJob) and job.phase == "waiting" and job.chunk and snapshot.all(PbsNode):
        yield _fit(snapshot, job.chunk, job.queue, bool(job.scattered)).table(job.id)


def fit_of(snapshot: Snapshot, job: PbsJob) -> Fit | None:
    """Only the first kinds of request are tested, so that a long paste does not cost jobs times nodes."""
    if not snapshot.all(PbsNode) or (job.chunk, job.queue) not in _first_requests(snapshot):
        return None
    return _fit(snapshot, job.chunk or _ANY_NODE, job.queue, bool(job.scattered))


@derived
def _first_requests(snapshot: Snapshot) -> list[tuple[Chunk | None, str | None]]:
    waiting = (job for job in snapshot.all(PbsJob) if job.phase == "waiting")
    return list(dict.fromkeys((job.chunk, job.queue) for job in waiting))[:_MOST_REQUESTS]


@derived
def _fit(snapshot: Snapshot, chunk: Chunk, queue: str | None, scattered: bool) -> Fit:
    nodes = [node for node in snapshot.all(PbsNode) if queue is None or node.queue in (None, queue)]
    return Fit("The nodes shown", [_place(node, chunk) for node in nodes], chunk.count if scattered else 1)


def _place(node: PbsNode, chunk: Chunk) -> PlaceFit:
    state, line = node.state or "unknown", node.at("state")
    usable = not node.is_out and set(state.split(",")).isdisjoint(_TAKEN)
    cause: Cause = "nodes_unavailable" if node.is_out else "resources_busy"
    checks = [check_condition("State", usable, "free", state, otherwise="not_now", cause=cause, line=line)]
    if chunk.cpus:
        checks.append(check_amount("CPUs", chunk.cpus, node.cpus, node.free_cpus, line=node.line))
    if chunk.memory:
        checks.append(check_amount("Memory", chunk.memory, node.memory, node.free_memory, say=say_size, line=node.line))
    if chunk.gpus:
        checks.append(check_amount("GPUs", chunk.gpus, node.gpus, node.free_gpus, line=node.line))
    return PlaceFit(node.name, tuple(checks))
