"""Who gets mail about a summary, and what it says. A subject holds only counts and configured names."""

import uuid
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.template.loader import render_to_string
from django.utils import timezone

from jobexplain.survey.items import job_number
from jobexplain.text.phrases import printable, say_count, say_list
from reports.accounts.staff import is_staff
from reports.summaries.contents import TOP, own_entries, staff_context, staff_entries
from reports.summaries.models import Letter, Subscription, Summary, Told
from reports.summaries.wording import Line, own_line, staff_line

NO_REPEAT_WITHIN = timedelta(days=7)
DEFAULT_ORIGIN = "http://127.0.0.1:8000"  # where `serve` listens unless it is told otherwise


def write_letters(summary: Summary) -> None:
    """Call it once for a summary, in the transaction that finishes it."""
    accounts = User.objects.filter(is_active=True).select_related("subscription")
    subscriptions = [one for one in map(Subscription.of, accounts) if one.address]
    staff = [one.address for one in subscriptions if one.whole and is_staff(one.user)]
    addresses = {address.lower(): address for address in (*staff, *settings.CONFIG.summary_addresses)}
    _write(summary, addresses.values(), staff_mail(summary))
    for subscription in subscriptions:
        if subscription.own_part and (lines := list(_news_for(summary, subscription.user.username))):
            subject = f"{say_count(len(lines), 'problem')} with your jobs"
            context = {"summary": summary, "lines": lines[:TOP], "more": max(len(lines) - TOP, 0)}
            _write(summary, [subscription.address], _rendered("own", subject, context))


def staff_mail(summary: Summary) -> dict[str, str]:
    """Its subject, text and html."""
    context = staff_context(summary)
    total, missed = context["total"], [survey.lane for survey in context["missed"]]
    news = [f"{say_list(missed)} not surveyed"] if missed else []
    if total:
        news.append(f"{say_count(total, 'item')}, {context['new']:,} new, {context['for_admins']:,} for administrators")
    elif context["parts"]:
        news.append("nothing else to report" if missed else "nothing to report")
    lines = [staff_line(entry) for entry in staff_entries(summary)[:TOP]]
    subject = f"Summary of {timezone.localdate(summary.created_at)}: {'; '.join(news)}"
    return _rendered("staff", subject, {**context, "lines": lines, "more": total - len(lines), "for_staff": True})


def _news_for(summary: Summary, user: str) -> Iterator[Line]:
    """What is surely wrong with jobs that the user has not heard of this week. They now count as told."""
    recent = Told.objects.filter(user=user, at__gt=timezone.now() - NO_REPEAT_WITHIN)
    told, telling = set(recent.values_list("cluster", "job")), set()
    for entry in own_entries(summary, user):
        cluster, item = entry.survey.lane, entry.item
        jobs = [job for job in item.jobs if (cluster, job_number(job)) not in told]
        if jobs and item.sure and item.needs_mending:
            telling |= {(cluster, job_number(job)) for job in jobs}
            yield own_line(entry, jobs)
    Told.objects.bulk_create((Told(user=user, cluster=cluster, job=job) for cluster, job in telling), batch_size=500)


def _rendered(name: str, subject: str, context: dict[str, Any]) -> dict[str, str]:
    context = {**context, "subject": subject, "origin": settings.CONFIG.origin or DEFAULT_ORIGIN}
    return {
        "subject": " ".join(f"[jobexplain] {subject}".split()),
        "text": printable(render_to_string(f"summaries/mail/{name}.txt", context)).strip() + "\n",
        "html": printable(render_to_string(f"summaries/mail/{name}.html", context)),
    }


def _write(summary: Summary, addresses: Iterable[str], mail: dict[str, str]) -> None:
    for address in addresses:
        Letter.objects.create(summary=summary, address=address, message_id=f"<{uuid.uuid4()}@jobexplain>", **mail)
