import pytest

from tests.schedulers.slurm.pastes import commands, lead, log, row, sacct
from tests.support import codes, report_of

COLUMNS = "JobID User State ExitCode Elapsed Timelimit AllocTRES AllocCPUS TotalCPU MaxRSS NodeList JobName"


def record(state, status="0:0", elapsed="02:00:00", cpu="15:00:00", peak="1G", tres="", steps=(), nodes="n1"):
    return sacct(
        COLUMNS,
        f"27 kim {state} {status} {elapsed} 10:00:00 cpu=8,mem=16G{tres} 8 {cpu} - {nodes} sim",
        f"27.batch - COMPLETED {status} {elapsed} - - 8 {cpu} {peak} n1 batch",
        *(f"27.{number} - {step} {elapsed} - - 8 - - n1 solver" for number, step in enumerate(steps)),
    )


def test_out_of_memory_names_the_request_and_doubles_it():
    finding = lead(record("OUT_OF_MEMORY", "0:125", peak="15G"))
    assert (finding.cause, finding.confidence) == ("out_of_memory", "certain")
    assert "16 GiB" in finding.title
    assert commands(finding) == ["#SBATCH --mem=32G"]


@pytest.mark.parametrize(("peak", "cause"), [("15.5G", "out_of_memory"), ("2G", "exit_code")])
def test_a_kill_is_put_down_to_memory_only_when_that_was_nearly_full(peak, cause):
    finding = lead(record("FAILED", "137:0", peak=peak))
    assert (finding.cause, finding.confidence) == (cause, "likely")


def test_a_step_that_ran_out_of_memory_explains_a_failure_and_casts_doubt_on_a_success():
    steps = ["OUT_OF_MEMORY 0:125"]
    assert lead(record("FAILED", "1:0", steps=steps)).cause == "out_of_memory"
    assert lead(record("COMPLETED", steps=steps)).severity == "warning"
    assert lead(record("TIMEOUT", elapsed="10:00:10", steps=steps)).cause == "timeout"


def test_a_time_limit_is_named_and_doubled():
    finding = lead(record("TIMEOUT", elapsed="10:00:20", cpu="3-00:00:00"))
    assert "time limit of 10 h" in finding.title
    assert commands(finding) == ["#SBATCH --time=20:00:00"]
    assert "hung" not in finding.detail


def test_more_time_is_not_offered_to_a_job_that_was_ended_early():
    finding = lead(record("TIMEOUT"))
    assert "well before its own limit" in finding.title
    assert commands(finding) == []


def test_a_node_is_blamed_only_when_it_is_known_which():
    assert lead(record("NODE_FAIL")).root == "node n1"
    assert lead(record("NODE_FAIL", nodes="n[1-4]")).root is None
    named = lead(record("NODE_FAIL", nodes="n[1-4]"), log("10:00:00 Killing JobId=27 on failed node n3"))
    assert (named.cause, named.hosts) == ("node_failure", ("n3",))


def test_preemption_offers_a_requeue():
    finding = lead(record("PREEMPTED"))
    assert (finding.cause, commands(finding)) == ("preempted", ["#SBATCH --requeue"])


def test_the_canceller_is_named_or_the_command_that_names_them_is_given():
    assert "by root, an administrator" in lead(record("CANCELLED~by~0")).title
    assert lead(record("CANCELLED~by~512")).next[0].command == "getent passwd 512"
    own = lead(record("CANCELLED~by~512"), "$ getent passwd 512\nkim:x:512:512::/home/kim:/bin/sh")
    assert ("by its owner, kim" in own.title, own.action) == (True, "none")


@pytest.mark.parametrize(
    ("status", "words"),
    [("127:0", "was not found"), ("0:11", "signal 11 (SIGSEGV)"), ("134:0", "signal 6 (SIGABRT)"), ("3:0", "code 3.")],
)
def test_exit_codes_and_signals_are_named(status, words):
    assert words in lead(record("FAILED", status)).title


def test_the_first_failing_step_is_named_and_the_output_asked_for():
    finding = lead(record("FAILED", "1:0", steps=["COMPLETED 0:0", "FAILED 9:0", "FAILED 1:0"]))
    assert "27.1 (`solver`) on n1, with exit code 9" in finding.detail
    assert finding.next[0].command == "tail -n 200 slurm-27.out"


def test_signal_53_is_an_output_file_that_could_not_be_opened():
    finding = lead(record("FAILED", "0:53"))
    assert (finding.cause, finding.action) == ("launch_failed", "user")


def test_a_signal_that_an_old_slurm_calls_a_launch_failure_is_still_a_signal():
    shown = "JobId=27 JobName=a\n   JobState=FAILED Reason=JobLaunchFailure Dependency=(null)\n   Requeue=1 ExitCode="
    assert lead(f"{shown}0:11").cause == "exit_code"
    assert (lead(f"{shown}1:0").cause, lead(f"{shown}1:0").action) == ("launch_failed", "admin")


