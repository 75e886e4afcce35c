"""Reads nvidia-smi: its default table, of old and new drivers, and the CSV of --query-gpu."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import structs

from jobexplain.model.capture import Line
from jobexplain.model.processes import Gpu
from jobexplain.text.block import Block, reader
from jobexplain.text.values import parse_int, parse_number, parse_size

_LONGEST_ROW = 300
_MOST_LINES_APART = 4  # between a GPU's two rows, with blank lines and wraps
_DEVICE = re.compile(r"\|? *+(\d{1,3}) ++([^|]++)\| *+[0-9A-Fa-f]{4,8}:[0-9A-Fa-f]{2}:")
_NAME_SUFFIX = re.compile(r" (?:On|Off|N/A|WDDM|TCC|MCDM)$")
_USE = re.compile(
    r"\| *+(?:(\d++ ?Mi?B) ?/ *+(\d++ ?Mi?B)|Not Supported|N/A) *+\| *+(?:(\d++) ?%|N/A|ERR!)(?: ++[A-Z]|$)"
)
_INSTANCE = r"(?:(?:N/A|\d++) ++){2}"  # the GI and CI columns of newer drivers
_PROCESS = re.compile(rf"\|? *+(\d{{1,3}}) ++(?:{_INSTANCE})?(\d{{1,9}}) ++(C\+G|M\+C|[CGM]\b)?.*(?:iB|MB|N/A)")
_FRAME = re.compile(r" *+(?:[+|][-=]{9}|\|.*\|$)")
_FIELD = re.compile(r"([a-z][\w.]{1,60}+)(?: \[(?:%|\w++)\])?")
_QUERY = re.compile(r"--query-gpu[= ]['\"]?([\w.,]++)")
_USE_FIELDS = {"utilization.gpu", "memory.used"}


@reader("nvidia-smi", "nvidia-smi")
def read_nvidia_smi(block: Block) -> Iterator[Gpu]:
    lines = [line for line in block.unread() if 0 < len(line.text) < _LONGEST_ROW]
    if gpus := list(_tables(block, [line for line in lines if "|" in line.text])):
        yield from gpus
        block.take(*_frame(lines, gpus))
    yield from _csv(block, lines)


def _tables(block: Block, rows: list[Line]) -> Iterator[Gpu]:
    """A table ends where a GPU's index comes again, as under `nvidia-smi -l`."""
    gpus: dict[int, Gpu] = {}
    pids: dict[int, list[int]] | None = None  # None until the list of processes begins
    device: tuple[Line, int, str] | None = None
    for line in rows:
        if found := _DEVICE.match(line.text.lstrip()):
            if int(found[1]) in gpus:
                yield from _with_pids(gpus, pids)
                gpus, pids = {}, None
            device = (line, int(found[1]), _NAME_SUFFIX.sub("", " ".join(found[2].split())))
        elif device and line.number - device[0].number <= _MOST_LINES_APART and (use := _USE.search(line.text)):
            gpus[device[1]] = _gpu(block, line, device[1], device[2], use[3], use[1], use[2])
            block.take(device[0], line)
            device = None
        elif gpus and "processes:" in line.text.lower():
            pids = defaultdict(list)
        elif pids is not None and (process := _PROCESS.match(line.text.lstrip())) and process[3] != "G":
            pids[int(process[1])].append(int(process[2]))
    yield from _with_pids(gpus, pids)


def _with_pids(gpus: dict[int, Gpu], pids: dict[int, list[int]] | None) -> Iterator[Gpu]:
    for index, gpu in gpus.items():
        yield gpu if pids is None else structs.replace(gpu, pids=tuple(pids[index]))


def _frame(lines: list[Line], gpus: list[Gpu]) -> Iterator[Line]:
    """The unbroken runs of boxed lines that hold a GPU's row."""
    numbers = {gpu.line.number for gpu in gpus}
    for boxed, group in itertools.groupby(lines, lambda line: bool(_FRAME.match(line.text))):
        run = list(group)
        if boxed and any(line.number in numbers for line in run):
            yield from run


def _csv(block: Block, lines: list[Line]) -> Iterator[Gpu]:
    query = _QUERY.search(block.command or "")
    fields = query[1].split(",") if query else []
    # Without an index column, a GPU is known by its address, or else by its place in a reading.
    unnamed: dict[str, int] = {}
    moment = ""
    loops = bool(re.search(r" -(?:l|-loop)", block.command or ""))
    for line in lines:
        if not fields and "utilization.gpu" not in line.text and "memory.used" not in line.text:
            continue
        cells = [cell.strip() for cell in line.text.split(",")]
        names = [name[1] for cell in cells if (name := _FIELD.fullmatch(cell))]
        if len(names) == len(cells) and _USE_FIELDS.intersection(names):
            fields, unnamed = names, {}
            block.take(line)
            continue
        row = dict(zip(fields, cells, strict=False))
        busy = row.get("utilization.gpu", "").removesuffix("%").strip()
        used = row.get("memory.used")
        if len(cells) != len(fields) or (parse_number(busy) is None and parse_size(used, "m") is None):
            fields = fields if query else []
            continue
        if (index := parse_int(row.get("index"))) is None:
            address = next((row[key] for key in ("uuid", "pci.bus_id", "gpu_uuid", "gpu_bus_id") if key in row), None)
            second = row.get("timestamp", "").partition(".")[0]
            if not address and (second != moment or (loops and not second)):
                unnamed, moment = {}, second
            index = unnamed.setdefault(address or str(line.number), len(unnamed))
        block.take(line)
        yield _gpu(block, line, index, row.get("name") or row.get("gpu_name"), busy, used, row.get("memory.total"))


def _gpu(
    block: Block, line: Line, index: int, name: str | None, busy: str | None, used: str | None, total: str | None
) -> Gpu:
    return Gpu(
        line=line,
        host=block.host,
        index=index,
        name=name,
        busy_percent=parse_number(busy),
        memory_used=parse_size(used, "m"),
        memory_total=parse_size(total, "m"),
    )
