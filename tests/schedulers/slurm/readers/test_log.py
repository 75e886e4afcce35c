import pytest
from hypothesis import given
from hypothesis import strategies as st

from jobexplain.model.errors import NothingRecognised
from jobexplain.schedulers.slurm.jobs import SlurmJob
from tests.schedulers.slurm.pastes import log, row, sacct
from tests.support import report_of, snapshot_of

STRUCK = "slurmstepd: error: *** JOB 5 ON c1 CANCELLED AT 2025-03-01T10:00:00"
LINES = [
    (f"{STRUCK} DUE TO TIME LIMIT ***", "timeout"),
    (f"{STRUCK} DUE TO PREEMPTION ***", "preempted"),
    (f"{STRUCK} DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS ***", "node_failure"),
    (f"{STRUCK} ***", "cancelled"),
    (f"slurmstepd: error: Exceeded job memory limit\n{STRUCK} ***", "out_of_memory"),
    (
        "slurmstepd: error: Detected 1 oom_kill event in StepId=5.0. Some of the step tasks were killed.",
        "out_of_memory",
    ),
    ("slurmstepd-c1: error: Detected 2 oom-kill event(s) in step 5.batch cgroup.", "out_of_memory"),
    ("Mar  1 07:59:03 ctl slurmctld[12]: Killing JobId=5 on failed node a1", "node_failure"),
    ("slurmctld.log:" + log("10:00:00 job_complete: JobID=5 State=0x1 NodeCnt=1 WEXITSTATUS 2"), "exit_code"),
    (log("10:00:00 _job_complete: JobId=5 WEXITSTATUS 0"), "healthy"),
    (log("10:00:00 [5.batch] error: Could not open stdout file /gone/out: No such file or directory"), "launch_failed"),
    (log("10:00:00 _pick_best_nodes: JobId=5 never runnable in partition debug"), "request_unsatisfiable"),
    (log("10:00:00 debug3: sched: JobId=5. State=PENDING. Reason=Priority. Priority=7."), "priority"),
    (log("10:00:00 _kill_dependent: Job dependency can't be satisfied, cancelling JobId=5"), "dependency_failed"),
    (log("10:00:00 [5.batch] sending REQUEST_COMPLETE_BATCH_SCRIPT, error:0 status 0"), "healthy"),
    (log("10:00:00 [5.batch] sending REQUEST_COMPLETE_BATCH_SCRIPT, error:0 status:512"), "exit_code"),
    ("n1 kernel: oom-kill:constraint=CONSTRAINT_MEMCG,oom_memcg=/slurm/uid_501/job_5/step_batch", "out_of_memory"),
    ("JobId=5 JobState=FAILED Reason=NodeDown", "node_failure"),
    (log("10:00:00 sched: JobId=5 has invalid account"), "not_permitted"),
    (log("10:00:00 debug2: JobId=5 being held, if allowed it will exceed QOS low max tres(cpu) limit 8"), "limit"),
    ("slurmstepd: error: execve(): /var/spool/slurmd/job00005/slurm_script: Permission denied", "launch_failed"),
    ("Slurm Array Summary Job_id=5_* (5) Name=scan Ended, Mixed, MaxSignal [53]", "launch_failed"),
    ("JobId=5 JobState=FAILED Reason=RaisedSignal:53(Real-time_signal_19)", "launch_failed"),
    ("Subject: Slurm Job_id=5 Name=my Failed job Failed, Run time 1-00:00:12, TIMEOUT, ExitCode 0", "timeout"),
    ("SLURM Job_id=5 Name=x Ended, Run time 00:10:12, COMPLETED, ExitCode 0", "healthy"),
    ("Job ID: 5\nState: OUT_OF_MEMORY (exit code 0)\nCores: 1", "out_of_memory"),
]


@pytest.mark.parametrize(("text", "cause"), LINES)
def test_one_message_gives_a_job_and_a_verdict(text, cause):
    verdict = report_of(text).verdict
    assert (verdict.job, verdict.cause) == ("5", cause)


def test_what_srun_says_gives_a_verdict_without_a_job():
    verdict = report_of("srun: error: node12: tasks 0-3: Segmentation fault (core dumped)").verdict
    assert (verdict.job, verdict.cause) == (None, "exit_code")
    assert "node12 with signal 11 (SIGSEGV)" in verdict.headline


def test_a_wrapped_line_is_joined():
    text = "[2025-03-01T07:54:03.880] sched: _slurm_rpc_allocate_resources JobId=13186\nNodeList=d[1-2] usec=40\n"
    assert snapshot_of(text).all(SlurmJob)[0].hosts == ("d1", "d2")


def test_a_log_does_not_overrule_accounting():
    text = sacct("JobID State", "5 OUT_OF_MEMORY") + "\n" + log("10:00:00 _job_complete: JobId=5 WEXITSTATUS 1")
    assert report_of(text).verdict.cause == "out_of_memory"


def test_a_log_ends_a_job_that_was_running_earlier_in_the_paste():
    text = row("R", "n1") + "\n" + log("10:00:00 Time limit exhausted for JobId=27")
    assert report_of(text).verdict.cause == "timeout"


def test_an_ending_before_a_new_start_is_history():
    text = log(
        "10:00:00 preempted JobId=5 has been requeued to reclaim resources for JobId=6",
        "10:00:01 Requeuing JobId=5",
        "11:00:00 sched: Allocate JobId=5 NodeList=n2 #CPUs=1",
        "12:00:00 _job_complete: JobId=5 WEXITSTATUS 0",
    )
    report = report_of(text)
    assert report.verdict.cause == "healthy"
    assert [moment.text for moment in report.timeline] == [
        "was preempted",
        "was requeued",
        "got its nodes",
        "ended with exit code 0",
    ]


def test_another_programs_log_is_left_alone():
    with pytest.raises(NothingRecognised):
        report_of(log("10:00:00 worker 5 connected", "10:00:01 job 7 done"))


WORDS = sorted({word for text, _ in LINES for word in text.split()} | {"\n", "JobID|State\n", "5_[", "|", "9" * 40})


@given(st.lists(st.sampled_from([text for text, _ in LINES] + WORDS), max_size=30))
def test_any_jumble_of_messages_gives_a_report_that_cites_real_lines(parts):
    text = f"{STRUCK} ***\n" + " ".join(parts)
    for finding in report_of(text).findings:
        assert all(text.split("\n")[cited.line - 1].startswith(cited.text) for cited in finding.evidence)
