"""Jobs in the `--json` output of squeue, scontrol and sacct, and in slurmrestd's answers."""

from collections.abc import Iterator

from jobexplain.schedulers.json_objects import Node, outermost_objects
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.readers.values import job_state, totals
from jobexplain.schedulers.slurm.states import full_state
from jobexplain.schedulers.slurm.tres import parse_tres
from jobexplain.text.block import Block, reader
from jobexplain.text.nodesets import expand

_UNSET = 0xFFFFFFFE
_FIELDS = {
    "job_state": "state",
    "state": "state",
    "state_reason": "reason",
    "nodes": "hosts",
    "time_limit": "time_limit",
}


@reader("Slurm JSON", json=True)
def read_json_jobs(block: Block) -> Iterator[SlurmJob]:
    lines = block.unread()
    if not any('"job_id"' in line.text for line in lines):
        return
    for document in outermost_objects(lines):
        if jobs := list(filter(None, map(_job, document.children("jobs") or [document]))):
            block.take(*document.lines)
            yield from jobs


def _job(node: Node) -> SlurmJob | None:
    """The controller has `job_state`, and accounting an object `state`. A flag such as CONFIGURING comes last."""
    recorded, number = node.child("state"), node.integer("job_id")
    states = [state for word in _words(node, "job_state") or _words(recorded, "current") if (state := full_state(word))]
    if number is None or not states:
        return None
    reason = node.text("state_description") or node.text("state_reason")
    fields = job_state(states[-1], reason, None, None)
    fields["from_controller"] = "job_state" in node or None
    status, minutes = node.child("exit_code"), _number(node, "time_limit") or _number(node.child("time"), "limit")
    ended = fields["phase"] == "ended"
    return SlurmJob(
        line=node.line("job_id"),
        field_lines={field: node.line(key) for key, field in _FIELDS.items() if key in node},
        id=_printed_id(node) or str(number),
        raw_id=str(number),
        name=node.text("name"),
        owner=node.text("user_name") or node.text("user") or None,
        account=node.text("account") or None,
        qos=node.text("qos") or None,
        queue=node.text("partition") or None,
        priority=_number(node, "priority"),
        dependency=node.text("dependency"),
        hosts=None if fields["phase"] == "waiting" else expand(node.text("nodes")) or None,
        nodes=_number(node, "node_count"),
        cpus=_number(node, "cpus"),
        time_limit=minutes * 60 if minutes else None,
        elapsed=_number(node.child("time"), "elapsed"),
        exit_code=_number(status, "return_code") if ended else None,
        signal=_number(status.child("signal"), "id") if ended else None,
        **totals(parse_tres(node.text("tres_req_str"))),
        **fields,
    )


def _printed_id(node: Node) -> str | None:
    array, task, tasks = _number(node, "array_job_id"), _number(node, "array_task_id"), node.text("array_task_string")
    if not array or (task is None and not tasks):
        return None
    return f"{array}_[{tasks}]" if tasks else f"{array}_{task}"


def _words(node: Node, key: str) -> list[str]:
    """One word before 23.11, and a list since."""
    return node.strings(key) or list(filter(None, [node.text(key)]))


def _number(node: Node, key: str) -> int | None:
    """Bare before 23.02, and since then an object that says whether it is set."""
    boxed = node.child(key)
    number = boxed.integer("number") if boxed.values.get("set") else node.integer(key)
    return number if number is not None and number < _UNSET else None
