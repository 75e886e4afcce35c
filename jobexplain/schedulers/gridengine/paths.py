"""Where a job's output goes."""

import posixpath
import re

from msgspec import structs

from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.lookup import request_of
from jobexplain.schedulers.gridengine.names import task_ranges

_TASK_ID = "$TASK_ID"


def output_path(
    given: str | None,
    letter: str,
    folder: str | None,
    number: str | None,
    name: str | None,
    owner: str | None,
    is_array: bool,
) -> str | None:
    """`given` is the -o or -e path and `letter` says which. Without a `folder`, the job starts in its owner's home."""
    if not (number and name and owner):
        return None
    if not given or given.endswith("/"):
        given = f"{given or ''}{name}.{letter}{number}" + (f".{_TASK_ID}" if is_array else "")
    values = {"HOME": f"~{owner}", "USER": owner, "JOB_ID": number, "JOB_NAME": name}
    path = re.sub(r"\$(HOME|USER|JOB_ID|JOB_NAME)", lambda variable: values[variable[1]], given)
    return path if path.startswith("~") else posixpath.join(folder or f"~{owner}", path)


def with_output(snapshot: Snapshot, job: GridJob) -> GridJob:
    """The job with its own output files. Accounting keeps no paths, so those of an ended job are the usual ones."""
    whole = snapshot.get(GridJob, job.number or "") or job
    folder = request_of(snapshot, job).folder
    usual = [output_path(None, letter, folder, job.number, job.name, job.owner, bool(job.tasks)) for letter in "oe"]
    paths = [whole.stdout, whole.stderr] if whole.stdout else usual
    task = str(next(task_ranges(job.tasks), range(1, 2)).start)
    stdout, stderr = (path and path.replace(_TASK_ID, task) for path in paths)
    return structs.replace(job, stdout=stdout, stderr=stderr)
