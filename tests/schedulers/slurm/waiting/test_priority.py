from tests.schedulers.slurm.records import causes, config, explained, job, node, partition
from tests.support import report_of

SPRIO = """\
  JOBID PARTITION   PRIORITY       SITE        AGE  FAIRSHARE  PARTITION
      1 main             100          0         60         30         10
      2 main             900          0         20        870         10
"""
SSHARE = """\
Account|User|RawShares|NormShares|RawUsage|EffectvUsage|FairShare
optics|ada|1|0.250000|9000|0.800000|0.030000
"""


def test_the_factor_that_makes_the_gap_is_named_with_use_against_share():
    others = job(2, Priority=900), job(3, "Priority", Priority=500), job(4, "Dependency", Priority=999)

    finding = explained(
        config(PriorityDecayHalfLife="7-00:00:00"), job(1, "Priority"), *others, SPRIO, "\n", SSHARE
    ).findings[0]

    assert finding.title == "Job 1 waits its turn behind jobs 2 and 3 in partition main, mostly because of fair share."
    for words in ("number 3 in line", "840 points", "80% of the recent use, against a share of 25%", "every 7 d"):
        assert words in finding.detail


def test_healthy_nodes_called_down_are_kept_for_a_job_of_another_partition():
    reason = "Nodes_required_for_job_are_DOWN,_DRAINED_or_reserved_for_jobs_in_higher_priority_partitions"
    records = partition("n1", PriorityTier=1), partition("n1", "urgent", PriorityTier=5), node("n1", 2)

    report = explained(job(1, reason), job(2, cpus=8, Partition="urgent", Priority=1), *records)

    assert causes(report) == ["priority"]
    assert "behind job 2 in partition urgent, which shares nodes with main" in report.verdict.headline


def test_the_first_in_line_is_not_said_to_wait_its_turn():
    assert causes(explained(job(1), job(2, Priority=900), partition("n1"), node("n1", 8))) == ["resources_busy"]


def test_slurms_estimate_is_shown_as_an_estimate():
    report = report_of("1 main a ada PD 2026-03-02T09:30:00 1 n1 (Priority)")

    assert "Slurm estimates that it starts at 2026-03-02 09:30; that may move" in report.findings[0].detail


def test_resources_with_room_to_spare_means_that_the_room_is_kept_for_a_job_ahead():
    report = explained(job(1), job(2, cpus=8, Priority=900), partition("n1"), node("n1", 2))

    assert causes(report) == ["priority"]
    assert "There is room for it now" in report.findings[0].detail
