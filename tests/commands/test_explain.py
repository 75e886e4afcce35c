import json

import pytest

from jobexplain.text.limits import MOST_BYTES
from tests.support import free_port, jobexplain

LISTING = "USER  PID  PPID STAT     TIME COMMAND\nkim  4100  4000 T    01:02:03 ./solver case.dat\n"
QUEUE = """\
JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)
  501     batch  one  kim PD 0:00     1 (JobHeldUser)
  502     batch  two  kim PD 0:00     1 (BeginTime)
"""


def test_files_and_standard_input_make_one_report(tmp_path):
    (tmp_path / "queue.txt").write_text(QUEUE)
    status, output, _ = jobexplain("explain", tmp_path / "queue.txt", "-", "--json", stdin=LISTING.encode())
    report = json.loads(output)
    assert status == 0
    assert [capture["name"] for capture in report["captures"]] == ["queue.txt", "standard input"]
    assert [process["pid"] for process in report["hosts"][0]["processes"]] == [4100]
    assert {"schema", "created_at", "cluster", "verdict", "findings", "next", "jobs"} < set(report)


def test_job_picks_the_job_in_question():
    report = json.loads(jobexplain("explain", "-", "--job", "502", "--json", stdin=QUEUE.encode())[1])
    assert (report["verdict"]["cause"], [job["id"] for job in report["jobs"]]) == ("begin_time", ["502", "501"])


def test_the_terminal_view_leads_with_the_headline_and_gives_the_fix():
    headline = json.loads(jobexplain("explain", "-", "--json", stdin=QUEUE.encode())[1])["verdict"]["headline"]
    output = jobexplain("explain", "-", stdin=QUEUE.encode())[1]
    assert " ".join(output.split()).startswith(headline)
    assert "\n      scontrol release 501\n" in output


def test_a_command_line_cannot_drive_the_terminal():
    output = jobexplain("explain", "-", stdin=LISTING.replace("case", "\x1bc\x07\x9b2J").encode())[1]
    assert "solver" in output
    assert not set(output) & set("\x1b\x07\x9b")


def test_explaining_a_file_loads_no_web_or_ssh_library():
    imported = jobexplain("explain", "-", stdin=LISTING.encode(), flags=["-X", "importtime"])[2]
    assert "msgspec" in imported
    assert not [library for library in ("django", "celery", " paramiko") if library in imported]


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["-"], b"", "Paste what one of these commands prints"),
        (["-"], bytes(range(256)) * 40, "Paste what one of these commands prints"),
        (["-"], b"#!/bin/bash\nqstat -j $1 | awk '{print $2}'\nps ux --forest\n", "not a script"),
        (["-", "--job", "9"], QUEUE.encode(), "Job 9 is not in this input, which names 501 and 502"),
        (["missing.txt"], b"", "missing.txt cannot be read"),
        (["/dev/zero"], b"", f"limit of {MOST_BYTES // 1_000_000} MB"),
    ],
    ids=["empty", "binary", "script", "other job", "no file", "endless"],
)
def test_no_report_is_exit_1_with_the_cause(arguments, stdin, cause):
    status, output, errors = jobexplain("explain", *arguments, stdin=stdin)
    assert (status, output) == (1, "")
    assert cause in errors


@pytest.mark.parametrize("arguments", [[], ["--cluster", "lab"], ["file", "--cluster", "lab"], ["--colour"]])
def test_wrong_usage_is_exit_2(arguments):
    assert jobexplain("explain", *arguments)[0] == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--job", "7"], "several clusters. Give --cluster with one of: one, two"),
        (["--job", "7", "--cluster", "three"], "no cluster three"),
        (["--job", "7; id", "--cluster", "one"], "is not a Slurm job ID"),
        (["--job", "7", "--cluster", "one"], "Cluster one cannot be reached"),
    ],
)
def test_a_look_up_that_cannot_be_made_says_why(tmp_path, arguments, cause):
    (tmp_path / "ssh").write_text(f"Host login\n HostName 127.0.0.1\n Port {free_port()}\n")
    entry = f'scheduler = "slurm"\nhost = "login"\nssh_config = "{tmp_path}/ssh"\n'
    (tmp_path / "clusters.toml").write_text(f"[one]\n{entry}[two]\n{entry}")
    status, _, errors = jobexplain("explain", *arguments, JOBEXPLAIN_CLUSTERS=str(tmp_path / "clusters.toml"))
    assert status == 1
    assert cause in errors


def test_a_wrong_threshold_is_named():
    status, _, errors = jobexplain("explain", "-", stdin=LISTING.encode(), JOBEXPLAIN_LOW_BALANCE="7")
    assert status == 1
    assert "JOBEXPLAIN_LOW_BALANCE" in errors
