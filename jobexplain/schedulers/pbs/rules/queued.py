"""Why a queued job does not start."""

import re
from collections.abc import Iterator

from msgspec import structs

from jobexplain.model.findings import Finding
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.fit import Fit
from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.pbs.facts import PbsJob, PbsQueue
from jobexplain.schedulers.pbs.placement import fit_of
from jobexplain.schedulers.pbs.wording.comments import (
    BRING_BACK,
    COMMENTS,
    NEVER_ENOUGH,
    NO_LICENCE,
    QUEUE_STOPPED,
    RESUBMIT,
    SHORT_OF,
    WAIT,
)
from jobexplain.schedulers.pbs.wording.phrasebook import SHOW_JOB, SHOW_NODES, TRACE, finding_of, quoting
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_time
from jobexplain.text.values import parse_size

_AMOUNTS = {"ncpus": "CPUs", "cpus": "CPUs", "mem": "memory", "memory": "memory", "ngpus": "GPUs", "nodect": "nodes"}
_DELETED_WHILE_QUEUED = re.compile(r" ?and terminated.*")
_NO_REASON = Meaning(
    "unknown",
    "user",
    "is waiting in {queue}, and this output does not say why",
    "PBS Pro and OpenPBS put the reason into the job's comment. Under Torque, Maui's or Moab's `checkjob` has it.",
    next=(SHOW_JOB, SHOW_NODES, TRACE),
    confidence="possible",
)
_OWN_WORDS = structs.replace(
    _NO_REASON,
    says="is waiting in {queue} for a reason that is not a standard one",
    detail="It may come from a hook of the site.",
)
_NEVER = Meaning(
    "request_unsatisfiable",
    "user",
    "can never run as it is: the scheduler finds that it would not start even on an empty cluster",
    NEVER_ENOUGH.detail,
    (RESUBMIT,),
    (SHOW_NODES,),
)
_TOO_BIG = Meaning(
    "request_unsatisfiable",
    "user",
    "asks for {request}, which the nodes shown can never give{lack}",
    "If the cluster has larger nodes that the paste leaves out, the job may be waiting for those.",
    (RESUBMIT,),
)
_FITTING_ARE_OUT = Meaning(
    "nodes_unavailable",
    "admin",
    "waits because it needs nodes that are out of service: {nodes}",
    "Too few of the other nodes shown could ever give it {request}. It starts when these are back.",
    (BRING_BACK,),
)
_FITTING_ARE_BUSY = Meaning(
    "resources_busy",
    "wait",
    "waits because other jobs are using the nodes that can give it {request}: {nodes}",
    SHORT_OF.detail,
    (WAIT,),
)


@rule("pbs.queued", "PBS job waits in its queue")
def queued(snapshot: Snapshot) -> Iterator[Finding]:
    """The job is free to run, but the scheduler has not started it.

    PBS Pro and OpenPBS write the reason into the job's comment in each scheduling cycle. `Not Running` means that
    something is in the way for now: busy nodes, a limit, a reservation or other jobs. `Can Never Run` means that the
    request does not fit even an empty cluster. The comment names only the first obstacle. Where there is none, the
    request is tested against the nodes of a pasted `pbsnodes -a`.

    Wait when the obstacle clears by itself. A shorter walltime often lets a job into a gap. A request that can never
    be met has to be changed.
    """
    for job in snapshot.subjects(PbsJob):
        if job.state == "Q" or (job.state is None and job.phase in ("waiting", None) and _has_reason(job)):
            yield _with_estimate(_why(snapshot, job), job)


def _has_reason(job: PbsJob) -> bool:
    return job.phase == "waiting" or (job.comment or "").startswith(("Not Running", "Can Never Run"))


