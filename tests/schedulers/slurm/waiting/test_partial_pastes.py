"""Pastes that show a job and only a little of its cluster, or no job."""

import pytest

from tests.schedulers.slurm.pastes import lead, log, row, sacct
from tests.support import codes, report_of

SINFO = "$ sinfo\nPARTITION AVAIL TIMELIMIT NODES STATE NODELIST\nbatch* {} infinite 2 {} n[1-2]\n"
NOTICE = "$ srun date\nsrun: Required node not available (down, drained or reserved)\nsrun: job 27 queued and waiting\n"
RESERVATION = (
    "ReservationName=rewiring StartTime=2025-03-04T08:00:00 EndTime=2025-03-04T18:00:00\n   Nodes=n[1-2] Flags=MAINT\n"
)
RESERVATION_ROW = (
    "RESV_NAME STATE START_TIME END_TIME DURATION NODELIST\n"
    "rewiring INACTIVE 2025-03-04T08:00:00 2025-03-04T18:00:00 10:00:00 n[1-2]\n"
)


@pytest.mark.parametrize(
    ("cluster", "cause", "words"),
    [
        (SINFO.format("up", "drain"), "nodes_unavailable", "n[1-2]"),
        (SINFO.format("down", "idle"), "partition_unavailable", "partition batch is closed"),
        ("", "nodes_unavailable", "down, drained or reserved"),
    ],
)
def test_sruns_notice_is_the_reason_of_the_job_that_it_queued(cluster, cause, words):
    verdict = report_of(NOTICE + cluster).verdict
    assert (verdict.job, verdict.cause) == ("27", cause)
    assert words in verdict.headline
    assert verdict.confidence != "certain"


def test_sruns_notice_is_past_once_the_job_has_started():
    findings = report_of(NOTICE + "srun: job 27 has been allocated resources\n").findings
    assert [finding.severity for finding in findings] == ["note"]


def test_a_prompt_after_an_environments_name_keeps_two_sruns_apart():
    started = "(oak)-[kim@login ~]$ srun sim\nsrun: job {} has been allocated resources\n"
    verdict = report_of(
        started.format(27) + "srun: error: n1: task 0: Exited with exit code 2\n" + started.format(28)
    ).verdict
    assert (verdict.job, verdict.cause) == ("27", "exit_code")


@pytest.mark.parametrize("shown", [RESERVATION, RESERVATION_ROW])
def test_a_reservation_is_named_without_any_node(shown):
    for texts in ([shown], [shown, row("PD", "(ReqNodeNotAvail, Reserved for maintenance)")]):
        verdict = report_of(*texts).verdict
        assert verdict.cause == "reservation"
        assert "rewiring" in verdict.headline
    assert report_of(shown, row("PD", "(Priority)")).verdict.cause == "priority"


def test_a_reservation_that_is_over_says_nothing():
    assert report_of(RESERVATION, "$ date\nWed Mar  5 10:00:00 UTC 2025\n").verdict.cause == "unknown"


def test_a_partition_without_nodes_counts_only_if_no_other_has_any():
    empty = "PARTITION AVAIL TIMELIMIT NODES STATE NODELIST\nbatch* up infinite 0 n/a\n"
    assert "batch shows no nodes" in lead(empty).title
    assert lead(empty + "big up infinite 1 idle n3\n").cause == "unknown"


@pytest.mark.parametrize(("counts", "cause"), [("0/0/2/2", "nodes_unavailable"), ("1/0/1/2", "resources_busy")])
def test_a_summary_tells_when_all_nodes_are_out(counts, cause):
    summary = f"PARTITION AVAIL TIMELIMIT NODES(A/I/O/T) NODELIST\nbatch* up infinite {counts} n[1-2]\n"
    assert lead(summary, row("PD", "(Resources)")).cause == cause


@pytest.mark.parametrize(("state", "cause"), [("idle", "unknown"), ("mix", "resources_busy")])
def test_idle_nodes_are_not_called_busy(state, cause):
    report = report_of(SINFO.format("up", state), row("PD", "(Resources)"))
    assert report.verdict.cause == cause
    assert report.next


@pytest.mark.parametrize(("state", "cause"), [("down~", "nodes_unavailable"), ("idle~", "begin_time")])
def test_the_pause_after_a_requeue_gives_way_to_nodes_that_are_down(state, cause):
    assert lead(SINFO.format("up", state), row("PD", "(BeginTime)")).cause == cause


def test_nodes_that_are_out_are_a_note_beside_a_job_that_waits_for_something_else():
    report = report_of(SINFO.format("up", "drain") + "batch* up infinite 1 idle n3\n", row("PD", "(JobHeldUser)"))
    assert codes(report) == ["slurm.held", "slurm.cluster-outage"]
    assert report.findings[1].severity == "note"


def test_a_refusal_is_set_against_the_nodes_shown():
    refused = "sbatch: error: Batch job submission failed: Requested node configuration is not available\n"
    finding = lead(refused, "NodeName=n1 CoresPerSocket=4\n   CPUTot=8 RealMemory=1 State=IDLE\n")
    assert "n1, offers 8 CPUs and 1 MiB of memory (`RealMemory`). That is the default" in finding.detail


def test_a_job_in_its_prolog_is_not_yet_running():
    record = "JobId=27 JobState=RUNNING Reason={}\n"
    assert lead(record.format("Prolog")).cause == "preparing"
    assert lead(record.format("Prolog"), record.format("None")).cause == "healthy"


