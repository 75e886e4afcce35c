"""What happened to the job in question and to its hosts, in order."""

import itertools

from jobexplain.document.question import Question
from jobexplain.model.jobs import Event, Job
from jobexplain.model.report import Moment
from jobexplain.model.snapshot import Snapshot
from jobexplain.text.nodesets import fold

MOST_MOMENTS = 60
_SAME_MOMENT_SECONDS = 2


def timeline(snapshot: Snapshot, question: Question) -> tuple[Moment, ...]:
    logged = snapshot.all(Event)
    own = [event for event in logged if question.is_about(event.scheduler, event.job)]
    hosts = set[str]().union(*(event.hosts for event in own), *(job.hosts or () for job in question.jobs))
    events = own + [event for event in logged if event.job is None and not hosts.isdisjoint(event.hosts)]
    if len(question.jobs) == 1:
        events += [event for event in _milestones(snapshot, question.jobs[0]) if not _logged(event, own)]
    events.sort(key=lambda event: event.time)
    moments = [_moment(snapshot, list(run)) for _, run in itertools.groupby(events, key=lambda event: event.text)]
    return tuple(moments[-MOST_MOMENTS:])


def _milestones(snapshot: Snapshot, job: Job) -> list[Event]:
    """A waiting job's start and a running job's end are forecasts, so they are left out."""
    # Slurm gives a job that is cancelled while it waits the time of its end as its start.
    never_ran = job.phase == "waiting" or (job.started == job.ended and not job.hosts and not job.exit_code)
    times = {
        "submitted": job.submitted,
        "started": None if never_ran else job.started,
        "ended": job.ended if job.phase == "ended" else None,
    }
    events = [Event(line=job.at(field), time=time, kind=field, text=field) for field, time in times.items() if time]
    if snapshot.now and job.state and job.phase != "ended":
        events.append(Event(line=job.at("state"), time=snapshot.now, kind="seen", text=f"seen in state {job.state}"))
    return events


def _logged(milestone: Event, events: list[Event]) -> bool:
    near = (event for event in events if abs((event.time - milestone.time).total_seconds()) <= _SAME_MOMENT_SECONDS)
    return any(event.kind == milestone.kind for event in near)


def _moment(snapshot: Snapshot, run: list[Event]) -> Moment:
    return Moment(
        time=run[0].time,
        until=run[-1].time if run[-1].time != run[0].time else None,
        text=run[0].text,
        hosts=fold(host for event in run for host in event.hosts) or None,
        evidence=snapshot.cite(run[-1].line)[0],
    )
