"""An entry in words, for staff or for the jobs' owner. Templates show only these, and never an item itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from jobexplain.model.findings import Fix
from jobexplain.survey.items import Item, Kind, job_number, look_up_id
from jobexplain.text.phrases import printable, say_count, say_duration, say_list
from reports.page.wording import WHO_ACTS, clip
from reports.summaries.models import Entry

KIND_LABELS: dict[Kind, str] = {
    "bad_node": "Failing node",
    "blocked": "Blocked by an outage",
    "stuck": "Stuck",
    "never": "Can never start",
    "wasteful": "Idle or unbalanced",
    "failed": "Failed",
    "waiting": "Long wait",
}


@dataclass(frozen=True, kw_only=True)
class Line:
    entry: Entry
    kind: str
    subject: str
    sentence: str  # with `code` in backticks
    facts: list[str]
    fix: Fix | None
    job: str  # the one to explain
    has_report: bool


def staff_line(entry: Entry) -> Line:
    item = entry.item
    facts = [_jobs(item.jobs, item.job_name), *([] if item.user else [f"of {say_list(item.users, 3)}"])]
    return Line(
        entry=entry,
        kind=_kind(item),
        subject=_one_line(_subject(item), 120),
        sentence=_one_line(item.title, 500),
        facts=[_one_line(" ".join(facts), 300), *_costs(item), *_who_acts(item)],
        fix=item.fix,
        job=look_up_id(item.jobs[0]),
        has_report=entry.report_id is not None,
    )


def own_line(entry: Entry, jobs: Sequence[str] | None = None) -> Line:
    """About all of the entry's jobs, or only these. A root may be named after another user, so it is left out."""
    item = entry.item
    jobs = jobs or item.jobs
    has_example = jobs[0] == item.jobs[0]
    in_full = has_example and item.is_private
    costs = _costs(item) if len(jobs) == len(item.jobs) else []
    return Line(
        entry=entry,
        kind=_kind(item),
        subject=item.topic,
        sentence=_one_line(item.title, 500) if in_full else "",
        facts=[
            _one_line(_jobs(jobs, item.job_name if has_example else ""), 300),
            *costs,
            *([] if item.action == "user" else _who_acts(item)),
        ],
        fix=item.fix if in_full and item.action == "user" else None,
        job=look_up_id(jobs[0]),
        has_report=has_example and entry.report_id is not None,
    )


def _subject(item: Item) -> str:
    if not item.user:
        return item.root or item.topic
    is_elsewhere = item.root not in ("", f"job {job_number(item.jobs[0])}")
    return f"{item.user} (root cause: {item.root})" if is_elsewhere else item.user


def _kind(item: Item) -> str:
    return KIND_LABELS[item.kind] + ("" if item.sure else ", possibly")


def _jobs(jobs: Sequence[str], name: str) -> str:
    first = clip(jobs[0], 40) + (f' "{clip(name, 40)}"' if name else "")
    listed = say_list([first, *(clip(job, 40) for job in jobs[1:])], 3)
    return f"Job {listed}" if len(jobs) == 1 else f"{len(jobs):,} jobs ({listed})"


def _who_acts(item: Item) -> list[str]:
    return [] if item.cause == "unknown" else [WHO_ACTS[item.action]]


def _costs(item: Item) -> list[str]:
    hours = (("wasted", item.wasted_core_hours), ("blocked", item.blocked_core_hours))
    costs = [f"{_core_hours(amount)} {how}" for how, amount in hours if amount]
    return costs + ([f"waiting for {say_duration(item.longest_wait)}"] if item.longest_wait else [])


def _core_hours(amount: float) -> str:
    return say_count(round(amount, 1 if amount < 10 else 0), "core-hour") if amount >= 0.1 else "under 0.1 core-hours"


def _one_line(text: str, most: int) -> str:
    """A name or a drain reason must not add lines of its own to a text mail."""
    return clip(" ".join(printable(text).split()), most)
