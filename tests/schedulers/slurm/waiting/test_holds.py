from tests.schedulers.slurm.records import causes, commands, config, explained, job
from tests.support import codes, report_of


def test_an_administrators_comment_is_quoted():
    report = explained(job(1, "JobHeldAdmin", Priority=0, AdminComment="fills /scratch"))

    assert "(fills /scratch)" in report.verdict.headline


def test_priority_zero_shows_a_hold_behind_another_reason():
    assert causes(explained(job(1, "Dependency", Priority=0))) == ["held", "dependency"]
    assert causes(explained(job(1, "Dependency"))) == ["dependency"]


def test_bad_constraints_without_features_after_a_lost_node_is_that_nodes_doing():
    lost = {"Priority": 0, "FailedNode": "n7"}

    assert causes(explained(job(1, "BadConstraints", **lost))) == ["node_failure"]
    assert causes(explained(job(1, "BadConstraints", Features="ib", **lost))) == ["request_unsatisfiable"]


def test_the_pause_after_a_requeue_is_told_from_a_begin_time():
    times = {"SubmitTime": "2026-03-01T08:00:00", "EligibleTime": "2026-03-01T08:02:01"}

    assert "was requeued" in explained(config(), job(1, "BeginTime", Restarts=1, **times)).verdict.headline
    lost = explained(config(), job(1, "BeginTime", Restarts=1, FailedNode="n7", **times))
    assert "was requeued when node n7 failed" in lost.verdict.headline
    assert "was told not to start before 08:02:01" in explained(config(), job(1, "BeginTime", **times)).verdict.headline


def test_a_fix_for_an_arrays_waiting_tasks_leaves_the_running_ones_alone():
    report = report_of("7_[3-9%2] main sweep ada PD 0:00 1 (JobHeldUser)")

    assert commands(report) == ["scontrol release '7_[3-9]'"]
    assert codes(report) == ["slurm.held"]


def test_a_heterogeneous_job_that_has_started_is_not_also_said_to_wait():
    submitted = "[2026-03-01T08:00:00.100] _slurm_rpc_submit_batch_het_job: JobId=7 usec=900\n"
    running = "7+0 main solve ada R 0:40 1 n1\n7+1 main solve ada R 0:40 1 n2\n"

    assert "is waiting" in report_of(submitted).verdict.headline
    assert not [finding for finding in report_of(submitted, running).findings if "is waiting" in finding.title]