@pytest.mark.parametrize(("step", "cause"), [("extern", "healthy"), ("0", "out_of_memory")])
def test_the_extern_step_alone_is_no_memory_kill_in_a_job_that_ended_well(step, cause):
    assert lead(sacct("JobID State ExitCode", "27 COMPLETED 0:0", f"27.{step} OUT_OF_MEMORY 0:125")).cause == cause


def test_an_array_says_who_cancelled_it_and_counts_a_row_that_was_cut_short():
    rows = (f"{task} CANCELLED~by~0" for task in ("27_1", "27_2", "27_[3-9+"))
    assert "got cancelled by root" in lead(sacct("JobID State", *rows), job="27").title
    assert len(report_of(sacct("JobID State", "27_[3-9+ PENDING")).jobs) == 1


@pytest.mark.parametrize(("state", "cause"), [("alloc*", "node_failure"), ("alloc", "healthy"), ("idle*", "healthy")])
def test_a_running_job_is_not_called_well_on_a_silent_node(state, cause):
    assert lead(SINFO.format("up", state), row("R", "n1", "9:00")).cause == cause


@pytest.mark.parametrize(
    ("state", "cause"), [("maint", "reservation"), ("comp", "stuck_completing"), ("mix", "unknown")]
)
def test_nodes_that_are_in_service_but_not_ready_are_named(state, cause):
    finding = lead(SINFO.format("up", state))
    assert (finding.cause, "n[1-2]" in finding.title) == (cause, cause != "unknown")


def test_a_bare_reason_is_given_with_the_request_that_it_is_about():
    finding = lead(
        "JobId=27 JobState=PENDING Reason=PartitionConfig\n   TimeLimit=02:00:00\n   NumCPUs=96 Features=fast\n"
    )
    assert "It asks for 96 CPUs, the features `fast` and 2 h." in finding.detail
    assert [evidence.line for evidence in finding.evidence] == [1, 3, 2]


@pytest.mark.parametrize(
    "text",
    [
        "slurmstepd: error: *** JOB <my id> ON n1 CANCELLED AT 2025-03-01T10:00:00 DUE TO TIME LIMIT ***",
        sacct("JobID State ExitCode", "XXXXX TIMEOUT 0:0", "XXXXX.batch CANCELLED 0:15"),
    ],
)
def test_a_job_whose_id_the_user_has_hidden_is_explained(text):
    verdict = report_of(text).verdict
    assert (verdict.job, verdict.cause) == (None, "timeout")


@pytest.mark.parametrize(("command", "cause"), [("squeue --me", "unknown"), ("squeue -p big", "priority")])
def test_a_later_empty_queue_outdates_a_job_unless_it_was_filtered(command, cause):
    listed = row("PD", "(Priority)")
    verdict = report_of(f"$ squeue\n{listed}$ {command}\n{listed.splitlines()[0]}\n").verdict
    assert (verdict.job, verdict.cause) == ("27", cause)


@pytest.mark.parametrize(
    ("later", "cause"),
    [(row("PD", "(BeginTime)"), "node_failure"), (row("CF", "n2"), "node_failure"), (row("CF", "n1"), "nodes_booting")],
)
def test_a_job_that_has_lost_the_node_that_it_was_booting_says_so(later, cause):
    finding = lead(row("CF", "n1", "3:00"), later)
    assert (finding.cause, "n1" in finding.title) == (cause, True)


def test_salloc_waits_for_its_nodes_until_they_are_ready():
    waits = "salloc: Granted job allocation 27\nsalloc: Waiting for resource configuration\n"
    assert lead(waits).cause == "nodes_booting"
    assert "started on n1" in lead(waits + "salloc: Nodes n1 are ready for job\n").title


def test_an_error_of_sbatch_is_no_refusal_when_the_job_was_accepted():
    assert "slurm.rejected" not in codes(report_of("sbatch: error: using the default time\nSubmitted batch job 27\n"))


def test_the_only_qos_shown_is_taken_for_the_jobs_when_its_reason_names_one():
    limits = "Name|MaxJobsPU|MaxWall|\nlow|3|00:01:00|\n"
    assert "QOS low" in lead(limits, row("PD", "(QOSMaxJobsPerUserLimit)")).title
    assert "QOS low" not in lead(limits + "high|9||\n", row("PD", "(QOSMaxJobsPerUserLimit)")).title


def test_a_node_that_names_its_reservation_is_no_record_of_that_reservation():
    node = "NodeName=n1 CoresPerSocket=4\n   CPUTot=8 State=IDLE\n   ReservationName=rewiring\n"
    assert "takes 2 nodes" in lead(RESERVATION, node).title


def test_resources_is_put_down_to_a_logged_outage_only_where_nothing_is_seen_to_run():
    outage = log("10:00:00 update_node: node n1 reason set to: fan")
    assert "perhaps because n1 is out of service (fan)" in lead(row("PD", "(Resources)"), outage).title
    assert lead(row("PD", "(Resources)"), row("R", "n2", job="26"), outage).cause == "resources_busy"


def test_a_job_that_needs_more_nodes_than_have_joined_says_so():
    waits = row("PD", "(Resources)").replace("0:00 1", "0:00 3")
    assert "needs 3 nodes, but partition batch shows only 2" in lead(SINFO.format("up", "idle"), waits).title
