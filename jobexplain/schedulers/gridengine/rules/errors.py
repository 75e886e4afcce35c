"""Jobs that a host could not start."""

import posixpath
import re
import shlex
from collections.abc import Iterator

from msgspec import Struct

from jobexplain.model.capture import Line
from jobexplain.model.findings import Action, Finding, Fix
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.lookup import logged_of, remarks_of
from jobexplain.schedulers.gridengine.rules.subjects import argument, details_step, finding, is_in_error, label, waiting

_STAMP = re.compile(r"(?:\d\d/\d\d/\d{4} [\d:.]++ )?(?:\[\d++:\d++\]: )?(?:error: )?")
_NO_FOLDER = re.compile(r"can't (?:chdir to|change to working directory) \"?(.+?)\"?(?:: ([^:]*))?")
_NO_FILE = re.compile(
    r"can't (?:open (?:output|error|input) file|stat\(\)) \"([^\"]+)\"(?: as \w+)?: (.+?)(?: KRB5.*)?"
)
_NO_SHELL = re.compile(r"(?:unable to find shell|execvp?\()\s*+\"?([^\",)]+).*")
_OF_THE_HOST = re.compile(r"/dev/null|password entry|prolog|pe_start|active_jobs|job_scripts|add_grp_id|No space left")


class Trouble(Struct, frozen=True):
    """A start-up error, in plain words."""

    says: str
    action: Action = "user"
    remedy: str = "Mend what the error names"
    command: str | None = None


def trouble_in(error: str) -> Trouble:
    error = _STAMP.sub("", error[:600], count=1).strip()
    if folder := _NO_FOLDER.fullmatch(error):
        if "No such file" in (folder[2] or ""):
            says = f"its working directory {folder[1]} does not exist on the host"
            return Trouble(
                says, remedy="Make the directory, on a file system that the hosts share", command=_mkdir(folder[1])
            )
        says = f"it cannot enter its working directory {folder[1]}" + (f" ({folder[2]})" if folder[2] else "")
        return Trouble(says, remedy="See that the hosts mount it, and that its permissions let you in")
    if file := _NO_FILE.fullmatch(error):
        if "No such file" in file[2] and "input" not in error:
            says = f"the folder for its output file {file[1]} does not exist on the host"
            return Trouble(says, remedy="Make the folder", command=_mkdir(posixpath.dirname(file[1])))
        return Trouble(f"the file {file[1]} cannot be opened ({file[2]})", remedy="Mend the file or its folder")
    if "exit_status of job start = 100" in error or "exit_status 100" in error:
        return Trouble("its script exited with 100, which asks Grid Engine to stop it in an error state")
    quoted = f"the host reported `{error.replace('`', chr(39))}`"
    if _OF_THE_HOST.search(error):
        return Trouble(quoted, "admin", "Have an administrator mend the host")
    if shell := _NO_SHELL.fullmatch(error):
        return Trouble(
            f"the host cannot run its shell or program {shell[1]!r}", remedy="Check -S and the script's line ends"
        )
    return Trouble(quoted)


def _mkdir(path: str) -> str | None:
    return f"mkdir -p {shlex.quote(path)}" if path.startswith("/") else None


@rule("gridengine.error-state", "In the error state (Eqw)")
def error_state(snapshot: Snapshot) -> Iterator[Finding]:
    """A host tried to start the job and could not, so the job waits in the state `Eqw`.

    The usual causes are a working directory or an output folder that does not exist on the host, and a shell that
    cannot be run. Grid Engine never tries again by itself, and jobs that depend on this one wait with it.

    Mend the cause, then clear the error with `qmod -cj`. The job keeps its place in line.
    """
    for job in waiting(snapshot):
        if not is_in_error(snapshot, job):
            continue
        error = _error_of(snapshot, job)
        trouble = trouble_in(error.text) if error else None
        number = argument(job.number)
        clear = f"qmod -cj {number}"
        if trouble and trouble.command:
            fix = Fix("user", f"{trouble.remedy}, and clear the error.", f"{trouble.command} && {clear}")
        else:
            remedy = trouble.remedy if trouble else "Find and mend the cause"
            fix = Fix("user", f"{remedy}, then clear the error. If the cause remains, the error comes back.", clear)
        yield finding(
            snapshot,
            job,
            [error, *(remarks_of(snapshot, job).errors or ())[:3]],
            cause="launch_failed",
            confidence="certain",
            action=trouble.action if trouble else "user",
            title=f"{label(job)} is stuck in an error state"
            + (f" because {trouble.says}." if trouble else " after a failed attempt to run it."),
            detail="Its state is `Eqw`. Grid Engine will not try it again until the error is cleared, so waiting does "
            "not help." + ("" if trouble else " This output does not show the error itself."),
            fixes=(fix, Fix("user", "Or delete the job, and submit it again with the cause mended.", f"qdel {number}")),
            next=() if trouble else (details_step(job.number),),
            root=trouble.says if trouble and trouble.action == "admin" else f"job {job.number}",
        )


def _error_of(snapshot: Snapshot, job: GridJob) -> Line | None:
    if errors := remarks_of(snapshot, job).errors:
        return errors[0]
    if (logged := logged_of(snapshot, job)) and logged.because:
        return logged.at("because").with_text(logged.because)
    return job.at("failure").with_text(f"failed: {job.failure_text}") if job.failure and job.failure_text else None
