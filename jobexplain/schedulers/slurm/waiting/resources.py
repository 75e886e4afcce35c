"""Jobs that fit, but not until running jobs make room."""

import itertools
import math
from collections.abc import Iterator

from jobexplain.model.capture import Line
from jobexplain.model.findings import Finding, Fix, Step
from jobexplain.model.snapshot import Snapshot, derived
from jobexplain.schedulers.slurm.cluster import setting
from jobexplain.schedulers.slurm.ids import base_id, quoted_id
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.nodes import Node
from jobexplain.schedulers.slurm.placement.holders import release_of
from jobexplain.schedulers.slurm.placement.trial import Trial
from jobexplain.schedulers.slurm.waiting.case import Case, blocker
from jobexplain.schedulers.slurm.waiting.elsewhere import move_partition
from jobexplain.schedulers.slurm.waiting.wording import say_jobs, say_need, say_nodes, say_pools
from jobexplain.text.phrases import say_count, say_list, say_size

_FEW_NODES = 32
_NODE_FIELDS = {"mem": ("memory_used",), "gres": ("gres", "gres_used")}
_NODES = Step("scontrol show node", "It shows how much of each node's CPUs, memory and GPUs is in use.")


@blocker("slurm.resources-busy", "Running jobs hold what it needs")
def busy(case: Case) -> Iterator[Finding]:
    """The job fits its partition, but running jobs hold the CPUs, memory, GPUs or whole nodes that it needs.

    Idle CPUs prove nothing, since any one of these may be what is short. The report names it, the jobs that hold it,
    and when they reach their time limits. They may end sooner. A smaller request often starts earlier.
    """
    trial = case.trial
    if not trial or trial.obstacle != "resources_busy":
        return
    # On a large cluster, a job that is not next in line will not follow the jobs that run now.
    near = case.shown == "resources_busy" or sum(len(part.pool.nodes) for part in trial.open) <= _FEW_NODES
    release = release_of(case.snapshot, trial) if near else None
    short = _short(case.snapshot, trial)
    needs, lacks = shortage(case.snapshot, trial)
    if release:
        lacks += f"; it waits for {say_jobs(release.jobs)} on {say_nodes(release.nodes)}"
        lacks += f" to end, by {case.when(release.time)} at the latest" if release.time else " to end"
    nodes = release.nodes[:3] if release else [part.pool.nodes[0] for part in trial.open[:3]]
    out = tuple(part.pool for part in trial.suited if part.pool.service == "out")
    yield case.finding(
        "resources_busy",
        "wait",
        f"needs {needs}{_choice(trial, short)} in {case.where}, but {lacks}",
        [
            "If you just wait, it can start once running jobs have made room, which may be before their time limits.",
            f"Also suited, but out of service: {say_pools(case.snapshot, out)}." if out else "",
            estimate(case),
            "" if release else hidden_jobs(case.snapshot),
        ],
        lines=[
            case.job.at("tres"),
            *(line for node in nodes for line in _use_of(node, short)),
            *(job.line for job in (release.jobs[:4] if release else ())),
        ],
        fixes=[wait(case), move_partition(case)],
        confidence=case.sureness,
        root=case.where,
        steps=[] if all(node.cpus_used is not None for node in nodes) else [_NODES],
    )


@blocker("slurm.other-component", "Another part of the job is blocked")
def other_component(case: Case) -> Iterator[Finding]:
    """This part of a heterogeneous job has room, but all its parts start together, and another has none.

    Slurm shows the same reason for every part. The finding about the blocked part says what to do.
    """
    job_id = case.job.id or ""
    if "+" not in job_id or not (case.trial and case.trial.fits_now):
        return
    parts = (case.snapshot.get(SlurmJob, f"{base_id(job_id)}+{offset}") for offset in itertools.count())
    for part in filter(None, itertools.takewhile(bool, parts)):
        trial = None if part.dependency else Case(case.snapshot, part, case.explain).trial
        if trial and trial.obstacle and (found := case.explain(part)):
            says = f"has room, but starts together with its other part {part.id}, which cannot start yet"
            lead = found[0]
            yield case.finding(lead.cause, lead.action, says, [lead.title], lines=[part.line], root=lead.root)
            return


