"""Reports on output recorded in the test cluster. They need no account and no worker, and are never stored."""

from functools import cache
from importlib import resources
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from jobexplain.explain import explain
from jobexplain.text.uploads import read_uploads
from reports.access import Access
from reports.models import Status, StoredReport


class Example(NamedTuple):
    title: str
    shows: str


# Each key stands in for a report's ID, and names a file in `recordings`.
EXAMPLES = {
    "example-waiting": Example("A job that waits", "Which nodes would fit, and what holds them"),
    "example-dependency": Example("A broken pipeline", "A dependency chain, followed to the job that failed"),
    "example-threads": Example("Uneven threads", "The process forest, and each thread's CPU time"),
}


@cache
def open_example(key: str) -> Access:
    recording = resources.files("reports.page") / "recordings" / f"{key}.txt"
    recorded = read_uploads([(recording.name, recording.read_bytes())])
    row = StoredReport(status=Status.DONE)
    row.collection = replace(recorded, captures=tuple(replace(c, cluster_wide=False) for c in recorded.captures))
    row.document = explain(row.collection)
    row.document_json = msgspec.Raw(row.document.to_json())
    return Access(row, "shared", key)
