"""The live commands. All of them only read, and need no operator rights."""

import shlex
from collections.abc import Iterable
from datetime import timedelta

from jobexplain.schedulers.clock import CLOCK
from jobexplain.schedulers.gridengine.privacy import without_environment
from jobexplain.schedulers.session import Query

_MOST_LOG_LINES = 40


def _qstat(options: str, *, expanded: str | None = None, cluster_wide: bool = False) -> Query:
    """The clock follows the document, so that its reader can work out run times and local times."""
    command = f"qstat {expanded or options} -xml && {CLOCK.command}"
    return Query(command, name=f"qstat {options} -xml", cluster_wide=cluster_wide, scrub=without_environment)


def _each(show: str, listing: str, also: str = "") -> Query:
    """One qconf for all objects of a kind. It lists none as an error, and has no wildcard."""
    command = f"set -f; names=$(qconf {listing} 2>/dev/null | grep -v ' '); set --; "
    command += f'for name in {also} $names; do set -- "$@" {show} "$name"; done; [ $# = 0 ] || qconf "$@"'
    return Query(command, name=f"qconf {show} (each of {listing})", cluster_wide=True)


_CONSUMABLES = '"$(qconf -sc | awk \'$6 ~ /^(YES|JOB|HOST)$/ {printf "%s,", $1}\')slots"'
_ALL_JOBS = "-r -ext -explain aAcE -u '*'"

SETTINGS = (
    Query("qconf -sconf", cluster_wide=True),
    Query("qconf -sc", cluster_wide=True),
    Query("qconf -sq '*'", cluster_wide=True),
    _each("-shgrp", "-shgrpl"),
)
CLUSTER = (
    *SETTINGS,
    Query("qconf -ssconf", cluster_wide=True),
    _each("-se", "-sel", also="global"),
    _each("-sp", "-spl"),
    _each("-su", "-sul"),
    _each("-srqs", "-srqsl"),
    Query("qrstat -u '*' -xml", cluster_wide=True, optional=True),
    _qstat(f"-F CONSUMABLES {_ALL_JOBS}", expanded=f"-F {_CONSUMABLES} {_ALL_JOBS}", cluster_wide=True),
)


def details(numbers: Iterable[str]) -> Query:
    return _qstat(f"-j {shlex.quote(','.join(numbers))}")


def listing(user: str) -> Query:
    """It names each job's master, but not its other hosts."""
    return _qstat(f"-r -u {shlex.quote(user)}", cluster_wide=user == "*")


def placements(user: str) -> Query:
    return _qstat(f"-f -ne -s rs -u {shlex.quote(user)}")


def holds(user: str) -> list[Query]:
    return [_qstat(f"-s {kind} -u {shlex.quote(user)}", cluster_wide=user == "*") for kind in ("hu", "ho", "hs")]


def quota_use(user: str) -> Query:
    return Query(f"qquota -u {shlex.quote(user)} -xml", cluster_wide=user == "*")


def accounting(number: str, optional: bool = False) -> Query:
    return Query(f"qacct -j {shlex.quote(number)}", optional=optional, scrub=without_environment)


def recent_accounting(within: timedelta, user: str | None = None) -> Query:
    """qacct selects by a job's start, in whole days."""
    whose = f"-o {shlex.quote(user)} " if user else ""
    return Query(
        f"qacct {whose}-d {within.days + 1} -j", cluster_wide=user is None, optional=True, scrub=without_environment
    )


def messages(spool: str, host: str, number: str) -> Query:
    """What the host's daemon logged about a job, where its spool folder is shared."""
    words = ["grep", "-F", "-e", f"|job {number}.", "--", f"{spool}/{host}/messages"]
    return Query(
        f"{shlex.join(words)} 2>/dev/null | tail -n {_MOST_LOG_LINES} | grep .", name=shlex.join(words), optional=True
    )
