"""A survey's snapshot in, its items and figures out."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from jobexplain.survey.collecting import Collected
from jobexplain.survey.grouping import items_of, tallies
from jobexplain.survey.items import Item, Overview
from jobexplain.survey.nodes import bad_nodes
from jobexplain.survey.privacy import Privacy
from jobexplain.survey.troubles import judge, recent_jobs
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_command


def assess(collected: Collected, within: timedelta, long_wait: timedelta) -> tuple[Overview, list[Item]]:
    """The items come in order: administrators' first, then by core-hours."""
    snapshot = collected.snapshot
    jobs = recent_jobs(snapshot, within)
    judged = judge(snapshot, jobs, long_wait)
    items = [*bad_nodes(jobs, judged), *items_of(judged, Privacy(collected))]
    overview = Overview(
        jobs=len(jobs),
        running=sum(job.phase == "running" for job in jobs),
        probed=sum(any(not probe.error for probe in probes) for probes in collected.probes.values()),
        hours=within / timedelta(hours=1),
        troubled=dict(Counter(one.kind for one in judged if one.kind)),
        wasted_core_hours=sum(one.wasted_core_hours for one in judged),
        waits=tallies(one for one in judged if one.job.phase == "waiting"),
        failures=tallies(one for one in judged if one.kind == "failed"),
        gaps=tuple(_gaps(collected)),
    )
    return overview, sorted(items, key=lambda item: item.rank)


def _gaps(collected: Collected) -> Iterator[str]:
    for answer in collected.answers:
        if answer.error:
            yield f"`{say_command(answer.name)}` failed, so jobs may be missing or misjudged: {answer.error}"
    if failed := [probe for probes in collected.probes.values() for probe in probes if probe.error]:
        yield f"Jobs on {fold(probe.host or '' for probe in failed)} could not be probed: {failed[0].error}"
