"""Jobs and tasks in `hq --output-mode json`."""

from collections.abc import Iterator

from jobexplain.model.fact import Fact
from jobexplain.schedulers.hyperqueue.facts import ALL, TASK_STATES, HqJob, Request, Task, Variant, Worker, state_of
from jobexplain.schedulers.hyperqueue.readers.fields import in_state
from jobexplain.schedulers.json_objects import LARGEST_NUMBER, Node, nodes_in

FRACTIONS = 10_000  # JSON gives amounts in these parts of a unit


def job_facts(summary: Node, detail: Node) -> Iterator[Fact]:
    """`summary` is an entry of `job list`, and `detail` the entry of `job info` that holds it, or itself."""
    if (number := summary.integer("id")) is None:
        return
    stats = summary.child("task_stats")
    counts = {state: count for state in TASK_STATES if (count := stats.integer(state))}
    state = state_of(counts)
    submits = detail.children("submits") if "submits" in detail else [detail.child("task-desc")]
    descriptions = [node for submit in submits for node in (submit.child("array"), *submit.children("graph"))]
    requests = tuple(request for node in descriptions if (request := _request(node)))
    yield HqJob(
        line=summary.line("id"),
        field_lines={"state": stats.line(state.lower()), "cancel_reason": summary.line("cancel_reason")},
        id=str(number),
        name=summary.text("name"),
        **in_state("OPENED" if state == "FINISHED" and summary.values.get("is_open") else state),
        counts=counts,
        requests=requests or None,
        graph=any(len(submit.items("graph")) > 1 for submit in submits) if requests else None,
        cancel_reason=summary.text("cancel_reason") or None,
        max_fails=detail.integer("max_fails"),
        submitted_utc=detail.time("started_at"),
        ended_utc=detail.time("finished_at"),
    )
    yield from task_facts(str(number), detail.children("tasks"))


def _request(description: Node) -> Request | None:
    variants = description.children("resources")
    if not variants:
        return None
    wishes = variants[0].children("resources")
    return Request(
        variants=tuple(map(_variant, variants)),
        line=wishes[0].child("request").line(_policy(wishes[0])) if wishes else variants[0].line("n_nodes"),
        time_line=variants[0].line("min_time"),
        priority=description.integer("priority", least=-LARGEST_NUMBER),
        time_limit=description.number("time_limit"),
    )


def _variant(node: Node) -> Variant:
    if nodes := node.integer("n_nodes"):
        return Variant(nodes=nodes, time=node.number("min_time"))
    wishes = node.children("resources")
    amounts = {name: _amount(wish) for wish in wishes if (name := wish.text("resource"))}
    strict = any(_policy(wish).startswith("Force") for wish in wishes)
    return Variant(amounts=tuple(sorted(amounts.items())), time=node.number("min_time"), strict=strict)


def _policy(wish: Node) -> str:
    return next(iter(wish.child("request").values), "")


def _amount(wish: Node) -> float:
    return ALL if wish.text("request") == "All" else (wish.child("request").number(_policy(wish)) or 0) / FRACTIONS


def is_task(node: Node) -> bool:
    return node.text("state") in TASK_STATES and node.integer("id") is not None


def task_facts(job: str | None, nodes: list[Node]) -> Iterator[Task]:
    for node in filter(is_task, nodes):
        workers = [worker for worker in (node.values.get("worker"), *node.items("workers")) if type(worker) is int]
        yield Task(
            line=node.line("error" if "error" in node else "state"),
            job=job,
            id=node.integer("id") or 0,
            state=node.text("state"),
            workers=tuple(workers) or None,
            started_utc=node.time("started_at"),
            ended_utc=node.time("finished_at"),
            error=node.text("error"),
            stderr=node.text("stderr"),
        )


def explanation_facts(node: Node) -> Iterator[Fact]:
    name, explanation = node.child("task_id"), node.child("explanation")
    if (job := name.integer("job_id")) is None:
        return
    workers = explanation.children("workers")
    yield HqJob(line=name.line("job_id"), id=str(job))
    yield Task(
        line=explanation.line("n_waiting_deps"),
        job=str(job),
        id=name.integer("job_task_id") or 0,
        explained=_explained_request(workers[0]) if workers else None,
        unfinished_dependencies=explanation.integer("n_waiting_deps"),
    )
    yield from (_explained_worker(worker) for worker in workers if worker.integer("worker_id") is not None)


def _items(variants: list[object], kind: str) -> list[Node]:
    return [item.child(kind) for variant in variants for item in nodes_in(variant) if kind in item]


def _explained_request(worker: Node) -> Request | None:
    variants = worker.items("variants")
    wishes, times = _items(variants, "Resources"), _items(variants, "Time")
    line = wishes[0].line("request_amount") if wishes else worker.line("variants")
    asked = tuple(_explained_variant([variant]) for variant in variants)
    return Request(variants=asked, line=line, time_line=times[0].line("min_time") if times else None) if asked else None


def _explained_variant(variant: list[object]) -> Variant:
    wishes = _items(variant, "Resources")
    amounts = {wish.text("resource") or "": (wish.number("request_amount") or 0) / FRACTIONS for wish in wishes}
    return Variant(
        amounts=tuple(sorted(amounts.items())),
        nodes=next((group.integer("n_nodes") or 0 for group in _items(variant, "WorkerGroup")), 0),
        time=next((time.child("min_time").number("secs") for time in _items(variant, "Time")), 0),
    )


def _explained_worker(worker: Node) -> Worker:
    variants = worker.items("variants")
    offers, times = _items(variants, "Resources"), _items(variants, "Time")
    remaining = times[0].child("remaining_time").number("secs") if times else None
    return Worker(
        line=worker.line("worker_id"),
        field_lines={
            "some_resources": offers[0].line("worker_amount") if offers else worker.line("worker_id"),
            "remaining": times[0].line("remaining_time") if times else worker.line("worker_id"),
        },
        id=worker.integer("worker_id"),
        connected=True,
        some_resources={o.text("resource") or "": (o.number("worker_amount") or 0) / FRACTIONS for o in offers} or None,
        remaining=ALL if times and remaining is None else remaining,
        group_size=next((group.integer("group_size") for group in _items(variants, "WorkerGroup")), None),
    )
