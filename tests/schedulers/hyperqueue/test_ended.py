import pytest

from tests.schedulers.hyperqueue.outputs import job, job_list, pretty, record, table, task, transcript, worker
from tests.support import codes, report_of

EXIT = "Error: Program terminated with exit code {}."
LOST = (
    "Task was running on a worker that was lost; the task has occurred 5 times in this situation and limit was reached."
)
MISSING = 'Error: Cannot execute "sim": No such file or directory (os error 2)'


def report_on(*tasks, **more):
    return report_of(transcript(job(7, tasks=tasks, **more), workers=[worker(1), worker(2)]))


@pytest.mark.parametrize(
    ("error", "cause", "words"),
    [
        (EXIT.format(127), "exit_code", "with exit code 127 (command not found)"),
        (EXIT.format(-1) + " Received signal 11 (SIGSEGV).", "exit_code", "on signal 11 (SIGSEGV)"),
        ("Time limit reached", "timeout", "by reaching the task time limit"),
        (LOST, "node_failure", "because the worker was lost while the task ran"),
        (MISSING, "launch_failed", "because the program could not be started (No such file or directory)"),
    ],
)
def test_an_error_gives_its_cause(error, cause, words):
    report = report_on(task("failed", 1, error=error))
    assert (report.verdict.cause, report.verdict.confidence) == (cause, "certain")
    assert report.verdict.headline == f"Job 7 failed {words}."
    assert '"error"' in report.findings[0].evidence[0].text


def test_failed_tasks_are_grouped_and_the_largest_group_leads():
    bad = task("failed", 1, error=EXIT.format(3))
    report = report_on(
        task("failed", 2, error=MISSING), bad, bad, task("finished", 1), bad, task("aborted"), max_fails=3
    )
    found = report.findings[0]
    assert found.title == "3 of the 6 tasks of job 7 failed with exit code 3."
    assert [(row[0], *row[2:]) for row in found.figures.rows] == [("3", "1-2,4", "n1"), ("1", "0", "n2")]
    assert "1 task did not run to the end, since the job allows 3 failures" in found.detail
    assert found.fixes[0].command == "hq job cat 7 --tasks 1 stderr"
    assert "--array=0-2,4" in found.fixes[1].text
    assert codes(report) == ["hyperqueue.tasks-failed"]


@pytest.mark.parametrize(("good_worker", "action"), [(2, "admin"), (1, "user")])
def test_a_host_is_blamed_only_if_nothing_finished_there(good_worker, action):
    tasks = [task("failed", 1, error=EXIT.format(1))] * 3 + [task("finished", 2)] * 3 + [task("finished", good_worker)]
    assert report_on(*tasks).verdict.action == action


def test_the_failures_under_a_job_table_are_known_to_be_a_sample():
    info = record(ID=7, Name="sim", State="[####]\nFAILED (9)\nFINISHED (1)", Tasks="10; Ids: 0-9")
    errors = table(("Task ID", "Worker", "Error"), *((number, "n1", EXIT.format(2)) for number in range(5)))
    report = report_of(info + errors + "9 tasks failed. (5 shown)\n")
    assert report.verdict.headline == "At least 5 of the 10 tasks of job 7 failed with exit code 2."
    assert not any("--array" in fix.text for fix in report.findings[0].fixes)


@pytest.mark.parametrize(("error", "cause"), [("Error: Program t...", "exit_code"), ("Time limit reach...", "timeout")])
def test_the_task_list_cuts_errors_short(error, cause):
    rows = table(("Task ID", "State", "Worker", "Makespan", "Error"), (0, "FAILED", "n1", "2s", error))
    report = report_of("$ hq task list 7\n" + rows)
    assert (report.verdict.job, report.verdict.cause) == ("7", cause)


def test_a_cancelled_job_gives_its_reason():
    report = report_on(task("canceled"), task("finished", 1), cancel_reason="wrong input")
    assert report.verdict.cause == "cancelled"
    assert report.verdict.headline == "Job 7 was cancelled, with the reason `wrong input`."


def test_each_job_of_a_list_gets_its_own_finding():
    states = ("FINISHED", "RUNNING", "FAILED", "CANCELED", "ABORTED", "WAITING", "OPENED")
    report = report_of(job_list(*((number, "a | b", state, 2) for number, state in enumerate(states, 1))))
    causes = [found.cause for found in sorted(report.findings, key=lambda found: found.job)]
    assert causes == ["healthy", "healthy", "exit_code", "cancelled", "dependency_failed", "unknown", "healthy"]


def test_a_running_job_is_healthy_and_has_its_hosts_and_local_times():
    report = report_on(task("running", 2), task("finished", 1), name='"state": "failed"')
    assert codes(report) == ["hyperqueue.healthy"]
    assert report.jobs[0].hosts == ("n2",)
    moments = [(f"{moment.time:%H:%M}", moment.text) for moment in report.timeline]
    assert moments[:3] == [("09:00", "submitted"), ("09:05", "a worker connected"), ("10:00", "started")]


def test_tasks_whose_job_is_not_named_are_one_jobs():
    tasks = [{"id": number, **task("failed", 1, error=EXIT.format(1), cwd="/scratch")} for number in range(3)]
    assert [found.title for found in report_of(pretty(tasks)).findings] == [
        "3 tasks of the job failed with exit code 1."
    ]
