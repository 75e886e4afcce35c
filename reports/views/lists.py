"""The list of reports, and the log of look-ups."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Page, Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from jobexplain.model.findings import CAUSES
from reports.accounts.staff import is_staff, staff_only
from reports.models import LookUp, StoredReport

PAGE_SIZE = 50
_MOST_WORDS = 10


@require_safe
@login_required
def reports(request: HttpRequest) -> HttpResponse:
    """Staff see all, and others their own."""
    rows = StoredReport.objects.all()
    columns = ["job__istartswith", "cluster__iexact", "cause__iexact", "headline__icontains"]
    if is_staff(request.user):
        columns += ["owner__iexact", "requested_by__iexact", "ticket__icontains", "note__icontains"]
    else:
        rows = rows.filter(owner=request.user.get_username())
    if cause := searched(request, "cause"):
        rows = rows.filter(cause=cause)
    search = searched(request, "q")
    page = page_of(request, _matching(rows, search, columns))
    return render(request, "reports.html", {"page": page, "search": search, "cause": cause, "causes": sorted(CAUSES)})


@require_safe
@staff_only
def look_ups(request: HttpRequest) -> HttpResponse:
    search = searched(request, "q")
    columns = ["user__iexact", "cluster__iexact", "job__istartswith", "jobs_of__iexact"]
    entries = _matching(LookUp.objects.select_related("report"), search, columns)
    return render(request, "staff/look-ups.html", {"page": page_of(request, entries), "search": search})


def searched(request: HttpRequest, parameter: str) -> str:
    return request.GET.get(parameter, "").replace("\0", "").strip()


def page_of(request: HttpRequest, items: QuerySet[Any] | Sequence[Any]) -> "Page[Any]":
    return Paginator(items, PAGE_SIZE).get_page(request.GET.get("page"))


def _matching(rows: QuerySet[Any], search: str, columns: list[str]) -> QuerySet[Any]:
    """Each word must match one of the columns."""
    for word in search.split()[:_MOST_WORDS]:
        rows = rows.filter(Q(*((column, word) for column in columns), _connector=Q.OR))
    return rows
