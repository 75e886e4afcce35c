"""Limits, as `scontrol show assoc_mgr` prints them with their use and as sacctmgr does without."""

import re
from collections.abc import Iterator

from jobexplain.model.capture import Line
from jobexplain.schedulers.slurm.accounts import Limit
from jobexplain.schedulers.slurm.reasons.limits import Measure, Scope
from jobexplain.schedulers.slurm.tres import parse_tres
from jobexplain.text.values import parse_duration, parse_number

# By the name that sacctmgr takes: what it adds up, how, the one resource that it counts, and its other spellings.
_KINDS: dict[str, tuple[Scope, Measure, str | None, str]] = {
    "GrpJobs": ("group", "amount", "jobs", ""),
    "GrpTRES": ("group", "amount", None, ""),
    "GrpWall": ("group", "minutes", "wall", ""),
    "GrpTRESMins": ("group", "minutes", None, ""),
    "GrpTRESRunMins": ("group", "run_minutes", None, ""),
    "MaxJobs": ("user", "amount", "jobs", ""),
    "MaxJobsPerUser": ("user", "amount", "jobs", "MaxJobsPU"),
    "MaxTRESPerUser": ("user", "amount", None, "MaxTRESPU"),
    "MaxTRESRunMinsPerUser": ("user", "run_minutes", None, "MaxTRESRunMinsPU"),
    "MaxJobsPerAccount": ("account", "amount", "jobs", "MaxJobsPA"),
    "MaxTRESPerAccount": ("account", "amount", None, "MaxTRESPA"),
    "MaxTRESRunMinsPerAccount": ("account", "run_minutes", None, "MaxTRESRunMinsPA"),
    "MaxWall": ("job", "amount", "wall", "MaxWallPJ"),
    "MaxTRESPerJob": ("job", "amount", None, "MaxTRESPJ MaxTRES"),
    "MaxTRESMinsPerJob": ("job", "minutes", None, "MaxTRESMinsPJ MaxTRESMins"),
    "MaxTRESPerNode": ("node", "amount", None, "MaxTRESPN"),
    "MinTRESPerJob": ("minimum", "amount", None, "MinTRESPJ MinTRES"),
}
LIMIT_NAMES = {word.upper(): name for name, (*_, others) in _KINDS.items() for word in (name, *others.split())}
_SET = re.compile(r"(?:^|,)(?:([^=,]++)=)?(\d[\d:.-]*+[KMGTP]?)(?:\(([\d.]++)\))?(?=,|$)")


def limits_in(key: str, text: str, line: Line) -> Iterator[Limit]:
    """The limits that are set in `cpu=2(1),mem=N(100)`, `cpu=2,mem=4G` or `1(1)`. One that was cut short is not."""
    if not (name := LIMIT_NAMES.get(key.upper())):
        return
    scope, measure, only, _ = _KINDS[name]
    for tres, cap, used in _SET.findall(text):
        resource = only or tres
        if resource and (amount := _amount(resource, cap)) is not None:
            use = _amount(resource, used)
            yield Limit(name=name, scope=scope, measure=measure, resource=resource, cap=amount, used=use, line=line)


def _amount(resource: str, text: str) -> float | None:
    if resource != "wall":
        return (parse_tres(f"{resource}={text}") or {}).get(resource)
    return seconds / 60 if ":" in text and (seconds := parse_duration(text)) is not None else parse_number(text)
