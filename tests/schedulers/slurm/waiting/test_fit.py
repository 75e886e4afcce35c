import pytest

from tests.schedulers.slurm.records import (
    causes,
    commands,
    config,
    explained,
    job,
    node,
    partition,
    reservation,
    running,
)
from tests.support import codes, report_of

GPUS = {"Gres": "gpu:a100:2(S:0)"}


def test_the_short_resource_is_named_with_the_job_that_frees_enough_first():
    report = explained(
        config(),
        job(1, cpus=1, memory=4000),
        partition("n[1-2]"),
        node("n1", 2, 7000),
        node("n2", 2, 7500),
        running(2, "n1", "09:00", cpus=1, memory=1000),
        running(3, "n1", "12:00", cpus=1, memory=6000),
        running(4, "n2", "11:00", cpus=2, memory=7500),
    )

    assert report.verdict.headline == (
        "Job 1 needs 3.91 GiB of memory on one node in partition main, but no node that would do has more than "
        "1,000 MiB free; it waits for job 4 on n2 to end, by 11:00:00 (in 3 h) at the latest."
    )
    assert any("AllocMem=7500" in evidence.text for evidence in report.findings[0].evidence)


@pytest.mark.parametrize(
    ("request_", "nodes", "outcome"),
    [
        ({"cpus": 8}, [node("n1", 1), node("n2")], "fits"),
        ({"cpus": 8}, [node("n1", 1), node("n2", 1)], "not_now"),
        ({"cpus": 9}, [node("n1"), node("n2")], "never"),
        ({"cpus": 1, "tasks": 12}, [node("n1", 2), node("n2", 2)], "fits"),
        ({"cpus": 1, "tasks": 13}, [node("n1", 2), node("n2", 2)], "not_now"),
        ({"cpus": 1, "tasks": 12, "NumNodes": "1-1"}, [node("n1"), node("n2")], "never"),
        ({"TresPerNode": "gres/gpu:v100:1"}, [node("n1", **GPUS), node("n2")], "never"),
        ({"TresPerNode": "gres:gpu:2"}, [node("n1", 1, **GPUS, GresUsed="gpu:a100:1(IDX:0)"), node("n2")], "not_now"),
        ({"TresPerNode": "gres:gpu:2"}, [node("n1", 1, **GPUS), node("n2")], "not_checked"),
        ({"TresPerJob": "gres/gpu:4"}, [node("n1", **GPUS), node("n2", **GPUS)], "fits"),
        ({"OverSubscribe": "NO"}, [node("n1", 1), node("n2", 1)], "not_now"),
        ({"OverSubscribe": "NO", "Exclusive": "NO"}, [node("n1", 1), node("n2", 1)], "fits"),
        ({"ExcNodeList": "n2"}, [node("n1", 8), node("n2")], "not_now"),
        ({"ReqNodeList": "n1"}, [node("n1", 8), node("n2")], "not_now"),
        ({"Contiguous": 1}, [node("n1"), node("n2")], "not_checked"),
        ({}, [node("n1", 8)], "not_checked"),
        (
            {"nodes": 2, "Features": "a|b"},
            [node("n1", AvailableFeatures="a"), node("n2", AvailableFeatures="b")],
            "fits",
        ),
        (
            {"nodes": 2, "Features": "[a|b]"},
            [node("n1", AvailableFeatures="a"), node("n2", AvailableFeatures="b")],
            "never",
        ),
        ({"nodes": 2, "Features": "a*2"}, [node("n1", AvailableFeatures="a"), node("n2")], "never"),
        ({"nodes": 2, "Features": "a*1"}, [node("n1", AvailableFeatures="a"), node("n2")], "fits"),
    ],
)
def test_the_fit_table_says_now_later_never_or_not_checked(request_, nodes, outcome):
    assert explained(job(1, "Priority", **request_), partition("n[1-2]"), *nodes).fit[0].outcome == outcome


def test_like_nodes_fold_into_one_row_that_names_the_holders():
    nodes = [node(f"n{number}", 8) for number in (1, 2, 3)]

    row = explained(job(1), partition("n[1-3]"), *nodes, running(2, "n[1-3]", cpus=8, nodes=3)).fit[0].rows[-1]

    assert (row.places, row.cells[1].has, row.cells[1].held_by) == ("n[1-3]", "0 of 8 free", ("2",))


@pytest.mark.parametrize(
    ("request_", "says"),
    [
        ({"cpus": 12}, "it needs 12 CPUs on a node, but no node of partition main has more than 8 CPUs"),
        ({"nodes": 3}, "it needs 3 nodes, but partition main has only 2 that would do"),
        ({"cpus": 1, "tasks": 20}, "it needs 20 tasks, but partition main can hold only 16"),
        ({"ReqNodeList": "n9"}, "it names n9, which partition main does not have"),
        ({"TresPerNode": "gres/gpu:1"}, "it needs 1 GPU on a node, but no node of partition main has any"),
    ],
)
def test_a_request_that_never_fits_leads_although_slurm_says_priority(request_, says):
    report = explained(job(1, "Priority", **request_), partition("n[1-2]"), node("n1"), node("n2"))

    assert (report.verdict.cause, report.verdict.headline) == (
        "request_unsatisfiable",
        f"Job 1 can never start: {says}.",
    )


