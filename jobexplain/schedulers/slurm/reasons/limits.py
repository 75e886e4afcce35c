"""The reasons that name an accounting limit. Each is built from a holder, a resource and a way of counting."""

import re
from typing import Literal

from msgspec import Struct

from jobexplain.model.findings import Fix, Step
from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.slurm.reasons import meaning as common

Scope = Literal["group", "user", "account", "job", "node", "minimum"]
Measure = Literal["amount", "minutes", "run_minutes"]

_NAME = re.compile(
    r"(?P<holder>qos|assoc)?(?P<bound>grp|max|min)"
    r"(?P<resource>cpu|mem|node|energy|gres|license|bb|billing|unknown|submitjob|job|wall)(?:ory|duration|s)?"
    r"(?P<measure>runmin|min)?(?:utes|s)?(?:per(?P<per>job|node|user|account))?(?:limit|notsatisfied)?"
)
_NOUNS = {
    "cpu": "CPUs",
    "mem": "memory",
    "node": "nodes",
    "energy": "energy",
    "gres": "GPUs or other generic resources",
    "license": "licences",
    "bb": "burst buffer space",
    "billing": "billing units",
    "unknown": "units of a resource that the site tracks",
    "submitjob": "submitted jobs",
    "job": "running jobs",
    "wall": "run time",
}
_TIMED_NOUNS = {"cpu": "CPU time", "gres": "GPU time", "wall": "run time", "node": "node time"}
_MEASURES: dict[str | None, Measure] = {None: "amount", "min": "minutes", "runmin": "run_minutes"}
_SCOPES: dict[str, Scope] = {
    "grp": "group",
    "min": "minimum",
    "max": "user",  # an association's MaxJobs counts for one user
    "job": "job",
    "node": "node",
    "user": "user",
    "account": "account",
}
_SHOW_QOS = Step("scontrol show assoc_mgr flags=qos", "It shows each limit of each QOS, and how much of it is in use.")
_SHOW_ASSOCIATIONS = Step(
    "scontrol show assoc_mgr flags=assoc accounts={account}", "It shows the account's limits, and their use."
)


class LimitReason(Struct, frozen=True):
    holder: Literal["qos", "association"]
    scope: Scope
    resource: str  # a key of _NOUNS; "cpu", "mem", "node" and "billing" are also the names of TRES
    measure: Measure


def limit_of(reason: str) -> LimitReason | None:
    if not (name := _NAME.fullmatch(reason.lower())):
        return None
    return LimitReason(
        "association" if name["holder"] == "assoc" else "qos",
        _SCOPES[name["per"] or name["bound"]],
        name["resource"],
        "minutes" if (name["bound"], name["resource"]) == ("grp", "wall") else _MEASURES[name["measure"]],
    )


def limit_meaning(limit: LimitReason) -> Meaning:
    if limit.scope in ("job", "node", "minimum"):
        return _own_request(limit)
    return _budget(limit) if limit.measure == "minutes" else _shared_cap(limit)


def _own_request(limit: LimitReason) -> Meaning:
    if limit.scope == "minimum":
        says = f"asks for less than the minimum of {_noun(limit)} that {_holder(limit)} requires"
    else:
        where = "on one node" if limit.scope == "node" else "for one job"
        says = f"asks for more {_noun(limit)} than {_holder(limit)} allows {where}"
    by_time = limit.resource == "wall" or limit.measure == "minutes"
    return Meaning(
        "request_unsatisfiable",
        "user",
        f"{says}, so it cannot start as it is",
        f"The request breaks the limit by itself, so waiting does not help, even on an empty cluster. {_where(limit)}",
        (common.SHORTEN if by_time else common.RESUBMIT, _move(limit)),
        (common.SHOW_JOB, _show(limit)),
    )


def _budget(limit: LimitReason) -> Meaning:
    return Meaning(
        "budget_exhausted",
        "user",
        f"cannot start because too little is left of the budget of {_noun(limit)} of {_holder(limit)}",
        "Slurm counts what has been used, and may add what running jobs and this one could use before their time "
        "limits. Waiting helps only if running jobs end early, or if the site lets usage decay or resets it. "
        + _where(limit),
        (common.SHORTEN, _move(limit), Fix("admin", "Raise or renew the budget.")),
        (_show(limit), common.SHOW_JOB),
    )


def _shared_cap(limit: LimitReason) -> Meaning:
    whose = {"group": "all its jobs together", "user": "one user", "account": "one account"}[limit.scope]
    if limit.resource in ("job", "submitjob"):
        says = f"waits because {_holder(limit)} allows no more {_noun(limit)} for {whose.replace('jobs', 'users')}"
        outlook = "It can start when one of those jobs ends."
    else:
        says = f"waits because it would pass the cap on {_noun(limit)} that {_holder(limit)} sets for {whose}"
        frees = "get nearer to their time limits" if limit.measure == "run_minutes" else "end"
        outlook = (
            f"The cap frees up as running jobs {frees}. If this job alone asks for more than the cap, it never starts."
        )
    if limit.measure == "run_minutes":
        outlook = f"The cap counts what running jobs hold, times the time that they have left. {outlook}"
    wait = Fix("wait", "Wait for the jobs that fill the cap, or cancel those of yours that you no longer need.")
    return Meaning(
        "limit",
        "wait",
        says,
        f"{outlook} {_where(limit)}",
        (wait, common.SHORTEN if limit.measure == "run_minutes" else _move(limit)),
        (_show(limit), common.SHOW_JOB),
    )


def _noun(limit: LimitReason) -> str:
    if limit.measure == "amount":
        return _NOUNS[limit.resource]
    return _TIMED_NOUNS.get(limit.resource, f"{_NOUNS[limit.resource]} over time")


def _holder(limit: LimitReason) -> str:
    return "{qos}" if limit.holder == "qos" else "{account}"


def _where(limit: LimitReason) -> str:
    if limit.holder == "qos":
        return "A QOS is a named set of limits; the one that applies may also be the partition's."
    return "The limit may be set on your use of the account, on the account, or on a parent account."


def _move(limit: LimitReason) -> Fix:
    return common.OTHER_QOS if limit.holder == "qos" else common.OTHER_ACCOUNT


def _show(limit: LimitReason) -> Step:
    return _SHOW_QOS if limit.holder == "qos" else _SHOW_ASSOCIATIONS
