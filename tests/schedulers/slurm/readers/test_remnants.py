"""What is left of Slurm's output when its header, or all but the reason, is gone."""

import pytest

from jobexplain.model.errors import NothingRecognised
from jobexplain.schedulers.slurm.jobs import SlurmJob
from tests.schedulers.slurm.pastes import row, sacct
from tests.support import report_of, snapshot_of


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("812|sim|PENDING|0:00|1-00:00:00|(ReqNodeNotAvail, Reserved for maintenance)", "reservation"),
        ("812  PD  kim  sim  1  30:00  0:00  long  QOSMaxJobsPerUserLimit", "limit"),
        ("812  CG  kim  sim  1  30:00  30:12  long", "stuck_completing"),
        ("812|FAILED|8|4Gn|01:02:03||127:0|1|\n812.batch|FAILED|8|4Gn|01:02:03|20K|127:0|1|1", "exit_code"),
        ("812|TIMEOUT", "timeout"),
        ("812 sim kim OUT_OF_ME+", "out_of_memory"),
        ("$ squeue -h\n812 R kim 5:00", "healthy"),
    ],
)
def test_a_row_in_any_order_of_columns_gives_its_state_and_reason(text, cause):
    report = report_of(text)
    assert (report.verdict.cause, [job.id for job in report.jobs]) == (cause, ["812"])


@pytest.mark.parametrize(
    "text", ["3 FAILED", "812 R kim 5:00", "12 of my jobs have FAILED since about 10:30 today", "Priority is low."]
)
def test_a_state_or_a_reason_alone_makes_no_job(text):
    with pytest.raises(NothingRecognised):
        report_of(text)


def test_two_rows_of_an_unknown_table_are_not_joined_into_one_of_squeue():
    rows = "".join(f"{job} sim 1.G 9M 1 00:00:12 COMPLETED 4.5\n" for job in (812, 813))
    assert [(job.id, job.hosts) for job in snapshot_of(rows).all(SlurmJob)] == [("812", None), ("813", None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("It has said (Resources) for two days now.", "resources_busy"),
        ("What does AssocGrpCPUMinutesLimit mean?", "budget_exhausted"),
        ("All I see is `ReqNodeNotAvail, UnavailableNodes:n[1-2]`.", "nodes_unavailable"),
        (sacct("JobID State", "812 PENDING") + "\nThe portal says that it is JobHeldUser.", "held"),
    ],
)
def test_a_reason_quoted_in_a_sentence_is_explained_but_not_trusted(text, cause):
    verdict = report_of(text).verdict
    assert (verdict.cause, verdict.confidence) == (cause, "possible")


@pytest.mark.parametrize(("state", "place", "cause"), [("R", "n1", "healthy"), ("PD", "(Priority)", "priority")])
def test_a_quoted_reason_yields_to_the_output(state, place, cause):
    report = report_of("Yesterday it said DependencyNeverSatisfied, and now this.\n\n" + row(state, place))
    assert [finding.cause for finding in report.findings] == [cause]