def _why(snapshot: Snapshot, job: PbsJob) -> Finding:
    field = "comment" if job.comment else "logged_reason"
    message = _DELETED_WHILE_QUEUED.sub("", job.comment or job.logged_reason or "")
    never = bool(job.never_runs) or message.startswith("Can Never Run")
    known = COMMENTS.meaning_of(message)
    evidence = snapshot.cite(job.at(field), job.at("state"), job.at("request"), job.at("never_runs"))
    if not known and (queue := snapshot.get(PbsQueue, job.queue)) and not queue.started:
        return finding_of(QUEUE_STOPPED, job, snapshot.cite(queue.line, job.at("state")))
    fit = fit_of(snapshot, job)
    if (
        (not known or known[0].cause == "resources_busy")
        and not never
        and fit
        and (found := _by_fit(snapshot, job, fit))
    ):
        return quoting(found, message) if message else found
    meaning, words = known or (_OWN_WORDS if message else _NO_REASON, {})
    words = {name: word.lower() if name == "who" else word for name, word in words.items()}
    if meaning is SHORT_OF:
        meaning, words = _shortage(words, never)
    elif never and meaning.cause in ("limit", "resources_busy", "unknown"):
        meaning = _NEVER
    finding = finding_of(meaning, job, evidence, **words)
    return quoting(finding, message) if message else finding


def _shortage(words: dict[str, str], never: bool) -> tuple[Meaning, dict[str, str]]:
    """In `ncpus (R: 8 A: 2 T: 64)`, R is requested, A available and T the total."""
    resource = words["resource"]
    name = _AMOUNTS.get(resource, f"`{resource}`")
    asked, free, total = (words.get(figure) for figure in ("asked", "free", "total"))
    if asked and total and (never or (parse_size(asked) or 0) > (parse_size(total) or 0) > 0):
        more = (parse_size(asked) or 0) > (parse_size(total) or 0)
        what = f"`{resource}={asked}`, and " + (f"there is only {total} in all" if more else "no node has enough")
        return NEVER_ENOUGH, {"what": what}
    if never:
        wanted = f"`{resource}={words['wanted']}`, which too few nodes have" if "wanted" in words else None
        return NEVER_ENOUGH, {"what": wanted or f"{name} that the cluster does not have"}
    figures = f"It asks for {asked}, and {free} of {total} are free. " if asked else ""
    if "lic" in resource.lower():
        return NO_LICENCE, {"resource": resource, "figures": figures}
    what = f"enough {name}" if asked or resource in _AMOUNTS else f"nodes with the right {name}"
    return SHORT_OF, {"what": f"{what} ({asked} needed, {free} free)" if asked else what, "figures": figures}


def _by_fit(snapshot: Snapshot, job: PbsJob, fit: Fit) -> Finding | None:
    if fit.outcome not in ("never", "not_now") or not fit.places:
        return None
    possible = [place for place in fit.places if place.outcome != "never"]
    out = [place for place in possible if place.checks[0].cause == "nodes_unavailable"]
    if fit.outcome == "never":
        # The comment knows the whole cluster, and the paste may show a few nodes of it.
        if job.comment:
            return None
        meaning, blamed = _TOO_BIG, fit.by_outcome["never"]
    elif len(possible) - len(out) < fit.places_needed:
        meaning, blamed = _FITTING_ARE_OUT, out
    else:
        meaning, blamed = (
            _FITTING_ARE_BUSY,
            [p for p in fit.by_outcome["not_now"] if p.checks[0].cause != "nodes_unavailable"],
        )
    obstacles = [check for place in blamed[:4] for check in place.obstacles]
    lack = next(
        (
            f": it needs {c.needs} ({c.requirement}) where {blamed[0].place} has {c.has}"
            for c in obstacles
            if c.outcome == "never"
        ),
        "",
    )
    evidence = snapshot.cite(job.at("request"), job.at("state"), *(check.line for check in obstacles))
    nodes = tuple(place.place for place in blamed)
    request = f"`{job.request}`" if job.request else "what it needs"
    finding = finding_of(meaning, job, evidence, request=request, nodes=fold(nodes), lack=lack, figures="")
    return structs.replace(finding, hosts=nodes if meaning is _FITTING_ARE_OUT else ())


def _with_estimate(finding: Finding, job: PbsJob) -> Finding:
    if not job.estimated_start or finding.action != "wait":
        return finding
    return structs.replace(
        finding, detail=f"{finding.detail} PBS expects it to start at {say_time(job.estimated_start)}."
    )
