"""A user's recent jobs: one's own, or for staff anyone's."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from reports.accounts.local import check_user_name
from reports.accounts.staff import is_staff
from reports.joblists import recent_jobs, renew_lists
from reports.models import LookUp
from reports.submit import spend_submission
from reports.views.lists import page_of, searched

ONE_VISIT = timedelta(minutes=10)


@require_safe
@login_required
def jobs(request: HttpRequest) -> HttpResponse:
    user, search = _whose(request, searched(request, "user")), searched(request, "q")
    recent = recent_jobs(user, search)
    context = {"whose": user, "search": search, "recent": recent, "page": page_of(request, recent.jobs)}
    return render(request, "jobs/page.html", context)


@require_safe
@login_required
def brief(request: HttpRequest) -> HttpResponse:
    """The home page's part, for its script to fetch again while the list is being renewed."""
    return render(request, "jobs/brief.html", {"recent": recent_jobs(request.user.get_username())})


@require_POST
@login_required
def renew(request: HttpRequest) -> HttpResponse:
    user = _whose(request, request.POST.get("user", ""))
    spend_submission(request)
    renew_lists(user)
    return redirect(reverse("jobs", query={"user": user}))


def _whose(request: HttpRequest, user: str) -> str:
    visitor = request.user.get_username()
    if user in ("", visitor):
        return visitor
    if not is_staff(request.user):
        raise PermissionDenied
    check_user_name(user)
    if not LookUp.objects.filter(user=visitor, jobs_of=user, at__gt=timezone.now() - ONE_VISIT).exists():
        LookUp.objects.create(user=visitor, jobs_of=user, cluster=", ".join(settings.CLUSTERS))
    return user
