"""Jobs whose script failed, or never ran."""

from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.slurm.ended.ending import CANNOT_OPEN_OUTPUT, ended_by, signal_of
from jobexplain.schedulers.slurm.ended.usage import usage_of
from jobexplain.schedulers.slurm.history import JobStep, logged, steps_of
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.telling import (
    accounting_steps,
    after_running,
    on_hosts,
    sentences,
    tail_of,
    tell,
    unread_output,
)
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_quotation, say_signal

_EXIT_CODES = {
    126: "which means that a command could not be run: it lacks execute permission or is no program",
    127: "which means that a command or a shared library was not found",
}
_FATAL_SIGNALS = {4, 6, 7, 8, 10, 11, 12, 13, 24, 25}  # not those that end a step left running when the script ends
_SIGNALS = {
    1: "which a lost terminal sends",
    2: "which Ctrl-C sends",
    4: "which means that the program uses instructions that the node's CPU lacks",
    6: "which means that the program aborted itself, as on a failed assertion",
    7: "which means a bad memory access, often to a full /dev/shm or to a file that changed",
    8: "which means an arithmetic error, such as a division by zero",
    9: "which is sent from outside, most often when memory runs out",
    11: "which means that the program crashed on a bad memory access",
    13: "which means that it wrote to a pipe whose reader had gone",
    15: "which another process sent to end it",
    24: "which means that it passed a limit on CPU time",
    25: "which means that it passed a limit on file size",
}
_FIT_THE_STEP = Fix("user", "Give `srun` no more tasks, CPUs, memory or GPUs than the `#SBATCH` lines ask for.")


@rule("slurm.exit-code", "The job's script failed")
def exit_code(snapshot: Snapshot) -> Iterator[Finding]:
    """The job ran, and its script ended with an exit code other than 0, or on a signal.

    Slurm only passes on what the script's last command returned, as `CODE:SIGNAL`. Code 127 is a command that was not
    found, 126 one that could not be run, and 128 plus N a command that died of signal N. Other codes mean what the
    program says they mean.

    The reason is in the job's own output, usually in its last lines.
    """
    for job, ending in ended_by(snapshot, "exit_code"):
        usage = usage_of(snapshot, job)
        steps = failed_steps(snapshot, job)
        tasks = logged(snapshot, job, "task exited", "task killed", "step refused")
        said = f"srun reported: `{tasks[0].line.text.strip()[:200]}`." if tasks else None
        refusal = next((entry.value for entry in tasks if entry.kind == "step refused"), None)
        why = f" because srun could not start its step: {say_quotation(refusal)}" if refusal else say_status(job)
        at_once = (
            "It failed in the second in which it started. If it left no output file, the node could not write one."
            if job.elapsed == 0 and job.exit_code == 1 and not tasks
            else None
        )
        yield tell(
            snapshot,
            job,
            "exit_code",
            ending.confidence,
            "user",
            f"failed{on_hosts(job)}{after_running(job)}{why or ', and this output does not show why'}",
            (job.at("exit_code"), job.at("hosts"), *(fact.line for fact in (*steps[:3], *tasks[:3]))),
            detail=sentences((steps and say_step(steps[0])) or None, said, at_once, usage.arithmetic()),
            fixes=(
                *([_FIT_THE_STEP] if refusal else []),
                Fix("user", "Read the end of its output, and mend what that names.", tail_of(job)),
            ),
            next=(
                *unread_output(snapshot, job),
                *(() if steps_of(snapshot, job) else accounting_steps(snapshot, job)),
            ),
            root=say_status(job).partition(",")[0].removeprefix(" with ") or None,
        )


def say_status(job: SlurmJob) -> str:
    signal = signal_of(job)
    if signal:
        status = say_signal(signal) if job.signal else f"exit code {job.exit_code}, that is {say_signal(signal)}"
        return f" with {status}, {_SIGNALS[signal]}" if signal in _SIGNALS else f" with {status}"
    if job.exit_code in _EXIT_CODES:
        return f" with exit code {job.exit_code}, {_EXIT_CODES[job.exit_code]}"
    return f" with exit code {job.exit_code}" if job.exit_code else ""


def failed_steps(snapshot: Snapshot, job: SlurmJob) -> list[JobStep]:
    """The steps of srun that failed. One that died of a signal is recorded as cancelled."""
    started = (step for step in steps_of(snapshot, job) if step.step.partition("+")[0].isdecimal())
    return [step for step in started if step.state == "FAILED" or (step.signal or 0) in _FATAL_SIGNALS]


def say_step(step: JobStep) -> str:
    name = f" ({say_quotation(step.name)})" if step.name else ""
    where = f" on {fold(step.hosts)}" if step.hosts else ""
    status = say_signal(step.signal) if step.signal else f"exit code {step.exit_code}" if step.exit_code else "an error"
    return f"The first step to fail was {step.job or ''}.{step.step}{name}{where}, with {status}."


@rule("slurm.launch-failed", "The job could not be launched")
def launch_failed(snapshot: Snapshot) -> Iterator[Finding]:
    """The job got its nodes, but its script never ran.

    Most often the output file cannot be opened: its folder does not exist, is not mounted on the node, may not be
    written to, or is over its quota. Slurm then records "signal 53" and leaves no output at all. Otherwise the node is
    at fault, and its slurmd log says how.

    Make the folder before you submit; a `mkdir` in the script comes too late.
    """
    for job, ending in ended_by(snapshot, "launch_failed"):
        entries = logged(snapshot, job, "no output file", "not launched")
        said = f"Slurm said: `{entries[0].value}`." if entries else None
        if job.signal == CANNOT_OPEN_OUTPUT or any(entry.kind == "no output file" for entry in entries):
            path = f" `{job.stdout}`" if job.stdout else ""
            yield tell(
                snapshot,
                job,
                "launch_failed",
                ending.confidence,
                "user",
                f"never ran{on_hosts(job)}, because its output file{path} could not be opened",
                (job.at("exit_code"), job.at("stdout"), *ending.lines),
                detail=sentences(said, "Slurm records this as signal 53. The folder is missing, full or not writable."),
                fixes=(Fix("user", "Make the folder that `--output` and `--error` name, and check your quota there."),),
                root="output file",
            )
        else:
            why = f": {say_quotation(entries[0].value or '')}" if entries and " " in (entries[0].value or "") else ""
            hosts = next((entry.hosts for entry in entries if entry.hosts), job.hosts or ())
            yield tell(
                snapshot,
                job,
                "launch_failed",
                ending.confidence,
                "admin",
                f"could not be launched on {fold(hosts) or 'its node'}, so its program never ran{why}",
                (job.at("reason"), *ending.lines),
                detail=sentences(
                    None if why else said,
                    "A failing prolog, a missing file system or an unknown user are usual causes.",
                ),
                fixes=(Fix("admin", "Look for the job in the slurmd log of that node."),),
                hosts=hosts,
                root=f"node {fold(hosts)}" if hosts else None,
            )
