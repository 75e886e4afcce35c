"""The pages under a report, which hold what is too much for its own."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from jobexplain.document.folding import fold_findings
from jobexplain.model.capture import Capture
from jobexplain.model.findings import Finding
from jobexplain.model.report import Report
from reports.access import Access, may_open_capture
from reports.page import charts
from reports.page.balance import Placed, worst_first
from reports.page.forest import Forest, forest_of, within
from reports.page.reader import common_context, open_finished
from reports.page.sections import shares_of

T = TypeVar("T")

LINES_ON_A_PAGE = 1000
ENTRIES_ON_A_PAGE = 100


@require_safe
def capture(request: HttpRequest, key: str, number: int) -> HttpResponse:
    """`?line=N` opens the page that holds that line."""
    access = open_finished(request, key)
    opened = open_capture(access, number)
    lines = Paginator(opened.text.removesuffix("\n").split("\n"), LINES_ON_A_PAGE)
    chosen = _number(request, "line")
    page = lines.get_page((chosen - 1) // LINES_ON_A_PAGE + 1 if chosen else request.GET.get("page"))
    cited = {e.line for finding in access.row.document.findings for e in finding.evidence if e.capture == number}
    context = {"capture": opened, "number": number, "page": page, "chosen": chosen, "cited": cited}
    return _render(request, access, "capture", {**context, "lines": enumerate(page, page.start_index())})


@require_safe
def host(request: HttpRequest, key: str, number: int) -> HttpResponse:
    access = open_finished(request, key)
    _entry(access.row.document.hosts, number)
    forest = forest_of(access.row.document, number, request.GET.get("q", ""))
    page = Paginator(range(forest.size), LINES_ON_A_PAGE).get_page(request.GET.get("page"))
    window = forest.window(page.start_index() - 1, page.end_index())
    return _render(request, access, "host", {"forest": window, "page": page})


@require_safe
def process(request: HttpRequest, key: str, host: int, number: int) -> HttpResponse:
    access = open_finished(request, key)
    entry = _entry(access.row.document.hosts, host)
    placed = Placed(host, number, entry.name, _entry(entry.processes, number))
    figure = charts.thread_bars(placed) if placed.is_comparable else None
    page = Paginator(placed.process.threads, LINES_ON_A_PAGE).get_page(request.GET.get("page"))
    return _render(request, access, "process", {"placed": placed, "figure": figure, "page": page})


@require_safe
def heatmap(request: HttpRequest, key: str) -> HttpResponse:
    plotted = [placed for placed in worst_first(open_finished(request, key).row.document) if placed.is_work]
    if not plotted:
        raise Http404
    return JsonResponse(charts.heatmap(plotted), json_dumps_params={"separators": (",", ":")})


def _findings(request: HttpRequest, report: Report) -> Sequence[Finding]:
    """`?like=N` keeps those of one fold."""
    like = _number(request, "like")
    return report.findings if like is None else _entry(fold_findings(report), like).findings


def _hosts(request: HttpRequest, report: Report) -> list[Forest]:
    search = request.GET.get("q", "").strip()
    forests = (forest_of(report, number, search) for number in range(len(report.hosts)))
    return [forest for forest in forests if forest.size or not search]


_LISTS: dict[str, tuple[str, Callable[[HttpRequest, Report], Sequence[Any]]]] = {
    "findings": ("Findings", _findings),
    "shares": ("The job's hosts", lambda request, report: shares_of(report)),
    "hosts": ("Processes", _hosts),
    "balance": ("Thread-time balance", lambda request, report: worst_first(report)),
    "jobs": ("Jobs in this report", lambda request, report: report.jobs),
    "captures": ("What was read", lambda request, report: list(enumerate(report.captures))),
}


@require_safe
def whole_list(request: HttpRequest, key: str, name: str) -> HttpResponse:
    access = open_finished(request, key)
    if name not in _LISTS:
        raise Http404
    title, entries_of = _LISTS[name]
    page = Paginator(entries_of(request, access.row.document), ENTRIES_ON_A_PAGE).get_page(request.GET.get("page"))
    entries = within(page, LINES_ON_A_PAGE) if name == "hosts" else list(page)
    return _render(request, access, "list", {"name": name, "title": title, "page": page, "entries": entries})


def open_capture(access: Access, number: int) -> Capture:
    opened = _entry(access.row.collection.captures, number)
    if not may_open_capture(access, opened):
        raise Http404
    return opened


def _entry(entries: Sequence[T], number: int) -> T:
    if number >= len(entries):
        raise Http404
    return entries[number]


def _number(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 12 else None


def _render(request: HttpRequest, access: Access, template: str, context: dict[str, Any]) -> HttpResponse:
    shared = {**common_context(access), "access": access, "search": request.GET.get("q", "").strip()}
    return render(request, f"report/{template}.html", {**shared, **context})
