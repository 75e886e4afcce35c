"""Reads the output of probe.sh, in which the lines of many nodes may be mixed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec import Struct

from jobexplain.model.capture import Line
from jobexplain.model.fact import Fact
from jobexplain.model.processes import Gpu, Listing, Load, Process, Search, Thread
from jobexplain.processes.probe import PROBE_NAME
from jobexplain.text.block import Block, reader
from jobexplain.text.values import parse_int, parse_number, parse_size

_MARK = "probe/1 "
_RECORD = re.compile(rf"\s*+(?:(\d++): *+)?{_MARK}(\S++) (node|process|thread|gpu|end)\b(.*)")
_FREE_TEXT = re.compile(r" (?:command|name)=")
_SRUN_MESSAGE = re.compile(r"(?:\s*+\d++: )?(?:srun|slurmstepd)[\w-]*+: (?!\[)")
_NARROWEST_TERMINAL = 80
_BLIND = {
    "hidepid": "/proc is mounted with hidepid, which hides other users' processes",
    "spool": "the job's addgrpid file in Grid Engine's spool folder cannot be read",
}


class _Record(Struct, gc=False):
    line: Line
    values: dict[str, str]
    text: str | None  # the command line or the name, which comes last

    def number(self, key: str) -> float | None:
        return parse_number(self.values.get(key))

    def integer(self, key: str) -> int | None:
        return parse_int(self.values.get(key))


@dataclass
class _Run:
    host: str
    line: Line
    records: dict[str, list[_Record]] = field(default_factory=lambda: defaultdict(list))


@reader("probe", PROBE_NAME)
def read_probe(block: Block) -> Iterator[Fact]:
    runs: list[_Run] = []
    latest: dict[tuple[str | None, str], _Run] = {}
    for line in _unwrapped(block):
        if not (match := _RECORD.match(line.text)):
            continue
        label, host, kind, rest = match.groups()
        if kind == "node" or (label, host) not in latest:
            # Live, the node goes by the scheduler's name for it.
            runs.append(_Run(block.host if block.live and block.host else host, line))
            latest[label, host] = runs[-1]
        pairs, *text = _FREE_TEXT.split(rest, maxsplit=1)
        values = dict(pair.split("=", 1) for pair in pairs.split() if "=" in pair)
        latest[label, host].records[kind].append(_Record(line, values, text[0].strip() if text else None))
    for run in runs:
        yield from _facts(run)


def _unwrapped(block: Block) -> Iterator[Line]:
    """Take the probe's lines. What stands between two of them, before the end, was broken off the first."""
    lines = [line for line in block.unread() if line.text]
    starts = [index for index, line in enumerate(lines) if _MARK in line.text and _RECORD.match(line.text)]
    if not starts:
        return
    width = max(_NARROWEST_TERMINAL, *(len(line.text) for line in lines[starts[0] : starts[-1] + 1]))
    for start, following in zip(starts, [*starts[1:], starts[-1] + 1], strict=True):
        first = lines[start]
        rest = [] if " end processes=" in first.text else lines[start + 1 : following]
        parts = [first, *(line for line in rest if not _SRUN_MESSAGE.match(line.text))]
        block.take(*parts)
        # A terminal breaks at its width, in mid-word; a mail program breaks at a space.
        text = "".join(part.text if len(part.text) == width else part.text + " " for part in parts)
        yield Line(first.capture, first.number, text)


def _facts(run: _Run) -> Iterator[Fact]:
    node = next(iter(run.records["node"]), None)
    scope = node.values.get("scope") if node else None
    scheduler = "gridengine" if scope == "gridengine" else "slurm"
    threads: dict[int | None, dict[int | None, Thread]] = defaultdict(dict)
    for record in run.records["thread"]:
        threads[record.integer("pid")][record.integer("tid")] = _thread(record)
    records = {record.integer("pid"): record for record in run.records["process"]}
    processes = tuple(_process(records[pid], threads[pid], scheduler) for pid in sorted(filter(None, records)))
    whole = any(end.integer("processes") == len(processes) for end in run.records["end"])
    load = Load(line=node.line, cpus=node.integer("cpus"), load_average=node.number("load")) if node else None
    yield Listing(line=run.line, tool="probe", host=run.host, processes=processes, load=load, partial=not whole)
    yield from (_gpu(record, run.host) for record in run.records["gpu"])
    if node:
        # hidepid hides all of a user's processes or none.
        blind = None if processes else _BLIND.get(node.values.get("blind", ""))
        yield Search(
            line=node.line,
            host=run.host,
            scheduler=None if scope == "own" else scope,
            jobs=tuple(filter(None, node.values.get("jobs", "").split(","))),
            blind=blind if whole else "the probe's output is cut short",
            held_cpus=node.integer("held_cpus"),
            held_gpus=node.integer("held_gpus"),
        )


def _process(record: _Record, by_tid: dict[int | None, Thread], scheduler: str) -> Process:
    threads = tuple(sorted(by_tid.values(), key=lambda thread: (thread.tid != record.integer("pid"), thread.tid or 0)))
    age, seconds = record.number("age"), record.number("cpu")
    return Process(
        line=record.line,
        pid=record.integer("pid"),
        ppid=record.integer("ppid"),
        command=record.text,
        user=record.values.get("user"),
        state=record.values.get("state"),
        state_before=record.values.get("was"),
        elapsed=age,
        cpu_seconds=seconds,
        cpu_percent=round(100 * seconds / age, 1) if age and seconds is not None else None,
        cpu_percent_now=record.number("now"),
        reaped_seconds=record.number("reaped"),
        reaped_percent_now=record.number("reaped_now"),
        memory=parse_size(record.values.get("rss_kib"), "k"),
        processor=threads[0].processor if threads else None,
        allowed_cpus=threads[0].allowed_cpus if threads else None,
        wait_channel=record.values.get("wchan"),
        scheduler=scheduler if "job" in record.values else None,
        job=record.values.get("job"),
        thread_count=record.integer("threads"),
        threads=threads,
    )


def _thread(record: _Record) -> Thread:
    return Thread(
        line=record.line,
        tid=record.integer("tid"),
        name=record.text,
        state=record.values.get("state"),
        cpu_seconds=record.number("cpu"),
        cpu_percent_now=record.number("now"),
        processor=record.integer("on"),
        allowed_cpus=record.values.get("allowed"),
        queued_seconds=record.number("queued"),
        queued_percent_now=record.number("queued_now"),
    )


def _gpu(record: _Record, host: str) -> Gpu:
    pids = map(parse_int, record.values.get("pids", "").split(","))
    return Gpu(
        line=record.line,
        host=host,
        index=record.integer("index") or 0,
        name=record.text,
        busy_percent=record.number("busy"),
        memory_used=parse_size(record.values.get("used_mib"), "m"),
        memory_total=parse_size(record.values.get("total_mib"), "m"),
        pids=tuple(pid for pid in pids if pid is not None),
        job=record.values.get("job"),
    )
