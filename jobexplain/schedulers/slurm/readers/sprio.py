"""sprio."""

from collections.abc import Iterator

from jobexplain.model.fact import Fact
from jobexplain.schedulers.slurm.accounts import PriorityFactors
from jobexplain.schedulers.slurm.ids import PRINTED_ID
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.tres import parse_tres
from jobexplain.text.block import Block, reader
from jobexplain.text.layout import DECIMAL, WORD
from jobexplain.text.tables import TableFormat
from jobexplain.text.values import parse_number

_FACTORS = ("SITE", "AGE", "ASSOC", "FAIRSHARE", "JOBSIZE", "PARTITION#2", "QOS", "NICE")
_FORMAT = TableFormat(
    {
        **dict.fromkeys(("PARTITION", "USER", "ACCOUNT", "QOSNAME", "TRES"), WORD),
        **dict.fromkeys(("PRIORITY", *_FACTORS), DECIMAL),
        "JOBID": PRINTED_ID,
    },
    lambda names: {"JOBID", "PRIORITY"} <= {*names} and bool({"SITE", "AGE", "FAIRSHARE", "JOBSIZE"} & {*names}),
    optional=("TRES",),
)


@reader("sprio", "sprio")
def read_sprio(block: Block) -> Iterator[Fact]:
    for row in _FORMAT.rows(block):
        cells = row.cells
        job, total, partition = cells["JOBID"], parse_number(cells["PRIORITY"]), cells.get("PARTITION")
        if not job or total is None:
            continue
        points = {name.removesuffix("#2"): parse_number(cells.get(name)) or 0 for name in _FACTORS}
        if "PARTITION#2" not in cells and (factor := parse_number(partition)) is not None:  # as old releases print it
            points["PARTITION"], partition = factor, None
        points |= {"NICE": -points["NICE"], "TRES": sum((parse_tres((cells.get("TRES") or "").upper()) or {}).values())}
        yield PriorityFactors(line=row.line, job=job, partition=partition, total=total, points=points)
        if not block.live:
            yield SlurmJob(line=row.line, id=job, state="PENDING", phase="waiting", owner=cells.get("USER"))
