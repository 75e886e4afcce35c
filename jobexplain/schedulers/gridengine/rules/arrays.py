"""An array's tasks, counted."""

from collections import defaultdict
from collections.abc import Iterator

from jobexplain.model.findings import Figures, Finding, Fix
from jobexplain.model.rule import rule
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.gridengine.jobs import GridJob
from jobexplain.schedulers.gridengine.names import count_tasks, fold_tasks
from jobexplain.schedulers.gridengine.rules.endings import ending_of
from jobexplain.schedulers.gridengine.rules.subjects import families, finding, merged
from jobexplain.text.nodesets import fold
from jobexplain.text.phrases import say_count, say_list

_OUTCOMES = {
    "healthy": "finished",
    "unknown": "ended",
    "launch_failed": "not started",
    "timeout": "out of time",
    "out_of_memory": "out of memory",
    "cancelled": "deleted",
    "node_failure": "lost with the host",
    "preempted": "rescheduled",
}
_FEWEST_ON_A_BAD_HOST = 3


@rule("gridengine.array", "An array's tasks")
def array(snapshot: Snapshot) -> Iterator[Finding]:
    """Counts an array's tasks by state and by how they ended, and says how to run only the failed ones again.

    `qsub -t` takes one range, so scattered tasks need one submission for each run of them. When all failures are on
    one host, where no task succeeded while others did elsewhere, the host is the likely cause.
    """
    for parts in families(snapshot):
        if len(parts) < 2 or parts[0].id != parts[0].number:
            continue
        groups: dict[str, list[GridJob]] = defaultdict(list)
        for part in parts:
            groups[_outcome(snapshot, part)].append(part)
        counts = {outcome: sum(count_tasks(task.tasks) for task in tasks) for outcome, tasks in groups.items()}
        rows = tuple(
            (outcome, f"{counts[outcome]:,}", fold_tasks([one.tasks])[:200], fold(one.hosts or ())[:200])
            for outcome, one in zip(groups, map(merged, groups.values()), strict=True)
        )
        failed = [part for part in parts if part.failed]
        yield finding(
            snapshot,
            parts[0],
            [tasks[0].at("state") for tasks in groups.values()],
            cause="exit_code" if failed else "preparing",
            severity="note",
            confidence="certain",
            action="user" if failed else "none",
            title=f"Array {parts[0].number} shows {say_count(sum(counts.values()), 'task')}: "
            f"{say_list((f'{count:,} {outcome}' for outcome, count in counts.items()), most=8)}.",
            figures=Figures(("State", "Count", "Tasks", "Hosts"), rows),
            fixes=tuple(_reruns(failed)),
        )
        yield from _bad_host(snapshot, failed, groups.get("finished", []))


def _outcome(snapshot: Snapshot, task: GridJob) -> str:
    if ending := ending_of(snapshot, task):
        return _OUTCOMES.get(ending.cause) or f"failed with status {task.exit_code}"
    state = task.state or ""
    return "in error" if "E" in state else "held" if "hq" in state else task.phase or "unknown"


def _reruns(failed: list[GridJob]) -> Iterator[Fix]:
    ranges = fold_tasks(task.tasks for task in failed).split(",") if failed else []
    text = "Once the cause is mended, run only the failed tasks again. Put your script and options in place of SCRIPT."
    if len(ranges) == 1:
        yield Fix("user", text, f"qsub -t {ranges[0]} SCRIPT")
    elif ranges:
        yield Fix("user", text, f'for tasks in {" ".join(ranges)}; do qsub -t "$tasks" SCRIPT; done')


def _bad_host(snapshot: Snapshot, failed: list[GridJob], finished: list[GridJob]) -> Iterator[Finding]:
    hosts = {task.master_host for task in failed}
    elsewhere = {task.master_host for task in finished}
    if len(failed) < _FEWEST_ON_A_BAD_HOST or len(hosts) > 1 or len(finished) < len(failed) or hosts & elsewhere:
        return
    if host := hosts.pop():
        yield finding(
            snapshot,
            failed[0],
            [task.at("master_host") for task in failed[:4]],
            cause="node_failure",
            severity="warning",
            confidence="possible",
            action="admin",
            title=f"All {len(failed):,} failed tasks of array {failed[0].number} ran on {host}, where none succeeded.",
            detail=f"{say_count(len(finished), 'task')} finished on other hosts, so the host may be at fault.",
            fixes=(Fix("user", "Keep the next run off that host.", f"#$ -l hostname=!{host}"),),
            hosts=(host,),
            root=f"host {host}",
        )
