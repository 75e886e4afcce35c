"""Whatever stands in the fields of the controller's records, a report comes of it."""

import re

from hypothesis import given
from hypothesis import strategies as st

from tests.schedulers.slurm import records
from tests.support import report_of

GPUS = {"TresPerNode": "gres/gpu:1", "TresPerJob": "gres/gpu:1", "CpusPerTres": "gres/gpu:1"}
PASTE = "".join(
    (
        records.config(PriorityDecayHalfLife="7-0", AccountingStorageEnforce="safe"),
        records.job(1, Licenses="cfd", TimeMin="N/A", Reservation="(null)", Features="ib", **GPUS),
        records.job(2, "Priority", nodes=2, Dependency="afterok:1", ReqNodeList="n1", MinCPUsNode=1),
        records.running(3, "n1", StartTime=records.NOW, **GPUS),
        records.partition("n[1-2]", MaxNodes=2, MaxCPUsPerNode=8, QoS="normal"),
        records.node("n1", 6, 1000, Gres="gpu:1", GresUsed="gpu:1", ThreadsPerCore=2, AvailableFeatures="ib"),
        records.node("n2", Gres="gpu:a100:2", AvailableFeatures="ib"),
        records.reservation("works", "n2", "09:00"),
        records.association("optics", GrpTRES="cpu=8(4)", GrpTRESMins="cpu=900(800)"),
        records.qos("normal", MaxWallPJ=600, GrpTRESRunMins="cpu=900(100)"),
        "LicenseName=cfd\n   Total=1 Free=1\n",
    )
)
PIECES = re.split(r"(?<=[A-Za-z]=)(\S+)", PASTE)
ODD = (
    "",
    "0",
    "-1",
    "9" * 25,
    "UNLIMITED",
    "(null)",
    "9999-12-31T23:59:59",
    "0001-01-01T00:00:00",
    "[(*",
    "gpu:0",
    "2-1",
)


@given(st.dictionaries(st.sampled_from(range(1, len(PIECES), 2)), st.sampled_from([*ODD, *PIECES[1::2]]), max_size=12))
def test_no_value_in_any_field_makes_a_rule_raise(changes):
    report = report_of("".join(changes.get(index, piece) for index, piece in enumerate(PIECES)))

    assert report.verdict.headline.endswith(".")
