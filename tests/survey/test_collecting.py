import pytest

from benchmarks.cluster import MadeJob
from jobexplain.explain import explain
from jobexplain.survey import collecting
from jobexplain.survey.collecting import choose_probes
from tests.survey.made import FAILED, collected, on_drained

RUNNING = [
    MadeJob(1, "alice", "RUNNING", node="n1", cpus=32, age_hours=0.1),
    MadeJob(2, "alice", "RUNNING", node="n[2-4]", cpus=8, age_hours=5),
    MadeJob(3, "bob", "RUNNING", node="n2", cpus=1, age_hours=9),
]


def probed(most_jobs):
    chosen = choose_probes(collected(*RUNNING, MadeJob(4, "bob", cpus=32)).snapshot, most_jobs)
    return {job: [probe.host for probe in probes] for job, probes in chosen.items()}


def test_the_jobs_that_have_held_the_most_core_hours_are_probed():
    assert probed(2) == {"2": ["n2", "n3", "n4"], "3": ["n2"]}
    assert probed(0) == {}


def test_hosts_are_capped_for_each_job_and_in_all(monkeypatch):
    monkeypatch.setattr(collecting, "MOST_HOSTS_A_JOB", 2)
    monkeypatch.setattr(collecting, "MOST_PROBED_HOSTS", 3)
    assert probed(50) == {"2": ["n2", "n3"], "3": ["n2"]}


def test_a_jobs_captures_hold_what_explains_it_and_no_other_user():
    cluster = collected(
        MadeJob(1, "bob", **FAILED, name="secret-plan"),
        MadeJob(2, "alice", reason="DependencyNeverSatisfied", dependency="afterok:1(failed)"),
        MadeJob(3, "bob", **on_drained("n4")),
        n4="bad DIMM",
    )
    collection = cluster.for_owner("2", "alice")
    text = "".join(capture.text for capture in collection.captures)
    assert "bob" not in text
    assert "secret-plan" not in text
    assert "job 1, which failed with exit code 1" in explain(collection).verdict.headline


def test_an_ended_jobs_captures_leave_the_rest_of_the_cluster_out():
    collection = collected(MadeJob(77, "alice", **FAILED), *RUNNING).for_owner("77", "alice")
    assert [capture.text.count("\n") for capture in collection.captures] == [1, 2, 1]
    assert explain(collection).verdict.cause == "exit_code"


@pytest.mark.parametrize(("reason", "kept"), [("Priority", True), ("JobHeldUser", False)])
def test_other_users_waiting_jobs_are_kept_only_for_a_job_that_is_in_line(reason, kept):
    cluster = collected(MadeJob(77, "alice", reason=reason), MadeJob(78, "bob", reason="Resources"), *RUNNING)
    text = "".join(capture.text for capture in cluster.for_owner("77", "alice").captures)
    assert ("\n78|" in text, "|RUNNING|" in text) == (kept, True)
