"""The home page, and the two forms that it posts."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from jobexplain.model.errors import ExplainError
from reports.accounts.staff import is_staff
from reports.forms import LookupForm, UploadForm
from reports.joblists import recent_jobs
from reports.models import StoredReport
from reports.submit import submit_lookup, submit_upload
from reports.web.refusals import status_of

REPORTS_ON_HOME_PAGE = 10


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    return _page(request)


@require_POST
def upload(request: HttpRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES)
    return _submit(request, "upload_form", form, lambda given: submit_upload(request, form.uploads(), given["job"]))


@require_POST
def lookup(request: HttpRequest) -> HttpResponse:
    form = LookupForm(request.POST)
    return _submit(request, "lookup_form", form, lambda given: submit_lookup(request, given["cluster"], given["job"]))


def _submit(
    request: HttpRequest, name: str, form: forms.Form, submit: Callable[[dict[str, Any]], StoredReport]
) -> HttpResponse:
    """A refusal shows the form again, so that the paste is not lost."""
    status = 400
    if form.is_valid():
        try:
            return redirect(submit(form.cleaned_data))
        except ExplainError as error:
            form.add_error(None, str(error))
            status = status_of(error)
    return _page(request, {name: form}, status)


def _page(request: HttpRequest, posted: dict[str, forms.Form] | None = None, status: int = 200) -> HttpResponse:
    context: dict[str, Any] = {"upload_form": UploadForm(), "lookup_form": LookupForm(), **(posted or {})}
    if request.user.is_authenticated:
        name = request.user.username
        theirs = Q(owner=name) | Q(requested_by=name) if is_staff(request.user) else Q(owner=name)
        context["past_reports"] = StoredReport.objects.filter(theirs)[:REPORTS_ON_HOME_PAGE]
        context["recent"] = recent_jobs(name)
    return render(request, "home.html", context, status=status)
