"""Cuts a survey's captures down to about what a look-up of one job would have asked for."""

from collections.abc import Callable, Sequence

from msgspec import structs

from jobexplain.model.capture import Capture
from jobexplain.model.jobs import Job
from jobexplain.schedulers.slurm import queries
from jobexplain.schedulers.slurm.ids import base_id
from jobexplain.schedulers.slurm.live.look_up import cluster_queries

# With these, Slurm does not put the job in line, so the report names no other waiting job.
_OUT_OF_LINE = ("JobHeld", "Dependency", "BeginTime", "Partition", "ReqNodeNotAvail", "BadConstraints", "QOS", "Assoc")


def narrow(captures: Sequence[Capture], jobs: Sequence[Job]) -> list[Capture]:
    numbers = {base_id(job.id or "") for job in jobs}
    needed = cluster_queries(jobs)
    unneeded = {query.name or query.command for query in queries.CLUSTER if query not in needed}
    in_line = any(job.phase == "waiting" and not (job.reason or "").startswith(_OUT_OF_LINE) for job in jobs)
    owner = f"|{jobs[0].owner}|" if jobs else "|"  # a chain may be longer than `jobs`

    def is_own(row: str) -> bool:
        return base_id(row.partition("|")[0]) in numbers

    narrowed = []
    for capture in captures:
        is_queue = capture.name == queries.QUEUE.name
        if capture.name.startswith("sacct ") or (is_queue and capture.name in unneeded):
            narrowed.append(_with_rows(capture, is_own))
        elif is_queue and not in_line:
            narrowed.append(_with_rows(capture, lambda row: "|PENDING|" not in row or owner in row or is_own(row)))
        elif capture.name not in unneeded:
            narrowed.append(capture)
    return narrowed


def _with_rows(capture: Capture, keeps: Callable[[str], bool]) -> Capture:
    header, *rows = capture.text.rstrip("\n").split("\n")
    return structs.replace(capture, text="\n".join([header, *filter(keeps, rows), ""]))
