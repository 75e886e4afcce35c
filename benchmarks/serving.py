"""`jobexplain serve` with its default processes and leases."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.measuring import WrongAnswer, expect
from jobexplain.config import Config
from tests.lab.service import Service
from tests.support import wait_for

POLL_SECONDS = 0.02
MOST_POLLS = 6000


@contextmanager
def serving(folder: Path, **settings: object) -> Iterator[Service]:
    usual = {"web_processes": Config().web_processes, "lease_seconds": Config().lease_seconds}
    with Service(folder, **usual, submissions_per_minute=10_000, **settings) as service:
        service.start()
        wait_for(lambda: service.get("/healthz").status == 200, what="the worker")
        yield service


def finished(service: Service, report: str, token: str) -> dict[str, Any]:
    """The report's document, as soon as the API has it."""
    for _ in range(MOST_POLLS):
        progress = service.progress(report, token)
        expect("the report's error", progress["error"], None)
        if document := progress["report"]:
            return dict(document)
        time.sleep(POLL_SECONDS)
    raise WrongAnswer("a report was not finished in time")
