from jobexplain.model.report import JobEntry
from reports.changes import NO_CHANGE, changes_between
from tests.documents import document, finding


def test_a_new_state_and_cause_are_told():
    running = (JobEntry(id="27", scheduler="slurm", state="RUNNING"),)
    after = document(finding("Job 27 runs well.", code="test.healthy", cause="healthy"), jobs=running)
    assert changes_between(document(), after) == [
        "The state went from PENDING to RUNNING.",
        "New: Job 27 runs well.",
        "No longer found: Job 27 is held by its owner.",
    ]


def test_a_finding_whose_figures_moved_on_is_not_new():
    before, after = document(finding("Held for 5 min.")), document(finding("Held for 9 min."))
    assert changes_between(before, after) == ["The cause is the same. Before, it read: Held for 5 min."]


def test_no_change_is_said_too():
    assert changes_between(document(), document()) == [NO_CHANGE]
