"""The health check."""

from django.db import DatabaseError, InterfaceError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe

from reports.health import worker_answers


@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        state = {"database": True, "worker": worker_answers()}
    except (DatabaseError, InterfaceError):
        state = {"database": False, "worker": False}
    return JsonResponse(state, status=200 if all(state.values()) else 503)
