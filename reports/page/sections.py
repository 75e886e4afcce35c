"""What the templates of a report are given. Each list is cut to a budget, so that any report makes a usable page."""

from dataclasses import dataclass
from typing import Any

from jobexplain.document.folding import fold_findings
from jobexplain.model.jobs import Share
from jobexplain.model.report import CaptureEntry, Report
from reports.page import charts, wording
from reports.page.balance import worst_first
from reports.page.fit import grid
from reports.page.forest import forest_of, within
from reports.page.timeline import marks

MOST_BAR_PLOTS = 4  # more processes than this become one heatmap


@dataclass(frozen=True)
class Budget:
    entries: int  # of each list: findings, jobs, hosts, processes in the overview
    forest_rows: int


ON_PAGE = Budget(entries=20, forest_rows=800)
OFFLINE = Budget(entries=600, forest_rows=10_000)


@dataclass(frozen=True)
class Cut:
    shown: list[Any]
    left_out: int


def _heading(report: Report) -> dict[str, Any]:
    lead = wording.lead_finding(report)
    time_label, time = wording.time_of_capture(report)
    shared = [capture.captured_at for capture in report.captures if capture.cluster_wide and capture.captured_at]
    return {
        "report": report,
        "lead": lead,
        "tone": _tone(report),
        "job": wording.job_in_question(report),
        "time_label": time_label,
        "time": time,
        "shared_age": int((time - min(shared)).total_seconds()) if shared else None,
    }


def sections(report: Report, budget: Budget) -> dict[str, Any]:
    def cut(items: Any) -> Cut:
        return Cut(list(items[: budget.entries]), max(len(items) - budget.entries, 0))

    job = wording.job_in_question(report)
    hosts = cut(range(len(report.hosts)))
    threaded = worst_first(report)
    plotted = [process for process in threaded if process.is_work]
    many = len(plotted) > MOST_BAR_PLOTS
    return {
        **_heading(report),
        "folds": cut(fold_findings(report)),
        "grids": [grid(table) for table in report.fit],
        "marks": marks(report.timeline),
        "shares": cut(shares_of(report)),
        "hosts": Cut(within((forest_of(report, host) for host in hosts.shown), budget.forest_rows), hosts.left_out),
        "threaded": cut(threaded),
        "plots": [(process, charts.thread_bars(process)) for process in plotted[: 1 if many else MOST_BAR_PLOTS]],
        "heatmap_rows": plotted if many else [],
        "most_heatmap_rows": charts.MOST_HEATMAP_ROWS,
        "jobs": cut(report.jobs if len(report.jobs) > bool(job) else ()),
        "captures": cut(captures_of(report)),
    }


def shares_of(report: Report) -> list[Share]:
    """The hosts of the job in question, the master first."""
    job = wording.job_in_question(report)
    if job is None:
        return []
    shares = job.shares or [Share(host=host) for host in job.hosts]
    return sorted(shares, key=lambda share: share.host != job.master_host)


def captures_of(report: Report) -> list[tuple[int, CaptureEntry]]:
    """Each with its number. What failed or was skipped comes first."""
    return sorted(enumerate(report.captures), key=lambda pair: (not pair[1].error, not pair[1].lines_skipped))


def _tone(report: Report) -> str:
    lead = wording.lead_finding(report)
    if lead is None or lead.cause == "unknown":
        return "plain"
    if lead.action in ("none", "wait"):
        return "good" if lead.cause == "healthy" else "info"
    return "bad" if lead.severity == "blocker" else "warn"
