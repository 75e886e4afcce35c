"""Infers parents where a listing gives none, as in `ps aux`. Where two would fit, it names neither."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from jobexplain.processes.node import Node
from jobexplain.processes.programs import has_terminal, program_of
from jobexplain.processes.roles import EXTERN_SLEEP, MPI_LAUNCHERS, NODE_LAUNCHERS

_SESSION = re.compile(r"sshd(?:-session)?: (?P<user>[^\s@]++)(?:@(?P<tty>\S++)| \[priv\])")
_MOST_ARGUMENTS = 40
_NEAREST_RANK = 200  # a step daemon starts its tasks at once, so their PIDs follow its own closely

_Job = tuple[str | None, str | None]


@dataclass
class _Seen:
    """The possible parents so far, going through the processes in the order of their PIDs."""

    by_name: dict[tuple[object, ...], Node] = field(default_factory=dict)
    jobs: dict[str | None, dict[_Job, Node]] = field(default_factory=lambda: defaultdict(dict))  # by owner
    by_start: dict[tuple[str | None, str | None], set[_Job]] = field(default_factory=lambda: defaultdict(set))
    launchers: dict[tuple[str | None, str], Node] = field(default_factory=dict)  # by user and program started
    step: Node | None = None  # the latest step daemon that runs tasks
    step_owner: str | None = None


def infer_parents(nodes: list[Node]) -> None:
    """Needs each node's own role and job. A parent starts before its child, so it has the lower PID."""
    if all(node.ppid is not None or node.process.drawn_depth is not None for node in nodes):
        return
    seen = _Seen()
    for node in sorted((node for node in nodes if node.process.pid), key=lambda node: node.process.pid or 0):
        if node.role == "system" and node.process.command and "sge_execd" not in node.process.command:
            continue
        if node.ppid is None and node.process.drawn_depth is None and (parent := _parent_of(node, seen)):
            node.parent, node.ppid, node.ppid_inferred = parent, parent.process.pid, True
        if node.role in ("launcher", "viewer", "system") or node.job or node.process.pid == 2:
            _note(node, seen)


def _parent_of(node: Node, seen: _Seen) -> Node | None:
    process, known = node.process, seen.by_name.get
    command = process.command or ""
    if node.role == "kernel":
        return known(("kthreadd",))
    if command == EXTERN_SLEEP:
        return known(("extern",))
    if node.role != "work" and (session := _SESSION.match(command)):
        return known(("sshd", session["user"])) if session["tty"] else None
    if node.job:
        return known(("sge_execd",) if "sge_shepherd" in command else ("starter", node.scheduler, node.job))
    if node.role == "work" and seen.launchers and (launcher := seen.launchers.get((process.user, program_of(process)))):
        return launcher
    if node.role == "work" and seen.launchers and (launcher := _just_before(node, seen)):
        return launcher
    if has_terminal(process):
        return known(("terminal", process.tty))
    return _in_job(node, seen) if node.role != "viewer" and (seen.jobs or seen.step) else None


def _just_before(node: Node, seen: _Seen) -> Node | None:
    """A launcher that does not name its program, as in top, is known by the PID."""
    launcher = seen.launchers.get((node.process.user, ""))
    return launcher if launcher and (node.process.pid or 0) - (launcher.process.pid or 0) <= _NEAREST_RANK else None


def _in_job(node: Node, seen: _Seen) -> Node | None:
    process, step = node.process, seen.step
    if process.user in ("root", "0") and process.user not in seen.jobs:
        return None
    if step and (process.pid or 0) - (step.process.pid or 0) <= _NEAREST_RANK:
        seen.step_owner = seen.step_owner or process.user
        if process.user == seen.step_owner and program_of(process) != "srun":
            return step
    jobs = seen.jobs.get(process.user, {})
    fitting = jobs.keys() if len(jobs) == 1 else seen.by_start.get((process.user, process.start), set())
    return jobs[next(iter(fitting))] if len(fitting) == 1 else None


def _note(node: Node, seen: _Seen) -> None:
    process, program = node.process, program_of(node.process)
    command = process.command or ""
    if program in ("kthreadd", "sge_execd"):
        seen.by_name[program,] = node
    elif node.job:
        _note_job(node, command, seen)
    elif session := _SESSION.match(command):
        seen.by_name[("terminal", session["tty"]) if session["tty"] else ("sshd", session["user"])] = node
    elif command.startswith("-") and has_terminal(process):
        seen.by_name["terminal", process.tty] = node
    elif program in NODE_LAUNCHERS or (program in MPI_LAUNCHERS and " " not in command):
        seen.launchers[process.user, ""] = node
    elif program in MPI_LAUNCHERS:
        for word in command.split(maxsplit=_MOST_ARGUMENTS)[1:_MOST_ARGUMENTS]:
            seen.launchers[process.user, word.rpartition("/")[2]] = node


def _note_job(node: Node, command: str, seen: _Seen) -> None:
    process, job = node.process, (node.scheduler, node.job)
    if command.endswith(".extern]"):
        seen.by_name["extern",] = node
    elif command.endswith(".batch]") or "sge_shepherd" in command:
        seen.by_name["starter", *job] = node
        seen.step = None
    elif command.startswith("slurmstepd"):
        seen.step, seen.step_owner = node, None
    elif job not in seen.jobs[process.user]:
        seen.jobs[process.user][job] = node
        seen.by_start[process.user, process.start].add(job)
