from jobexplain.document.folding import fold_findings
from tests.documents import document, finding


def idle_on(host, time):
    return finding(f"Job 27 has used {time} of CPU on {host}.", hosts=(host,))


def test_the_same_finding_on_many_nodes_is_one_fold():
    (only,) = fold_findings(document(*(idle_on(f"n{number}", f"{number} s") for number in range(1, 65))))
    assert only.first.hosts == ("n1",)
    assert only.others == "63 more like this on n[2-64]"


def test_units_and_host_names_without_digits_do_not_keep_findings_apart():
    (only,) = fold_findings(document(idle_on("castor", "45 s"), idle_on("pollux", "3 h 45 min")))
    assert only.others == "1 more like this on pollux"


def test_findings_that_say_different_things_stay_apart():
    folds = fold_findings(document(finding("n1 is drained: bad disk."), finding("n2 is drained: bad fan.")))
    assert [fold.others for fold in folds] == ["", ""]


def test_a_warning_does_not_hide_in_a_note():
    assert len(fold_findings(document(finding(severity="note"), finding(severity="warning")))) == 2


def test_the_job_in_question_is_not_folded_with_other_jobs_and_comes_first():
    held = [finding(f"Job {job} is held.", job=job) for job in ("27", "28", "29", "30")]
    folds = fold_findings(document(*held, finding("A node is down.", job=None)))
    assert [(fold.first.job, fold.in_question) for fold in folds] == [("27", True), (None, True), ("28", False)]
    assert folds[-1].others == "2 more like this, for jobs 29 and 30"
