"""Groups troubled jobs by user and root cause, and counts all jobs by cause."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from msgspec import structs

from jobexplain.catalogue import RULES
from jobexplain.survey.items import Item, Kind, Tally, look_up_id
from jobexplain.survey.privacy import Privacy
from jobexplain.survey.troubles import Judged


def items_of(judged: Sequence[Judged], privacy: Privacy) -> Iterator[Item]:
    """A root that its users cannot mend is one item, however many they are, besides a folded one for each."""
    for group in _worst_first((one for one in judged if one.kind), _root_cause):
        is_shared = group[0].finding.action != "user"
        if is_shared:
            yield _item(group)
        for own in _worst_first(group, lambda one: one.user):
            item = _item(own)
            is_private = privacy.allows(own[0].user, own[0].finding, item.fix)
            yield structs.replace(item, user=own[0].user, folded=is_shared, is_private=is_private)


def tallies(judged: Iterable[Judged]) -> tuple[Tally, ...]:
    counted = (
        Tally(
            cause=group[0].finding.cause,
            jobs=len(group),
            users=len({one.user for one in group}),
            wasted_core_hours=sum(one.wasted_core_hours for one in group),
            longest_wait=worst.waited,
            worst_job=look_up_id(worst.job.id or ""),
            worst_user=worst.user,
        )
        for group in _worst_first(judged, lambda one: one.finding.cause)
        for worst in [max(group, key=lambda one: one.waited)]
    )
    return tuple(sorted(counted, key=lambda tally: (-tally.longest_wait, -tally.jobs)))


def _root_cause(one: Judged) -> Hashable:
    return one.kind, one.finding.cause, one.finding.root, one.finding.action == "user"


def _worst_first(judged: Iterable[Judged], key: Callable[[Judged], Hashable]) -> list[list[Judged]]:
    groups = defaultdict(list)
    for one in judged:
        groups[key(one)].append(one)
    return [sorted(group, key=lambda one: one.badness, reverse=True) for group in groups.values()]


def _item(group: Sequence[Judged]) -> Item:
    worst, finding = group[0], group[0].finding
    kind: Kind = worst.kind or "waiting"
    return Item(
        kind=kind,
        cause=finding.cause,
        root=finding.root or "",
        action=finding.action,
        sure=finding.confidence != "possible",
        title=finding.title,
        fix=next((fix for fix in finding.fixes if fix.who == finding.action), None),
        topic=RULES[finding.code].name,
        jobs=tuple(one.job.id or "" for one in group),
        job_name=worst.job.name or "",
        users=tuple(dict.fromkeys(one.user for one in group)),
        wasted_core_hours=sum(one.wasted_core_hours for one in group),
        blocked_core_hours=sum(one.blocked_core_hours for one in group),
        longest_wait=max(one.waited for one in group),
    )
