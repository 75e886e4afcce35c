"""Resource quota sets: in each, the first rule that matches a job counts."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.gridengine.amounts import parse_amount
from jobexplain.schedulers.gridengine.cluster import QuotaRule, QuotaSet, QuotaUse
from jobexplain.schedulers.gridengine.fit.settings import all_of, any_of, full_name, is_host, is_listed, negated
from jobexplain.schedulers.gridengine.fit.stock import Stock
from jobexplain.schedulers.gridengine.fit.want import ONE_SLOT, Want
from jobexplain.schedulers.gridengine.names import host_of, queue_of, short_host, split_list


def quota_stocks(snapshot: Snapshot, want: Want, pe: str | None, instance: str) -> Iterator[Stock]:
    subject = {
        "users": want.owner,
        "projects": want.project,
        "pes": pe,
        "queues": queue_of(instance),
        "hosts": short_host(host_of(instance)),
    }
    for quota_set in snapshot.all(QuotaSet):
        for rule in quota_set.rules if quota_set.enabled else ():
            applies = all_of(
                _passes(snapshot, kind, text, subject[kind], want.group) for kind, text in rule.filters.items()
            )
            if applies:
                # Braces give each user, host and so on a count of its own.
                own = tuple((kind, subject[kind]) for kind, text in rule.filters.items() if text.startswith("{"))
                yield from _stocks(snapshot, want, rule, own)
            if applies is not False:
                break


@derived
def _passes(snapshot: Snapshot, kind: str, text: str, value: str | None, group: str | None) -> bool | None:
    if value is None:
        return None

    def matches(item: str) -> bool | None:
        if kind == "hosts":
            return is_host(snapshot, item, value)
        if kind == "users" and item.startswith("@"):
            return is_listed(snapshot, item[1:], value, group)
        return bool(value) and fnmatchcase(value, item)

    items = split_list(text.strip("{}"))
    included = [item for item in items if not item.startswith("!")]
    excluded = any_of(matches(item[1:]) for item in items if item.startswith("!"))
    return all_of([negated(excluded), any_of(map(matches, included)) if included else True])


def _stocks(
    snapshot: Snapshot, want: Want, rule: QuotaRule, own: tuple[tuple[str, str | None], ...]
) -> Iterator[Stock]:
    limits = {full_name(snapshot, name): text for name, text in rule.limits.items()}
    for need in (ONE_SLOT, *want.needs):
        if need.resource not in limits or need.amount is None:
            continue
        use = _uses(snapshot, tuple(kind for kind, _ in own)).get((rule.name, need.resource, *(v for _, v in own)))
        # qquota leaves out what is not in use, and works out a limit such as `$num_proc`.
        total = parse_amount(limits[need.resource])
        total = parse_amount(use.limit) if total is None and use else total
        used = parse_amount(use.used) if use and need.counted else 0 if snapshot.live or not need.counted else None
        yield Stock(
            requirement=f"{need.resource} in quota {rule.name}",
            need=need,
            pool=" ".join([rule.name, *(value or "" for _, value in own)]),
            keeper=f"quota rule {rule.name}",
            counted=need.counted,
            total=total,
            free=None if total is None or used is None else max(total - used, 0),
            cause="limit",
            line=use.line if use else rule.line,
        )


@derived
def _uses(snapshot: Snapshot, kinds: tuple[str, ...]) -> dict[tuple[str | None, ...], QuotaUse]:
    def value(use: QuotaUse, kind: str) -> str:
        return short_host(use.filters.get(kind, "")) if kind == "hosts" else use.filters.get(kind, "")

    return {(use.rule, use.resource, *(value(use, kind) for kind in kinds)): use for use in snapshot.all(QuotaUse)}
