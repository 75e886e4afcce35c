import pytest

from tests.schedulers.gridengine.outputs import QUEUES, details, instance, record, row, sample
from tests.support import codes, report_of

ENFORCED = "37  : qmaster enforced h_rt, h_cpu, or h_vmem limit"
SIGNALLED = "100 : assumedly after job"


@pytest.mark.parametrize(
    ("fields", "cause", "confidence"),
    [
        ({}, "healthy", "likely"),
        ({"category": "-l h_rt=1234,h_vmem=1G"}, "healthy", "likely"),
        ({"exit_status": 127}, "exit_code", "certain"),
        ({"exit_status": 139}, "exit_code", "certain"),
        ({"failed": "26  : opening input/output file"}, "launch_failed", "certain"),
        ({"failed": "19  : before writing exit_status"}, "node_failure", "likely"),
        ({"failed": "25  : rescheduling", "exit_status": 99}, "preempted", "likely"),
        ({"failed": "44  : execd enforced h_rt limit", "exit_status": 137}, "timeout", "certain"),
        ({"failed": "47  : execd enforced h_rss limit", "exit_status": 137}, "out_of_memory", "certain"),
        ({"failed": ENFORCED, "exit_status": 137, "category": "-l h_rt=1233,h_vmem=9G"}, "timeout", "certain"),
        ({"failed": ENFORCED, "exit_status": 137, "category": "-l h_rt=9000,h_vmem=1G"}, "out_of_memory", "certain"),
        ({"failed": ENFORCED, "exit_status": 137, "ru_wallclock": 7201}, "timeout", "likely"),
        ({"failed": ENFORCED, "exit_status": 137}, "out_of_memory", "possible"),
        ({"failed": SIGNALLED, "exit_status": 138, "category": "-l s_rt=1230"}, "timeout", "likely"),
        ({"failed": SIGNALLED, "exit_status": 137, "deleted_by": "ada@head"}, "cancelled", "certain"),
        ({"failed": SIGNALLED, "exit_status": 137, "category": "-l h_vmem=9G"}, "cancelled", "possible"),
        ({"failed": SIGNALLED, "exit_status": 137, "category": "-l h_vmem=1G"}, "out_of_memory", "likely"),
        ({"failed": SIGNALLED, "exit_status": 137, "ru_wallclock": 86401}, "timeout", "likely"),
        ({"failed": SIGNALLED, "exit_status": 137}, "exit_code", "likely"),
        ({"exit_status": 1, "slots": 4, "category": "-l h_vmem=1G -pe smp 4"}, "exit_code", "certain"),
        ({"exit_status": 1, "category": "-soft -l h_vmem=1G"}, "exit_code", "certain"),
    ],
)
def test_why_a_job_ended(fields, cause, confidence):
    verdict = report_of(record(**fields)).verdict
    assert (verdict.cause, verdict.confidence) == (cause, confidence)


@pytest.mark.parametrize(("scenario", "said"), [("failed-h-rt", "time limit of 3 s"), ("failed-exit", "exit status 3")])
def test_recorded_endings(scenario, said):
    assert said in report_of(sample(f"{scenario}/qacct-j.txt")).verdict.headline


def test_lines_picked_out_of_a_record_take_the_job_from_the_command():
    verdict = report_of("$ qacct -j 7 | grep -E 'failed|exit'\nfailed       0\nexit_status  2").verdict
    assert (verdict.job, verdict.cause) == ("7", "exit_code")


def test_a_finished_job_shows_its_efficiency_and_unused_slots():
    report = report_of(record(slots=4, category="-l h_vmem=1G,h_rt=2468 -pe smp 4"))
    assert all(part in report.findings[0].detail for part in ("is 24%", "1 GiB of 4 GiB is 25%", "is 50%"))
    assert [finding.cause for finding in report.findings] == ["healthy", "job_idle"]
    assert [finding.cause for finding in report_of(record(slots=4, cpu=4000)).findings] == ["healthy"]


