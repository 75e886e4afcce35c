"""Processes that are stopped, stuck in the kernel, or dead."""

from collections.abc import Iterator

from jobexplain.model.findings import Finding, Fix
from jobexplain.processes.forest import Node
from jobexplain.processes.grouping import anything_busy
from jobexplain.processes.programs import program_of
from jobexplain.processes.roles import RANK_STARTERS, SHELLS
from jobexplain.processes.rules.advice import cancel, on_node, wait_channels
from jobexplain.processes.rules.judging import agree, finding, lines_of, say_processes, say_whose, select, workload_rule
from jobexplain.processes.workload import Site, Workload, state_of
from jobexplain.text.phrases import say_list, say_number

_REAL_WORK_SECONDS = 10
_MOSTLY_PERCENT = 40
_WAITERS = SHELLS | RANK_STARTERS


@workload_rule("processes.stopped", "Stopped processes")
def stopped(workload: Workload) -> Iterator[Finding]:
    """A process is in state T: a signal such as SIGSTOP or Ctrl-Z has paused it, or a debugger holds it.

    It does no work until it is told to go on, other ranks end up waiting for it, and the job's time limit keeps
    running. `kill -CONT` lets it go on where it was. A background process also stops when it reads from its
    terminal; start it with `</dev/null`.

    A job that the scheduler has suspended is not reported here.
    """
    by_site, nodes = select(workload, lambda site: site.in_state("Tt"))
    if not nodes or (workload.job and workload.job.phase == "suspended"):
        return
    site, here = next(iter(by_site.items()))
    traced = all(state_of(node) == "t" for node in nodes)
    yield finding(
        workload,
        "stopped",
        "likely",
        f"{say_processes(nodes)}{say_whose(workload, by_site)} {agree(len(nodes), 'is', 'are')} stopped "
        "and will do no work until told to go on.",
        severity="note" if _stand_by(workload, nodes) else "warning",
        detail=(
            "State t means that a debugger or tracer holds a process."
            if traced
            else "State T means that a signal has paused a process: Ctrl-Z, `kill -STOP`, a scheduler's suspension, "
            "or a read from the terminal in the background."
        )
        + " Waiting does not help unless whoever paused it resumes it.",
        sites=by_site,
        lines=lines_of(nodes),
        fixes=(
            Fix("user", "Leave the debugger, or let it continue.")
            if traced
            else Fix("user", "Let it go on where it was. Nothing is lost.", on_node(site, "kill -CONT {}", here)),
        ),
    )


def _stand_by(workload: Workload, nodes: list[Node]) -> bool:
    """Outside a job, what has never worked is not the subject of a paste in which another command is busy."""
    worked = any((node.process.cpu_seconds or 0) >= _REAL_WORK_SECONDS for node in nodes)
    if workload.is_job or worked or not anything_busy(workload.snapshot):
        return False
    return {node.process.command for node in nodes}.isdisjoint(node.process.command for node in workload.busy)


def _in_disk_sleep(site: Site) -> list[Node]:
    by_thread = (node for node in site.threaded if any((t.state or "")[:1] == "D" for t in node.process.threads))
    return list(dict.fromkeys([*site.in_state("D"), *by_thread]))


def _held_up_by_storage(site: Site) -> list[Node]:
    """One sample may miss state D. Work that gets little done on a node that mostly waits is held up all the same."""
    mostly_waits = site.load and (site.load.io_wait_percent or 0) >= _MOSTLY_PERCENT and not site.busy
    return _in_disk_sleep(site) or [node for node in site.programs if mostly_waits and site.uses[node].latest]


