"""GPUs that a job holds and does not use."""

from collections.abc import Iterator
from dataclasses import dataclass

from jobexplain.model.findings import Finding, Fix, Step
from jobexplain.model.processes import Gpu
from jobexplain.processes.rules.advice import cancel
from jobexplain.processes.rules.judging import agree, caveat, finding, say_where, say_workload, sureness, workload_rule
from jobexplain.processes.workload import Site, Workload
from jobexplain.text.phrases import say_count, say_list, say_size

_LOADED_BYTES = 200 * 2**20  # less is the driver's own, or a desktop's

WATCH_GPUS = Step(
    "timeout 30 nvidia-smi --query-gpu=timestamp,index,name,utilization.gpu,memory.used,memory.total --format=csv -l 2",
    "Run inside the job, it shows the use of its GPUs over half a minute.",
)


@dataclass(frozen=True)
class GpuUse:
    site: Site
    held: int
    working: list[Gpu]  # busy, or with no figure to say otherwise
    idle: list[Gpu]  # those that are known to be the job's; it may hold more

    @property
    def unused(self) -> int:
        on_the_node = sum(map(self.site.gpu_is_idle, self.site.gpus))
        return max(min(self.held - len(self.working), on_the_node), 0)


def gpu_use(site: Site) -> GpuUse:
    """From outside a job all of the node's GPUs are seen, and only its processes tell which are the job's."""
    held = min(site.gpu_count or len(site.gpus), len(site.gpus))
    pids = {node.process.pid for node in site.nodes}
    own = [gpu for gpu in site.gpus if held == len(site.gpus) or pids.intersection(gpu.pids or ())]
    possible = own if site.search else site.gpus
    working = [gpu for gpu in possible if not site.gpu_is_idle(gpu)]
    return GpuUse(site, held, working, list(filter(site.gpu_is_idle, own)))


def _is_loaded(gpu: Gpu) -> bool:
    return bool(gpu.pids) or (gpu.memory_used or 0) >= _LOADED_BYTES


@workload_rule("processes.unused-gpus", "Unused GPUs")
def unused_gpus(workload: Workload) -> Iterator[Finding]:
    """A job holds GPUs that do no work.

    A GPU with no process on it is not used at all: the program was built or set up for the CPU, or knows of one GPU
    only. A GPU that holds a program's data and shows 0% is waiting for the CPU or for input, or the program hangs.

    Check that the program sees its GPUs and starts one process for each, or ask for fewer.

    `nvidia-smi` measures over a second at most, so look more than once. Where a paste does not say which GPUs are the
    job's, all that it shows are taken to be.
    """
    uses = [gpu_use(site) for site in workload.sites if site.gpus]
    wasteful = [use for use in uses if use.unused]
    if not wasteful or workload.young or not workload.running:
        return
    unused, held = sum(use.unused for use in wasteful), sum(use.held for use in uses)
    first, sites = wasteful[0], [use.site for use in wasteful]
    loaded = [gpu for gpu in first.idle if _is_loaded(gpu)]
    named = len(wasteful) == 1 and len(first.idle) == unused
    which = f" ({agree(unused, 'GPU', 'GPUs')} {say_list(str(gpu.index) for gpu in first.idle)})" if named else ""
    allocated = bool(first.site.gpu_count)
    whose = f"that {say_workload(workload)} holds" if allocated else "shown"
    subject = (
        f"The GPU {whose}" if held == 1 else f"{'All' if unused == held else f'{unused} of the'} {held} GPUs {whose}"
    )
    yield finding(
        workload,
        "gpu_idle",
        sureness(workload) if allocated and not loaded else "possible",
        f"{subject}{say_where(sites)} {agree(unused, 'does', 'do')} no work{which}.",
        detail=_detail(loaded, unused, allocated) + caveat(workload),
        sites=sites,
        lines=[
            *(gpu.line for use in wasteful[:4] for gpu in (*use.idle, *use.working) or use.site.gpus),
            workload.job.at("gpus") if workload.job and allocated else None,
        ],
        fixes=_fixes(workload, held, unused, bool(loaded)),
        next=(WATCH_GPUS,),
    )


def _detail(loaded: list[Gpu], unused: int, allocated: bool) -> str:
    if loaded:
        memory = f" ({say_size(loaded[0].memory_used)})" if loaded[0].memory_used else ""
        text = (
            f"GPU {loaded[0].index} holds a program's data{memory} but was not computing. The program may be between "
            "two batches, short of input, or hung; so short a sample cannot tell which."
        )
    else:
        text = f"No process {'of the job ' if allocated else ''}is on {agree(unused, 'it', 'them')}."
    return text + ("" if allocated else " This output does not say which GPUs were allocated to you.")


def _fixes(workload: Workload, held: int, unused: int, loaded: bool) -> tuple[Fix, ...]:
    if loaded:
        feed = Fix(
            "user", "If it is often idle, feed it faster: more loader processes, or the data on the node's local disk."
        )
        return feed, *cancel(workload, "If it stays idle")
    if unused == held:
        check = Fix(
            "user",
            "Check that the program is built for GPUs and is told to use one, and that the script does not clear "
            "`CUDA_VISIBLE_DEVICES`.",
        )
        return check, *cancel(workload, "If it cannot use them")
    used = held - unused
    return (
        Fix(
            "user",
            "Start one process for each GPU, and have each pick its own. Most programs use only the first unless told "
            "otherwise.",
        ),
        Fix(
            "user",
            f"Or ask for only {say_count(used, 'GPU')} next time. It runs as fast and starts sooner.",
            f"#SBATCH --gpus={used}" if workload.scheduler == "slurm" else None,
        ),
    )
