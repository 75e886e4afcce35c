from tests.schedulers.slurm.pastes import commands, lead, row, sacct
from tests.support import report_of


def array(*tasks):
    return sacct("JobID State ExitCode NodeList", *(f"9_{index} {task}" for index, task in enumerate(tasks, 1)))


GOOD, BAD = "COMPLETED 0:0", "FAILED 1:0"


def test_failures_are_grouped_by_cause_with_the_tasks_to_run_again():
    text = array(f"{BAD} n1", f"{BAD} n2", "TIMEOUT 0:0 n3", f"{GOOD} n1", f"{BAD} n3", "RUNNING 0:0 n2")
    finding = lead(text + "9_[7-20%2]|PENDING|0:0|None assigned\n", job="9")
    assert (finding.job, finding.cause) == ("9", "exit_code")
    assert "4 of the 20 tasks" in finding.title
    assert "14 pending, 3 failed, 1 timeout, 1 completed and 1 running" in finding.detail
    assert finding.figures.rows == (
        ("failed with exit code 1", "3", "1-2,5", "n[1-3]"),
        ("reached the time limit", "1", "3", "n3"),
    )
    assert commands(finding)[0] == "sbatch --array=1-3,5 SCRIPT"


def test_failures_that_gather_on_one_node_are_for_an_administrator():
    finding = lead(array(*[f"{BAD} n7"] * 3, f"{GOOD} n1", f"{GOOD} n2"))
    assert (finding.action, finding.root, finding.hosts) == ("admin", "node n7", ("n7",))
    assert commands(finding)[0] == "sbatch --array=1-3 --exclude=n7 SCRIPT"


def test_a_node_is_not_blamed_when_tasks_also_succeed_there_or_nowhere():
    assert lead(array(*[f"{BAD} n7"] * 3, f"{GOOD} n7", f"{GOOD} n1", f"{GOOD} n2")).action == "user"
    assert lead(array(*[f"{BAD} n7"] * 5)).action == "user"


def test_a_task_that_is_asked_about_is_not_judged_by_its_siblings():
    assert report_of(array(f"{BAD} n1", f"{GOOD} n1"), job="9_2").verdict.cause == "healthy"


def test_waiting_tasks_outrank_running_ones():
    text = row("R", "n1", job="9_1") + row("PD", "(JobHeldUser)", job="9_[2-5]")
    assert report_of(text, job="9").verdict.cause == "held"


def test_an_array_that_ended_well_is_summed_up():
    verdict = report_of(array(f"{GOOD} n1", f"{GOOD} n2"), job="9").verdict
    assert (verdict.cause, verdict.job) == ("healthy", "9")


def test_the_array_itself_is_the_first_job_of_its_report():
    jobs = report_of(array(f"{BAD} n1", f"{BAD} n2", f"{GOOD} n1"), job="9").jobs
    assert [job.id for job in jobs] == ["9", "9_1", "9_2", "9_3"]
    assert (jobs[0].state, jobs[0].hosts) == (None, ("n1", "n2"))


def test_like_tasks_ask_for_the_output_of_one():
    steps = report_of(array(f"{BAD} n1", f"{BAD} n2", f"{BAD} n3"), job="9").next
    assert [step.command for step in steps if step.command.startswith("tail")] == ["tail -n 200 slurm-9_1.out"]
