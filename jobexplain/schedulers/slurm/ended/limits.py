"""Jobs that reached a limit which they had set themselves."""

from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.slurm.ended.ending import ended_by, ending_of, memory_kills
from jobexplain.schedulers.slurm.ended.usage import Usage, memory_line, time_line, usage_of
from jobexplain.schedulers.slurm.history import logged, steps_of
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.telling import (
    accounting_steps,
    after_running,
    on_hosts,
    sentences,
    tell,
    unread_output,
)
from jobexplain.text.phrases import say_duration, say_list, say_size


@rule("slurm.out-of-memory", "Out of memory")
def out_of_memory(snapshot: Snapshot) -> Iterator[Finding]:
    """The job used more memory than it had asked for, and one of its processes was killed.

    Slurm holds a job to its request, even when the node has memory to spare. The recorded peak is often below the
    limit, since it is sampled only every 30 seconds or so and the last surge is missed. A script may go on after one
    of its commands was killed, and even end well, with a part of its results missing.

    Ask for more with `--mem`, which counts for each node. Once a run has succeeded, lower it to that run's peak and a
    quarter more.
    """
    for job, ending in ended_by(snapshot, "out_of_memory"):
        usage = usage_of(snapshot, job)
        kills = memory_kills(snapshot, job)
        limit = f"the {say_size(usage.memory)} that it asked for" if usage.memory else "it asked for"
        if job.state == "OUT_OF_MEMORY" or kills:
            says = f"was killed{on_hosts(job)}{after_running(job)} because it needed more memory than {limit}"
        else:
            says = f"was killed{on_hosts(job)} with its memory nearly full, so it probably needed more than {limit}"
        sampled = "The peak is sampled, so it misses the last surge." if usage.peak else None
        yield tell(
            snapshot,
            job,
            "out_of_memory",
            ending.confidence,
            "user",
            says,
            (*kills, *usage.lines),
            detail=sentences(_state(job), _killed_steps(snapshot, job), usage.arithmetic(), sampled),
            fixes=(_more_memory(usage),),
            next=() if usage.memory else accounting_steps(snapshot, job),
            root="memory request",
        )
    yield from _survived_kills(snapshot)


def _survived_kills(snapshot: Snapshot) -> Iterator[Finding]:
    for job in snapshot.subjects(SlurmJob):
        kills = memory_kills(snapshot, job) if job.phase != "waiting" else ()
        if kills and not ((ending := ending_of(snapshot, job)) and ending.cause == "out_of_memory"):
            yield tell(
                snapshot,
                job,
                "out_of_memory",
                "likely",
                "user",
                "had a process killed for lack of memory and went on without it, so results may be missing",
                kills,
                severity="warning",
                detail=sentences(_state(job), _killed_steps(snapshot, job), "Other ranks may wait for ever for it."),
                fixes=(_more_memory(usage_of(snapshot, job)),),
                root="memory request",
            )


def _killed_steps(snapshot: Snapshot, job: SlurmJob) -> str | None:
    steps = [f"`{step.step}`" for step in steps_of(snapshot, job) if step.state == "OUT_OF_MEMORY"]
    return f"The kernel's out-of-memory killer struck in step {say_list(steps)}." if steps else None


def _more_memory(usage: Usage) -> Fix:
    known = max(usage.memory or 0, usage.peak or 0)
    text = "Submit it again with twice the memory, in place of any `--mem-per-cpu`. It may then wait longer."
    return Fix("user", text, memory_line(2 * known) if known else "#SBATCH --mem=SIZE")


@rule("slurm.time-limit", "Time limit reached")
def time_limit(snapshot: Snapshot) -> Iterator[Finding]:
    """The job was still running when its time limit or its deadline came, so Slurm ended it.

    Its exit code may read 0, but the work is unfinished. A job without `--time` gets the partition's default, which is
    often short. Only an administrator can raise the limit of a job that is running.

    Ask for more time, or save checkpoints and go on in a further job. If it should have been done long before, it may
    have hung: look at where its output stops.
    """
    for job, ending in ended_by(snapshot, "timeout"):
        usage = usage_of(snapshot, job)
        early = job.elapsed is not None and (usage.time_share or 1) < 0.9
        limit = (job.time_limit if usage.time_share and not early else None) or job.elapsed
        if job.state == "DEADLINE":
            says = "was ended because it could not finish before the deadline that it was given"
            fix = Fix("user", "Submit it again with a later `--deadline`, or with none.")
        elif early:
            says = f"was ended for lack of time{after_running(job)}, well before its own limit"
            fix = Fix("user", "See whether a reservation ended, a budget ran out, or an interactive session was lost.")
        else:
            length = f" of {say_duration(limit // 60 * 60 or limit)}" if limit else ""
            says = f"was ended{on_hosts(job)} because it reached its time limit{length} before it had finished"
            text = "Submit it again with twice the time, if the partition allows that. It may then wait longer."
            fix = Fix("user", text, time_line(2 * (limit // 60 * 60 or limit)) if limit else "#SBATCH --time=HH:MM:SS")
        yield tell(
            snapshot,
            job,
            "timeout",
            ending.confidence,
            "user",
            says,
            (*usage.lines, *(entry.line for entry in logged(snapshot, job, "timeout"))),
            detail=sentences(_state(job), usage.arithmetic(), *_other_suspects(snapshot, usage)),
            fixes=(fix,),
            next=(*(() if limit else accounting_steps(snapshot, job)), *unread_output(snapshot, job)),
            root="time limit",
        )


def _other_suspects(snapshot: Snapshot, usage: Usage) -> Iterator[str]:
    if usage.memory_share and usage.memory_share < snapshot.thresholds.high_memory_share:
        yield "Memory was not what stopped it."
    if usage.cpu_share is not None and usage.cpu_share < snapshot.thresholds.idle_share and not usage.job.gpus:
        yield "It may have hung rather than worked, though Slurm can miss the CPU time of processes that it kills."


def _state(job: SlurmJob) -> str | None:
    return f"Slurm's state for it is `{job.state}`." if job.state and not job.hearsay else None
