"""Workers, allocation queues and allocations in `hq --output-mode json`."""

import math

from jobexplain.schedulers.hyperqueue.facts import Allocation, Amounts, Queue, Worker
from jobexplain.schedulers.hyperqueue.readers.command_lines import declared_resources
from jobexplain.schedulers.hyperqueue.readers.fields import parse_manager, queue_of_folder
from jobexplain.schedulers.hyperqueue.readers.invocation import parse_words
from jobexplain.schedulers.hyperqueue.readers.json_jobs import FRACTIONS
from jobexplain.schedulers.hyperqueue.resources import parse_span
from jobexplain.schedulers.json_objects import Node


def worker_of(node: Node) -> Worker:
    settings, allocation, runtime = node.child("configuration"), node.child("allocation"), node.child("runtime_info")
    tasks, last_task = runtime.child("SingleNodeTasks"), node.child("last_task_started")
    return Worker(
        line=settings.line("hostname"),
        field_lines={
            "resources": next(iter(settings.child("resources").children("resources")), settings).line("name"),
            "time_limit": settings.line("time_limit"),
            "idle_timeout": settings.line("idle_timeout"),
            "least_use": settings.line("min_utilization"),
            "allocation": allocation.line("id"),
            "started_utc": node.line("started"),
            "assigned_tasks": tasks.line("assigned_tasks"),
            "running_tasks": tasks.line("running_tasks"),
        },
        id=node.integer("id"),
        connected=node.values.get("ended") is None,
        host=settings.text("hostname"),
        group=settings.text("group"),
        resources=_resources(settings.child("resources")),
        time_limit=_limit(settings, "time_limit"),
        idle_timeout=_limit(settings, "idle_timeout"),
        least_use=settings.number("min_utilization"),
        manager=parse_manager(allocation.text("manager")),
        allocation=allocation.text("id"),
        started_utc=node.time("started"),
        ended_utc=node.child("ended").time("at"),
        last_task_utc=last_task.time("time"),
        ran_tasks=bool(last_task.values) if "last_task_started" in node else None,
        assigned_tasks=tasks.integer("assigned_tasks"),
        running_tasks=1 if "MultiNodeTask" in runtime else tasks.integer("running_tasks"),
    )


def _limit(settings: Node, key: str) -> float | None:
    return math.inf if key in settings and settings.values[key] is None else settings.number(key)


def _resources(descriptor: Node) -> Amounts | None:
    """None unless every kind is known, since a resource that is left out counts as absent."""
    amounts = {}
    for resource in descriptor.children("resources"):
        if (amount := _capacity(resource)) is None:
            return None
        amounts[resource.text("name") or ""] = amount
    return amounts or None


def _capacity(resource: Node) -> float | None:
    match resource.text("kind"):
        case "range":
            return (resource.number("end") or 0) - (resource.number("start") or 0) + 1
        case "list":
            return len(resource.items("values"))
        case "groups":
            return sum(len(group) for group in resource.items("groups") if isinstance(group, list))
        case "sum":
            return (resource.number("size") or 0) / FRACTIONS
    return None


def queue_of(node: Node) -> Queue:
    options = parse_words(node.strings("worker_args"))
    return Queue(
        line=node.line("id"),
        field_lines={
            "paused": node.line("state"),
            "time_limit": node.line("timelimit"),
            "resources": node.line("known_worker_resources"),
            "some_resources": node.line("worker_args"),
            "most_workers": node.line("max_worker_count"),
        },
        id=node.integer("id"),
        paused=node.text("state") == "Paused",
        manager=parse_manager(node.text("manager")),
        time_limit=parse_span(options.option("--time-limit")) or node.number("timelimit"),
        workers_per_allocation=node.integer("max_workers_per_alloc") or node.integer("workers_per_alloc"),
        most_workers=node.integer("max_worker_count"),
        resources=_resources(node.child("known_worker_resources")),
        some_resources=declared_resources(options) if "worker_args" in node else None,
        group=options.option("--group"),
        batch_arguments=tuple(node.strings("additional_args")),
    )


def allocation_of(node: Node, queue: int | None) -> Allocation:
    return Allocation(
        line=node.line("id"),
        field_lines={"state": node.line("status")},
        id=node.text("id") or "",
        queue=queue or queue_of_folder(node.text("workdir")),
        state=node.text("status"),
        workers=node.integer("target_worker_count"),
        folder=node.text("workdir"),
    )