@pytest.mark.parametrize(
    ("message", "cause", "said"),
    [
        (
            'job 7.1 exceeds job hard limit "h_vmem" of queue "a.q@n1" (2147483648.0 > limit:1073741824.0)',
            "out_of_memory",
            "2 GiB",
        ),
        ("job 7.1 exceeded hard wallclock time - initiate terminate method", "timeout", "h_rt"),
        ("ada has registered the job 7 for deletion", "cancelled", "by ada"),
        (
            "job 7.1 failed on host n1 assumedly after job because: job 7.1 died through signal SEGV (11)",
            "exit_code",
            "SIGSEGV",
        ),
        ("job 7.1 failed on host n1 general in prolog because: exit_status of prolog = 1", "launch_failed", "prolog"),
    ],
)
def test_a_line_of_a_messages_file(message, cause, said):
    report = report_of(f"03/02/2026 10:00:00|  main|n1|W|{message}")
    assert (report.verdict.job, report.verdict.cause, len(report.timeline)) == ("7", cause, 1)
    assert said in report.verdict.headline


@pytest.mark.parametrize(
    ("event", "status", "failure", "cause"),
    [
        ("Complete", 0, "", "healthy"),
        (
            "Aborted",
            137,
            "failed execd enforced h_vmem limit because:\njob 7.1 died through signal KILL (9)",
            "out_of_memory",
        ),
        (
            "Set in error state",
            -1,
            "failed changing into working directory because:\ncan't chdir to /a: Denied",
            "launch_failed",
        ),
    ],
)
def test_a_mail(event, status, failure, cause):
    mail = f"Subject: Job 7 (align) {event}\n\nJob 7 (align) {event}\n Exit Status = {status}\n Host = n1\n{failure}"
    verdict = report_of(mail).verdict
    assert (verdict.job, verdict.cause) == ("7", cause)


@pytest.mark.parametrize(
    ("state", "queue_state", "cause"),
    [
        ("r", "", "healthy"),
        ("hr", "d", "healthy"),
        ("r", "au", "node_failure"),
        ("dr", "au", "stuck_completing"),
        ("t", "", "preparing"),
        ("s", "", "stopped"),
        ("S", "S", "preempted"),
    ],
)
def test_states_of_a_job_that_has_started(state, queue_state, cause):
    assert report_of(QUEUES + instance("a.q@n1", 1, 4, queue_state) + row(7, state)).verdict.cause == cause


@pytest.mark.parametrize(
    ("usage", "asked", "cause"),
    [
        ("cpu=00:00:02, maxvmem=1G", "h_vmem=4G", "job_idle"),
        ("cpu=00:00:02, maxvmem=1G", "gpu=1", "healthy"),
        ("cpu=00:59:00, maxvmem=1G", "h_vmem=4G", "healthy"),
        ("cpu=00:59:00, maxvmem=3.9G", "h_vmem=4G", "out_of_memory"),
    ],
)
def test_the_usage_line(usage, asked, cause):
    text = details(7, hard__resource_list=asked, usage__1=f"wallclock=01:00:00, {usage}")
    assert report_of(text).verdict.cause == cause


def array(failing, host_of):
    return "".join(
        record(taskid=task, exit_status=int(task in failing), hostname=host_of(task)) for task in range(1, 9)
    )


def test_an_arrays_failures_are_one_finding_with_the_command_that_reruns_them():
    report = report_of(array({2, 3, 7}, lambda task: "n1"))
    assert report.verdict.headline.startswith("Job 7 (tasks 2-3,7) failed")
    summary = report.findings[codes(report).index("gridengine.array")]
    assert summary.fixes[0].command == 'for tasks in 2-3 7; do qsub -t "$tasks" SCRIPT; done'
    assert [one[:2] for one in summary.figures.rows] == [("finished", "5"), ("failed with status 1", "3")]
    assert "admin" not in [finding.action for finding in report.findings]


def test_failures_that_gather_on_one_host_are_for_an_administrator():
    report = report_of(array({2, 3, 7}, lambda task: "n9" if task in (2, 3, 7) else "n1"))
    assert [finding.root for finding in report.findings if finding.action == "admin"] == ["host n9"]
