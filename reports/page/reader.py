"""Who is reading a report, and what that changes on its pages."""

from typing import Any

from django.http import Http404, HttpRequest
from django.urls import reverse

from reports.access import Access, may_open_capture, open_report
from reports.models import ShareLink, Status
from reports.page.examples import EXAMPLES, open_example
from reports.page.ticket import TicketLink
from reports.page.wording import job_in_question
from reports.site import absolute_url


def open_any(request: HttpRequest, key: str) -> Access:
    return open_example(key) if key in EXAMPLES else open_report(request, key)


def open_finished(request: HttpRequest, key: str) -> Access:
    access = open_any(request, key)
    if access.row.status != Status.DONE:
        raise Http404
    return access


def link_to(request: HttpRequest, access: Access) -> str:
    return absolute_url(request, reverse("report", args=[access.key]))


def ticket_link(request: HttpRequest, access: Access) -> TicketLink | None:
    """It opens a private report to nobody new, and never lets its reader change anything."""
    if access.role == "shared":
        return TicketLink(link_to(request, access))
    if not access.row.anonymous:
        return TicketLink(link_to(request, access), "the job's owner" if access.row.from_cluster else "its sender")
    link = ShareLink.valid().filter(report=access.row).first()  # this report's own address would let them delete it
    return TicketLink(absolute_url(request, link.get_absolute_url())) if link else None


def common_context(access: Access) -> dict[str, Any]:
    report = access.row.document
    return {
        "report": report,
        "job": job_in_question(report),
        "openable": {number for number, capture in enumerate(report.captures) if may_open_capture(access, capture)},
        "may_change": access.role != "shared",
    }
