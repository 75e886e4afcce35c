"""Jobs that qsub refused."""

import re
from collections.abc import Iterator

from jobexplain.model.findings import Action, Cause, Finding, Fix
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.gridengine.jobs import Rejection
from jobexplain.schedulers.gridengine.names import NAME
from jobexplain.schedulers.meaning import SPENT_BUDGET

_NEVER: Cause = "request_unsatisfiable"
# The first pattern that is found decides.
_KINDS: tuple[tuple[str, Cause, Action, str, str | None], ...] = (
    (
        r"jobs are allowed per|more than \d+ tasks",
        "limit",
        "user",
        "Submit fewer at a time; an array counts as one job.",
        None,
    ),
    (r"parallel environment", _NEVER, "user", "Use one of this cluster's parallel environments.", "qconf -spl"),
    (
        r"unknown resource|requestable|complex",
        _NEVER,
        "user",
        "Use only this cluster's resources with `-l`.",
        "qconf -sc",
    ),
    (r"unknown queue|queue .*(?:not exist|unknown)", _NEVER, "user", "Use one of this cluster's queues.", "qconf -sql"),
    (SPENT_BUDGET, "budget_exhausted", "user", "Ask for less, or for a larger budget.", None),
    (r"project", "not_permitted", "user", "Name a project that you belong to with `-P`.", "qconf -sprjl"),
    (r"submit host", "not_permitted", "user", "Submit from one of the submit hosts.", "qconf -ss"),
    (
        r"not allowed to run in any queue",
        "nodes_unavailable",
        "admin",
        "Add an execution host to a queue, or the user to a queue's access list.",
        "qstat -f",
    ),
    (r"no suitable queues|in any queue", _NEVER, "user", "Compare the request with the queues' limits.", "qstat -F"),
    (r"denied|not allowed to submit|lower than minimum|privileges", "not_permitted", "admin", "Ask for access.", None),
    (
        r"qmaster|commlib|gdi",
        "partition_unavailable",
        "admin",
        "The master daemon does not answer; try again later.",
        None,
    ),
    (r"exceed|limit|maximum|too (?:many|much|large|long)", _NEVER, "user", "Ask for less.", None),
    (r"", "launch_failed", "user", "Mend what the message names, and submit again.", None),
)


@rule("gridengine.rejected", "Refused at submission")
def rejected(snapshot: Snapshot) -> Iterator[Finding]:
    """qsub refused the job, so it has no number and nothing waits.

    Most often a script from another site names a parallel environment, queue or resource that this cluster does not
    have. "No suitable queues" means that no queue could run the request even when empty.
    """
    for rejection in {one.message: one for one in snapshot.all(Rejection)}.values():
        pattern, cause, action, text, command = next(kind for kind in _KINDS if re.search(kind[0], rejection.message))
        warned = rejection.message.startswith("warning: ")
        message = re.sub(
            r"^(?:(?:job rejected|warning|error|denied): |Job was rejected because )", "", rejection.message
        )
        yield Finding(
            scheduler=NAME,
            cause=cause,
            severity="blocker",
            confidence="likely" if pattern else "possible",
            action=action,
            title=f"Grid Engine {'took the job, but warns' if warned else 'did not accept the job'}: {message}.",
            detail="Waiting helps only if the cluster starts hosts on demand."
            if warned
            else "No job was made, so waiting does not help.",
            evidence=snapshot.cite(rejection.line),
            fixes=(Fix(action, text, command),),
        )
