"""Findings that concern no job in the queue: a refused submission, and nodes that are out."""

from collections.abc import Iterator

from jobexplain.model.findings import Finding
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.pbs.facts import PbsJob, PbsNode, Refusal
from jobexplain.schedulers.pbs.wording.comments import BRING_BACK
from jobexplain.schedulers.pbs.wording.phrasebook import finding_of, quoting
from jobexplain.schedulers.pbs.wording.refusals import REFUSALS
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_list


@rule("pbs.refused", "qsub refused the job")
def refused(snapshot: Snapshot) -> Iterator[Finding]:
    """`qsub` gave an error instead of a job ID, so no job exists.

    The server checks a request against the queue's limits and access rules before it accepts it.

    Change what the error names and submit again. `qstat -Qf` shows each queue's limits.
    """
    for refusal in {refusal.text: refusal for refusal in snapshot.all(Refusal)}.values():
        if known := REFUSALS.meaning_of(refusal.text):
            yield quoting(finding_of(known[0], None, snapshot.cite(refusal.line), **known[1]), refusal.text)


@rule("pbs.nodes-out", "PBS nodes are out of service")
def nodes_out(snapshot: Snapshot) -> Iterator[Finding]:
    """Some nodes are down or offline, so they take no jobs.

    A node is `down` when its PBS daemon does not answer, and `offline` when an administrator or a health check took it
    out. Jobs that need those nodes wait. Beside a job, this is only a note: the job's own finding says if it matters.

    An administrator mends the node or restarts `pbs_mom` on it, then clears it with `pbsnodes -r`.
    """
    nodes = snapshot.all(PbsNode)
    if not (out := [node for node in nodes if node.is_out]):
        return
    hosts = tuple(node.name for node in out)
    states = say_list((state for node in out for state in (node.state or "").split(",")), last="or")
    notes = say_list(f"`{node.note[:120].replace('`', ' ')}`" for node in out if node.note)
    beside_a_job = bool(snapshot.all(PbsJob)) or bool(snapshot.all(Refusal))
    subject = f"Node {hosts[0]} is" if len(out) == 1 else f"{len(out):,} nodes, {fold(hosts)}, are"
    yield Finding(
        cause="nodes_unavailable",
        scheduler="pbs",
        severity="note" if beside_a_job else "warning",
        confidence="likely",
        action="admin",
        title=f"{subject} out of service: {states}.",
        detail="No job starts there until that is mended." + (f" PBS's notes say {notes}." if notes else ""),
        evidence=snapshot.cite(*(node.at("state") for node in out)),
        fixes=(BRING_BACK,),
        hosts=hosts,
    )
