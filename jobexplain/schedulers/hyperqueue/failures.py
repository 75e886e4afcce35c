"""A job's failed tasks, grouped by what their error means."""

import re
from collections import defaultdict
from dataclasses import dataclass

from jobexplain.model.findings import Cause
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.hyperqueue.facts import HqJob, Task
from jobexplain.schedulers.hyperqueue.tasks import tasks_of
from jobexplain.text.phrases import say_signal

_EXIT = re.compile(r"Program terminated with exit code (-?\d{1,3})\b(?:\. Received signal (\d{1,2}))?")
_SYSTEM_ERROR = re.compile(r": ([A-Z][A-Za-z ]{3,60}) \(os error \d+\)")
_LONGEST_ERROR = 1000
_EXIT_MEANINGS = {126: " (not executable)", 127: " (command not found)"}


@dataclass(frozen=True)
class Failure:
    cause: Cause
    text: str  # reads after "failed"
    exit_code: int | None = None
    signal: int | None = None
    clear: bool = True  # False where the error is missing or cut short


def failures_of(snapshot: Snapshot, job: HqJob) -> list[tuple[Failure, list[Task]]]:
    """The largest group first."""
    groups = defaultdict(list)
    for task in tasks_of(snapshot, job, "failed"):
        groups[_failure((task.error or "")[:_LONGEST_ERROR])].append(task)
    return sorted(groups.items(), key=lambda group: -len(group[1]))


def _failure(error: str) -> Failure:
    """`hq task list` keeps only 16 characters of an error, which is enough to tell its kind."""
    error = error.removeprefix("Error: ")
    if ended := _EXIT.match(error):
        return _exited(int(ended[1]), int(ended[2]) if ended[2] else None)
    if error.startswith("Time limit"):
        return Failure("timeout", "by reaching the task time limit")
    if error.startswith("Task was running"):
        return Failure("node_failure", "because the worker was lost while the task ran")
    if error.startswith(("Cannot ex", "Cannot cr", "Could not")):
        why = _SYSTEM_ERROR.search(error)
        return Failure("launch_failed", "because the program could not be started" + (f" ({why[1]})" if why else ""))
    if error.startswith("Program t") or not error:
        return Failure("exit_code", "with an exit code that this output does not show", clear=False)
    first = re.sub(r"\d+", "N", error.partition("\n")[0][:120].replace("`", "'"))
    return Failure("exit_code", f"with the error `{first}`", clear=False)


def _exited(code: int, signal: int | None) -> Failure:
    if signal:
        return Failure("exit_code", f"on {say_signal(signal)}", signal=signal)
    if code < 0:
        return Failure("exit_code", "on a signal, which HyperQueue shows as exit code -1")
    return Failure("exit_code", f"with exit code {code}{_EXIT_MEANINGS.get(code, '')}", exit_code=code)
