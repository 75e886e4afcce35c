from tests.processes.made import job, lead, probe, process, top
from tests.support import report_of


def test_processes_belong_to_the_array_task_whose_raw_number_they_carry():
    tasks = (
        job().replace("JobId=7 ", "JobId=7 ArrayJobId=7 ArrayTaskId=2 ")
        + "\n"
        + job().replace("JobId=7 ", "JobId=8 ArrayJobId=7 ArrayTaskId=1 ")
    )
    found = [f for f in report_of(tasks, probe(process(20))).findings if f.code.startswith("processes.")]
    assert [(finding.job, finding.fixes[0].command) for finding in found] == [("7_2", "scancel 7_2")]


def test_each_job_on_a_host_gets_its_own_finding():
    other = probe(process(20, 100, 100, 100, 100)).replace("=7", "=8").replace("id=1", "id=41").replace("id=2", "id=42")
    assert {(f.job, f.cause) for f in report_of(probe(process(20)), other).findings} == {
        ("7", "job_idle"),
        ("8", "healthy"),
    }


def test_another_users_processes_are_not_taken_for_the_job():
    found = lead(job(), top(("T", 0, "90:00.00", "sim", "bob")))
    assert (found.cause, found.job) == ("stopped", None)
