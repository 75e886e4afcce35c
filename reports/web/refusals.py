"""One shape for every refusal: {"error"} from the API, a page elsewhere."""

import sys
from http import HTTPStatus

from django.core.exceptions import DisallowedHost, RequestDataTooBig, TooManyFilesSent
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from jobexplain.model.errors import ExplainError, TooLarge
from jobexplain.text.limits import MOST_BYTES, MOST_FILES
from reports.rates import TooOften
from reports.submit import SignInNeeded

TOO_LARGE = f"A report takes at most {MOST_BYTES // 10**6} MB in {MOST_FILES} files. Send only the part about the job."
_STATUSES = {SignInNeeded: 401, TooLarge: 413, TooOften: 429}


def is_api(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/")


def status_of(error: ExplainError) -> int:
    return _STATUSES.get(type(error), 400)


def refusal_of(request: HttpRequest, error: ExplainError) -> HttpResponse:
    response = refusal(request, status_of(error), str(error))
    if isinstance(error, TooOften):
        response["Retry-After"] = error.seconds
    return response


def refusal(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if is_api(request):
        challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
        return JsonResponse({"error": message}, status=status, headers=challenge)
    context = {"title": HTTPStatus(status).phrase.capitalize(), "message": message}
    if status >= 500:  # without the request, since asking who is signed in needs the database
        return HttpResponse(render_to_string("refusal.html", context), status=status)
    offer_sign_in = status in (401, 404) and not request.user.is_authenticated
    return render(request, "refusal.html", {**context, "offer_sign_in": offer_sign_in}, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig | TooManyFilesSent):
        return refusal(request, 413, TOO_LARGE)
    if isinstance(exception, DisallowedHost):
        return refusal(
            request, 400, "This server does not go by that name. Its operator can set JOBEXPLAIN_PUBLIC_URL."
        )
    return refusal(request, 400, "The request is malformed.")


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, 403, "This is for support staff.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return refusal(request, 403, "The form has expired, or cookies are off. Go back, reload the page and try again.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refusal(request, 404, "Nothing that you may see is at this address. It may have expired or been deleted.")


def server_error(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), OperationalError):
        return refusal(request, 503, "The server's database is out of reach or its disk is full. Try again later.")
    return refusal(request, 500, "An error in jobexplain itself stopped this. The server's log has the details.")