def test_a_few_nodes_prove_nothing_about_the_rest_of_a_partition():
    report = explained(job(1, "Priority", cpus=12), node("n1", Partitions="main"))

    assert causes(report) == ["priority"]


def test_memory_that_slurm_does_not_count_blocks_nothing():
    records = job(1, "Priority", memory=4000), partition("n1"), node("n1", 1, 8000)

    assert explained(config(SelectTypeParameters="CR_CORE"), *records).fit[0].outcome == "fits"
    assert explained(config(SelectTypeParameters="CR_CORE_MEMORY"), *records).fit[0].outcome == "not_now"


def test_drained_nodes_lead_only_when_too_few_others_would_do():
    records = (
        partition("n[1-2]"),
        node("n1", State="IDLE+DRAIN", Reason="fan [root@2026-02-28T10:00:00]"),
        node("n2", 8),
    )

    assert causes(explained(job(1), *records)) == ["resources_busy"]
    assert explained(job(1, nodes=2), *records).verdict.headline == (
        "Job 1 cannot start because n1 is drained (fan), and the 1 suitable node left in partition main is not enough."
    )


def test_nodes_that_power_up_or_clean_up_are_a_short_wait():
    def cause(state):
        return causes(explained(job(1), partition("n1"), node("n1", State=state)))

    assert cause("IDLE+CLOUD+NOT_RESPONDING+POWERING_UP") == ["nodes_booting"]
    assert cause("IDLE+COMPLETING") == ["preparing"]
    assert cause("IDLE+CLOUD+POWERED_DOWN") == ["resources_busy"]  # only Slurm's own word


def test_a_job_in_several_partitions_is_explained_where_it_is_nearest_to_starting():
    report = explained(
        job(1, Partition="shut,main"), partition("n1", "shut", State="DOWN"), partition("n1"), node("n1", 8)
    )

    assert causes(report) == ["resources_busy"]
    assert [table.title for table in report.fit] == ["Partition main", "Partition shut"]


@pytest.mark.parametrize(
    ("rules", "offered"),
    [({}, True), ({"AllowAccounts": "other"}, False), ({"AllowGroups": "wheel"}, False), ({"MaxTime": "30"}, False)],
)
def test_another_partition_is_offered_only_if_the_owner_is_sure_to_be_let_in(rules, offered):
    report = explained(job(1), partition("n1"), partition("n2", "spare", **rules), node("n1", 8), node("n2"))

    assert ("scontrol update JobId=1 Partition=spare" in commands(report)) is offered


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"DenyQos": "normal"}, "not_permitted"),
        ({"DenyQos": "long"}, "priority"),
        ({"MaxNodes": 1}, "request_unsatisfiable"),
        ({"MaxNodes": 2}, "priority"),
        ({"State": "INACTIVE"}, "partition_unavailable"),
        ({"State": "DRAIN"}, "priority"),
    ],
)
def test_a_partitions_rules_are_checked(rules, cause):
    assert explained(job(1, "Priority", nodes=2), partition("n[1-2]", **rules)).verdict.cause == cause


def test_maintenance_gives_the_longest_limit_that_any_node_still_allows():
    records = config(), partition("n[1-2]"), node("n1"), node("n2")
    windows = reservation("first", "n1", "09:00"), reservation("second", "n2", "12:00")

    report = explained(job(1, "Priority", TimeLimit="1-00:00:00"), *records, *windows)

    assert (report.verdict.cause, report.findings[0].root) == ("reservation", "reservation second")
    assert commands(report)[0] == "scontrol update JobId=1 TimeLimit=3:45:00"
    assert causes(explained(job(1, "Priority", TimeLimit="03:45:00"), *records, *windows)) == ["priority"]


def test_a_running_reservation_blocks_all_but_its_own_jobs():
    records = config(), partition("n1"), node("n1"), reservation("course", "n1", "07:00", Flags="SPEC_NODES")

    assert "reservation course holds n1 until 20:00:00" in explained(job(1), *records).verdict.headline
    assert causes(explained(job(1, "Priority", Reservation="course"), *records)) == ["priority"]


@pytest.mark.parametrize(
    ("fields", "offered"),
    [
        ({"Users": "bo,ada"}, True),
        ({"Accounts": "optics"}, True),
        ({"Users": "ada", "Accounts": "plasma"}, False),
        ({"Users": "-bo"}, False),
        ({"Users": "ada", "end": "08:01"}, False),
    ],
)
def test_a_job_that_forgot_its_owners_reservation_is_moved_into_it(fields, offered):
    course = reservation("course", "n1", "07:00", Flags="SPEC_NODES", **fields)
    report = explained(config(), job(1), partition("n1"), node("n1"), course)

    assert ("scontrol update JobId=1 ReservationName=course" in commands(report)) == offered
    assert (report.verdict.cause, report.verdict.action) == ("reservation", "user" if offered else "wait")


