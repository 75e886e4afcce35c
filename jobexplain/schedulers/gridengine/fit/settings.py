"""Looks up the cluster's configuration, with its host groups, overrides, access lists and wildcards.

A question that the input cannot answer gives None.
"""

import re
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.gridengine.cluster import Resource, Settings, SettingsKind
from jobexplain.schedulers.gridengine.names import host_of, queue_of, short_host, split_list, split_settings

_OVERRIDE = re.compile(r"\[([^=\[\]]++)=([^\[\]]*+)\]")


def any_of(answers: Iterable[bool | None]) -> bool | None:
    given = set(answers)
    return True if True in given else None if None in given else False


def all_of(answers: Iterable[bool | None]) -> bool | None:
    return negated(any_of(map(negated, answers)))


def negated(answer: bool | None) -> bool | None:
    return None if answer is None else not answer


def settings_of(snapshot: Snapshot, kind: SettingsKind, name: str = "") -> Settings | None:
    return snapshot.get(Settings, (kind, short_host(name) if kind == "host" else name))


def spool_folder(snapshot: Snapshot) -> str | None:
    settings = settings_of(snapshot, "cluster")
    return settings.values.get("execd_spool_dir") if settings else None


def setting(snapshot: Snapshot, settings: Settings | None, name: str, host: str = "") -> str | None:
    """A queue's value may differ by host: `24:00:00,[@big=48:00:00],[n1=1:00:00]`."""
    if not settings or name not in settings.values:
        return None
    usual, by_host = _overrides(snapshot, settings.values[name])
    return None if by_host is None else by_host.get(short_host(host), usual)


@derived
def _overrides(snapshot: Snapshot, text: str) -> tuple[str, dict[str, str] | None]:
    by_host: dict[str, str] = {}
    for target, value in sorted(_OVERRIDE.findall(text), key=lambda pair: not pair[0].startswith("@")):
        hosts = hosts_in(snapshot, target) if target.startswith("@") else {short_host(target)}
        if hosts is None:
            return "", None
        by_host |= dict.fromkeys(hosts, value)
    return text.partition("[")[0].rstrip(", "), by_host


@derived
def values_in(snapshot: Snapshot, text: str | None) -> dict[str, str]:
    """A list such as `complex_values`, which many hosts have alike."""
    return {full_name(snapshot, name): value for name, value in split_settings(text).items()}


def full_name(snapshot: Snapshot, name: str) -> str:
    return name if snapshot.get(Resource, name) else _shortcuts(snapshot).get(name, name)


@derived
def _shortcuts(snapshot: Snapshot) -> dict[str, str]:
    return {"h": "hostname", "q": "qname"} | {resource.shortcut: resource.name for resource in snapshot.all(Resource)}


@derived
def hosts_in(snapshot: Snapshot, group: str) -> frozenset[str] | None:
    hosts: set[str] = set()
    seen, pending = {group}, [group]
    while pending:
        if not (members := settings_of(snapshot, "host group", pending.pop())):
            return None
        for member in split_list(members.values.get("hostlist")):
            if not member.startswith("@"):
                hosts.add(short_host(member))
            elif member not in seen:
                seen.add(member)
                pending.append(member)
    return frozenset(hosts)


def is_host(snapshot: Snapshot, pattern: str, host: str) -> bool | None:
    if pattern.startswith("@"):
        hosts = hosts_in(snapshot, pattern)
        return None if hosts is None else short_host(host) in hosts
    return fnmatchcase(host.lower(), pattern.lower()) or fnmatchcase(short_host(host), short_host(pattern))


def is_instance(snapshot: Snapshot, pattern: str, instance: str) -> bool | None:
    """`all.q`, `all.q@n1`, `*@@big`."""
    queue = satisfies(queue_of(pattern) or "*", lambda name: fnmatchcase(queue_of(instance), name))
    host = satisfies(host_of(pattern) or "*", lambda name: is_host(snapshot, name, host_of(instance)))
    return all_of([queue, host])


def satisfies(expression: str, matches: Callable[[str], bool | None]) -> bool | None:
    """`a|b`, `a*&!ab`, `!(a|b)`. Deeper nesting is not evaluated."""
    if enclosed := re.fullmatch(r"(!?)\(([^()]*+)\)", expression):
        answer = satisfies(enclosed[2], matches)
        return negated(answer) if enclosed[1] else answer
    if "(" in expression:
        return None
    return any_of(
        all_of(negated(matches(term[1:])) if term.startswith("!") else matches(term) for term in choice.split("&"))
        for choice in expression.split("|")
    )


@derived
def is_listed(snapshot: Snapshot, access_list: str, user: str | None, group: str | None) -> bool | None:
    members = settings_of(snapshot, "access list", access_list)
    if not members or not user:
        return None
    entries = split_list(members.values.get("entries"))
    if user in entries or f"@{group}" in entries:
        return True
    return None if group is None and any(entry.startswith("@") for entry in entries) else False
