from reports.models.accounts import Allowance, ApiToken, LookUp
from reports.models.reports import Content, ShareLink, StoredReport
from reports.models.work import Heartbeat, JobList, Lock, SharedAnswer, Status, Work

__all__ = [
    "Allowance",
    "ApiToken",
    "Content",
    "Heartbeat",
    "JobList",
    "Lock",
    "LookUp",
    "ShareLink",
    "SharedAnswer",
    "Status",
    "StoredReport",
    "Work",
]
