"""sinfo: by partition or by node, long, summarised, with custom columns, and its list of reasons."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from jobexplain.model.fact import Fact
from jobexplain.schedulers.slurm.cluster import Partition, Reservation
from jobexplain.schedulers.slurm.nodes import NODE_STATE, Node, state_flags
from jobexplain.schedulers.slurm.readers.values import clocks
from jobexplain.schedulers.slurm.tres import Amounts, parse_gres
from jobexplain.text.block import Block, reader
from jobexplain.text.dates import parse_time
from jobexplain.text.layout import INTEGER, TEXT, WORD
from jobexplain.text.nodesets import expand
from jobexplain.text.tables import Row, TableFormat
from jobexplain.text.values import parse_duration, parse_int, parse_size

_AMOUNT = r"\d++\+?"  # "+" marks the least of nodes that differ
_WORDS = """PARTITION NODELIST HOSTNAMES USER JOB_SIZE ROOT OVERSUBS OVERSUBSCRIBE SHARE GROUPS RESERVATION GRES
    GRES_USED AVAIL_FEATURES ACTIVE_FEATURES FEATURES CPU_LOAD FREE_MEM TMP_DISK WEIGHT DEFAULTTIME ALLOCMEM"""
_COLUMNS = {
    **dict.fromkeys(_WORDS.split(), WORD),
    **dict.fromkeys(("CPUS", "MEMORY", "SOCKETS", "CORES", "THREADS"), _AMOUNT),
    **dict.fromkeys(("NODES(A/I/O/T)", "NODES(A/I)", "CPUS(A/I/O/T)"), r"\d++(?:/\d*+){1,3}"),
    **dict.fromkeys(("STATE", "STATECOMPLETE"), f"(?:{NODE_STATE}|mix\\S?|unk\\S?|n/a)"),
    "AVAIL": "(?:up|down|drain|inact(?:ive)?)",
    "TIMELIMIT": r"(?:\d[\d:-]*+|infinite|n/a)",
    "NODES": INTEGER,
    "S:C:T": r"[\d+]++:[\d+:]*+",
    "TIMESTAMP": r"(?:\d{4}-\d\d-\d\dT[\d:]++|Unknown)",
    "REASON": TEXT,
}
_HEADERLESS = [
    layout.split()
    for layout in (
        "PARTITION AVAIL TIMELIMIT NODES STATE NODELIST",
        "PARTITION AVAIL TIMELIMIT NODES(A/I/O/T) NODELIST",
        "PARTITION AVAIL TIMELIMIT JOB_SIZE ROOT OVERSUBS GROUPS NODES STATE NODELIST",
        "NODELIST NODES PARTITION STATE CPUS S:C:T MEMORY TMP_DISK WEIGHT AVAIL_FEATURES REASON",
    )
]
_BY_COMMAND = [["REASON", "USER", "TIMESTAMP", "NODELIST"], ["NODELIST", "NODES", "PARTITION", "STATE"]]
_PARTITION_STATES = {"up": "UP", "down": "DOWN", "drain": "DRAIN", "inact": "INACTIVE", "inactive": "INACTIVE"}
_FEATURE_WIDTHS = (8, 20)  # of the usual columns, which cut a longer list short


def _recognises(names: Sequence[str]) -> bool:
    about_jobs = any(name.startswith("JOBID") for name in names)
    return not about_jobs and bool({"NODELIST", "HOSTNAMES"} & {*names} or {"PARTITION", "AVAIL"} <= {*names})


_FORMAT = TableFormat(_COLUMNS, _recognises, _HEADERLESS, optional=("NODELIST", "RESERVATION"))


_RESERVATIONS = TableFormat(
    dict.fromkeys(("RESV_NAME", "STATE", "START_TIME", "END_TIME", "DURATION", "NODELIST"), WORD),
    lambda names: names[0] == "RESV_NAME",
    optional=("NODELIST",),
)


@reader("sinfo", "sinfo")
def read_sinfo(block: Block) -> Iterator[Fact]:
    yield from (_reservation(row) for row in _RESERVATIONS.rows(block) if parse_time(row.cells.get("START_TIME")))
    rows = list(_FORMAT.rows(block, _BY_COMMAND if block.program == "sinfo" else ()))
    by_partition: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        yield from _nodes(row)
        if name := row.cells.get("PARTITION"):
            by_partition[name].append(row)
    yield from (_partition(name, listed) for name, listed in by_partition.items())
    if rows:
        yield from clocks(block)


def _names(row: Row) -> tuple[str, ...]:
    return expand(row.cells.get("NODELIST") or row.cells.get("HOSTNAMES"))


def _reservation(row: Row) -> Reservation:
    get = row.cells.get
    start, end = parse_time(get("START_TIME")), parse_time(get("END_TIME"))
    name, active = get("RESV_NAME") or "", get("STATE") == "ACTIVE"
    return Reservation(line=row.line, name=name, start=start, end=end, active=active, nodes=_names(row))


def _partition(name: str, rows: list[Row]) -> Partition:
    get = rows[-1].cells.get
    listed = tuple(dict.fromkeys(node for row in rows for node in _names(row)))
    # A narrow column cuts the seconds of "14-00:00:00" short, which does no harm.
    return Partition(
        line=rows[-1].line,
        name=name.removesuffix("*"),
        default=name.endswith("*") or None,
        state=_PARTITION_STATES.get(get("AVAIL") or ""),
        max_time=parse_duration((get("TIMELIMIT") or "").rstrip(":")),
        listed_nodes=listed or (() if get("NODES") == "0" else None),
    )


def _nodes(row: Row) -> Iterator[Node]:
    get, names = row.cells.get, _names(row)
    state = get("STATECOMPLETE") or get("STATE")
    used, _, _, total = [*(get("CPUS(A/I/O/T)") or "").split("/"), "", "", ""][:4] if len(names) == 1 else [""] * 4
    features = get("AVAIL_FEATURES") or get("FEATURES")
    whole = features and len(features) not in _FEATURE_WIDTHS
    counts = get("NODES(A/I/O/T)") or get("CPUS(A/I/O/T)") or ""
    signed = "TIMESTAMP" in row.cells
    for name in names:
        yield Node(
            line=row.line,
            name=name,
            state=state,
            flags=state_flags(state),
            counted_out=bool(re.fullmatch(r"0/0/([1-9]\d*+)/\1", counts)) or None,
            reason=None if get("REASON") == "none" else get("REASON"),
            reason_by=re.sub(r"\(\d*\)?$", "", get("USER") or "") or None if signed else None,
            reason_time=parse_time(get("TIMESTAMP")),
            cpus=parse_int(get("CPUS") or total),
            cpus_used=parse_int(used),
            threads_per_core=parse_int(get("THREADS") or (get("S:C:T") or "").rpartition(":")[2]),
            memory=parse_size(get("MEMORY"), "m"),
            memory_used=parse_size(get("ALLOCMEM"), "m"),
            gres=_gres(get("GRES")),
            gres_used=_gres(get("GRES_USED")),
            features=frozenset(features.split(",")) - {"(null)"} if features and whole else None,
        )


def _gres(cell: str | None) -> Amounts | None:
    """A list that ends in neither a count nor a remark was cut short."""
    return parse_gres(cell) if cell and (cell[-1].isdigit() or "(" in cell.rpartition(",")[2]) else None
