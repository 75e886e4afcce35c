import pytest
from msgspec.structs import replace

from benchmarks.cluster import MadeJob, captures_of
from jobexplain.survey.assess import assess
from jobexplain.survey.items import job_number, look_up_id
from tests.survey.made import DAY, FAILED, NODES, assessed, collected_from, items, on_drained


def test_jobs_that_wait_normally_run_end_well_or_were_cancelled_are_nothing_wrong():
    full = [MadeJob(number, "bob", "RUNNING", node=node, cpus=32) for number, node in enumerate(NODES, 1)]
    overview, found = assessed(
        *full,
        MadeJob(5, "alice", reason="Resources", age_hours=23),
        MadeJob(6, "alice", reason="JobHeldUser", priority=0),
        MadeJob(7, "alice", reason="Dependency", dependency="afterok:1(unfulfilled)", age_hours=1),
        MadeJob(8, "alice", "COMPLETED", node="n1"),
        MadeJob(9, "alice", "CANCELLED", node="n1"),
    )
    assert found == []
    assert (overview.jobs, overview.running, overview.troubled) == (9, 4, {})
    assert [(wait.cause, wait.longest_wait / 3600, wait.worst_job) for wait in overview.waits] == [
        ("resources_busy", 23, "5"),
        ("held", 2, "6"),
        ("dependency", 1, "7"),
    ]


@pytest.mark.parametrize(
    ("job", "kind", "cause", "wasted"),
    [
        ({"reason": "PartitionTimeLimit", "limit_hours": 100}, "never", "request_unsatisfiable", 0),
        ({"reason": "JobHeldUser", "priority": 0, "age_hours": 25}, "waiting", "held", 0),
        ({"state": "COMPLETING", "node": "n1", "age_hours": 4}, "stuck", "stuck_completing", 12),
        ({"state": "TIMEOUT", "node": "n1", "run_hours": 1.5}, "failed", "timeout", 6),
    ],
)
def test_each_kind_of_trouble_is_found_with_its_waste(job, kind, cause, wasted):
    (item,) = items(MadeJob(1, "alice", **job))
    assert (item.kind, item.cause, item.jobs, item.wasted_core_hours) == (kind, cause, ("1",), wasted)


def test_a_long_wait_needs_mending_only_if_someone_can_act():
    full = [MadeJob(number, "bob", "RUNNING", node=node, cpus=32) for number, node in enumerate(NODES, 1)]
    found = items(
        *full,
        MadeJob(5, "alice", reason="Resources", age_hours=30),
        MadeJob(6, "alice", reason="JobHeldUser", priority=0, age_hours=30),
    )
    assert {item.cause: item.needs_mending for item in found} == {"resources_busy": False, "held": True}


def test_jobs_are_grouped_by_user_and_root_cause_and_the_worst_is_the_example():
    overview, found = assessed(
        MadeJob(1, "alice", **FAILED, cpus=1),
        MadeJob(2, "alice", **FAILED, cpus=8),
        MadeJob(3, "alice", **FAILED | {"exit_code": 127, "node": "n2"}, cpus=2),
        MadeJob(4, "bob", **FAILED | {"node": "n3"}, cpus=16),
        MadeJob(5, "alice", reason="DependencyNeverSatisfied", dependency="afterok:1(failed)", age_hours=3),
        MadeJob(6, "alice", reason="Dependency", dependency="afterok:5(unfulfilled)"),
    )
    assert [(item.user, item.root, item.jobs, item.wasted_core_hours) for item in found] == [
        ("bob", "exit code 1", ("4",), 16),
        ("alice", "exit code 1", ("2", "1"), 9),
        ("alice", "exit code 127", ("3",), 2),
        ("alice", "job 1", ("5", "6"), 0),
    ]
    assert found[1].title.startswith("Job 2 ")
    assert [(tally.cause, tally.jobs, tally.users) for tally in overview.failures] == [("exit_code", 4, 2)]
    assert overview.wasted_core_hours == 27


def test_drained_nodes_come_first_by_the_work_that_they_block_and_once_for_all_their_users():
    _, found = assessed(
        MadeJob(1, "alice", **FAILED, cpus=32, age_hours=20, run_hours=19),
        MadeJob(2, "alice", **on_drained("n3"), cpus=1),
        MadeJob(3, "alice", **on_drained("n4"), cpus=2),
        MadeJob(4, "bob", **on_drained("n4")),
        n2="spare",
        n3="bad fan",
        n4="bad DIMM",
    )
    assert [(item.root, item.users, item.blocked_core_hours) for item in found if not item.folded] == [
        ("node n4", ("bob", "alice"), 60),
        ("node n3", ("alice",), 10),
        ("exit code 1", ("alice",), 0),
    ]
    assert [(item.user, item.jobs) for item in found if item.folded] == [
        ("bob", ("4",)),
        ("alice", ("3",)),
        ("alice", ("2",)),
    ]


def test_a_failure_from_before_the_day_is_left_out():
    found = items(MadeJob(1, "alice", **FAILED, age_hours=25.5), MadeJob(2, "alice", **FAILED, age_hours=24.5))
    assert [item.jobs for item in found] == [("2",)]


def test_an_array_counts_by_its_tasks_and_not_again_as_a_whole():
    tasks = [MadeJob(f"7_{index}", "alice", **FAILED) for index in (1, 2)]
    (item,) = items(*tasks, MadeJob("7_3", "alice", "COMPLETED", node="n1"))
    assert item.jobs == ("7_1", "7_2")


def test_a_query_that_failed_is_told_and_not_taken_for_health():
    captures = [
        replace(capture, text="", error="Connection refused") if capture.name.startswith("sacct") else capture
        for capture in captures_of([], NODES, {})
    ]
    (gap,) = assess(collected_from(captures), DAY, DAY)[0].gaps
    assert gap.startswith("`sacct")
    assert gap.endswith("Connection refused")


@pytest.mark.parametrize(
    ("printed", "number", "asked"),
    [("27", "27", "27"), ("27_3", "27", "27_3"), ("27_[4-9%2]", "27", "27"), ("5.1-9:1", "5", "5")],
)
def test_a_range_of_tasks_goes_by_its_array(printed, number, asked):
    assert (job_number(printed), look_up_id(printed)) == (number, asked)
