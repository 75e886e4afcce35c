"""What the templates of a report are given. Each list is cut to a budget, so that any report makes a usable page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from jobexplain.document.folding import fold_findings
from jobexplain.model.jobs import Share
from jobexplain.model.report import Report
from jobexplain.text.nodesets import fold
from reports.page import charts, wording
from reports.page.balance import uneven_ranks, worst_first
from reports.page.captures import failures, is_missing, is_troubled
from reports.page.fit import grid
from reports.page.forest import forest_of, within
from reports.page.timeline import marks

MOST_BAR_PLOTS = 4  # more processes than this become one heatmap


@dataclass(frozen=True)
class Budget:
    entries: int  # of each list: findings, jobs, failures
    hosts: int  # and captures, of which there is one for each
    forests: int  # the other hosts load theirs when they are opened
    forest_rows: int
    balances: int


ON_PAGE = Budget(entries=20, hosts=64, forests=16, forest_rows=800, balances=10)
OFFLINE = Budget(entries=200, hosts=2000, forests=2000, forest_rows=10_000, balances=1024)


@dataclass(frozen=True)
class Cut:
    shown: Sequence[Any]
    left_out: int


def _cut(items: Sequence[Any], most: int) -> Cut:
    return Cut(items[:most], max(len(items) - most, 0))


def _heading(report: Report) -> dict[str, Any]:
    lead, job = wording.lead_finding(report), wording.job_in_question(report)
    time_label, time = wording.time_of_capture(report)
    shared = [capture.captured_at for capture in report.captures if capture.cluster_wide and capture.captured_at]
    return {
        "report": report,
        "lead": lead,
        "job": job,
        "job_hosts": fold(job.hosts) if job else "",
        "time_label": time_label,
        "time": time,
        "shared_age": int((time - min(shared)).total_seconds()) if shared else None,
    }


def sections(report: Report, budget: Budget) -> dict[str, Any]:
    job = wording.job_in_question(report)
    hosts = _cut([number for number, host in enumerate(report.hosts) if host.processes or not host.error], budget.hosts)
    forests = within((forest_of(report, number) for number in hosts.shown), budget.forest_rows, budget.forests)
    read = [pair for pair in enumerate(report.captures) if not is_missing(pair[1])]
    return {
        **_heading(report),
        **_balance(report, budget),
        "folds": _cut(fold_findings(report), budget.entries),
        "grids": [grid(table) for table in report.fit],
        "marks": marks(report.timeline),
        "shares": _cut(shares_of(report), budget.entries),
        "hosts": Cut(forests, hosts.left_out),
        "unread_hosts": fold(host.name or "" for host in report.hosts if host.error and not host.processes),
        "jobs": _cut(report.jobs if len(report.jobs) > bool(job) else (), budget.entries),
        "failures": _cut(failures(report), budget.entries),
        "troubled_captures": _cut([pair for pair in read if is_troubled(pair[1])], budget.entries),
        "captures": _cut([pair for pair in read if not is_troubled(pair[1])], budget.hosts),
    }


def _balance(report: Report, budget: Budget) -> dict[str, Any]:
    threaded = worst_first(report)
    listed = [placed for placed in threaded if placed.process.role != "launcher"][: budget.balances]
    plotted = [process for process in threaded if process.is_work]
    many = len(plotted) > MOST_BAR_PLOTS
    plots = [(process, charts.thread_bars(process)) for process in plotted[: 1 if many else MOST_BAR_PLOTS]]
    ranks = uneven_ranks(report)
    return {
        "threaded": Cut(listed, len(threaded) - len(listed)),
        "plots": plots,
        "heatmap_rows": plotted if many else [],
        "most_heatmap_rows": charts.MOST_HEATMAP_ROWS,
        "rank_plot": charts.rank_bars(ranks) if ranks else None,
        "has_plots": bool(plots or ranks),
    }


def shares_of(report: Report) -> list[Share]:
    """What the job in question holds on each host, the master first."""
    job = wording.job_in_question(report)
    return sorted(job.shares, key=lambda share: share.host != job.master_host) if job else []