def test_a_partitions_least_number_of_nodes_is_told_as_a_requirement():
    report = explained(job(1, "PartitionNodeLimit", NumNodes="1-1"), partition("n[1-2]", MinNodes=2))

    assert report.verdict.headline.endswith("asks for 1 node, but partition main requires at least 2.")


def test_free_gpus_without_a_free_cpu_are_told_as_such():
    asks = job(1, cpus=1, TresPerNode="gres:gpu:1")
    report = explained(config(), asks, partition("n[1-2]"), node("n1", 8, **GPUS), node("n2"))

    assert "needs 1 CPU on one node that also has 1 GPU free in partition main" in report.verdict.headline


def test_a_backtick_in_a_drain_reason_opens_no_quotation():
    finding = explained(job(1), partition("n1"), node("n1", State="IDLE+DRAIN", Reason="run `fsck")).findings[0]

    assert "(run 'fsck)" in finding.title
    assert "the note `run 'fsck`" in finding.detail


def test_all_blockers_are_listed_behind_the_first():
    report = explained(job(1, "JobHeldUser", Priority=0), partition("n1", State="DOWN"), node("n1", State="DOWN*"))

    assert causes(report) == ["held", "partition_unavailable", "nodes_unavailable"]


SINFO = "PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\nmain* up infinite 2 {} n[1-2]\nbig up infinite 1 idle n3\n"


def test_sinfo_alone_names_a_partition_with_no_node_in_service():
    verdict = report_of(SINFO.format("down*")).verdict

    assert verdict.cause == "nodes_unavailable"
    assert verdict.headline == "No job can start in partition main: n[1-2] are down, and it has no other node."


def test_sinfo_alone_with_all_nodes_in_service_asks_for_more():
    report = report_of(SINFO.format("alloc"))

    assert report.verdict.cause == "unknown"
    assert any("squeue" in step.command for step in report.next)


def test_an_outage_is_no_alarm_for_a_job_that_runs():
    assert "slurm.cluster-outage" not in codes(report_of(SINFO.format("down*"), running(1, "n3")))


def test_sinfo_alone_names_nodes_that_power_up():
    assert report_of(SINFO.format("idle#")).verdict.cause == "nodes_booting"


def test_a_node_shown_as_down_explains_resources_but_a_list_of_reasons_does_not():
    reasons = "REASON USER TIMESTAMP NODELIST\nfan root 2026-02-28T10:00:00 n1\n"

    assert explained(job(1), node("n1", State="DOWN*")).verdict.headline == "Job 1 waits for node n1, which is down."
    assert causes(explained(job(1), reasons)) == ["resources_busy"]
    assert "n1, which is out of service (fan)" in explained(job(1, "ReqNodeNotAvail"), reasons).verdict.headline


def test_a_partition_without_nodes_is_for_an_administrator():
    assert causes(explained(job(1, "Priority"), partition("(null)"))) == ["nodes_unavailable"]


@pytest.mark.parametrize(
    ("reason", "tasks", "outcome"),
    [("Resources", 8, "not_now"), ("Priority", 8, "not_checked"), ("Priority", 12, "not_checked")],
)
def test_one_node_that_may_be_only_slurms_guess_is_believed_when_its_reason_agrees(reason, tasks, outcome):
    request = job(1, reason, cpus=1, tasks=tasks, NumNodes="1-1", TRES=None, ReqTRES=f"cpu={tasks},node=1")

    assert explained(request, partition("n[1-2]"), node("n1", 2), node("n2", 2)).fit[0].outcome == outcome


def test_the_reason_of_a_worse_partition_does_not_take_the_verdict():
    records = partition("n1", "brief", MaxTime="10"), partition("n1"), node("n1", 8)

    assert causes(explained(job(1, "PartitionTimeLimit", Partition="brief,main"), *records)) == ["resources_busy"]


def test_the_feature_that_rules_out_idle_nodes_is_named():
    nodes = node("n1", 8, AvailableFeatures="ib"), node("n2")

    headline = explained(job(1, Features="ib"), partition("n[1-2]"), *nodes).verdict.headline

    assert headline == "Job 1 needs 4 CPUs on one node with the feature `ib` in partition main, but none is free."


def test_a_part_of_a_heterogeneous_job_that_has_room_points_to_the_part_that_has_none():
    parts = job(1, cpus=1, HetJobId=1, HetJobOffset=0), job(2, cpus=8, HetJobId=1, HetJobOffset=1)

    report = explained(*parts, partition("n1"), node("n1", 2))

    assert [(f.job, f.code) for f in report.findings] == [
        ("1+1", "slurm.resources-busy"),
        ("1+0", "slurm.other-component"),
    ]
