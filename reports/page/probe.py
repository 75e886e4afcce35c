"""Offers a job's owner the probe, for where the server cannot see the job's processes."""

import shlex
from collections.abc import Sequence

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from jobexplain.model.report import Report
from jobexplain.processes.owner_command import ON_THE_NODE, owner_command
from jobexplain.processes.probe import PROBE_NAME, probe_script
from jobexplain.schedulers.registry import SCHEDULERS
from reports.site import absolute_url

ANY_JOB = "JOB_ID"


@require_safe
def script(request: HttpRequest) -> HttpResponse:
    """Open to all, since it is fetched from a shell."""
    return HttpResponse(probe_script(), "text/plain; charset=utf-8")


@require_safe
def how_to_collect(request: HttpRequest) -> HttpResponse:
    commands = {scheduler.title: _command(request, name, None) for name, scheduler in SCHEDULERS.items()}
    return render(request, "report/collect.html", {"commands": commands, "any_job": ANY_JOB})


def probe_offer(request: HttpRequest, report: Report) -> str | None:
    wanted = (
        any(host.error for host in report.hosts)
        or any(PROBE_NAME in step.command for step in report.next)
        or any(process.main_thread_ambiguous for host in report.hosts for process in host.processes)
    )
    hosts = report.jobs[0].hosts if report.jobs else ()
    return _command(request, report.verdict.scheduler, report.verdict.job, hosts) if wanted else None


def _command(request: HttpRequest, scheduler: str | None, job: str | None, hosts: Sequence[str] = ()) -> str:
    """One line that fetches the script and runs it."""
    fetch = shlex.join(["curl", "-fsSO", absolute_url(request, reverse("probe"))])
    run = owner_command(scheduler, job or ANY_JOB, hosts)
    if run == ON_THE_NODE:
        run = f"ssh NODE sh <{PROBE_NAME}"
    return f"{fetch} && ({run}) > processes.txt"
