from django.http import HttpRequest, HttpResponse
from django.urls import path

from reports.access import open_report


def report(request: HttpRequest, key: str) -> HttpResponse:
    row = open_report(request, key).row
    return HttpResponse(row.headline or row.error or row.status, content_type="text/plain")


urlpatterns = [path("r/<str:key>/", report, name="report")]
