"""A summary's page: all of it for staff, and their own part for everyone else."""

from datetime import timedelta
from typing import Any, cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from jobexplain.model.errors import BadInput
from reports.accounts.staff import is_staff, staff_only
from reports.models import Status
from reports.summaries.contents import own_entries, staff_context, staff_entries
from reports.summaries.forms import MuteForm, SubscriptionForm
from reports.summaries.models import Entry, Letter, Mute, Subscription, Summary
from reports.summaries.wording import own_line, staff_line
from reports.views.lists import page_of, searched

USUAL_MUTE = timedelta(days=7)


@require_safe
@login_required
def summary(request: HttpRequest, number: int | None = None) -> HttpResponse:
    """Without a number, the latest."""
    finished = Summary.objects.exclude(finished_at=None)
    shown = finished.first() if number is None else get_object_or_404(finished, pk=number)
    if shown is None:
        return render(request, "summaries/none.html", {"hour": settings.CONFIG.summary_hour})
    neighbours = {
        "earlier": finished.filter(created_at__lt=shown.created_at).first(),
        "later": finished.filter(created_at__gt=shown.created_at).last(),
    }
    if is_staff(request.user) and "own" not in request.GET:
        return render(request, "summaries/staff.html", {**neighbours, **_whole(request, shown)})
    return render(request, "summaries/own.html", {**neighbours, **_own_part(request, shown)})


@require_http_methods(["GET", "HEAD", "POST"])
@login_required
def subscription(request: HttpRequest) -> HttpResponse:
    form = SubscriptionForm(
        request.POST if request.method == "POST" else None, Subscription.of(cast(User, request.user))
    )
    if form.is_valid():
        form.save()
        messages.info(request, "Your choice is saved.")
        return redirect("summary-mail")
    return render(request, "summaries/subscription.html", {"form": form}, status=400 if form.errors else 200)


@require_POST
@staff_only
def mute(request: HttpRequest, entry_id: int) -> HttpResponse:
    entry, form = get_object_or_404(Entry, pk=entry_id), MuteForm(request.POST)
    if not form.is_valid():
        raise BadInput("Give the last day on which the item is muted: today or later.")
    line, until = staff_line(entry), form.cleaned_data["until"]
    label = f"{line.kind} on {entry.survey.lane}: {line.subject}"
    Mute.objects.update_or_create(
        key=entry.key, defaults={"until": until, "label": label, "by": request.user.get_username()}
    )
    messages.info(request, f"Muted until {until}: {label}")
    return redirect(entry.survey.summary)


@require_POST
@staff_only
def unmute(request: HttpRequest, mute_id: int) -> HttpResponse:
    get_object_or_404(Mute, pk=mute_id).delete()
    messages.info(request, "The item is shown again.")
    return redirect("summaries")


def _whole(request: HttpRequest, shown: Summary) -> dict[str, Any]:
    entries, whose = staff_entries(shown), searched(request, "user")
    if whose:
        entries = own_entries(shown, whose)
    if "new" in request.GET:
        entries = entries.filter(jobs_before=None)
    page = page_of(request, entries)
    unsent = Letter.objects.filter(summary=shown).exclude(error="").only("address", "error", "due_at")
    return {
        **staff_context(shown),
        "page": page,
        "lines": [staff_line(entry) for entry in page],
        "whose": whose,
        "only_new": "new" in request.GET,
        "mutes": Mute.current(),
        "mute_until": timezone.localdate() + USUAL_MUTE,
        "unsent": list(unsent),
        "for_staff": True,
    }


def _own_part(request: HttpRequest, shown: Summary) -> dict[str, Any]:
    """A cluster's errors may name anyone, so only that there were some is told."""
    user = request.user.get_username()
    page = page_of(request, own_entries(shown, user))
    others = {name for name, cluster in settings.CLUSTERS.items() if cluster.owner not in (None, user)}
    return {
        "summary": shown,
        "page": page,
        "lines": [own_line(entry) for entry in page],
        "incomplete": [
            survey.lane
            for survey in shown.surveys.exclude(lane__in=others)
            if survey.status == Status.FAILED or survey.overview.gaps
        ],
    }
