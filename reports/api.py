"""The HTTP API. `web.middleware` has read the token by now, and gives refusals their shape."""

from typing import Any

import msgspec
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from ninja import NinjaAPI, Schema, Swagger
from ninja.security import HttpBearer
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from jobexplain.model.errors import BadInput
from reports.access import open_report
from reports.forms import contents
from reports.models import Status, StoredReport
from reports.site import absolute_url
from reports.submit import PASTE_NAME, SignInNeeded, check_may_upload, submit_lookup, submit_upload
from reports.web.refusals import refusal

_USAGE = 'Send multipart `file`, or JSON with either "text" or "cluster" and "job".'


class Submission(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: str | None = Field(None, description="Output to explain")
    job: str | None = Field(None, description="The job in question, or the job to look up")
    cluster: str | None = Field(None, description="Where to look it up; needed only if there are several")


class Accepted(Schema):
    id: str
    status: Status
    url: str = Field(description="The report's page, which shows progress until it is done")


class Progress(Accepted):
    error: str | None = Field(description="Why it failed")
    report: dict[str, Any] | None = Field(description="The report document, once it is done")


class Refusal(Schema):
    error: str


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Any:
        return request.user


_FILES = {
    "type": "object",
    "required": ["file"],
    "properties": {
        "file": {"type": "array", "items": {"type": "string", "format": "binary"}},
        "job": {"type": "string"},
    },
}
_BODY = {
    "required": True,
    "content": {
        "application/json": {"schema": Submission.model_json_schema(), "example": {"cluster": "lab", "job": "27"}},
        "multipart/form-data": {"schema": _FILES},
    },
}

api = NinjaAPI(
    title="jobexplain",
    version="1",
    description="Submit some output or a job ID, then fetch the report until its status is `done` or `failed`. "
    "Tokens are made on your account page.",
    urls_namespace="api",
    auth=[Token(), lambda request: request.user],  # optional here: each route decides whether it needs one
    docs=Swagger(settings={"validatorUrl": None}),
)


@api.exception_handler(Http404)
def _leave_to_django(request: HttpRequest, error: Any) -> HttpResponse:
    raise error


@api.post(
    "/reports",
    response={202: Accepted, frozenset({400, 401, 413, 415, 429}): Refusal},
    openapi_extra={"requestBody": _BODY},
    url_name="submit",
    summary="Ask for a report",
    tags=["Reports"],
)
def submit(request: HttpRequest) -> HttpResponse:
    """Explain some output, or look a job up. A look-up always needs a token."""
    check_may_upload(request)
    if request.content_type == "multipart/form-data":
        row = _submit(request, Submission.model_validate(request.POST.dict()), contents(request.FILES.getlist("file")))
    elif request.content_type == "application/json":
        row = _submit(request, _parsed(request.body), [])
    else:
        return refusal(request, 415, _USAGE)
    return _json(_accepted(request, row, str(row.id)), status=202)


@api.get(
    "/reports/{id}",
    response={200: Progress, frozenset({401, 404}): Refusal},
    url_name="progress",
    summary="Fetch a report",
    tags=["Reports"],
)
def progress(request: HttpRequest, id: str) -> HttpResponse:
    """A report's status, and its document once it is done."""
    try:
        row = open_report(request, id).row
    except Http404:
        if request.user.is_anonymous and not settings.CONFIG.takes_anonymous_uploads:
            raise SignInNeeded("This needs a token, as `Authorization: Bearer TOKEN`.") from None
        raise
    report = row.document_json if row.status == Status.DONE else None
    return _json({**_accepted(request, row, id), "error": row.error or None, "report": report})


def _parsed(body: bytes) -> Submission:
    try:
        return Submission.model_validate_json(body)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        raise BadInput(f"{': '.join([*map(str, first['loc']), first['msg']])}. {_USAGE}") from None


def _submit(request: HttpRequest, given: Submission, files: list[tuple[str, bytes]]) -> StoredReport:
    job = (given.job or "").strip()
    if given.text is not None:
        files = [(PASTE_NAME, given.text.encode()), *files]
    if files and not given.cluster:
        return submit_upload(request, files, job)
    if job and not files:
        return submit_lookup(request, given.cluster or "", job)
    raise BadInput(_USAGE)


def _accepted(request: HttpRequest, row: StoredReport, key: str) -> dict[str, Any]:
    return {"id": key, "status": row.status, "url": absolute_url(request, reverse("report", args=[key]))}


def _json(body: dict[str, Any], status: int = 200) -> HttpResponse:
    """A stored document may be tens of megabytes, so it is passed through and not parsed."""
    return HttpResponse(msgspec.json.encode(body), status=status, content_type="application/json")
