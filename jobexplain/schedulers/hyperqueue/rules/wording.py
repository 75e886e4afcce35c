"""The phrases, commands and evidence that HyperQueue's rules share."""

import functools
import itertools
import shlex
from collections.abc import Iterable

from jobexplain.model.capture import Line
from jobexplain.model.findings import Confidence, Evidence, Finding, Fix, Step
from jobexplain.model.snapshot import Snapshot
from jobexplain.schedulers.fit import Check, PlaceFit
from jobexplain.schedulers.hyperqueue.facts import ALL, NAME, Inventory, Listed, Server, Variant
from jobexplain.schedulers.hyperqueue.fit import DETECTED, NODES, TIME
from jobexplain.schedulers.hyperqueue.resources import say_variant
from jobexplain.schedulers.hyperqueue.server import can_explain, is_listed
from jobexplain.schedulers.hyperqueue.stalls import Stall
from jobexplain.schedulers.hyperqueue.tasks import counts_of, waiting_tasks
from jobexplain.text.phrases import say_count, say_job, say_list, say_number

_MARGIN_MINUTES = 10

finding = functools.partial(Finding, scheduler=NAME)


def hq(snapshot: Snapshot, *words: object) -> str:
    """A command for the server that the input speaks of."""
    server = snapshot.get(Server, NAME)
    folder = server.folder if server and server.folder and server.folder.startswith("/") else None
    return shlex.join(["hq", *(["--server-dir", folder] if folder else []), *map(str, words)])


def job_steps(job_id: str | None) -> tuple[Step, ...]:
    return (
        Step(f"hq --output-mode json job info {shlex.quote(job_id or 'last')}", "Shows each request and each error."),
        Step("hq --output-mode json worker list --all", "Shows what each worker has, and for how long."),
        Step("hq --output-mode json alloc list", "Shows which workers HyperQueue can start by itself."),
        Step("hq job list", "Shows which other jobs may keep the workers busy."),
        Step("date +%FT%T%z", "Gives the time, from which the workers' remaining life follows."),
    )


def missing_steps(stall: Stall) -> tuple[Step, ...]:
    """The outputs that the input lacks."""
    snapshot = stall.snapshot
    info, workers, queues, jobs, _ = job_steps(stall.job.id)
    lacking = [info] if stall.demand.variants[0].time is None or not stall.progress.waits else []
    lists: tuple[tuple[Listed, Step], ...] = (("workers", workers), ("queues", queues), ("jobs", jobs))
    return (*lacking, *(step for kind, step in lists if not is_listed(snapshot, kind)))


def explain_steps(stall: Stall) -> tuple[Step, ...]:
    snapshot, tasks = stall.snapshot, waiting_tasks(stall.snapshot, stall.job)
    if not can_explain(snapshot) or any(task.explained for task in tasks):
        return ()
    command = hq(
        snapshot, "--output-mode", "json", "task", "explain", stall.job.id or "last", *[t.id for t in tasks[:1]] or [0]
    )
    return (Step(command, "From HyperQueue 0.23 on, holds a task against each worker and counts its dependencies."),)


def say_tasks(stall: Stall, verb: str, plural: str) -> str:
    """`Job 7 waits`, or `3 tasks of job 7 wait` when those are not all of it."""
    job, count = stall.job, stall.demand.count
    counts = counts_of(stall.snapshot, job)
    if count == sum(counts.values()) or (count is None and not stall.progress.runs and stall.demand.sure):
        return f"{say_job(job.id)} {verb}"
    tasks = "Some tasks" if count is None else say_count(count, "task")
    return f"{tasks} of {say_job(job.id).lower()} {verb if count == 1 else plural}"


def say_request(stall: Stall) -> str:
    return say_list(map(say_variant, stall.demand.variants), last="or")


def say_obstacle(place: PlaceFit) -> str:
    """`worker 3 on n12 has only 8 CPUs`."""
    return f"{place.place} has {say_list(_say_lack(check) for check in place.obstacles if check.outcome == 'never')}"


def _say_lack(check: Check) -> str:
    if check.requirement == TIME:
        return check.has if check.has.startswith("a") else f"only {check.has}"
    if check.requirement == NODES:
        return f"only {say_count(int(check.has), 'worker') if check.has.isdecimal() else check.has}"
    name = {"cpus": "CPU" if check.has == "1" else "CPUs", "mem": "of memory"}.get(check.requirement)
    if check.has in ("0", "0 B"):
        return f"no `{check.requirement}`"
    return f"only {check.has} {name or f'of `{check.requirement}`'}"


def evidence(stall: Stall, *lines: Line | None) -> tuple[Evidence, ...]:
    request = stall.demand.request
    asked = (request.line, request.time_line if request.variants[0].time else None) if request else ()
    return stall.snapshot.cite(stall.job.at("state"), *asked, *lines)


def obstacle_lines(places: Iterable[PlaceFit]) -> list[Line | None]:
    return [check.line for place in itertools.islice(places, 3) for check in place.obstacles]


def list_line(snapshot: Snapshot, kind: Listed) -> Line | None:
    return inventory.line if (inventory := snapshot.get(Inventory, kind)) else None


def sure_if(stall: Stall, proven: bool, *lists: Listed) -> Confidence:
    """Certain only with whole lists, and a request that is known to wait."""
    whole = all(is_listed(stall.snapshot, kind) for kind in lists)
    return "certain" if proven and whole and stall.demand.sure and stall.progress.waits else "likely"


def new_queue(stall: Stall) -> Fix:
    """The command for a queue whose workers would fit, with the batch options of a queue that is there."""
    variant = stall.demand.variants[0]
    model = next((queue for queue, _ in stall.outlook.queue_places), None)
    seconds = max((variant.time or 0) + _MARGIN_MINUTES * 60, (model and model.time_limit) or 3600)
    words = ["alloc", "add", (model and model.manager) or "slurm", "--time-limit", f"{min(seconds, 1e9) // 60:.0f}m"]
    words += _worker_options(stall.snapshot, variant)
    words += ["--", *model.batch_arguments] if model and model.batch_arguments else []
    text = (
        "Add an allocation queue whose workers fit. The batch options after `--` must name a partition that allows "
        "this time and whose nodes really have these resources. Its allocations count against your budget."
    )
    return Fix("user", text, hq(stall.snapshot, *words))


def _worker_options(snapshot: Snapshot, variant: Variant) -> list[str]:
    if variant.nodes:
        renamed = can_explain(snapshot)  # in the same release
        return ["--max-workers-per-alloc" if renamed else "--workers-per-alloc", str(variant.nodes)]
    own = ((name, 1 if amount == ALL else amount) for name, amount in variant.amounts if name not in DETECTED)
    return [
        word for name, amount in own for word in ("--resource", f"{name}=sum({say_number(amount).replace(',', '')})")
    ]
