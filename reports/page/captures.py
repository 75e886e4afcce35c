"""What a report was made from, and what could not be collected."""

from typing import NamedTuple

from jobexplain.model.report import CaptureEntry, Report
from jobexplain.text.nodesets import fold


class Failure(NamedTuple):
    first: CaptureEntry
    hosts: str  # all on which it failed in the same way


def is_troubled(capture: CaptureEntry) -> bool:
    return bool(capture.error or capture.lines_skipped)


def is_missing(capture: CaptureEntry) -> bool:
    return bool(capture.error) and not capture.lines


def failures(report: Report) -> list[Failure]:
    """Sixty-four nodes that refuse the same command for the same reason are one failure."""
    alike: dict[tuple[str, str], list[CaptureEntry]] = {}
    for capture in filter(is_missing, report.captures):
        alike.setdefault((capture.name, (capture.error or "").replace(capture.host or "", "")), []).append(capture)
    return [Failure(group[0], fold(capture.host for capture in group if capture.host)) for group in alike.values()]
