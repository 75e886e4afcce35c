"""Workers, allocation queues and allocations in the tables of `hq worker` and `hq alloc`."""

import re

from jobexplain.schedulers.hyperqueue.facts import Allocation, Queue, Worker
from jobexplain.schedulers.hyperqueue.readers.boxes import Entry
from jobexplain.schedulers.hyperqueue.readers.fields import parse_manager, queue_of_folder
from jobexplain.schedulers.hyperqueue.resources import parse_span, parse_summary
from jobexplain.text.dates import parse_time
from jobexplain.text.values import parse_int


def worker_of(entry: Entry) -> Worker:
    state, allocation = (entry.text("state") or "RUNNING").lower(), entry.text("manager job id")
    last_task = entry.text("last task started")
    assigned, running = _task_counts(entry.text("runtime info") or "")
    return Worker(
        line=entry.line,
        field_lines=entry.at(
            resources="resources",
            time_limit="time limit",
            idle_timeout="idle timeout",
            allocation="manager job id",
            started_utc="started",
            assigned_tasks="runtime info",
            running_tasks="runtime info",
        ),
        id=parse_int(entry.text("id", "worker", "worker id")),
        connected=state == "running",
        end_reason=None if state == "running" else state,
        host=entry.text("hostname"),
        group=entry.text("group"),
        resources=parse_summary(entry.all("resources")),
        time_limit=parse_span(entry.text("time limit")),
        idle_timeout=parse_span(entry.text("idle timeout")),
        manager=parse_manager(entry.text("manager")),
        allocation=None if allocation == "N/A" else allocation,
        started_utc=parse_time((entry.text("started") or "").strip('"')),
        last_task_utc=parse_time((last_task or "").partition("Time: ")[2].strip('"')),
        ran_tasks=True if last_task else None,  # a worker prints this table as it starts, so none proves nothing
        assigned_tasks=assigned,
        running_tasks=running,
    )


def _task_counts(runtime: str) -> tuple[int | None, int | None]:
    if counts := re.match(r"assigned tasks: (\d{1,9})(?:; running tasks: (\d{1,9}))?", runtime):
        return int(counts[1]), int(counts[2] or 0)
    return None, 1 if runtime.startswith("running multinode") else None


def queue_of(entry: Entry) -> Queue:
    return Queue(
        line=entry.line,
        id=parse_int(entry.text("id")),
        paused=entry.text("state") == "PAUSED",
        manager=parse_manager(entry.text("manager")),
        time_limit=parse_span(entry.text("timelimit")),
        workers_per_allocation=parse_int(entry.text("max workers per alloc", "workers per alloc")),
        most_workers=parse_int(entry.text("max worker count")) or None,  # 0 stands for no limit
        resources=parse_summary(entry.all("worker resources")),
        batch_arguments=tuple(filter(None, (entry.text("args") or "").split(","))),
    )


def allocation_of(entry: Entry, queue: int | None) -> Allocation:
    return Allocation(
        line=entry.line,
        id=entry.text("id") or "",
        queue=queue or queue_of_folder(entry.text("working directory")),
        state=(entry.text("state") or "").lower() or None,
        workers=parse_int(entry.text("worker count")),
        folder=entry.text("working directory"),
    )
