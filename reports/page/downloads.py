"""A report as something to take away: ticket text, one HTML file, JSON."""

import re

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from jobexplain.model.report import Report
from reports.page.details import open_capture
from reports.page.markup import MARKUPS
from reports.page.offline import offline_html
from reports.page.reader import open_finished, ticket_link
from reports.page.ticket import ticket_text

_TEXT = "text/plain; charset=utf-8"


@require_safe
def ticket(request: HttpRequest, key: str, markup: str) -> HttpResponse:
    access = open_finished(request, key)
    if markup not in MARKUPS:
        raise Http404
    return HttpResponse(ticket_text(access.row.document, ticket_link(request, access), MARKUPS[markup]), _TEXT)


@require_safe
def capture(request: HttpRequest, key: str, number: int) -> HttpResponse:
    return HttpResponse(open_capture(open_finished(request, key), number).text, _TEXT)


@require_safe
def offline_page(request: HttpRequest, key: str) -> HttpResponse:
    report = open_finished(request, key).row.document
    return _attachment(report, "html", offline_html(report).encode(), "text/html; charset=utf-8")


@require_safe
def document(request: HttpRequest, key: str) -> HttpResponse:
    row = open_finished(request, key).row
    return _attachment(row.document, "json", bytes(row.document_json), "application/json")


def _attachment(report: Report, suffix: str, content: bytes, kind: str) -> HttpResponse:
    job = re.sub(r"[^A-Za-z0-9_]+", "-", report.verdict.job or "report")[:40]
    name = f"jobexplain-{job}-{report.created_at:%Y%m%d}.{suffix}"
    return HttpResponse(content, kind, headers={"Content-Disposition": content_disposition_header(True, name)})
