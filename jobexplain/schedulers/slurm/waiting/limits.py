"""Jobs that a limit of a QOS or an account holds back."""

import math
import shlex
from collections.abc import Iterator

from jobexplain.model.findings import Action, Cause, Finding, Fix
from jobexplain.schedulers.slurm.accounts import Limit, Qos
from jobexplain.schedulers.slurm.cluster import setting
from jobexplain.schedulers.slurm.placement.holders import latest_end
from jobexplain.schedulers.slurm.placement.reserved import shortest_run
from jobexplain.schedulers.slurm.tres import say_tres
from jobexplain.schedulers.slurm.waiting.caps import Breach, Cap, breaches, fillers
from jobexplain.schedulers.slurm.waiting.case import Case, blocker, target, time_limit
from jobexplain.schedulers.slurm.waiting.elsewhere import move_account, move_partition, move_qos
from jobexplain.schedulers.slurm.waiting.wording import say_jobs
from jobexplain.text.phrases import say_duration, say_number
from jobexplain.text.values import parse_duration

_SCOPES = {"job": " for one job", "node": " on one node", "user": " for each user", "account": " for each account"}
_UNITS = {"cpu": "CPU", "gres/gpu": "GPU", "mem": "GiB"}
_ROUNDED_UP = "Slurm counts the whole cores or nodes that it would give the job, which may be more than it asks for."


@blocker("slurm.over-limit", "The request breaks a limit by itself")
def over_limit(case: Case) -> Iterator[Finding]:
    """The job alone asks for more than its QOS, its account or its partition's QOS allows, or for less than a minimum.

    It would not start even on an empty cluster. Slurm often gives the same reason as for a limit that other jobs
    merely fill. Change the request, or move the job to a QOS or an account with other limits.
    """
    for breach in _of_kind(case, "alone"):
        cap, limit = breach.cap, breach.cap.limit
        asks = f"asks for {_say(limit, breach.request or 0)}" if breach.proven else "asks for too much"
        if limit.scope == "minimum":
            says = f"asks for too little: {cap.says} requires at least {_say(limit, limit.cap)}"
        elif limit.resource == "jobs":
            says = f"runs under {cap.says}, which allows no job at all"
        else:
            says = f"{asks}, but {cap.says} allows at most {_say(limit, limit.cap)}{_scope(cap)}"
        resubmit = Fix("user", "Cancel the job, and submit it again within the limit.", f"scancel {target(case.job)}")
        details = [
            "The request breaks the limit by itself, so waiting does not help.",
            "" if breach.proven else _ROUNDED_UP,
        ]
        fixes = [_shorten(case, breach, limit.cap), _move(case, cap), resubmit]
        yield _finding(case, breach, "request_unsatisfiable", "user", f"can never start: it {says}", details, fixes)


@blocker("slurm.limit-reached", "A shared limit is full")
def limit_reached(case: Case) -> Iterator[Finding]:
    """Running jobs fill a limit of the job's QOS, of its partition's QOS, of its account or of a parent account.

    The job can start when enough of them have ended, however idle the cluster is. The jobs may be colleagues'.
    Wait, cancel jobs of yours that you no longer need, or move the job to another QOS or account.
    """
    for breach in _of_kind(case, "full"):
        cap, limit = breach.cap, breach.cap.limit
        jobs = fillers(case.snapshot, cap)
        end = latest_end(case.snapshot, jobs[0]) if jobs else None
        if limit.resource == "jobs":
            taken = f"{say_jobs(jobs)} {'is' if len(jobs) == 1 else 'are'} running" if jobs else "that many run already"
        else:
            use = "too many" if breach.used is None else _say(limit, breach.used)
            needs = f"; it asks for {_say(limit, breach.request)}" if breach.request else ""
            taken = f"{say_jobs(jobs) or 'running jobs'} {'holds' if len(jobs) == 1 else 'hold'} {use}{needs}"
        says = f"waits because {cap.says} allows {_say(limit, limit.cap)} at a time{_scope(cap)}, and {taken}"
        details = [
            "The limit counts what running jobs hold, times the time that they have left, so it frees up as they run."
            if limit.measure == "run_minutes"
            else "If you just wait, the job can start when enough of them have ended.",
            f"The first ends by {case.when(end)}." if end else "",
            "" if breach.proven else _ROUNDED_UP,
        ]
        wait = Fix("wait", "Wait for those jobs to end, or cancel any of yours that you no longer need.")
        fixes = [wait, _shorten(case, breach, limit.cap - (breach.used or 0)), _move(case, cap)]
        yield _finding(case, breach, "limit", "wait", says, details, fixes)


