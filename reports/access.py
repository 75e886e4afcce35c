"""Who may see a report. Every route that names one goes through `open_report`."""

import re
from dataclasses import dataclass
from typing import Literal

from django.http import Http404, HttpRequest

from jobexplain.model.capture import Capture
from jobexplain.model.report import CaptureEntry
from reports.accounts.staff import is_staff
from reports.models import ShareLink, StoredReport

Role = Literal["staff", "owner", "shared"]

_REPORT_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SHARE_TOKEN = re.compile(r"[0-9a-f]{40}")


@dataclass(frozen=True)
class Access:
    row: StoredReport
    role: Role
    key: str  # build every link from this: the row's ID would give a share link's reader the owner's rights


def open_report(request: HttpRequest, key: str) -> Access:
    """`key` is a report's ID or a share token. A report that may not be seen is a 404, like one that is not there."""
    if _SHARE_TOKEN.fullmatch(key) and (link := ShareLink.valid().select_related("report").filter(token=key).first()):
        return Access(link.report, "shared", key)
    row = StoredReport.objects.filter(id=key).first() if _REPORT_ID.fullmatch(key) else None
    if row and (role := role_in(request, row)):
        return Access(row, role, key)
    raise Http404


def open_for_change(request: HttpRequest, key: str) -> Access:
    """A share link only reads."""
    access = open_report(request, key)
    if access.role == "shared":
        raise Http404
    return access


def role_in(request: HttpRequest, row: StoredReport) -> Role | None:
    """For someone who has the row's ID."""
    if is_staff(request.user):
        return "staff"
    if row.anonymous or (request.user.is_authenticated and row.owner == request.user.username):
        return "owner"
    return None


def may_delete(access: Access) -> bool:
    return access.role == "staff" or (access.role == "owner" and not access.row.from_cluster)


def may_open_capture(access: Access, capture: Capture | CaptureEntry) -> bool:
    return access.role == "staff" or not capture.cluster_wide
