"""The text tables of `hq`. Each is known by its column or row names."""

from collections.abc import Iterator

from jobexplain.model.fact import Fact
from jobexplain.schedulers.hyperqueue.facts import HqJob, Inventory, Listed, Server
from jobexplain.schedulers.hyperqueue.readers.boxes import Box, Entry, boxes_in
from jobexplain.schedulers.hyperqueue.readers.fields import JOB_STATES, parse_version
from jobexplain.schedulers.hyperqueue.readers.invocation import Invocation, is_whole, parse_invocation
from jobexplain.schedulers.hyperqueue.readers.job_tables import job_of, task_facts
from jobexplain.schedulers.hyperqueue.readers.worker_tables import allocation_of, queue_of, worker_of
from jobexplain.text.block import Block, reader
from jobexplain.text.values import parse_int

_JOB_COLUMNS = ["id", "name", "state", "tasks"]


@reader("hq table", "hq")
def read_tables(block: Block) -> Iterator[Fact]:
    call = parse_invocation(block.command)
    job = call.subject("task list", "task info", "job tasks", "job wait", "job info")
    described = False  # tasks follow the record of their job
    for box in boxes_in(block):
        if len(box.header) == 2:
            facts = list(_record_facts(box.record(), job, described))
            if facts and isinstance(facts[0], HqJob) and "task id" not in box.record():
                job, described = facts[0].id, True
        elif "task id" in box.header and "worker" in box.header:
            facts = list(task_facts(box.entries(), job, described))
        else:
            facts = list(_list_facts(box, call, is_whole(block, call) and box.closed))
        if facts:
            block.take(*box.lines)
        yield from facts


def _record_facts(record: Entry, job: str | None, described: bool) -> Iterator[Fact]:
    if "task id" in record and "state" in record:
        yield from task_facts([record], job, described)
    elif "state" in record and "tasks" in record:
        yield job_of(record)
    elif "hostname" in record and ("heartbeat" in record or "resources" in record):
        yield worker_of(record)
    elif "version" in record and ("server directory" in record or "server uid" in record):
        yield Server(line=record.lines["version"], version=parse_version(record.text("version")))


def _list_facts(box: Box, call: Invocation, whole: bool) -> Iterator[Fact]:
    header = box.header
    if len(header) == len(_JOB_COLUMNS) and box.rows[0][1][2] in JOB_STATES and header[0].isdecimal():
        box, header, whole = Box([(box.rows[0][0], _JOB_COLUMNS), *box.rows]), _JOB_COLUMNS, False  # as grep leaves it
    entries = [entry for entry in box.entries() if (entry.text("id") or "").removeprefix("*")[:1].isdecimal()]
    kind: Listed
    if header[: len(_JOB_COLUMNS)] == _JOB_COLUMNS:
        kind = "jobs"
        yield from map(job_of, entries)
    elif {"id", "hostname", "resources"}.issubset(header):
        kind = "workers"
        yield from map(worker_of, entries)
    elif {"id", "backlog size"}.issubset(header):
        kind = "queues"
        yield from map(queue_of, entries)
    else:
        if {"id", "state", "working directory"}.issubset(header):
            yield from (allocation_of(entry, parse_int(call.subject("alloc info"))) for entry in entries)
        return
    if whole:
        ids = frozenset((entry.text("id") or "").removeprefix("*") for entry in entries)
        yield Inventory(line=box.rows[0][0], of=kind, ids=ids)
