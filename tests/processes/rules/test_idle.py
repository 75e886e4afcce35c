import pytest

from tests.processes.made import job, lead, probe, process, raised, ranks, top
from tests.support import report_of


def test_a_job_whose_processes_only_wait_is_idle():
    found = lead(probe(process(20, 0.1, age=1800), script={"age": 1800}))
    assert (found.cause, found.confidence, found.job, found.hosts) == ("job_idle", "likely", "7", ("n1",))
    assert found.title == "Job 7 holds 4 CPUs on n1 but does almost no work."
    assert found.wasted_core_hours == 2
    assert found.fixes[0].command == "scancel 7"


def test_a_job_that_worked_and_now_does_not_may_only_be_pausing():
    found = lead(probe(process(20, 100, 100, 100, 100, now=0)))
    assert (found.cause, found.confidence, found.wasted_core_hours) == ("job_idle", "possible", None)
    assert "has stopped computing" in found.title


def test_threads_that_the_host_keeps_waiting_are_not_idle():
    assert raised(probe(process(20, 1, 1, 1, 1, queued=99))) == {"healthy": "note"}


def test_a_script_whose_short_commands_come_and_go_is_not_idle():
    assert raised(probe(cpus=1, script={"reaped": 580, "reaped_now": 95})) == {"healthy": "note"}


@pytest.mark.parametrize(
    ("command", "code"), [("sleep 3000", "idle"), ("sleep 30", "too-young"), ("./solver", "too-young")]
)
def test_only_a_long_sleep_makes_a_young_job_idle(command, code):
    text = probe(process(20, command=command, age=2)).replace("age=600", "age=2")
    assert list(raised(text)) == [code]


def test_a_new_step_of_an_old_job_is_given_time_to_start():
    assert raised(probe(ranks(0, 0, age=3))) == {"too-young": "note"}


def test_an_allocation_with_no_process_may_have_just_ended():
    found = lead(probe(batch=False))
    assert (found.title, found.confidence) == ("Job 7 holds 4 CPUs on n1 but has no process there.", "possible")


def test_a_gpu_job_is_not_idle_by_its_cpu_time():
    assert raised(job(tres="cpu=4,gres/gpu=1"), probe(process(20, 0))) == {"inconclusive": "note"}


def test_sleeping_ranks_are_idle_unless_the_paste_is_about_something_busy():
    asleep = [("S", 0, "90:00.00", "wrf.exe")] * 3
    assert lead(top(*asleep)).cause == "job_idle"
    assert raised(top(("R", 100, "90:00.00", "lmp", "bob"), *asleep)) == {"healthy": "note"}


def test_a_sleeping_process_outside_any_job_raises_nothing():
    assert raised(top(("S", 0, "0:01.00", "jupyter"))) == {"inconclusive": "note"}


@pytest.mark.parametrize(("user", "cause"), [("kim", "unknown"), ("lee", "job_idle")])
def test_busy_processes_that_may_belong_to_either_of_two_jobs_keep_both_from_being_idle(user, cause):
    listing = f"""USER PID %CPU %MEM VSZ RSS TTY STAT START TIME COMMAND
root 500 0.0 0.0 9000 900 ? Sl Nov11 0:03 slurmstepd: [71.batch]
kim  501 0.0 0.0 9000 900 ? S Nov11 0:00 /bin/bash /var/spool/slurmd/job71/slurm_script
root 600 0.0 0.0 9000 900 ? Sl Nov11 0:03 slurmstepd: [72.batch]
kim  601 0.0 0.0 9000 900 ? S Nov11 0:00 /bin/bash /var/spool/slurmd/job72/slurm_script
{user}  700 99.0 0.0 9000 900 ? R Nov11 90:00 ./solver
"""
    assert report_of(listing, job="71").verdict.cause == cause


@pytest.mark.parametrize(("nodes", "confidence", "cancels"), [("n1", "likely", True), ("n[1-2]", "possible", False)])
def test_a_job_with_a_node_that_was_not_seen_is_not_to_be_cancelled_as_idle(nodes, confidence, cancels):
    found = lead(job(nodes), probe(process(20, 0.1, age=1800), script={"age": 1800}))
    assert (found.cause, found.confidence, found.fixes[0].command == "scancel 7") == ("job_idle", confidence, cancels)


@pytest.mark.parametrize(("percent", "cause"), [(15, "unknown"), (0, "job_idle")])
def test_a_sleeper_outside_a_job_is_not_the_subject_beside_anothers_light_work(percent, cause):
    assert lead(top(("S", percent, "9:00.00", "sim", "bob"), ("S", 0, "90:00.00", "java"))).cause == cause


@pytest.mark.parametrize(("state", "cause"), [("R", "unknown"), ("S", "job_idle")])
def test_programs_that_are_all_runnable_are_not_idle_whatever_their_figure(state, cause):
    assert lead(top(*[(state, 0, "90:00.00", "sim")] * 2)).cause == cause


@pytest.mark.parametrize(("elapsed", "cause"), [("2-03:00:00", "job_idle"), ("00:30", "unknown")])
def test_a_lone_program_that_has_long_done_nothing_is_idle(elapsed, cause):
    assert lead(f"PID ELAPSED TIME S CMD\n50 {elapsed} 00:00:00 S sim\n").cause == cause
