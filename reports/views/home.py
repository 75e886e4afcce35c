"""The home page, and the two forms that it posts."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from jobexplain.model.errors import ExplainError
from reports.forms import LookupForm, UploadForm
from reports.models import StoredReport
from reports.submit import submit_lookup, submit_upload
from reports.web.refusals import status_of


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
    context = {"upload_form": UploadForm(), "lookup_form": LookupForm(), **(posted or {})}
    return render(request, "home.html", context, status=status)
