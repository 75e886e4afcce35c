"""Caps on how many jobs or array tasks run at once."""

from collections import Counter
from collections.abc import Iterator

from jobexplain.model.capture import Line
from jobexplain.model.findings import Finding, Fix
from jobexplain.model.jobs import OTHER
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.gridengine.cluster import SettingsKind
from jobexplain.schedulers.gridengine.fit.settings import settings_of
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.lookup import parts_by_number, request_of, said
from jobexplain.schedulers.gridengine.rules.subjects import argument, finding, is_eligible, label, waiting
from jobexplain.text.phrases import say_count
from jobexplain.text.values import parse_int


@rule("gridengine.throttle", "Too many jobs or tasks run already")
def throttle(snapshot: Snapshot) -> Iterator[Finding]:
    """The array already runs as many tasks as it may, or its owner as many jobs.

    An array's cap is its own `-tc`, or else the site's `max_aj_instances`. The cap on each user's running jobs is the
    scheduler's `maxujobs`. Nothing is wrong: one more starts whenever one ends. `qalter -tc` raises your own cap.
    """
    for job in waiting(snapshot):
        if found := throttle_of(snapshot, job):
            yield found


def throttle_of(snapshot: Snapshot, job: GridJob) -> Finding | None:
    return (_tasks(snapshot, job) or _jobs(snapshot, job)) if is_eligible(snapshot, job) else None


@derived
def _running(snapshot: Snapshot) -> tuple[Counter[str | None], Counter[str | None]]:
    """How many jobs or tasks run, by job number and by owner."""
    parts = [job for parts in parts_by_number(snapshot).values() for job in parts]
    started = [job for job in parts if job.state and job.phase not in ("waiting", "ended")]
    return Counter(job.number for job in started), Counter(job.owner for job in started if job.owner != OTHER)


def _site_cap(snapshot: Snapshot, kind: SettingsKind, name: str) -> tuple[int | None, Line | None]:
    settings = settings_of(snapshot, kind)
    return (parse_int(settings.values.get(name)), settings.at(name)) if settings else (None, None)


def _tasks(snapshot: Snapshot, job: GridJob) -> Finding | None:
    request, remarks = request_of(snapshot, job), said(snapshot, job, "task limit")
    site_cap, site_line = _site_cap(snapshot, "cluster", "max_aj_instances")
    cap = min(filter(None, (request.most_tasks_at_once, site_cap)), default=None)
    running = _running(snapshot)[0][job.number]
    if not ((cap and running >= cap) or (remarks and not (cap and (running or snapshot.live)))):
        return None
    own = cap is not None and cap == request.most_tasks_at_once
    allowed = (
        f"{'its own `-tc`' if own else 'the site'} allows {say_count(cap, 'task')}"
        if cap
        else "it may run only so many"
    )
    raise_it = Fix(
        "user",
        "Let more run at once, if their files and databases can take it.",
        f"qalter -tc {2 * (cap or 1)} {argument(job.number)}",
    )
    return finding(
        snapshot,
        job,
        [request.at("most_tasks_at_once") if own else site_line, *(remark.line for remark in remarks)],
        cause="limit",
        confidence="certain",
        action="wait",
        title=f"{label(job)} waits for its own running tasks, since {allowed} at once.",
        detail="One more task starts whenever one ends.",
        fixes=(raise_it,) if own else (),
        root=f"job {job.number}",
    )


def _jobs(snapshot: Snapshot, job: GridJob) -> Finding | None:
    cap, line = _site_cap(snapshot, "scheduler", "maxujobs")
    remarks = said(snapshot, job, "job limit")
    if not (remarks or (cap and _running(snapshot)[1][job.owner] >= cap)):
        return None
    return finding(
        snapshot,
        job,
        [line, *(remark.line for remark in remarks)],
        cause="limit",
        confidence="certain",
        action="wait",
        title=f"{label(job)} waits because you already run as many jobs as one user may"
        + (f", which is {cap:,}." if cap else "."),
        detail="The cap is the scheduler's `maxujobs`. The next job starts when one of yours ends.",
        root="maxujobs",
    )
