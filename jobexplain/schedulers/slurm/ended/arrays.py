"""An array as a whole: its tasks by state, and its failures by cause and by node."""

import itertools
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from jobexplain.model.findings import Cause, Figures, Finding, Fix
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.slurm.ended.ending import ending_of
from jobexplain.schedulers.slurm.ended.failed import say_status
from jobexplain.schedulers.slurm.ended.interrupted import canceller
from jobexplain.schedulers.slurm.ids import array_tasks, base_id
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.telling import tail_of
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_count, say_list

_FEWEST_ON_A_BAD_NODE = 3
_WORDS: dict[Cause, str] = {
    "out_of_memory": "ran out of memory",
    "timeout": "reached the time limit",
    "node_failure": "lost a node",
    "preempted": "got preempted",
    "cancelled": "got cancelled",
    "dependency_failed": "depended on a job that failed",
    "launch_failed": "could not be launched",
}

_Groups = dict[tuple[Cause, str], list[SlurmJob]]


@rule("slurm.array", "The array as a whole")
def array(snapshot: Snapshot) -> Iterator[Finding]:
    """An array's tasks are counted by state, and those that failed are grouped by cause and by node.

    If the failures gather on one node while tasks succeed elsewhere, the node is at fault rather than the job, and an
    administrator should look at it.

    Mend the cause, then run only the failed tasks again with the `--array` that is given. On the command line it
    overrides the one in the script.
    """
    arrays = defaultdict(list)
    for job in snapshot.subjects(SlurmJob):
        if job.id and "_" in job.id:
            arrays[base_id(job.id)].append(job)
    for array_id, tasks in arrays.items():
        if len(tasks) > 1:
            yield _summary(snapshot, array_id, tasks)


def _summary(snapshot: Snapshot, array_id: str, tasks: Sequence[SlurmJob]) -> Finding:
    states = Counter[str]()
    groups: _Groups = defaultdict(list)
    for task in tasks:
        states[(task.state or "unknown").lower().replace("_", " ")] += _count([task])
        if ending := ending_of(snapshot, task):
            words = _WORDS.get(ending.cause) or f"failed{say_status(task).partition(',')[0]}"
            if ending.cause == "cancelled" and (name := canceller(snapshot, task)[0]):
                words += f" by {name}"
            groups[ending.cause, words].append(task)
    counts = say_list((f"{count:,} {state}" for state, count in states.most_common()), most=12)
    if groups:
        return _failures(snapshot, array_id, tasks, groups, f"Of its {states.total():,} tasks: {counts}.")
    settled = all(task.state in ("COMPLETED", "RUNNING") for task in tasks)
    return Finding(
        cause="healthy" if settled else "unknown",
        scheduler="slurm",
        job=array_id,
        whole=True,
        severity="note",
        confidence="likely" if states.keys() == {"completed"} else "possible",
        action="none",
        title=f"Array {array_id} has {say_count(states.total(), 'task')} here, and none has failed: {counts}.",
        evidence=snapshot.cite(*(task.line for task in tasks[:6])),
    )


def _failures(snapshot: Snapshot, array_id: str, tasks: Sequence[SlurmJob], groups: _Groups, counts: str) -> Finding:
    ranked = sorted(groups.items(), key=lambda group: (group[0][0] == "cancelled", -_count(group[1])))
    failed = [task for _, members in ranked for task in members]
    (cause, _), commonest = ranked[0]
    causes = say_list((f"{_count(members):,} {words}" for (_, words), members in ranked), most=2)
    share = f"{_count(failed):,} of the {_count(tasks):,} tasks of array {array_id} did not finish"
    node = _bad_node([task for task in failed if task.state != "CANCELLED"], tasks)
    script = shlex.quote(next((task.command for task in failed if task.command), "SCRIPT"))
    rerun = f"sbatch --array={_indexes(failed)}{f' --exclude={shlex.quote(node)}' if node else ''} {script}"
    fixes = [Fix("user", "Run only these tasks again, once the cause is mended.", rerun)]
    if node:
        drain = f"scontrol update NodeName={shlex.quote(node)} State=DRAIN Reason={shlex.quote('fails jobs')}"
        fixes.append(Fix("admin", f"Take {node} out of service and examine it. Its running jobs go on.", drain))
    elif cause == "exit_code":
        fixes.append(Fix("user", "Read the output of one failed task first.", tail_of(commonest[0])))
    gathered = f", and they gather on node {node} while tasks succeed elsewhere, so that node is probably broken"
    return Finding(
        cause="node_failure" if node else cause,
        scheduler="slurm",
        job=array_id,
        whole=True,
        severity="blocker",
        confidence="likely",
        action="admin" if node else "user",
        title=f"{share}{gathered}." if node else f"{share}: {causes}.",
        detail=" ".join([counts, *(f"{_say_tasks(of)} {words}{_where(of)}." for (_, words), of in ranked[:10])]),
        evidence=snapshot.cite(
            *(members[0].at("state") for _, members in ranked), *(t.at("state") for t in failed[:6])
        ),
        fixes=tuple(fixes),
        figures=Figures(
            ("Outcome", "Count", "Tasks", "Nodes"),
            tuple((words, f"{_count(of):,}", _indexes(of), fold(_hosts(of))) for (_, words), of in ranked),
        ),
        hosts=(node,) if node else tuple(dict.fromkeys(_hosts(failed))),
        root=f"node {node}" if node else f"array {array_id}",
    )


def _bad_node(failed: Sequence[SlurmJob], tasks: Sequence[SlurmJob]) -> str | None:
    """Nearly all failures are there, nearly nothing succeeds there, and tasks do succeed elsewhere."""
    succeeded = [task for task in tasks if task.state == "COMPLETED" and task.hosts]
    for node, count in Counter(_hosts(failed)).most_common(1):
        there = sum(node in (task.hosts or ()) for task in succeeded)
        gathers = count >= max(_FEWEST_ON_A_BAD_NODE, 0.8 * len(failed))
        if gathers and there <= count / 10 and len(succeeded) - there >= 2:
            return node
    return None


def _hosts(tasks: Iterable[SlurmJob]) -> Iterator[str]:
    return (host for task in tasks for host in task.hosts or ())


def _where(tasks: Sequence[SlurmJob]) -> str:
    return f" on {nodes}" if (nodes := fold(_hosts(tasks))) else ""


def _count(tasks: Iterable[SlurmJob]) -> int:
    return sum(sum(map(len, array_tasks(task.id or ""))) or 1 for task in tasks)


def _say_tasks(tasks: Iterable[SlurmJob]) -> str:
    return f"{'Task' if _count(tasks) == 1 else 'Tasks'} {_indexes(tasks)}"


def _indexes(tasks: Iterable[SlurmJob]) -> str:
    """`1,4-6,10-20:2`, as `--array` takes them."""
    spans = sorted((span for task in tasks for span in array_tasks(task.id or "") if span), key=lambda span: span.start)
    merged = spans[:1]
    for span in itertools.islice(spans, 1, None):
        if span.step == merged[-1].step == 1 and span.start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(span.stop, merged[-1].stop))
        else:
            merged.append(span)
    return ",".join(
        f"{span.start}" + f"-{span[-1]}" * (len(span) > 1) + f":{span.step}" * (span.step > 1) for span in merged
    )
