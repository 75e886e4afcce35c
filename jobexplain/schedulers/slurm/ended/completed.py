"""Jobs that ended well, as far as Slurm can tell."""

import math
from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.slurm.ended.ending import memory_kills
from jobexplain.schedulers.slurm.ended.failed import failed_steps, say_step
from jobexplain.schedulers.slurm.ended.usage import Usage, usage_of
from jobexplain.schedulers.slurm.history import logged, steps_of
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.telling import accounting_steps, after_running, on_hosts, sentences, tail_of, tell
from jobexplain.schedulers.slurm.unseen import accounting_gap
from jobexplain.text.phrases import say_count, say_number, say_share

# With two hardware threads to a core, a busy job reads just under a half.
_MARGIN = 0.9
_SHORTEST_MEASURED = 60  # accounting samples every 30 s by default
_USUAL_CAUSES = "A program that is not parallel, is started without `srun`, or waits for files leaves its CPUs idle."


@rule("slurm.completed", "Ended well")
def completed(snapshot: Snapshot) -> Iterator[Finding]:
    """The job's script ended with exit code 0. Its efficiency is shown, with a tighter request for the next run.

    Exit code 0 is that of the script's last command. Without `set -e`, an earlier one may have failed, so a step that
    accounting records as failed is pointed out.

    A request close to what the job uses starts sooner and costs less of your share.
    """
    for job in snapshot.subjects(SlurmJob):
        if job.state != "COMPLETED":
            continue
        usage = usage_of(snapshot, job)
        steps = failed_steps(snapshot, job)
        # An output file may hold an earlier run's lines, so a look-up goes by the steps alone.
        tasks = [] if snapshot.live else logged(snapshot, job, "task exited", "task killed")
        if steps or tasks:
            count = say_count(len(steps) or 1, "step")
            yield tell(
                snapshot,
                job,
                "exit_code",
                "likely",
                "user",
                f"counts as completed, but {count} of it failed, so results may be missing",
                (fact.line for fact in (*steps, *tasks)),
                severity="warning",
                detail=sentences(
                    say_step(steps[0]) if steps else None,
                    "The script went on, and Slurm looks only at its last command.",
                ),
                fixes=(Fix("user", "Read its output, and put `set -e` at the top of the script.", tail_of(job)),),
            )
        if steps or tasks or memory_kills(snapshot, job):
            continue
        gap = accounting_gap(snapshot, job)
        yield tell(
            snapshot,
            job,
            "healthy",
            "likely",
            "none",
            f"ended normally{on_hosts(job)}{after_running(job)}",
            usage.lines,
            severity="note",
            detail=sentences(
                "Its script's last command succeeded; Slurm cannot tell whether the results are right.",
                usage.arithmetic(),
                gap and f"What it used cannot be seen, because {gap}.",
            ),
            fixes=usage.savings() if _old_enough(snapshot, job) else (),
        )


@rule("slurm.low-efficiency", "Most of the CPUs did nothing")
def low_efficiency(snapshot: Snapshot) -> Iterator[Finding]:
    """The job ended well, but used a small part of the CPU time that it held.

    CPU efficiency is the CPU time used, divided by the number of CPUs times the run time. Idle CPUs are charged like
    busy ones, and make the job and everyone else wait longer. Jobs with GPUs, and very short ones, are not judged.
    Slurm counts only the processes that it started, so ranks that were launched over ssh are missed.

    Ask for fewer CPUs, or make the program use them: start MPI with `srun`, and set `OMP_NUM_THREADS` from
    `SLURM_CPUS_PER_TASK`.
    """
    for job in snapshot.subjects(SlurmJob):
        if job.phase != "ended" or job.failed or job.gpus or not _old_enough(snapshot, job):
            continue
        usage = usage_of(snapshot, job)
        share, cpus = usage.cpu_share, job.cpus or 0
        limits = snapshot.thresholds
        if share is None or share >= (limits.low_cpu_share * _MARGIN if cpus > 2 else limits.idle_share):
            continue
        sure = job.tres is not None and (job.nodes == 1 or len(steps_of(snapshot, job)) > 2)
        doubt = "If it worked on GPUs, or started its ranks over ssh, these figures do not show that work."
        yield tell(
            snapshot,
            job,
            "job_idle",
            "likely" if sure else "possible",
            "user",
            f"ended, but used only {say_share(share)} of the {say_count(cpus, 'CPU')} that it held",
            usage.lines,
            severity="warning",
            detail=sentences(usage.arithmetic(), _USUAL_CAUSES, None if sure else doubt),
            fixes=(*_fewer_cpus(usage, share * cpus), *usage.savings()),
            next=() if sure else accounting_steps(snapshot, job),
            root="CPU request",
            wasted_core_hours=(1 - share) * cpus * (job.elapsed or 0) / 3600,
        )


def _old_enough(snapshot: Snapshot, job: SlurmJob) -> bool:
    return (job.elapsed or 0) >= max(snapshot.thresholds.young_seconds, _SHORTEST_MEASURED)


def _fewer_cpus(usage: Usage, busy: float) -> tuple[Fix, ...]:
    enough = max(math.ceil(busy), 1)
    if enough >= (usage.job.cpus or 0):
        return (Fix("user", "Find out what it waits for: a slow file system, the network, or a `sleep`."),)
    option = "ntasks" if (usage.job.tasks or 1) > 1 or (usage.job.nodes or 1) > 1 else "cpus-per-task"
    text = f"Ask for fewer CPUs: on average {say_number(busy)} were busy. Short parallel phases then take longer."
    return (Fix("user", text, f"#SBATCH --{option}={enough}"),)
