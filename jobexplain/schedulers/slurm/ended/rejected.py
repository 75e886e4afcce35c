"""Jobs that Slurm did not accept."""

from collections.abc import Iterator, Sequence

from jobexplain.model.findings import Finding, Fix, Step
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.ended.refusals import Refusal, refusal_of
from jobexplain.schedulers.slurm.history import Rejection
from jobexplain.schedulers.slurm.nodes import Node
from jobexplain.schedulers.slurm.reasons.limits import limit_meaning, limit_of
from jobexplain.schedulers.slurm.telling import sentences
from jobexplain.text.phrases import say_count, say_list, say_size

_TRY_OUT = Step("sbatch --test-only -v SCRIPT", "It prints the options as Slurm reads them, and submits nothing.")
_SHOW_LIMITS = "scontrol show assoc_mgr flags=assoc,qos users=$USER"


@rule("slurm.rejected", "Refused at submission")
def rejected(snapshot: Snapshot) -> Iterator[Finding]:
    """`sbatch`, `srun` or `salloc` refused the job, so it never entered the queue and has no ID.

    Slurm refuses what no node could ever run, what names an account, partition or resource that you cannot use, and
    what breaks a limit. A site may add rules of its own, whose message comes first and says more than Slurm's summary.

    Change the request and submit it again. `sbatch --test-only` tries one without queueing it.
    """
    said: list[Rejection] = []
    for rejection in snapshot.all(Rejection):
        said.append(rejection)
        if rejection.final:
            yield _finding(snapshot, said)
            said = []
    if said:
        yield _finding(snapshot, said)


def _finding(snapshot: Snapshot, said: Sequence[Rejection]) -> Finding:
    messages = [rejection.message.removeprefix("error: ") for rejection in said[-8:]]
    refusal = next(filter(None, map(_limit, messages)), None) or refusal_of("\n".join(messages))
    own_words = [message for message in messages[:-1] if " " in message and not refusal_of(message)]
    if own_words or not refusal:
        because = (
            f"of a rule of this site: `{(own_words or messages)[0]}`" if own_words else f"of this: `{messages[0]}`"
        )
    else:
        because = refusal.because
    verb = "has not started" if not said[-1].final and said[-1].program != "sbatch" else "refused"
    largest = _largest_node(snapshot) if refusal and refusal.cause == "request_unsatisfiable" else None
    quoted = "; ".join(f"`{message}`" for message in messages)
    return Finding(
        cause=refusal.cause if refusal else "request_unsatisfiable" if own_words else "unknown",
        scheduler="slurm",
        severity="blocker" if refusal or own_words else "note",
        confidence="likely" if refusal else "possible",
        action=refusal.action if refusal else "user",
        title=f"Slurm {verb} the job because {because}.",
        detail=sentences(f"{said[-1].program} said: {quoted}.", _say_offer(snapshot, largest) if largest else None),
        evidence=snapshot.cite(*(rejection.line for rejection in said), largest.at("memory") if largest else None),
        fixes=(Fix(refusal.action, refusal.remedy, refusal.command),) if refusal else (),
        next=(_TRY_OUT,),
    )


@derived
def _largest_node(snapshot: Snapshot) -> Node | None:
    return max(snapshot.all(Node), key=lambda node: (node.memory or 0, node.cpus or 0), default=None)


def _say_offer(snapshot: Snapshot, largest: Node) -> str:
    cpus = [say_count(largest.cpus, "CPU")] if largest.cpus else []
    memory = [f"{say_size(largest.memory)} of memory (`RealMemory`)"] if largest.memory else []
    has = f"; the largest, {largest.name}, offers {say_list([*cpus, *memory])}" if cpus or memory else ""
    unset = " That is the default when `slurm.conf` does not give a node's memory." if largest.memory == 2**20 else ""
    return f"The input shows {say_count(len(snapshot.all(Node)), 'node')}{has}.{unset}"


def _limit(message: str) -> Refusal | None:
    """Slurm prints the limit's code on a line of its own."""
    if not (limit := limit_of(message)):
        return None
    meaning = limit_meaning(limit)
    says = meaning.says.format(qos="its QOS", account="its account").removesuffix(", so it cannot start as it is")
    because = says.partition("because ")[2] or f"it {says}"
    remedy = (
        "Wait until some jobs have ended, or submit fewer at once." if meaning.cause == "limit" else "Ask for less."
    )
    if limit.scope == "minimum":
        remedy = "Ask for at least the minimum, which is often one GPU, or use another partition."
    return Refusal(message, meaning.cause, because, f"{remedy} This shows the limit.", _SHOW_LIMITS, meaning.action)
