"""What a summary's page and its mail both show."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from jobexplain.survey.items import KINDS
from reports.models import Status
from reports.summaries.models import Entry, Mute, Summary, Survey
from reports.summaries.wording import KIND_LABELS

TOP = 20
TREND_LENGTH = 7

_TREND_KINDS = [kind for kind in KINDS if kind != "bad_node"]  # its jobs are among the failed


@dataclass(frozen=True)
class Trend:
    label: str
    values: list[int]  # oldest first

    @property
    def now(self) -> int:
        return self.values[-1]

    @property
    def change(self) -> str:
        change = self.now - self.values[-2] if len(self.values) > 1 else 0
        return f"{change:+,}" if change else ""


@dataclass(frozen=True)
class ClusterPart:
    survey: Survey
    history: list[Survey]  # the surveys that reached the cluster, oldest first, up to this one

    @property
    def trends(self) -> list[Trend]:
        overviews = [survey.overview for survey in self.history]
        counts = (Trend(KIND_LABELS[kind], [one.troubled.get(kind, 0) for one in overviews]) for kind in _TREND_KINDS)
        return [*counts, Trend("Core-hours wasted", [round(one.wasted_core_hours) for one in overviews])]


def staff_entries(summary: Summary) -> QuerySet[Entry]:
    return _entries(summary).filter(folded=False).exclude(key__in=Mute.current().values("key"))


def own_entries(summary: Summary, user: str) -> QuerySet[Entry]:
    return _entries(summary).filter(user=user)


def staff_context(summary: Summary) -> dict[str, Any]:
    surveys, entries = list(summary.surveys.all()), staff_entries(summary)
    total = entries.count()
    return {
        "summary": summary,
        "total": total,
        "new": entries.filter(jobs_before=None).count(),
        "for_admins": entries.filter(for_admin=True).count(),
        "muted": _entries(summary).filter(folded=False).count() - total,
        "gone": sum(survey.gone or 0 for survey in surveys),
        "missed": [survey for survey in surveys if survey.status == Status.FAILED],
        "parts": [ClusterPart(survey, _history(survey)) for survey in surveys if survey.status == Status.DONE],
    }


def _entries(summary: Summary) -> QuerySet[Entry]:
    return Entry.objects.filter(survey__summary=summary).select_related("survey").defer("survey__figures")


def _history(survey: Survey) -> list[Survey]:
    done = Survey.objects.filter(lane=survey.lane, status=Status.DONE, created_at__lte=survey.created_at)
    return list(done.order_by("-created_at")[:TREND_LENGTH])[::-1]
