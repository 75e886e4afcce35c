import pytest

from jobexplain.schedulers.slurm.history import EarlierRun, JobStep
from jobexplain.schedulers.slurm.jobs import SlurmJob
from tests.schedulers.slurm.pastes import row, sacct
from tests.support import SAMPLES, report_of, snapshot_of

DEFAULT = """\
JobID           JobName  Partition    Account  AllocCPUS      State ExitCode
------------ ---------- ---------- ---------- ---------- ---------- --------
551          my long r+     normal      proj1          8 OUT_OF_ME+    0:125
551.bat+          batch                 proj1          8 OUT_OF_ME+    0:125
551.ext+         extern                 proj1          8  COMPLETED      0:0
"""
PARSABLE = "551|run|normal|proj1|8|OUT_OF_MEMORY|0:125\n551.batch|batch||proj1|8|OUT_OF_MEMORY|0:125\n"
PARSABLE += "551.extern|extern||proj1|8|COMPLETED|0:0\n"
VERSIONS = pytest.mark.parametrize("version", ["slurm-22.05", "slurm-24.11"])


@pytest.mark.parametrize(
    "text",
    [DEFAULT, "\n".join(" ".join(line.split()) for line in DEFAULT.split("\n")), DEFAULT.split("\n", 2)[2], PARSABLE],
    ids=["aligned", "collapsed", "headerless", "parsable"],
)
def test_steps_are_told_from_their_job_in_every_form(text):
    snapshot = snapshot_of(text)
    assert [(job.id, job.state, job.cpus) for job in snapshot.all(SlurmJob)] == [("551", "OUT_OF_MEMORY", 8)]
    assert [(s.step, s.state) for s in snapshot.all(JobStep)] == [("batch", "OUT_OF_MEMORY"), ("extern", "COMPLETED")]


def test_blank_cells_are_found_by_shape_once_the_alignment_is_lost():
    text = "JobID User ReqMem MaxRSS Timelimit State\n9 kim 4Gn 01:00:00 FAILED\n9.batch 2048K FAILED\n"
    snapshot = snapshot_of(text)
    assert (snapshot.all(SlurmJob)[0].memory, snapshot.all(JobStep)[0].max_rss) == (4 << 30, 2 << 20)


def test_a_step_whose_name_the_column_cut_off_stays_with_its_task():
    text = "JobID JobName State\n12345678_101 align FAILED\n12345678_10+ batch FAILED\n"
    assert [(step.job, step.step) for step in snapshot_of(text).all(JobStep)] == [("12345678_101", "batch")]


def test_the_prompt_supplies_the_job_and_the_columns():
    snapshot = snapshot_of("$ sacct -n -j 77 --format=state,elapsed\n   TIMEOUT   02:00:09\n CANCELLED   02:00:11\n")
    assert [(job.id, job.state, job.elapsed) for job in snapshot.all(SlurmJob)] == [("77", "TIMEOUT", 7209)]


def test_duplicates_are_earlier_runs_unless_they_are_another_jobs():
    rows = ("7 old NODE_FAIL n9", "7 kim FAILED n8", "7 kim NODE_FAIL n1", "7 kim COMPLETED n2")
    snapshot = snapshot_of(sacct("JobID User State NodeList", *rows))
    assert snapshot.all(SlurmJob)[0].state == "COMPLETED"
    assert [run.hosts for run in snapshot.all(EarlierRun)] == [("n1",)]


def test_accounting_does_not_hide_that_a_job_is_configuring():
    assert snapshot_of(row("CF", "c1") + "\n" + sacct("JobID State", "27 RUNNING")).all(SlurmJob)[0].phase == "starting"


@VERSIONS
@pytest.mark.parametrize("file", ["sacct", "slurmctld-log", "job-output"])
@pytest.mark.parametrize(
    ("scenario", "cause"), [("timeout", "timeout"), ("cancelled-admin", "cancelled"), ("failed-127", "exit_code")]
)
def test_each_recorded_file_alone_gives_the_job_and_its_cause(version, file, scenario, cause):
    verdict = report_of((SAMPLES / version / scenario / f"{file}.txt").read_text()).verdict
    assert (verdict.cause, verdict.job) == (cause, {"timeout": "39", "cancelled": "8", "exit_code": "18"}[cause])


@VERSIONS
def test_components_keep_their_raw_ids(version):
    jobs = snapshot_of((SAMPLES / version / "het" / "sacct.txt").read_text()).all(SlurmJob)
    assert [(job.id, job.raw_id, job.hosts) for job in jobs] == [("21+0", "21", ("n1",)), ("21+1", "22", ("n2",))]


@VERSIONS
def test_sstat_gives_steps_but_no_state(version):
    text = (SAMPLES / version / "multi-node" / "sstat-owner.txt").read_text()
    assert [(step.step, step.tasks) for step in snapshot_of(text).all(JobStep)] == [("batch", 1), ("0", 4)]
    assert report_of(text).verdict.cause == "unknown"


CELLS = [
    ["JobID", "User", "Partition", "NodeList", "Comment", "Elapsed", "State"],
    ["551", "kim", "", "n[1,3]", "", "00:10:00", "CANCELLED by 0"],
]


@pytest.mark.parametrize(("between", "around"), [("\t", ""), ('","', '"'), ('";"', '"')])
def test_a_spreadsheets_tabs_and_quotes_keep_empty_cells_in_place(between, around):
    (job,) = snapshot_of("\n".join(around + between.join(cells) + around for cells in CELLS)).all(SlurmJob)
    assert (job.owner, job.queue, job.hosts, job.cancelled_by) == ("kim", None, ("n1", "n3"), "0")


def test_empty_rows_and_rows_of_units_are_no_jobs():
    text = "JobName|State|MaxRSS|Elapsed\n|||\n||(KB)|(h:m:s)\nsim|FAILED||00:01:00\n"
    assert [job.name for job in snapshot_of(text).all(SlurmJob)] == ["sim"]
