"""The recorded lab, pasted: both releases give every waiting job its true cause."""

import pytest

from tests.support import SAMPLES, report_of

CAUSES = {
    "1_[3-6%2]": "limit",
    "5": "limit",
    "7": "begin_time",
    "11": "dependency",
    **dict.fromkeys(("13", "14", "16", "17"), "dependency_failed"),
    **dict.fromkeys(("19", "20", "30"), "held"),
    "26": "license",
    "27": "reservation",
    "29": "nodes_unavailable",
    "31": "partition_unavailable",
    "32": "nodes_unavailable",
    "33": "request_unsatisfiable",
    "35": "resources_busy",
    "36": "priority",
    "38": "limit",
}


@pytest.mark.parametrize("release", ["22.05", "24.11"])
@pytest.mark.parametrize("joined", [False, True], ids=["as files", "as one paste"])
def test_each_waiting_job_gets_its_cause(release, joined):
    texts = [path.read_text() for path in sorted((SAMPLES / f"slurm-{release}" / "_cluster").glob("*.txt"))]

    report = report_of(*(["\n".join(texts)] if joined else texts))

    first = {finding.job: finding for finding in reversed(report.findings)}
    assert {job: first[job].cause for job in CAUSES} == CAUSES
    assert {first[job].confidence for job in CAUSES} == {"certain"}
    assert not [f.job for f in report.findings if f.code == "slurm.stated-reason"]
