"""Jobs with nothing wrong, jobs that the input cannot explain, and a server that is out of reach."""

from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.hyperqueue.facts import NAME, HqJob, Server
from jobexplain.schedulers.hyperqueue.rules import wording
from jobexplain.schedulers.hyperqueue.server import connected_workers, ended_workers
from jobexplain.schedulers.hyperqueue.stalls import Stall, stalled
from jobexplain.schedulers.hyperqueue.tasks import counts_of
from jobexplain.text.phrases import say_count, say_job, say_list

_ACCEPTS_ALL = "HyperQueue accepts any request, also one that no worker can meet."
_GOOD_STATES = {"RUNNING": "is running", "FINISHED": "has finished", "OPENED": "is open and waits for more tasks"}


@rule("hyperqueue.healthy", "HyperQueue sees nothing wrong")
def healthy(snapshot: Snapshot) -> Iterator[Finding]:
    """The job's tasks run or have finished, and none is known to wait or to have failed.

    HyperQueue knows only whether a task's program ended well. Whether it uses its CPUs shows in the node's processes.
    """
    for job in snapshot.subjects(HqJob):
        counts = counts_of(snapshot, job)
        state = job.state or ("RUNNING" if "running" in counts else "FINISHED" if counts else None)
        if state in _GOOD_STATES and {"running", "finished"}.issuperset(counts):
            whole = bool(job.counts) or job.state in ("FINISHED", "OPENED")
            tasks = say_list(f"{count:,} {state}" for state, count in counts.items())
            yield wording.finding(
                cause="healthy",
                job=job.id,
                severity="note",
                confidence="certain" if whole and state != "RUNNING" else "likely" if counts else "possible",
                action="none",
                title=f"{say_job(job.id)} {_GOOD_STATES[state]}, and no task is shown to wait or to have failed.",
                detail=f"Its tasks: {tasks}." if counts else "This output does not show the state of each task.",
                evidence=snapshot.cite(job.at("state")),
                next=() if whole else wording.job_steps(job.id)[:1],
            )


@rule("hyperqueue.cause-not-shown", "The output does not show why the job waits")
def cause_not_shown(snapshot: Snapshot) -> Iterator[Finding]:
    """HyperQueue gives no reason for a waiting task. The cause follows from the request, the workers and the
    allocation queues together, and some of those are missing here, or they show nothing in the way.

    Run the commands that the report lists, and add their output.
    """
    for stall in stalled(snapshot, "unknown"):
        title, detail = _say_doubt(stall)
        yield wording.finding(
            cause="unknown",
            job=stall.job.id,
            severity="note",
            confidence="possible",
            action="user",
            title=title,
            detail=detail,
            evidence=wording.evidence(stall),
            next=(*(wording.missing_steps(stall) or wording.job_steps(stall.job.id)), *wording.explain_steps(stall)),
        )


def _say_doubt(stall: Stall) -> tuple[str, str]:
    if not stall.progress.waits:
        return f"{say_job(stall.job.id)} was submitted, and this output does not show what became of it.", _ACCEPTS_ALL
    waits = wording.say_tasks(stall, "waits", "wait")
    if stall.outlook.on_workers == "fits":
        return (
            f"{waits}, although {stall.outlook.best_places[0].place} has room for {wording.say_request(stall)}.",
            "HyperQueue starts such a task within moments, so the outputs may be from different times. Look again.",
        )
    return (
        f"{waits}, and this output does not show why.",
        "That takes the request, the workers and the queues together.",
    )


@rule("hyperqueue.workers-lost", "Workers lost their connection")
def workers_lost(snapshot: Snapshot) -> Iterator[Finding]:
    """Workers did not stop in an orderly way: their connection broke, or their heartbeats ceased.

    That happens when the batch job is killed, preempted or out of memory, when the node fails, and when the network
    to the server breaks. Their tasks start again elsewhere, from the beginning, up to the job's `--crash-limit`.

    The batch system's record of the worker's job says which it was.
    """
    lost = [worker for worker in ended_workers(snapshot) if (worker.end_reason or "").endswith(" lost")]
    if lost and not snapshot.live:
        alone = not snapshot.all(HqJob) and not connected_workers(snapshot)
        yield wording.finding(
            cause="node_failure",
            severity="warning" if alone else "note",
            confidence="possible",
            action="user",
            title=f"The HyperQueue server lost {say_count(len(lost), 'worker')}, lately {lost[-1].label} "
            f"({lost[-1].end_reason}).",
            detail="Its batch job may have been killed, or the node or the network may have failed.",
            evidence=snapshot.cite(*(worker.line for worker in lost[-4:])),
            next=wording.job_steps(None)[1:2],
            hosts=tuple(dict.fromkeys(worker.host for worker in lost if worker.host)),
        )


@rule("hyperqueue.server-unreachable", "The server cannot be reached")
def server_unreachable(snapshot: Snapshot) -> Iterator[Finding]:
    """A client or a worker found no server, could not connect to it, or is of another version than the server.

    The server may have ended with your login session. Workers need to read the server's folder, and to reach the host
    name that is recorded there. The server, its workers and the client must all be of one version.

    Start the server in `tmux` or with `nohup`, and give `--host` a name that the nodes can reach.
    """
    server = snapshot.get(Server, NAME)
    if server and server.refusal:
        answered = any(job.state for job in snapshot.all(HqJob))
        mismatch = "version" in server.refusal
        start = Fix(
            "user",
            "If no server runs, start one, in `tmux` or with `nohup`. Without a journal, the old one's jobs are gone. "
            "If one runs and the nodes cannot reach it, start it with a `--host` that they can.",
            wording.hq(snapshot, "server", "start"),
        )
        yield wording.finding(
            cause="launch_failed",
            severity="note" if answered else "blocker",
            confidence="likely",
            action="user",
            title="This `hq` is of another version than the HyperQueue server, so it refuses to connect."
            if mismatch
            else "`hq` cannot reach a HyperQueue server: none is running, or this host cannot connect to it.",
            detail=f"It says: `{server.refusal}`.",
            evidence=snapshot.cite(server.at("refusal")),
            fixes=(
                Fix("user", "Use the same `hq` program for the server, the workers and the client.")
                if mismatch
                else start,
            ),
            root="HyperQueue server",
        )
