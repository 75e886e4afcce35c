"""One shape for every refusal: {"error"} from the API, a page elsewhere."""

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from jobexplain.model.errors import ExplainError, TooLarge
from reports.rates import TooOften
from reports.submit import SignInNeeded

_STATUSES = {SignInNeeded: 401, TooLarge: 413, TooOften: 429}


def status_of(error: ExplainError) -> int:
    return _STATUSES.get(type(error), 400)


def refusal(request: HttpRequest, status: int, message: str) -> HttpResponse:
    if request.path_info.startswith("/api/"):
        return JsonResponse({"error": message}, status=status)
    offer_sign_in = status in (401, 404) and not request.user.is_authenticated
    context = {"title": HTTPStatus(status).phrase.capitalize(), "message": message, "offer_sign_in": offer_sign_in}
    return render(request, "refusal.html", context, status=status)
