"""The tables of `qstat -g c`, qquota and qrstat."""

import re
from collections.abc import Iterator

from jobexplain.schedulers.gridengine.cluster import QueueSummary, QuotaUse, Reservation
from jobexplain.text.block import Block, reader
from jobexplain.text.dates import parse_time
from jobexplain.text.layout import INTEGER, TEXT, WORD
from jobexplain.text.tables import TableFormat
from jobexplain.text.values import parse_int

_SLOTS = ("USED", "RES", "AVAIL", "TOTAL", "AOACDS", "CDSUE")
_QUEUES = TableFormat(
    columns={"CLUSTER QUEUE": WORD, "CQLOAD": r"(?:-NA-|\d++[.,]\d++)", **dict.fromkeys(_SLOTS, INTEGER)},
    recognises=lambda names: "CQLOAD" in names and "CLUSTER QUEUE" in names,
)
_QUOTAS = TableFormat(
    columns={"RESOURCE QUOTA RULE": r"[\w.-]++/\S*+", "LIMIT": r"\w++=\S++", "FILTER": TEXT},
    recognises=lambda names: list(names) == ["RESOURCE QUOTA RULE", "LIMIT", "FILTER"],
)
_TIME = r"\d\d/\d\d/\d{4} \d\d:\d\d:\d\d"
_RESERVATIONS = TableFormat(
    columns={"AR-ID": INTEGER, "START AT": _TIME, "END AT": _TIME, "STATE": WORD, "NAME": WORD, "OWNER": WORD},
    recognises=lambda names: names[0] == "AR-ID",
    optional=("NAME",),
)


@reader("qstat -g c", "qstat")
def read_queue_summaries(block: Block) -> Iterator[QueueSummary]:
    for row in _QUEUES.rows(block):
        slots = {name: parse_int(row.cells.get(name)) or 0 for name in _SLOTS}
        yield QueueSummary(
            line=row.line,
            name=row.cells["CLUSTER QUEUE"] or "",
            used=slots["USED"],
            available=slots["AVAIL"],
            total=slots["TOTAL"],
            out_of_service=slots["CDSUE"],
        )


@reader("qquota", "qquota")
def read_quota_use(block: Block) -> Iterator[QuotaUse]:
    for row in _QUOTAS.rows(block):
        resource, _, figures = (row.cells["LIMIT"] or "").partition("=")
        used, _, limit = figures.rpartition("/")
        yield QuotaUse(
            line=row.line,
            rule=row.cells["RESOURCE QUOTA RULE"] or "",
            resource=resource,
            used=used or None,
            limit=limit,
            filters=quota_filters(row.cells["FILTER"] or ""),
        )


def quota_filters(text: str) -> dict[str, str]:
    return dict(re.findall(r"\b(users|projects|pes|queues|hosts) (\S+)", text.replace(", ", ",")))


@reader("qrstat", "qrstat")
def read_reservations(block: Block) -> Iterator[Reservation]:
    for row in _RESERVATIONS.rows(block):
        start, end = parse_time(row.cells.get("START AT")), parse_time(row.cells.get("END AT"))
        yield Reservation(line=row.line, name=row.cells["AR-ID"] or "", start=start, end=end)
