"""Jobs that hold their nodes: running, suspended or on their way out."""

from collections.abc import Iterator

from msgspec import structs

from jobexplain.model.findings import Finding, Fix, Step
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.meaning import Meaning
from jobexplain.schedulers.pbs.facts import PbsJob
from jobexplain.schedulers.pbs.wording.phrasebook import SHOW_JOB, TRACE, finding_of
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_count, say_duration, say_share

_SETTLED_SECONDS = 600  # a node reports usage only every few minutes
_LOOK = Step(
    "ssh {master} top -b -H -n 2 -d 5 -u $USER", "It shows what each of your threads on the job's first node does."
)

_RUNS = Meaning(
    "healthy",
    "none",
    "is running{on}, so PBS is not holding it up",
    "This output does not show its CPU use.",
    next=(SHOW_JOB,),
)
_WORKS = Meaning("healthy", "none", "is running{on} and has kept {share} of its {cpus} busy for {elapsed}", "")
_UNCLEAR = Meaning(
    "unknown",
    "user",
    "is running{on}, but PBS has counted work on only {share} of its {cpus}",
    "PBS does not count processes that were started on other nodes with ssh, and a GPU job needs little CPU.",
    next=(_LOOK,),
    confidence="possible",
)
_IDLES = Meaning(
    "job_idle",
    "user",
    "has used only {share} of its {cpus} in {elapsed}{on}",
    "It may hang, wait for input, or run on fewer cores than it asked for. It holds them until its walltime runs out.",
    (Fix("user", "If it is stuck, delete it. The work that it has not saved is lost.", "qdel {job}"),),
    (_LOOK,),
)
_SUSPENDED = Meaning(
    "preempted",
    "wait",
    "is suspended{on}, most likely to let a job of higher priority run",
    "It keeps its memory and goes on when the nodes are free again. If it was suspended by hand, it has to be resumed.",
    (Fix("admin", "Resume a job that was suspended by hand.", "qsig -s resume {job}"),),
    (TRACE,),
)
_EXITING = Meaning(
    "stuck_completing",
    "wait",
    "has stopped running, but PBS has not finished cleaning up after it{on}",
    "That takes seconds. If it stays in state `E`, its output cannot be copied back or a node does not answer.",
    next=(SHOW_JOB, TRACE),
    confidence="possible",
)


@rule("pbs.running", "PBS job holds its nodes")
def running(snapshot: Snapshot) -> Iterator[Finding]:
    """The job has started. Its CPU time against its walltime shows whether it does any work.

    A job that uses a small part of its CPUs costs its whole allocation all the same. PBS counts only the processes
    that it knows, so a low figure is held against a job only when it runs on one node and has no GPU.

    Look at the job's processes on its node. Delete a job that hangs, and ask for fewer CPUs if it cannot use them.
    """
    for job in snapshot.subjects(PbsJob):
        meaning = {"suspended": _SUSPENDED, "ending": _EXITING}.get(job.phase or "")
        words = {"on": f" on {fold(job.hosts)}" if job.hosts else "", "master": job.master_host or "NODE"}
        if job.phase == "running":
            yield _by_usage(snapshot, job, words)
        elif meaning:
            yield finding_of(meaning, job, snapshot.cite(job.at("state")), **words)


def _by_usage(snapshot: Snapshot, job: PbsJob, words: dict[str, str]) -> Finding:
    if job.cpu_seconds is None or not job.cpus or not job.elapsed or job.elapsed < _SETTLED_SECONDS:
        return finding_of(_RUNS, job, snapshot.cite(job.at("state")), **words)
    share = job.cpu_seconds / job.elapsed / job.cpus
    nodes = len(job.hosts) if job.hosts else job.node_count
    all_counted = nodes == 1 and not job.gpus and not (job.chunk and job.chunk.gpus)
    meaning = _WORKS if share >= snapshot.thresholds.low_cpu_share else _IDLES if all_counted else _UNCLEAR
    figures = {"share": say_share(share), "cpus": say_count(job.cpus, "CPU"), "elapsed": say_duration(job.elapsed)}
    finding = finding_of(
        meaning, job, snapshot.cite(*map(job.at, ("cpu_seconds", "elapsed", "cpus"))), **words, **figures
    )
    if meaning is not _IDLES:
        return finding
    return structs.replace(finding, severity="warning", wasted_core_hours=(1 - share) * job.cpus * job.elapsed / 3600)
