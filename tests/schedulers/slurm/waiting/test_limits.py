import pytest

from tests.schedulers.slurm.records import (
    association,
    causes,
    commands,
    config,
    explained,
    job,
    node,
    partition,
    qos,
    reservation,
    running,
)

SAFE = "associations,limits,safe"


def test_a_full_limit_leads_although_slurm_says_priority():
    assert causes(explained(job(1, "Priority"), association("optics", GrpTRES="cpu=8(6)"))) == ["limit", "priority"]
    assert causes(explained(job(1, "Priority"), association("optics", GrpTRES="cpu=8(4)"))) == ["priority"]


def test_a_limit_that_stands_behind_busy_nodes_does_not_take_the_verdict():
    report = explained(job(1), partition("n1"), node("n1", 8), association("optics", GrpTRES="cpu=8(8)"))

    assert [(f.cause, f.severity) for f in report.findings] == [("resources_busy", "blocker"), ("limit", "warning")]


def test_limits_that_the_cluster_does_not_enforce_block_nothing():
    records = job(1, "Priority"), association("optics", GrpTRES="cpu=2(0)")

    assert causes(explained(config(AccountingStorageEnforce="none"), *records)) == ["priority"]


def test_a_qos_limit_overrides_the_like_limit_of_the_account():
    records = job(1, "Priority"), association("optics", GrpTRES="cpu=2(0)"), qos("normal", GrpTRES="cpu=64(0)")

    assert causes(explained(*records)) == ["priority"]


@pytest.mark.parametrize(("flags", "cause"), [("", "request_unsatisfiable"), ("OverPartQOS", "priority")])
def test_the_partitions_qos_overrides_the_jobs_unless_that_is_flagged(flags, cause):
    table = f"Name|Flags|MaxWall\nnormal|{flags}|1-00:00:00\nquick||01:00:00\n"

    assert explained(job(1, "Priority"), partition("n1", QoS="quick"), table).verdict.cause == cause


def test_without_the_controllers_figures_the_use_is_added_up_from_running_jobs():
    table = "      Name     MaxTRESPU\n---------- -------------\n    normal    gres/gpu=2\n"
    gpus = {"TRES": "cpu=4,node=1,gres/gpu=2"}

    report = explained(job(1, "QOSMaxGRESPerUser", **gpus), running(2, "n1", **gpus), table)

    assert report.verdict.headline == (
        "Job 1 waits because QOS normal allows 2 GPUs at a time for each user, and job 2 holds 2 GPUs; "
        "it asks for 2 GPUs."
    )


def test_a_limit_on_time_left_offers_a_shorter_run():
    report = explained(job(1, "AssocGrpCPURunMinutesLimit"), association("optics", GrpTRESRunMins="cpu=1000(760)"))

    assert (report.verdict.cause, commands(report)) == ("limit", ["scontrol update JobId=1 TimeLimit=1:00:00"])


def test_a_job_below_a_minimum_never_starts():
    report = explained(job(1, "QOSMinGRES"), qos("normal", MinTRESPJ="gres/gpu=1"))

    assert (
        report.verdict.headline == "Job 1 can never start: it asks for too little: QOS normal requires at least 1 GPU."
    )


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"PriorityDecayHalfLife": "00:00:00"}, "Waiting does not help"),
        ({"PriorityDecayHalfLife": "00:00:00", "PriorityUsageResetPeriod": "MONTHLY"}, "resets usage monthly"),
        ({"PriorityDecayHalfLife": "7-00:00:00"}, "enough is back in about 7 d"),
        ({}, "only if the site lets usage decay"),
    ],
)
def test_a_spent_budget_says_whether_waiting_helps(settings, says):
    budget = association("optics", GrpTRESMins="cpu=6000(12000)")

    report = explained(config(**settings), job(1, "AssocGrpCPUMinutesLimit"), budget)

    assert report.verdict.headline == "Job 1 cannot start: account optics has used up its budget of 100 CPU-hours."
    assert says in report.findings[0].detail


def test_a_budget_that_would_not_last_blocks_only_where_limits_are_safe():
    records = job(1, "Priority"), association("optics", GrpTRESMins="cpu=6000(5800)")

    report = explained(config(AccountingStorageEnforce=SAFE), *records)

    assert (report.verdict.cause, commands(report)[0]) == (
        "budget_exhausted",
        "scontrol update JobId=1 TimeLimit=0:50:00",
    )
    assert causes(explained(config(AccountingStorageEnforce="associations,limits"), *records)) == ["priority"]


@pytest.mark.parametrize(
    ("asked", "cause"),
    [("cfd:2", "license"), ("cfd:5", "request_unsatisfiable"), ("cfd", "priority"), ("cfd:2|cfd2", "priority")],
)
def test_licences_are_counted(asked, cause):
    licences = "LicenseName=cfd\n    Total=4 Used=3 Free=1 Remote=no\n"

    assert explained(job(1, "Priority", Licenses=asked), licences).verdict.cause == cause


def test_an_account_that_may_run_no_job_is_said_so():
    report = explained(job(1, "AssocGrpJobsLimit"), association("optics", GrpJobs="0(0)"))

    assert report.verdict.headline == "Job 1 can never start: it runs under account optics, which allows no job at all."


@pytest.mark.parametrize(("start", "named"), [("07:00", True), ("19:00", False)])
def test_licences_that_a_running_reservation_keeps_are_not_free(start, named):
    kept = reservation("course", "n9", start, Flags="LICENSE_ONLY", Licenses="cfd:3")
    licences = "LicenseName=cfd\n    Total=4 Used=0 Free=4 Remote=no\n"
    verdict = explained(config(), job(1, "Licenses", Licenses="cfd:2"), licences, kept).verdict

    assert verdict.cause == "license"
    assert ("reservation course keeps 3 of the 4 until 20:00:00" in verdict.headline) == named