@workload_rule("processes.io-wait", "Waiting for storage")
def io_wait(workload: Workload) -> Iterator[Finding]:
    """Processes are in state D: they wait inside the kernel, nearly always for a disk or a network file system.

    Every program is in that state for a moment when it reads or writes, so one such process among busy ones is only a
    note. It is a warning when many processes wait, when the waiting ones get no work done, or when the node itself
    spends its time waiting.

    If it comes and goes, the job is limited by its I/O: use the node's local disk, and fewer and larger files. If it
    never ends, a file server or a mount hangs. Such a process cannot even be killed, and an administrator must act.
    """
    by_site, nodes = select(workload, _held_up_by_storage)
    if not nodes or (workload.job and workload.job.phase == "suspended"):  # a frozen cgroup's processes read D too
        return
    site, here = next(iter(by_site.items()))
    busy = set(workload.busy)
    starved = [node for node in nodes if node not in busy]
    lasting = [node for node in starved if node.process.state_before == "D"]
    others = busy.difference(nodes)
    load = next((site.load for site in by_site if site.waits_for_io), None)
    many = len(nodes) >= 2 and len(nodes) * 3 >= len(others)
    all_wait = starved and not others and not _stand_by(workload, nodes)
    serious = bool(load or lasting or (not workload.young and (many or all_wait)))
    channels = [f"`{node.process.wait_channel}`" for node in nodes if node.process.wait_channel]
    seen = bool(_in_disk_sleep(site))
    yield finding(
        workload,
        "io_wait",
        "likely" if seen and (many or load or lasting) else "possible",
        f"{say_processes(nodes)}{say_whose(workload, by_site)} {agree(len(nodes), 'is', 'are')} waiting for a disk "
        "or a file server instead of computing.",
        severity="warning" if serious else "note",
        detail=("State D is a wait inside the kernel that cannot be interrupted." if seen else "Little CPU is used.")
        + (f" The wait is in {say_list(channels, 3)}." if channels else "")
        + (f" The node spends {say_number(load.io_wait_percent or 0)}% of its time waiting for I/O." if load else "")
        + (
            " It was so in both samples, a second apart."
            if lasting
            else " One sample cannot tell a slow write from a hang."
        )
        + ("" if serious else " This is probably an ordinary read or write."),
        sites=by_site,
        lines=[*lines_of(nodes), load.line if load else None],
        fixes=(
            Fix(
                "user",
                "If the state comes and goes, work on the node's local disk (`$TMPDIR`) and copy the results back.",
            ),
            Fix("admin", "If it stays, check the node's mounts, its file servers and its kernel log."),
        )
        if serious
        else (),
        next=wait_channels(site, here) if serious else (),
    )


@workload_rule("processes.zombies", "Dead processes")
def zombies(workload: Workload) -> Iterator[Finding]:
    """Processes are in state Z, shown as `<defunct>`: they have ended, and their parent has not noticed.

    A zombie uses nothing and cannot be killed. It matters as a sign: when ranks have died and their launcher waits on,
    the job hangs until its time limit. Read the job's output for why they ended, and end the parent or the job.

    A few zombies among busy processes are only a note.
    """
    by_site, nodes = select(workload, lambda site: site.in_state("Z"))
    if not nodes:
        return
    site, here = next(iter(by_site.items()))
    parents = list(dict.fromkeys(node.parent for node in here if node.parent and state_of(node.parent) != "Z"))
    # In a listing, a shell or launcher that spins beside a dead child is no sign that the work goes on.
    busy = [node for node in workload.busy if site.search or program_of(node.process) not in _WAITERS]
    worked = sum((node.process.cpu_seconds or 0) >= _REAL_WORK_SECONDS for node in nodes)
    stray = not (workload.is_job or worked or workload.busy) and anything_busy(workload.snapshot)
    passing = all(node.process.state_before not in (None, "Z") for node in nodes)
    heaped = len(nodes) > max(3, 2 * len(busy))
    ranks = worked and any(program_of(parent.process) in RANK_STARTERS for parent in parents)
    serious = not (stray or passing) and (not busy or heaped or ranks or worked >= max(2, len(busy)))
    yield finding(
        workload,
        "zombies",
        "likely" if len(nodes) > 1 or here[0].process.state_before == "Z" else "possible",
        f"{say_processes(nodes)}{say_whose(workload, by_site)} {agree(len(nodes), 'has', 'have')} ended, but "
        f"{_say_parents(parents, here)} not noticed.",
        severity="warning" if serious else "note",
        detail="State Z (defunct) is what is left of a process until its parent collects the exit status. "
        + (
            "With `l` in its state, some of its threads have not ended, and it keeps its memory and any GPU."
            if any("l" in (node.process.state or "") for node in nodes)
            else "A parent that does not is usually stuck, and the run then waits until it is ended."
            if serious
            else "It uses no CPU or memory, and nothing suggests that it holds up the work."
        ),
        sites=by_site,
        lines=lines_of([*parents[:2], *nodes]),
        fixes=_end_parents(workload, site, parents) if serious else (),
    )


def _say_parents(listed: list[Node], zombies: list[Node]) -> str:
    if listed:
        return f"{say_processes(listed)} {agree(len(listed), 'has', 'have')}"
    pids = list(dict.fromkeys(str(node.ppid) for node in zombies if node.ppid))
    named = f" ({say_list(pids, 3)})" if pids else ""
    return f"the parent {agree(len(pids) or 1, f'process{named} has', f'processes{named} have')}"


def _end_parents(workload: Workload, site: Site, parents: list[Node]) -> tuple[Fix, ...]:
    text = "If the output shows that the run is over, end the parent. That clears the zombies; unsaved work is lost."
    own = [parent for parent in parents if parent.role in ("work", "launcher")]
    return cancel(workload, "If the output shows that the run is over") or (
        Fix("user", text, on_node(site, "kill {}", own)),
    )
