"""What a job asks of nodes. Like requests are equal, so that one test serves them all."""

import math
from collections.abc import Mapping

from msgspec import Struct

from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.tres import Amounts, gres_in

Pairs = tuple[tuple[str, float], ...]  # amounts by the name of a TRES

_MIB = 1024**2
_WHOLE_NODES = ("NO", "USER", "MCS", "TOPO")


class Demand(Struct, frozen=True, kw_only=True, cache_hash=True):
    min_nodes: int
    max_nodes: float
    tasks: int
    tasks_per_node: int  # 0 for any number
    cpus_per_task: int
    cpus_per_node: int
    threads_per_core: int | None
    memory_per_cpu: int
    memory_per_node: float  # math.inf for all that a node has
    tmp_disk: int
    gres_per_node: Pairs
    gres_per_task: Pairs
    gres_per_job: Pairs
    cpus_per_gpu: float
    memory_per_gpu: float
    features: str
    whole_nodes: bool
    required: tuple[str, ...]
    excluded: tuple[str, ...]
    unchecked: tuple[str, ...]  # what it asks for, or may ask for, that the test cannot judge


def demand_of(job: SlurmJob) -> Demand:
    """What the input does not tell counts as the least that a job can ask, so a misfit is still a misfit."""
    tres = job.tres or {}
    cpus_per_task = job.cpus_per_task or 1
    min_nodes = int(tres.get("node") or job.nodes or 1)
    by_cpus = math.ceil((job.cpus or 1) / cpus_per_task)
    tasks = max(job.tasks or 1, 1 if job.gres_per_task else by_cpus, min_nodes)
    memory_per_gpu = (job.memory_per_gres or {}).get("gpu", 0) * _MIB
    memory_per_cpu, memory_per_node = (0, 0.0) if memory_per_gpu else _memory(job, min_nodes)
    spelled_out = job.gres_per_node or job.gres_per_task or job.gres_per_job
    gres_per_job = job.gres_per_job if spelled_out else gres_in(tres)
    return Demand(
        min_nodes=min_nodes,
        max_nodes=job.max_nodes or (math.inf if tasks > min_nodes or gres_per_job else min_nodes),
        tasks=tasks,
        tasks_per_node=job.tasks_per_node or 0,
        cpus_per_task=cpus_per_task,
        cpus_per_node=max(job.cpus_per_node or 1, cpus_per_task),
        threads_per_core=job.threads_per_core,
        memory_per_cpu=memory_per_cpu,
        memory_per_node=memory_per_node,
        tmp_disk=job.tmp_disk or 0,
        gres_per_node=_pairs(job.gres_per_node or job.gres_per_socket),
        gres_per_task=_pairs(job.gres_per_task),
        gres_per_job=_pairs(gres_per_job),
        cpus_per_gpu=(job.cpus_per_gres or {}).get("gpu", 0),
        memory_per_gpu=memory_per_gpu,
        features=job.features or "",
        whole_nodes=job.exclusive != "NO" if job.exclusive else job.oversubscribe in _WHOLE_NODES,
        required=job.required_nodes or (),
        excluded=job.excluded_nodes or (),
        unchecked=_unchecked(job),
    )


def _memory(job: SlurmJob, nodes: int) -> tuple[int, float]:
    """For each CPU, and for each node."""
    if job.memory_per_cpu:
        return job.memory_per_cpu, 0
    if job.memory_per_node is not None:
        return 0, job.memory_per_node or math.inf
    # squeue does not say which it shows, but the total tells.
    least = job.min_memory or 0
    return (least, 0) if least and (job.memory or 0) > least * nodes * 1.01 else (0, least)


def _pairs(gres: Amounts | None) -> Pairs:
    """A typed request makes the same demand on its kind, so the kind is left out."""
    if not gres:
        return ()
    typed = {name.partition(":")[0]: amount for name, amount in gres.items() if ":" in name}
    return tuple(sorted((f"gres/{name}", amount) for name, amount in gres.items() if amount > typed.get(name, 0)))


def _unchecked(job: SlurmJob) -> tuple[str, ...]:
    doubts: Mapping[str, object] = {
        "the parts of its request that the input lacks": None in (job.tres, job.features, job.required_nodes),
        f"the layout {job.layout}": job.layout,
        "contiguous nodes": job.contiguous,
        "generic resources for each socket": job.gres_per_socket,
    }
    return tuple(doubt for doubt, holds in doubts.items() if holds)
