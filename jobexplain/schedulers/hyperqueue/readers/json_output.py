"""`hq --output-mode json`, from 0.19 on. Each object is known by its shape, so no prompt is needed."""

import re
from collections.abc import Iterator

from jobexplain.model.fact import Fact
from jobexplain.schedulers.hyperqueue.facts import HqJob, Inventory, Listed, Server
from jobexplain.schedulers.hyperqueue.readers.fields import parse_version
from jobexplain.schedulers.hyperqueue.readers.invocation import Invocation, empty_inventory, is_whole, parse_invocation
from jobexplain.schedulers.hyperqueue.readers.json_jobs import explanation_facts, is_task, job_facts, task_facts
from jobexplain.schedulers.hyperqueue.readers.json_workers import allocation_of, queue_of, worker_of
from jobexplain.schedulers.hyperqueue.readers.logs import REFUSAL
from jobexplain.schedulers.json_objects import Node, outermost_objects
from jobexplain.text.block import Block, reader
from jobexplain.text.values import parse_int

_TELLING_KEY = re.compile(
    r'"(?:task_stats|heartbeat_interval|backlog|target_worker_count|server_uid|n_waiting_deps|error)"'
    r'|"state": ?"(?:waiting|running|finished|failed|canceled|aborted)"'
)


@reader("hq JSON", "hq", json=True)
def read_json(block: Block) -> Iterator[Fact]:
    lines, call = block.unread(), parse_invocation(block.command)
    whole = is_whole(block, call)
    empty = next((line for line in lines if line.text.strip() == "[]"), None) if whole and call.verb else None
    if empty and (inventory := empty_inventory(call, empty)):
        block.take(empty)
        yield inventory
    if not any(_TELLING_KEY.search(line.text) for line in lines):
        return
    listed: list[Node] = []
    for node in outermost_objects(lines):
        if not (facts := list(_facts(node, call))):
            continue
        block.take(*node.lines)
        yield from facts
        if node.opens_list:
            listed = [node]
        elif listed:
            listed.append(node)
        if node.closes_list and listed and whole and (kind := _list_kind(listed, call)):
            ids = frozenset(str(entry.integer("id")) for entry in listed)
            yield Inventory(line=listed[0].line(), of=kind, ids=ids)
        if node.closes_list:
            listed = []


def _facts(node: Node, call: Invocation) -> Iterator[Fact]:
    if "task_stats" in node.child("info"):
        yield from job_facts(node.child("info"), node)
    elif "task_stats" in node:
        yield from job_facts(node, node)
    elif "heartbeat_interval" in node.child("configuration"):
        yield worker_of(node)
    elif "backlog" in node and "timelimit" in node:
        yield queue_of(node)
    elif "target_worker_count" in node and node.text("id"):
        yield allocation_of(node, parse_int(call.subject("alloc info")))
    elif "server_uid" in node:
        yield Server(line=node.line("version"), version=parse_version(node.text("version")))
    elif "explanation" in node:
        yield from explanation_facts(node)
    elif refusal := REFUSAL.search(node.text("error") or ""):
        yield Server(line=node.line("error"), refusal=refusal[0])
    else:
        yield from _tasks(node, call)


def _tasks(node: Node, call: Invocation) -> Iterator[Fact]:
    """`task list` maps job IDs to tasks. A task alone is so plain a shape that it needs the prompt, or its paths."""
    if is_task(node) and (call.verb or "cwd" in node):
        lists = {call.subject("task info", "task list", "job info"): [node]}
    else:
        lists = {key: node.children(key) for key in node.values if key.isdecimal()}
    for job, nodes in lists.items():
        if tasks := list(task_facts(job, nodes)):
            yield HqJob(line=tasks[0].line, id=job)
            yield from tasks


def _list_kind(entries: list[Node], call: Invocation) -> Listed | None:
    first = entries[0]
    if "configuration" in first:  # `worker info` gives the same shape for chosen workers
        chosen = call.verb == "worker info" or (not call.verb and first.child("runtime_info").values)
        return None if chosen else "workers"
    return "jobs" if "task_stats" in first else "queues" if "backlog" in first else None
