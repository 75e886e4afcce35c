"""Offers a job's owner the probe, where the server could not see the job's processes."""

import shlex

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_safe

from jobexplain.model.report import Report
from jobexplain.processes.probe import PROBE_NAME, owner_command, probe_script
from reports.page.wording import job_in_question
from reports.site import absolute_url


@require_safe
def script(request: HttpRequest) -> HttpResponse:
    """Open to all, since it is fetched from a shell."""
    return HttpResponse(probe_script(), "text/plain; charset=utf-8")


def probe_offer(request: HttpRequest, report: Report) -> dict[str, str] | None:
    """The script's address and the command that fetches and runs it."""
    unread = any(host.error for host in report.hosts)
    if not (unread or any(PROBE_NAME in step.command for step in report.next) or _is_ambiguous(report)):
        return None
    job = job_in_question(report)
    run = owner_command(report.verdict.scheduler, report.verdict.job, len(job.hosts) if job else 0)
    address = absolute_url(request, reverse("probe"))
    return {"address": address, "command": f"curl -fsSO {shlex.quote(address)} && {run} > processes.txt"}


def _is_ambiguous(report: Report) -> bool:
    return any(process.main_thread_ambiguous for host in report.hosts for process in host.processes)
