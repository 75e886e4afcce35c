"""sacctmgr's tables of QOSs and of associations, and sshare's."""

from collections.abc import Iterator, Sequence

from jobexplain.model.fact import Fact
from jobexplain.schedulers.slurm.accounts import Association, Limit, Qos
from jobexplain.schedulers.slurm.readers.limits import LIMIT_NAMES, limits_in
from jobexplain.text.block import Block, reader
from jobexplain.text.layout import WORD
from jobexplain.text.tables import Row, TableFormat
from jobexplain.text.values import parse_number

_OTHERS = """NAME PRIORITY GRACETIME PREEMPT PREEMPTEXEMPTTIME PREEMPTMODE FLAGS USAGETHRES USAGEFACTOR GRPSUBMIT
    MAXSUBMIT MAXSUBMITPU MAXSUBMITPA CLUSTER ACCOUNT USER PARTITION SHARE QOS"""
_SHARES = "ACCOUNT USER PARTITION RAWSHARES NORMSHARES RAWUSAGE NORMUSAGE EFFECTVUSAGE FAIRSHARE LEVELFS TRESRUNMINS"


def _recognises(names: Sequence[str]) -> bool:
    telling = {*LIMIT_NAMES, "USAGEFACTOR", "QOS"}.intersection(names)
    return bool(telling and {"NAME", "ACCOUNT"}.intersection(names)) and not {"JOBID", "RAWSHARES"}.intersection(names)


_SACCTMGR = TableFormat(dict.fromkeys([*LIMIT_NAMES, *_OTHERS.split(), "DEF QOS", "PAR NAME"], WORD), _recognises)
_SSHARE = TableFormat(
    dict.fromkeys([*_SHARES.split(), "GRPTRESMINS"], WORD),
    lambda names: {"ACCOUNT", "FAIRSHARE", "RAWUSAGE"} <= {*names},
)


@reader("sacctmgr", "sacctmgr")
def read_sacctmgr(block: Block) -> Iterator[Fact]:
    for row in _SACCTMGR.rows(block):
        get = row.cells.get
        if account := get("ACCOUNT"):
            yield Association(
                line=row.line,
                account=account,
                user=get("USER") or "",
                partition=get("PARTITION") or "",
                parent=get("PAR NAME") or None,
                qos=_list(get("QOS")) or None,
                declared=_limits(row),
            )
        elif name := get("NAME"):
            factor = parse_number(get("USAGEFACTOR"))
            yield Qos(line=row.line, name=name, flags=_list(get("FLAGS")), usage_factor=factor, declared=_limits(row))


def _limits(row: Row) -> tuple[Limit, ...] | None:
    cells = {key: text for key, text in row.cells.items() if key in LIMIT_NAMES}
    return tuple(limit for key, text in cells.items() for limit in limits_in(key, text or "", row.line)) or None


def _list(text: str | None) -> tuple[str, ...] | None:
    """A list that was cut short proves nothing by what it lacks."""
    return None if text is None or text.endswith("+") else tuple(filter(None, text.split(",")))


@reader("sshare", "sshare")
def read_sshare(block: Block) -> Iterator[Association]:
    for row in _SSHARE.rows(block):
        get = row.cells.get
        yield Association(
            line=row.line,
            account=get("ACCOUNT") or "",
            user=get("USER") or "",
            partition=get("PARTITION") or "",
            share=parse_number(get("NORMSHARES")),
            usage=parse_number(get("EFFECTVUSAGE")),
        )