def _choice(trial: Trial, short: tuple[str, ...]) -> str:
    """What keeps the job from nodes that may well have room."""
    if trial.demand.required:
        return f" ({say_list(trial.demand.required)}, by name)"
    if trial.demand.features:
        return f" with the feature `{trial.demand.features}`"
    spare = [say_need(name, amount) for name, amount in trial.demand.gres_per_node if name not in short]
    return f" that also has {say_list(spare)} free" if spare and trial.demand.max_nodes == 1 else ""


@derived
def _short(snapshot: Snapshot, trial: Trial) -> tuple[str, ...]:
    """The fewest resources that would let the job start if they were free."""
    names = tuple(dict.fromkeys(name for part in trial.open for name in part.least))
    if "node" in names:
        return ("node",)
    choices = (choice for count in (1, 2) for choice in itertools.combinations(names, count))
    return next((choice for choice in choices if trial.now(trial.open, choice).met), names)


def _use_of(node: Node, names: tuple[str, ...]) -> Iterator[Line]:
    """The node's name, and how much of these resources it has and is using."""
    yield node.line
    for name in names:
        yield from map(node.at, _NODE_FIELDS.get(name.partition("/")[0], ("cpus_used",)))


@derived
def shortage(snapshot: Snapshot, trial: Trial) -> tuple[str, str]:
    """What the job needs of the resources that are short, and what there is."""
    demand, parts, short = trial.demand, trial.open, _short(snapshot, trial)
    tally, least = trial.now(parts), parts[0].least
    if short == ("node",):
        empty = f"only {tally.nodes} that would do {'is' if tally.nodes == 1 else 'are'}" if tally.nodes else "none is"
        whole = say_count(demand.min_nodes, "whole node") if tally.nodes < demand.min_nodes else "more whole nodes"
        return f"{whole} to itself", f"{empty} empty"
    each = say_list(say_need(name, least[name]) for name in short if name in least)
    if demand.max_nodes == 1:
        return f"{each} on one node", _most_free(trial, short)
    if tally.nodes < demand.min_nodes:
        there = "there is only 1" if tally.nodes == 1 else f"there are {tally.nodes or 'none'}"
        return f"{say_count(demand.min_nodes, 'node')} with {each} free", there
    if not (name := tally.short_of):
        return f"{each} on each node that it names", "some of them are full"
    if name != "tasks":
        return say_need(name, tally.wanted[name]), f"it can have only {tally.sums[name]} now"
    task = say_list(say_need(name, amount) for name, amount in parts[0].per_task.items() if name in short)
    return (
        f"room for {say_count(demand.tasks, 'task')}{task and f' of {task} each'}",
        f"only {tally.sums[name]} would fit now",
    )


def _most_free(trial: Trial, short: tuple[str, ...]) -> str:
    if len(short) > 1:
        return "no node that would do has all that free"
    name, others = short[0], []
    for part in trial.open:
        rooms = (shelf[0][0] for shelf in part.pool.shelves)
        others += [room[name] for room in rooms if room[name] < part.least.get(name, math.inf)]
    most = max(others, default=0)
    if most <= 0:
        return "none is free"
    return f"no node that would do has more than {say_size(most) if name in ('mem', 'disk') else f'{most:,.0f}'} free"


def estimate(case: Case) -> str:
    start = case.job.expected_start
    return f"Slurm estimates that it starts at {case.when(start)}; that may move either way." if start else ""


def hidden_jobs(snapshot: Snapshot) -> str:
    private = "jobs" in (setting(snapshot, "PrivateData") or "")
    return "This cluster hides other users' jobs (`PrivateData`), so some may be missing here." if private else ""


def wait(case: Case) -> Fix:
    return Fix(
        "wait", "Wait. This shows Slurm's latest estimate of the start.", f"squeue --start -j {quoted_id(case.job.id)}"
    )