@blocker("slurm.budget-spent", "A usage budget is spent")
def budget_spent(case: Case) -> Iterator[Finding]:
    """The account or QOS has a budget of CPU time, GPU time or the like, and too little of it is left.

    A budget does not come back when jobs end. It does only if the site lets usage decay or resets it, which the
    report tells from the cluster's settings. Otherwise ask for more, or use another account.
    """
    for breach in _of_kind(case, "budget"):
        cap, limit = breach.cap, breach.cap.limit
        left, budget = limit.cap - (breach.used or 0), _say(limit, limit.cap)
        if left <= 0:
            says = f"{cap.says} has used up its budget of {budget}"
        else:
            rest = f"has {_say(limit, left)} left of its" if breach.used else "has a"
            needs = f"the job may need {_say(limit, breach.request)}" if breach.request else "that is too little"
            says = f"{cap.says} {rest} budget of {budget}, and {needs}"
        details = [
            f"Its use stands at {_say(limit, breach.used)}." if breach.used else "",
            "" if breach.proven else "Slurm also sets aside what running jobs may use before their time limits.",
            _recovery(case, breach),
        ]
        more = Fix("admin", "Raise the budget, if the project may have more.", _raise_command(cap))
        fixes = [_shorten(case, breach, left) if breach.proven else None, _move(case, cap), more]
        action: Action = "user" if any(fixes[:-1]) else "admin"
        yield _finding(case, breach, "budget_exhausted", action, f"cannot start: {says}", details, fixes)


def _of_kind(case: Case, kind: str) -> list[Breach]:
    """The one that Slurm names first."""
    found = breaches(case.snapshot, case.job, case.demand, case.best.name)
    return sorted((breach for breach in found if breach.kind == kind), key=lambda breach: not breach.named)


def _finding(
    case: Case, breach: Breach, cause: Cause, action: Action, says: str, details: list[str], fixes: list[Fix | None]
) -> Finding:
    cap, limit = breach.cap, breach.cap.limit
    jobs = fillers(case.snapshot, cap)[:4] if breach.kind == "full" else ()
    return case.finding(
        cause,
        action,
        says,
        [f"The limit is `{limit.name}` of {cap.says}.", *details],
        lines=[
            limit.line,
            case.job.at("time_limit" if limit.resource == "wall" else "tres"),
            *(job.line for job in jobs),
        ],
        fixes=fixes,
        confidence="certain" if breach.proven and (breach.named or case.snapshot.live) else "likely",
        root=f"{'QOS' if cap.holder == 'qos' else 'account'} {cap.name}",
    )


def _say(limit: Limit, amount: float) -> str:
    if limit.resource == "wall":
        return "unlimited run time" if amount == math.inf else f"{say_duration(amount * 60)} of run time"
    if limit.measure == "amount":
        return say_tres(limit.resource, amount)
    minutes = amount / 1024**3 if limit.resource == "mem" else amount
    unit = _UNITS.get(limit.resource, limit.resource.removeprefix("gres/"))
    if minutes == math.inf:
        return f"unlimited {unit}-hours"
    return (
        f"{say_number(minutes)} {unit}-minutes" if minutes < 600 else f"{say_number(round(minutes / 60))} {unit}-hours"
    )


def _scope(cap: Cap) -> str:
    return "" if cap.holder == "association" and cap.limit.scope == "user" else _SCOPES.get(cap.limit.scope, "")


def _shorten(case: Case, breach: Breach, available: float) -> Fix | None:
    limit, run = breach.cap.limit, shortest_run(case.job)
    if limit.resource == "wall":
        seconds = available * 60
    elif limit.measure != "amount" and run and breach.request and run < math.inf:
        seconds = run * available / breach.request
    else:
        return None
    text = f"Lower the time limit to {say_duration(max(seconds, 0) // 60 * 60)}. The job is ended if it needs longer."
    return Fix("user", text, case.update(time_limit(seconds))) if 60 <= seconds < (run or math.inf) else None


def _move(case: Case, cap: Cap) -> Fix | None:
    if cap.holder == "association":
        return move_account(case)
    return move_qos(case) if cap.name == case.job.qos else move_partition(case)


def _raise_command(cap: Cap) -> str:
    what = "qos" if cap.holder == "qos" else "user" if cap.who else "account"
    where = f"Name={shlex.quote(cap.who or cap.name)}" + (f" Account={shlex.quote(cap.name)}" if what == "user" else "")
    amount = "AMOUNT" if cap.limit.resource == "wall" else f"{cap.limit.resource}=AMOUNT"
    return f"sacctmgr modify {what} where {where} set {cap.limit.name}={shlex.quote(amount)}"


def _recovery(case: Case, breach: Breach) -> str:
    """Whether waiting helps."""
    snapshot, cap = case.snapshot, breach.cap
    half_life = parse_duration(setting(snapshot, "PriorityDecayHalfLife"))
    reset = setting(snapshot, "PriorityUsageResetPeriod") or "NONE"
    qos = snapshot.get(Qos, cap.name) if cap.holder == "qos" else None
    safe = (breach.used or 0) < cap.limit.cap or "safe" in (setting(snapshot, "AccountingStorageEnforce") or "")
    allowed = cap.limit.cap - ((breach.request or 0) if safe else 0)
    if allowed <= 0:
        return "Waiting does not help: the whole budget is too small for this job."
    if half_life is None:
        return "Waiting helps only if the site lets usage decay or resets it, which `scontrol show config` tells."
    if reset.upper() not in ("NONE", "NOW"):
        return f"Waiting helps: the site resets usage {reset.lower()}."
    if not half_life or (qos and "NoDecay" in (qos.flags or ())):
        return "Waiting does not help: this usage neither decays nor is reset."
    wait = half_life * math.log2(max((breach.used or 0) / allowed, 1))
    enough = f", so with no new use enough is back in about {say_duration(wait)}" if wait >= 60 else ""
    return f"Waiting helps, slowly: usage halves every {say_duration(half_life)}{enough}."
