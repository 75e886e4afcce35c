"""Django middleware, from the outside in."""

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from jobexplain.model.errors import ExplainError
from jobexplain.text.limits import MOST_BYTES
from reports.accounts.proxy import user_of_proxy
from reports.accounts.tokens import user_of_token
from reports.web.refusals import TOO_LARGE, is_api, refusal, refusal_of

# plotly.js needs inline styles, and data: for a heatmap.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_MULTIPART_ENVELOPE = 200_000


class SecurityHeaders(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.setdefault("Content-Security-Policy", POLICY)
        response.setdefault("Cache-Control", "private, no-cache")  # so that revoking a link takes effect
        response.setdefault("X-Robots-Tag", "noindex")
        return response


class Identity(MiddlewareMixin):
    """The API knows only tokens, which no other site can make a browser send. Pages take one too, for reading."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        authorization = request.headers.get("Authorization", "")
        if is_api(request):
            request.user = user_of_token(authorization) or AnonymousUser()
            if authorization.lower().startswith("bearer") and request.user.is_anonymous:
                return refusal(request, 401, "The token is wrong or has been revoked.")
        elif user := user_of_proxy(request) or (user_of_token(authorization) if request.method == "GET" else None):
            request.user = user
        return None


class Refusals(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        """Judges by the declared length, before anything reads the body."""
        verbatim = is_api(request) and request.content_type == "multipart/form-data"
        most = MOST_BYTES + _MULTIPART_ENVELOPE if verbatim else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if int(request.META.get("CONTENT_LENGTH") or 0) > most:
            return refusal(request, 413, TOO_LARGE)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return refusal_of(request, error) if isinstance(error, ExplainError) else None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code != 405:
            return response
        refused = refusal(request, 405, f"This address takes only {response['Allow']}.")
        refused["Allow"] = response["Allow"]
        return refused