def test_a_good_run_shows_its_arithmetic_and_a_tighter_request():
    report = report_of(record("COMPLETED"))
    (finding,) = report.findings
    assert report.verdict.cause == "healthy"
    assert "15 h of 8 CPUs × 2 h = 94%" in finding.detail
    assert "1 GiB of 16 GiB = 6%" in finding.detail
    assert "2 h of 10 h = 20%" in finding.detail
    assert commands(finding) == ["#SBATCH --mem=1280M\n#SBATCH --time=02:30:00"]


def test_a_failed_step_behind_exit_code_0_is_pointed_out_but_a_cancelled_one_is_not():
    assert lead(record("COMPLETED", steps=["FAILED 2:0"])).cause == "exit_code"
    assert lead(record("COMPLETED", steps=["CANCELLED 0:15"])).cause == "healthy"


def test_idle_cpus_are_counted_as_waste():
    finding = lead(record("COMPLETED", cpu="02:00:00"))
    assert (finding.cause, finding.wasted_core_hours) == ("job_idle", 14)
    assert commands(finding)[0] == "#SBATCH --cpus-per-task=1"


@pytest.mark.parametrize(
    "run",
    [
        {"cpu": "02:00:00", "tres": ",gres/gpu=1"},
        {"cpu": "00:01", "elapsed": "00:00:30"},
        {"cpu": "07:50:00"},
        {"cpu": "00:00:00"},
    ],
    ids=["GPU job", "short", "one thread to a core", "not measured"],
)
def test_low_cpu_use_that_proves_nothing_is_no_alarm(run):
    assert codes(report_of(record("COMPLETED", **run))) == ["slurm.completed"]


def test_seff_gives_the_same_arithmetic():
    text = "Job ID: 27\nState: COMPLETED (exit code 0)\nNodes: 2\nCores per node: 4\nCPU Utilized: 15:00:00\n"
    text += "Job Wall-clock time: 02:00:00\nMemory Utilized: 8.00 GB\nMemory Efficiency: 25.00% of 32.00 GB\n"
    assert "8 CPUs × 2 h = 94%. Memory efficiency: a peak of 4 GiB of 16 GiB for each node = 25%" in lead(text).detail


def test_a_requeue_is_a_note_once_the_job_has_ended_well():
    report = report_of(sacct("JobID State Elapsed NodeList", "27 NODE_FAIL 01:00:00 n1", "27 COMPLETED 02:00:00 n2"))
    assert report.verdict.cause == "healthy"
    assert (report.findings[1].severity, report.findings[1].root) == ("note", "node n1")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("requeue job JobId=27 due to failure of node n1", "node_failure"),
        ("error: Prolog launch failure, JobId=27", "launch_failed"),
    ],
)
def test_a_log_says_why_a_job_was_requeued(entry, cause):
    text = log(f"10:00:00 {entry}", "10:00:00 Requeuing JobId=27")
    assert lead(text).cause == cause
    assert lead(text, row("R", "n2")).cause == "healthy"


@pytest.mark.parametrize(
    ("step", "output", "cause"),
    [
        ("CANCELLED 0:10", "", "exit_code"),
        ("CANCELLED 0:15", "", "healthy"),
        ("OUT_OF_MEMORY 0:125", "", "out_of_memory"),
        (
            "COMPLETED 0:0",
            "slurmstepd: error: *** STEP 27.0 ON n1 CANCELLED AT 10:00 DUE TO TASK FAILURE ***",
            "exit_code",
        ),
    ],
)
def test_a_completed_job_may_hide_a_step_that_failed(step, output, cause):
    assert lead(sacct("JobID State ExitCode", "27 COMPLETED 0:0", f"27.0 {step}") + output).cause == cause


def test_a_fault_in_setting_up_the_node_is_quoted():
    finding = lead("slurmstepd: error: container_g_join failed: 27")
    assert (finding.cause, finding.action) == ("launch_failed", "admin")
    assert "`container_g_join failed: 27`" in finding.title


@pytest.mark.parametrize(("nodes", "moments"), [("None~assigned", ["ended"]), ("n1", ["started", "ended"])])
def test_a_job_that_was_cancelled_in_the_queue_never_started(nodes, moments):
    text = sacct("JobID State Start End NodeList", f"27 CANCELLED 2025-03-01T10:00:00 2025-03-01T10:00:00 {nodes}")
    assert [moment.text for moment in report_of(text).timeline] == moments


def test_a_step_that_srun_refused_is_the_headline():
    said = "srun: error: Unable to create step for job 7: More processors requested than permitted"
    report = report_of(f"JobID|State|ExitCode|Elapsed\n7|FAILED|1:0|00:00:00\n\n{said}\n")
    assert report.verdict.headline.endswith(
        "srun could not start its step: `More processors requested than permitted`."
    )
    assert "no output file" not in report.findings[0].detail
