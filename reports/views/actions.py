"""What owners and staff do with a report. None of it changes the report itself."""

from datetime import timedelta
from typing import TypeVar
from urllib.parse import quote, urlencode

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from jobexplain.model.errors import BadInput
from reports import rates
from reports.access import may_delete, open_for_change
from reports.forms import NoteForm, OutputForm, ShareForm
from reports.models import ShareLink, Status, StoredReport
from reports.page.ticket import TicketLink, ticket_text
from reports.retention import delete_with_copies
from reports.site import absolute_url
from reports.submit import submit_again, submit_more

SHARED_FOR_SUPPORT = timedelta(days=90)
LINKS_PER_MINUTE = 30

F = TypeVar("F", bound=forms.BaseForm)


@require_POST
def check_again(request: HttpRequest, key: str) -> HttpResponse:
    return redirect(submit_again(request, open_for_change(request, key).row))


@require_POST
def add_output(request: HttpRequest, key: str) -> HttpResponse:
    row = _finished(request, key)
    return redirect(submit_more(request, row, _valid(OutputForm(request.POST, request.FILES)).uploads()))


@require_POST
def share(request: HttpRequest, key: str) -> HttpResponse:
    row = _finished(request, key)
    days = _valid(ShareForm(request.POST)).cleaned_data["days"]
    _new_link(request, row, timedelta(days=days) if days else None)
    return redirect(f"{row.get_absolute_url()}?share")


@require_POST
def revoke(request: HttpRequest, key: str, link_id: int) -> HttpResponse:
    row = open_for_change(request, key).row
    get_object_or_404(row.share_links, pk=link_id).delete()
    messages.info(request, "The share link is revoked.")
    return redirect(row)


@require_POST
def ask_support(request: HttpRequest, key: str) -> HttpResponse:
    row = _finished(request, key)
    lasting = row.share_links.exclude(expires_at__lt=timezone.now() + SHARED_FOR_SUPPORT / 2)
    link = lasting.filter(created_by=request.user.get_username()).last() or _new_link(request, row, SHARED_FOR_SUPPORT)
    return redirect("support-text", key, link.pk)


@require_safe
def support_text(request: HttpRequest, key: str, link_id: int) -> HttpResponse:
    row = _finished(request, key)
    link = get_object_or_404(ShareLink.valid(), report=row, pk=link_id)
    text = ticket_text(row.document, TicketLink(absolute_url(request, link.get_absolute_url())))
    subject = " ".join(f"Help with {f'job {row.job}' if row.job else 'a job'}: {row.cause.replace('_', ' ')}".split())
    mail = urlencode({"subject": subject, "body": text.replace("\n", "\r\n")}, quote_via=quote)
    by_mail = "://" not in settings.CONFIG.help_desk
    return render(request, "actions/support.html", {"row": row, "link": link, "text": text, "mail": by_mail and mail})


@require_POST
def annotate(request: HttpRequest, key: str) -> HttpResponse:
    access = open_for_change(request, key)
    if access.role != "staff":
        raise PermissionDenied
    # Only these columns, since a worker may be writing the others.
    StoredReport.objects.filter(pk=access.row.pk).update(**_valid(NoteForm(request.POST)).cleaned_data)
    messages.info(request, "The note is saved.")
    return redirect(access.row)


@require_POST
def delete(request: HttpRequest, key: str) -> HttpResponse:
    access = open_for_change(request, key)
    if not may_delete(access):
        raise PermissionDenied
    delete_with_copies(access.row)
    messages.info(request, "The report is deleted, with its share links and the revisions made from it.")
    return redirect("home")


def _finished(request: HttpRequest, key: str) -> StoredReport:
    row = open_for_change(request, key).row
    if row.status != Status.DONE:
        raise Http404
    return row


def _valid(form: F) -> F:
    if not form.is_valid():
        raise BadInput(" ".join(str(message) for errors in form.errors.values() for message in errors))
    return form


def _new_link(request: HttpRequest, row: StoredReport, lasts: timedelta | None) -> ShareLink:
    rates.spend("share links", str(row.pk), LINKS_PER_MINUTE)
    expires_at = timezone.now() + lasts if lasts else None
    return ShareLink.objects.create(report=row, created_by=request.user.get_username(), expires_at=expires_at)
