"""Cuts a survey's captures down to about what a look-up of one job would have asked for."""

from collections.abc import Sequence

from msgspec import structs

from jobexplain.model.capture import Capture
from jobexplain.model.jobs import Job
from jobexplain.schedulers.slurm import queries
from jobexplain.schedulers.slurm.ids import base_id
from jobexplain.schedulers.slurm.live.look_up import cluster_queries


def narrow(captures: Sequence[Capture], jobs: Sequence[Job]) -> list[Capture]:
    numbers = {base_id(job.id or "") for job in jobs}
    needed = cluster_queries(jobs)
    unneeded = {query.name or query.command for query in queries.CLUSTER if query not in needed}
    narrowed = []
    for capture in captures:
        if capture.name.startswith("sacct ") or (capture.name == queries.QUEUE.name and capture.name in unneeded):
            header, *rows = capture.text.split("\n")
            own = (row for row in rows if base_id(row.partition("|")[0]) in numbers)
            narrowed.append(structs.replace(capture, text="\n".join([header, *own, ""])))
        elif capture.name not in unneeded:
            narrowed.append(capture)
    return narrowed
