import pytest

from tests.schedulers.slurm.records import commands, explained, job, partition, running
from tests.support import report_of

HEADER = "JOBID|STATE|REASON|DEPENDENCY\n"


def dependent(number, dependency):
    return job(number, "Dependency", Dependency=dependency)


def queue(*rows, job="1"):
    return report_of(HEADER + "\n".join(rows), job=job)


@pytest.mark.parametrize(
    ("dependency", "cause", "says"),
    [
        ("afterok:2(unfulfilled),afterok:3(failed)", "dependency_failed", "job 3, which ran out of time"),
        ("afterok:2(unfulfilled)?afterok:3(failed)", "dependency", "job 2 to succeed; that job is still running"),
        ("afterok:2:3", "dependency_failed", "job 3"),
        ("after:2+10(unfulfilled)", "dependency", "job 2 to start, and then 10 minutes more"),
        ("afterok:4_*(unfulfilled)", "dependency_failed", "job 4_1, which failed"),
        ("afterany:4_*(unfulfilled)", "dependency", "job 4_2 to end"),
        ("aftercorr:4_*(unfulfilled)", "dependency", "job 4_2"),
        ("afterok:9(failed)", "dependency_failed", "job 9, which did not succeed"),
    ],
)
def test_each_kind_of_dependency_is_judged(dependency, cause, says):
    others = "2|RUNNING|None|(null)", "3|TIMEOUT|None|(null)", "4_1|FAILED|None|(null)", "4_2|RUNNING|None|(null)"

    verdict = queue(f"1|PENDING|Dependency|{dependency}", *others).verdict

    assert verdict.cause == cause
    assert says in verdict.headline


def test_a_break_is_found_at_any_depth():
    chain = [f"{number}|PENDING|Dependency|afterany:{number + 1}(unfulfilled)" for number in range(1, 1200)]

    report = queue(*chain, "1200|PENDING|DependencyNeverSatisfied|afterok:1201(failed)", "1201|CANCELLED|None|(null)")

    assert report.verdict.headline == (
        "Job 1 will never start: it waits for job 2 and 1,198 more jobs, and so for job 1201, which was cancelled."
    )
    assert commands(report)[1] == "scontrol update JobId=1200 Dependency="


def test_a_cycle_is_survived_and_named():
    verdict = explained(dependent(1, "afterok:2"), dependent(2, "afterok:3"), dependent(3, "afterok:1")).verdict

    assert verdict.cause == "dependency_failed"
    assert "circle" in verdict.headline


def test_a_stuck_root_is_explained_in_turn_and_decides_who_acts():
    root = job(3, "PartitionDown", Partition="old"), partition("n1", "old", State="DOWN")

    report = explained(dependent(1, "afterok:2"), dependent(2, "afterok:3"), *root)

    assert (report.verdict.cause, report.verdict.action) == ("dependency", "admin")
    assert "job 3 to succeed; that job cannot start because partition old is closed" in report.verdict.headline
    assert [(entry.depth, entry.job) for entry in report.chain] == [(1, "2"), (2, "3")]


def test_a_singleton_waits_only_for_its_owners_jobs_of_its_name():
    others = running(2, "n1", UserId="bo(502)"), running(3, "n1", JobName="other"), running(4, "n1")

    assert "waits for job 4 to end" in explained(dependent(1, "singleton(unfulfilled)"), *others).verdict.headline


def test_a_parent_that_the_paste_lacks_is_asked_for():
    report = explained(dependent(1, "afterok:7(unfulfilled)"))

    assert (report.verdict.cause, report.next[0].command) == ("dependency", "scontrol show job 7")


def test_a_delay_after_a_start_is_told_by_its_end():
    parent = running(2, "n1", "12:00", StartTime="2026-03-01T07:50:00")

    assert "that time is up at 08:20:00" in explained(dependent(1, "after:2+30(unfulfilled)"), parent).verdict.headline


def test_a_job_that_slurm_cancelled_for_its_dependency_names_the_other_job():
    report = explained(job(1, "DependencyNeverSatisfied", JobState="CANCELLED", Dependency="afterok:2(failed)"))

    assert "because job 2, on which it depended, did not end as required" in report.verdict.headline
