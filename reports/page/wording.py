"""What the page and the ticket text both say about a report."""

import re
from collections.abc import Iterator
from datetime import datetime

from django.utils import timezone

from jobexplain.model.findings import Action, Finding
from jobexplain.model.report import JobEntry, Report, Verdict
from jobexplain.schedulers.registry import SCHEDULERS

WHO_ACTS: dict[Action, str] = {
    "none": "Nobody needs to act",
    "wait": "Just wait",
    "user": "The job's owner must act",
    "admin": "An administrator must act",
}
WHOSE_FIX: dict[Action, str] = {"none": "Optional", "wait": "Wait", "user": "Owner", "admin": "Administrator"}
_CODE = re.compile(r"`([^`]++)`")


def who_acts(verdict: Verdict) -> str:
    if verdict.cause == "unknown" and verdict.action != "admin":
        return "Check again later" if verdict.action == "wait" else "More output is needed"
    return WHO_ACTS[verdict.action]


def lead_finding(report: Report) -> Finding | None:
    return None if report.verdict.finding is None else report.findings[report.verdict.finding]


def job_in_question(report: Report) -> JobEntry | None:
    return next((job for job in report.jobs[:1] if job.id == report.verdict.job or job.id is None), None)


def scheduler_title(name: str | None) -> str:
    return SCHEDULERS[name].title if name in SCHEDULERS else name or ""


def say_zoned(time: datetime) -> str:
    """In the site's zone, which is named. A time without a zone is on the cluster's clock, and stays as it is."""
    return f"{timezone.localtime(time):%Y-%m-%d %H:%M:%S %Z}" if time.tzinfo else f"{time:%Y-%m-%d %H:%M:%S}"


def time_of_capture(report: Report) -> tuple[str, datetime]:
    """A label and a time. A paste does not say when it was made, only when it came."""
    times = [capture.captured_at for capture in report.captures if capture.captured_at]
    return ("Captured", max(times)) if times else ("Pasted", report.created_at)


def code_spans(prose: str) -> Iterator[tuple[str, bool]]:
    """Each stretch of a sentence, and whether it stood in backticks."""
    return ((text, bool(index % 2)) for index, text in enumerate(_CODE.split(prose)) if text)


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 3]}..."
