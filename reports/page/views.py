"""A report's own address: its progress, its failure, or the report."""

import hashlib
from datetime import timedelta
from typing import Any

from django.core.cache import cache
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from reports.access import Access
from reports.models import Status, StoredReport
from reports.page.examples import EXAMPLES
from reports.page.markup import MARKUPS
from reports.page.probe import probe_offer
from reports.page.reader import common_context, link_to, open_any, open_finished, ticket_link
from reports.page.sections import ON_PAGE, sections
from reports.page.ticket import TicketLink, ticket_text
from reports.site import advice_for
from reports.submit import submit_other_job

_CACHE_SECONDS = 3600
_LONG_IN_THE_QUEUE = timedelta(seconds=30)


@require_safe
def report(request: HttpRequest, key: str) -> HttpResponse:
    access = open_any(request, key)
    context = {"access": access, "row": access.row}
    if access.row.status == Status.FAILED:
        return render(request, "report/failed.html", context)
    if access.row.status != Status.DONE:
        return render(request, "report/progress.html", {**context, "stage": _stage(access.row)})
    # A report is frozen, so this part differs only with the addresses and the role. Access is checked on each view.
    link = ticket_link(request, access)
    name = hashlib.sha256(f"{access.role} {link_to(request, access)} {link}".encode()).hexdigest()
    frozen = cache.get_or_set(f"page:{name}", lambda: _frozen_part(request, access, link), _CACHE_SECONDS)
    return render(request, "report/report.html", {**context, "frozen": frozen, "is_example": key in EXAMPLES})


@require_safe
def status(request: HttpRequest, key: str) -> HttpResponse:
    return JsonResponse({"status": _stage(open_any(request, key).row)})


@require_POST
def other_job(request: HttpRequest, key: str) -> HttpResponse:
    access = open_finished(request, key)
    job = request.POST.get("job", "")
    if access.role == "shared" or all(entry.id != job for entry in access.row.document.jobs):
        raise Http404
    return redirect(submit_other_job(request, access.row, job))


def _stage(row: StoredReport) -> str:
    """The progress page loads again whenever this changes."""
    is_delayed = row.status == Status.QUEUED and timezone.now() - row.created_at > _LONG_IN_THE_QUEUE
    return "delayed" if is_delayed else row.status


def _frozen_part(request: HttpRequest, access: Access, link: TicketLink | None) -> dict[str, Any]:
    document = access.row.document
    context = {
        **common_context(access),
        **sections(document, ON_PAGE),
        "advice": advice_for(document),
        "probe": probe_offer(request, document),
    }
    return {
        "job": document.verdict.job,
        "cause": document.verdict.cause,
        "verdict": render_to_string("report/parts/verdict.html", context),
        "body": render_to_string("report/parts/body.html", context),
        "has_plots": context["has_plots"],
        "tickets": {name: ticket_text(document, link, markup) for name, markup in MARKUPS.items()},
    }
