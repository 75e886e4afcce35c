"""What can be said of a waiting job from its reason alone."""

import math
import re
import shlex

from jobexplain.model.findings import Finding
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.slurm.ids import quoted_id
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.reasons.lookup import meaning_of
from jobexplain.schedulers.slurm.reasons.meaning import SHOW_JOB, SHOW_NODES, SHOW_QUEUE
from jobexplain.schedulers.slurm.telling import sentences
from jobexplain.text.nodesets import expand, fold
from jobexplain.text.phrases import say_count, say_duration, say_job, say_list, say_size

_UNAVAILABLE = re.compile(r"Unavailable(?:Nodes)?: ?([\w\[\],.-]+)")
_HANG_ON_THE_REQUEST = {
    *("request_unsatisfiable", "budget_exhausted", "limit", "license"),
    *("reservation", "nodes_unavailable", "resources_busy"),
}
_NO_REASON = Meaning(
    "unknown",
    "wait",
    "is waiting, and this output does not say why",
    "The controller knows the reason; accounting records and logs mostly do not.",
    next=(SHOW_JOB, SHOW_QUEUE),
    confidence="possible",
)
_OWN_WORDS = Meaning(
    "unknown",
    "user",
    "is waiting, and Slurm says: {reason}",
    "That is none of Slurm's standard reasons. It may come from a plugin of the site, or have been cut short.",
    next=(SHOW_JOB, SHOW_NODES),
    confidence="possible",
)


def reason_finding(snapshot: Snapshot, job: SlurmJob) -> Finding:
    meaning = (meaning_of(job.reason) or _OWN_WORDS) if job.reason else _NO_REASON
    nodes = listed[1] if (listed := _UNAVAILABLE.search(job.reason or "")) else ""
    words = {
        "account": f"account {job.account}" if job.account else "its account",
        "qos": f"QOS {job.qos}" if job.qos else "its QOS",
        "partition": f"partition {job.queue}" if job.queue else "its partition",
        "nodes": nodes,
        "reason": f"`{job.reason}`",
    }
    values = {
        "job": quoted_id(job.id),
        "user": shlex.quote(job.owner) if job.owner else "$USER",
        "account": shlex.quote(job.account or "ACCOUNT"),
        "partition": shlex.quote(job.queue or "PARTITION"),
    }
    request = _request(job) if meaning.cause in _HANG_ON_THE_REQUEST else {}
    filled = meaning.filled(words, values)
    return Finding(
        cause=meaning.cause,
        scheduler="slurm",
        job=job.id,
        severity="note" if meaning.cause == "unknown" else "blocker",
        confidence=meaning.confidence,
        action=meaning.action,
        title=f"{say_job(job.id)} {filled.says}.",
        detail=sentences(job.reason and f"Slurm's reason is `{job.reason}`.", _say_request(request), filled.detail),
        evidence=snapshot.cite(*map(job.at, ("reason", "state", *request, "qos", "queue"))),
        fixes=filled.fixes,
        next=() if snapshot.live and meaning.cause != "unknown" else filled.next,
        hosts=expand(nodes),
        root=next((words[name] for name in ("qos", "account", "partition") if f"{{{name}}}" in meaning.says), None),
    )


def _request(job: SlurmJob) -> dict[str, str]:
    """What the input shows of it, in words, by field."""
    parts = {
        "nodes": job.nodes and say_count(job.nodes, "node"),
        "cpus": job.cpus and say_count(job.cpus, "CPU"),
        "memory": job.memory and f"{say_size(job.memory)} of memory",
        "tres": job.gpus and say_count(job.gpus, "GPU"),
        "features": job.features and f"the features `{job.features}`",
        "licenses": job.licenses and f"the licences `{job.licenses}`",
        "required_nodes": job.required_nodes and f"{fold(job.required_nodes)} by name",
        "time_limit": job.time_limit
        and ("unlimited time" if job.time_limit == math.inf else say_duration(job.time_limit)),
    }
    return {field: words for field, words in parts.items() if isinstance(words, str) and words}


def _say_request(request: dict[str, str]) -> str:
    return f"It asks for {say_list(request.values(), most=len(request))}." if request else ""
