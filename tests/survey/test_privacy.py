import pytest

from benchmarks.cluster import MadeJob
from tests.survey.made import FAILED, assessed, on_drained


def alices(*jobs, **drained):
    (item,) = (item for item in assessed(*jobs, **drained)[1] if item.user == "alice")
    return item


def test_a_sentence_about_the_users_own_jobs_alone_is_theirs_to_read():
    assert alices(MadeJob(1, "alice", **FAILED), MadeJob(2, "bob", "COMPLETED", node="n1")).is_private


def test_a_sentence_that_rests_on_another_users_job_is_withheld():
    waiting = MadeJob(2, "alice", reason="DependencyNeverSatisfied", dependency="afterok:1(failed)")
    assert not alices(MadeJob(1, "bob", **FAILED), waiting).is_private


@pytest.mark.parametrize(
    ("reason", "is_private"),
    [("bad DIMM", True), ("filled by bob.", False), ("as asked [carol@2026-03-01T05:00:00]", False)],
)
def test_a_drain_reason_is_told_unless_it_names_someone(reason, is_private):
    jobs = MadeJob(1, "alice", **on_drained("n4")), MadeJob(2, "bob", "COMPLETED", node="n1")
    assert alices(*jobs, n4=reason).is_private == is_private


@pytest.mark.parametrize(("user", "node"), [("bob", "bob"), ("bob", "bob_1"), ("j.doe", "j.doe"), ("bob", "ws-bob")])
def test_a_sentence_with_a_word_that_is_another_users_name_is_withheld(user, node):
    item = alices(MadeJob(1, "alice", **FAILED | {"node": node}), MadeJob(2, user, "COMPLETED", node="n1"))
    assert user in item.title
    assert not item.is_private
