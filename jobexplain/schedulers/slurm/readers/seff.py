"""seff, whole or in fragments."""

import re
from collections.abc import Iterator

from jobexplain.model.capture import Line
from jobexplain.schedulers.mentions import mentioned_job
from jobexplain.schedulers.slurm.ids import JOB_ID
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.states import full_state, has_failed, phase_of
from jobexplain.text.block import Block, reader
from jobexplain.text.values import parse_int, parse_size, parse_spent

_MEASURES = ("CPU Utilized", "CPU Efficiency", "Job Wall-clock time", "Memory Utilized", "Memory Efficiency")
_LABELS = ("Job ID", "Array Job ID", "Cluster", "User/Group", "State", "Nodes", "Cores", "Cores per node", *_MEASURES)
_FIELD = re.compile(rf"\s*+({'|'.join(_LABELS)}): *+(\S.{{0,200}})")
_STATE = re.compile(r"([A-Z_]++)(?: \(exit code (\d{1,3})\))?")
_FIELDS = {"state": "State", "exit_code": "State", "cpu_seconds": "CPU Utilized", "max_rss": "Memory Utilized"}
_FIELDS |= {"elapsed": "Job Wall-clock time", "memory": "Memory Efficiency", "cpus": "CPU Efficiency"}

_Record = dict[str, tuple[str, Line]]


@reader("seff", "seff")
def read_seff(block: Block) -> Iterator[SlurmJob]:
    records: list[_Record] = [{}]
    for line in block.unread():
        if field := _FIELD.fullmatch(line.text):
            if field[1] in records[-1] or field[1] == "Job ID":
                records.append({})
            records[-1][field[1]] = field[2], line
    records = list(filter(_is_ours, records))
    block.take(*(line for record in records for _, line in record.values()))
    asked_for = mentioned_job(block) if len(records) == 1 else None
    yield from (_job(record, asked_for) for record in records)


def _is_ours(record: _Record) -> bool:
    return any(label in record for label in (*_MEASURES, "User/Group")) or "(exit code" in _text(record, "State")


def _text(record: _Record, label: str) -> str:
    return record[label][0] if label in record else ""


def _job(record: _Record, asked_for: str | None) -> SlurmJob:
    def after_of(label: str) -> str:
        return _text(record, label).partition(" of ")[2]

    status = _STATE.match(_text(record, "State"))
    state = full_state(status[1]) if status else None
    raw_id = _text(record, "Job ID") if re.fullmatch(JOB_ID, _text(record, "Job ID")) else None
    task = _text(record, "Array Job ID") if re.fullmatch(JOB_ID, _text(record, "Array Job ID")) else None
    nodes = parse_int(_text(record, "Nodes")) or (1 if "Cores" in record else None)
    per_node = parse_int(_text(record, "Cores") or _text(record, "Cores per node"))
    elapsed = parse_spent(_text(record, "Job Wall-clock time"))
    core_time = parse_spent(after_of("CPU Efficiency").partition(" ")[0])
    cpus = round(core_time / elapsed) if core_time and elapsed else nodes and per_node and nodes * per_node
    # seff prints zeros until a step has ended, and where the cluster measures nothing.
    peak = parse_size(_text(record, "Memory Utilized").partition(" (")[0]) or None
    cpu_seconds = parse_spent(_text(record, "CPU Utilized"))
    return SlurmJob(
        line=next(iter(record.values()))[1],
        field_lines={name: record[label][1] for name, label in _FIELDS.items() if label in record},
        id=task or raw_id or asked_for,
        raw_id=raw_id,
        owner=_text(record, "User/Group").partition("/")[0] or None,
        state=state,
        phase=phase_of(state) or "ended",
        failed=has_failed(state),
        exit_code=parse_int(status[2]) if status else None,
        nodes=nodes,
        cpus=cpus,
        elapsed=elapsed,
        cpu_seconds=cpu_seconds if phase_of(state) in ("ended", None) and (cpu_seconds or peak) else None,
        max_rss=peak,
        memory=parse_size(after_of("Memory Efficiency").partition(" (")[0]) or None,
    )
