"""What a site tells its users: its address, its help desk and its own advice."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any

import msgspec
from django.conf import settings
from django.http import HttpRequest
from msgspec import Meta, Struct

from jobexplain.catalogue import RULES
from jobexplain.model.errors import BadInput
from jobexplain.model.report import Report
from reports.accounts.staff import is_staff


class Advice(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Applies to a report when each of `cluster`, `partition` and `rule` that is given matches."""

    text: str
    link: Annotated[str, Meta(pattern=r"^https?://")] | None = None
    cluster: str | None = None
    partition: str | None = None
    rule: str | None = None


class _AdviceFile(Struct, forbid_unknown_fields=True):
    advice: tuple[Advice, ...] = ()


@cache
def load_advice(path: str) -> tuple[Advice, ...]:
    if not path:
        return ()
    try:
        entries = msgspec.toml.decode(Path(path).read_text(encoding="utf-8-sig"), type=_AdviceFile).advice
    except (OSError, ValueError) as error:
        raise BadInput(f"The advice file {path} cannot be read: {error}") from error
    for entry in entries:
        if entry.rule and entry.rule not in RULES:
            raise BadInput(f"The advice file {path} names the rule {entry.rule!r}, which does not exist.")
    return entries


def advice_for(report: Report) -> list[Advice]:
    rules = {finding.code for finding in report.findings if finding.job in (None, report.verdict.job)}
    partitions = {name for job in report.jobs[:1] for name in (job.queue or "").split(",")}
    return [
        entry
        for entry in load_advice(settings.CONFIG.advice)
        if entry.cluster in (None, report.cluster)
        and entry.partition in (None, *partitions)
        and entry.rule in (None, *rules)
    ]


def absolute_url(request: HttpRequest, path: str) -> str:
    """For links that leave the browser, as in a ticket."""
    return settings.CONFIG.origin + path if settings.CONFIG.origin else request.build_absolute_uri(path)


def context(request: HttpRequest) -> dict[str, Any]:
    """What every template may use."""
    config = settings.CONFIG
    desk = config.help_desk
    return {
        "is_staff": is_staff(request.user),
        "may_upload": request.user.is_authenticated or config.takes_anonymous_uploads,
        "may_sign_out": not config.proxy_user_header,
        "clusters": list(settings.CLUSTERS),
        "help_desk": desk,
        "help_desk_url": desk if not desk or "://" in desk else f"mailto:{desk}",
    }
