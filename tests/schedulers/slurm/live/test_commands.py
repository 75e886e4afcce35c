"""`jobexplain hosts` and `jobexplain collect` on the real lab."""

import functools
import json

import pytest

from tests.support import jobexplain


@pytest.fixture
def run(slurm_lab, tmp_path):
    return functools.partial(jobexplain, JOBEXPLAIN_CLUSTERS=str(slurm_lab.clusters_file(tmp_path / "clusters.toml")))


def test_hosts_are_printed_one_to_a_line_with_the_master_first(run, submit):
    job = submit("sleep 600", "-N2", "--batch=bigmem", "-C", "bigmem|ib", "-p", "gpu", "-w", "g2,g3", until="RUNNING")
    assert run("hosts", job) == (0, "g3\ng2\n", "")
    assert run("hosts", job, "--master") == (0, "g3\n", "")


def test_a_waiting_job_has_no_hosts(run, submit):
    status, output, errors = run("hosts", submit("true", "-H"))
    assert (status, output, "has not started" in errors) == (1, "", True)


def test_a_collected_file_gives_the_look_ups_report(run, submit, tmp_path):
    job, file = submit("true", "-p", "short", "-t", "120"), tmp_path / "job.txt"
    assert run("collect", "--job", job, "-o", file)[0] == 0
    uploaded, looked_up = (json.loads(run("explain", *what, "--json")[1]) for what in ([file], ["--job", job]))
    assert uploaded["verdict"]["cause"] == "request_unsatisfiable"
    for key in ("cluster", "verdict", "next", "jobs"):
        assert uploaded[key] == looked_up[key]
    assert uploaded["findings"][0]["fixes"] == looked_up["findings"][0]["fixes"]
