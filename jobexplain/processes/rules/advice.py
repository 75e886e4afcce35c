"""The fixes and next steps that several process rules offer."""

import shlex
from collections.abc import Sequence

from jobexplain.model.findings import Fix, Step
from jobexplain.processes.forest import Node
from jobexplain.processes.owner_command import ON_THE_NODE, owner_command
from jobexplain.processes.workload import Site, Workload
from jobexplain.text.phrases import say_count

_CANCEL = {"slurm": "scancel", "gridengine": "qdel", "pbs": "qdel", "hyperqueue": "hq job cancel"}
_SLOTS = {"slurm": "${SLURM_CPUS_PER_TASK:-1}", "gridengine": "$NSLOTS", "pbs": "$NCPUS"}
_MOST_PIDS = 64

WATCH_THREADS = Step(
    "top -b -H -n 2 -d 5 -u $USER",
    "Run on the job's node, it shows what each thread does now and how much CPU time it has had.",
)


def cancel(workload: Workload, when: str) -> tuple[Fix, ...]:
    if not workload.job_id or workload.scheduler not in _CANCEL:
        return ()
    command = f"{_CANCEL[workload.scheduler]} {shlex.quote(workload.job_id)}"
    return (Fix("user", f"{when}, cancel the job. That frees what it holds; work that is not saved is lost.", command),)


def match_threads(workload: Workload, text: str) -> Fix:
    count = _SLOTS.get(workload.scheduler or "", "1")
    return Fix(
        "user",
        f"{text} Put this in the script, before the program; it applies to the next run.",
        f"export OMP_NUM_THREADS={count}",
    )


def ask_for_fewer(workload: Workload, cpus: int) -> Fix:
    one_task = len(workload.programs) == 1 and len(workload.sites) == 1
    command = f"#SBATCH --ntasks=1 --cpus-per-task={cpus}" if workload.scheduler == "slurm" and one_task else None
    return Fix(
        "user",
        f"If the program cannot use more, ask for only {say_count(cpus, 'CPU')} next time. It then starts sooner and "
        "costs less.",
        command,
    )


def on_node(site: Site, template: str, nodes: Sequence[Node], separator: str = " ") -> str | None:
    """A command about some processes, whose IDs fill the `{}`. PIDs mean nothing on another host."""
    pids = [str(node.process.pid) for node in nodes[:_MOST_PIDS] if node.process.pid and node.process.pid > 1]
    if not pids:
        return None
    command = template.format(separator.join(pids))
    return f"ssh {shlex.quote(site.host)} {command}" if site.host and site.host[0] != "-" else command


def wait_channels(site: Site, nodes: Sequence[Node]) -> tuple[Step, ...]:
    command = on_node(site, "ps -L -o pid,lwp,stat,etime,time,wchan:32,args -p {}", nodes, ",")
    why = "Shows the kernel function in which each thread waits. Run it a few times, a minute apart."
    return (Step(command, why),) if command else ()


def probe_steps(workload: Workload) -> tuple[Step, ...]:
    """What the owner can collect where the service account cannot."""
    scheduler, job_id = workload.scheduler, workload.job_id
    command = owner_command(scheduler, job_id, (workload.job and workload.job.hosts) or ())
    where = " on its node" if command == ON_THE_NODE else ""
    probe = Step(
        command,
        f"Run as the job's owner{where}, it lists the job's processes with each thread's own time. "
        "jobexplain's server has the script at /probe.sh.",
    )
    if not job_id or scheduler not in ("slurm", "gridengine", "hyperqueue"):
        return (probe,)
    why = "Run as the job's owner on a login node, it writes one file to upload, with all that a look-up reads."
    return probe, Step(f"jobexplain collect --job {shlex.quote(job_id)}", why)
