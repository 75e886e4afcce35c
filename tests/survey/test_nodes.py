from itertools import count

import pytest

from benchmarks.cluster import MadeJob, large_cluster
from jobexplain.survey.assess import assess
from tests.survey.made import DAY, collected_from, items

USERS = ("alice", "bob", "carol")


def bad_nodes(on_n3, elsewhere):
    """Each is (user, state), in the order in which they ran."""
    numbers = count(1)
    jobs = [
        MadeJob(number, user, state, node=node, exit_code=int(state == "FAILED"), age_hours=20 - number / 10)
        for node, endings in (("n3", on_n3), ("n1", elsewhere))
        for (user, state), number in zip(endings, numbers, strict=False)
    ]
    return [item for item in items(*jobs) if item.kind == "bad_node"]


def each(state):
    return [(user, state) for user in USERS]


def test_a_node_that_begins_to_fail_the_jobs_of_users_who_succeed_elsewhere_is_blamed():
    (item,) = bad_nodes(each("COMPLETED") + each("FAILED"), each("COMPLETED") * 2)
    assert (item.root, item.action, item.jobs, item.wasted_core_hours) == ("node n3", "admin", ("6", "5", "4"), 12)
    assert item.title.startswith("3 jobs of 3 users failed one after another on n3")


@pytest.mark.parametrize(
    ("on_n3", "elsewhere"),
    [
        pytest.param([("alice", "FAILED")] * 9, each("COMPLETED") * 3, id="one user"),
        pytest.param(each("FAILED"), (each("FAILED") + each("COMPLETED")) * 3, id="they fail elsewhere too"),
        pytest.param(each("TIMEOUT"), each("COMPLETED") * 3, id="their own limits"),
        pytest.param(each("FAILED") * 3, [], id="nothing to compare with"),
        pytest.param(
            [(user, state) for user in USERS for state in ("FAILED", "COMPLETED")],
            each("COMPLETED") * 3,
            id="others succeed between them",
        ),
    ],
)
def test_a_node_is_not_blamed_when(on_n3, elsewhere):
    assert [item for item in bad_nodes(on_n3, elsewhere) if item.root == "node n3"] == []


def test_failures_that_fall_on_nodes_by_chance_blame_none():
    overview, found = assess(collected_from(large_cluster(1500)), DAY, DAY)
    assert overview.troubled["failed"] > 50
    assert "bad_node" not in {item.kind for item in found}
