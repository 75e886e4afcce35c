import pytest

from jobexplain.model.errors import BadInput
from tests.processes.made import lead, probe, process, ps, raised, top
from tests.support import report_of


def test_even_busy_threads_are_healthy_with_their_figures():
    (found,) = report_of(probe(process(20, 100, 100, 100, 80))).findings
    assert found.title == "Job 7 is working normally on n1: 4 threads in 1 process are evenly busy."
    assert found.detail.startswith(
        "It uses 3.8 of its 4 CPUs. The balance of their CPU times, mean over maximum, is 0.950"
    )


def test_a_young_job_is_healthy_only_if_it_already_fills_its_cpus():
    assert raised(probe(process(20, 100, 100, 100, 100, age=3))) == {"healthy": "note"}
    found = lead(probe(process(20, 100, 0, 0, 0, age=3)))
    assert (found.cause, found.action) == ("unknown", "wait")
    assert found.title == "Job 7 is too young to judge: its program has run for only 3 s."


def test_a_listing_without_cpu_figures_is_not_health():
    report = report_of("PID PPID COMMAND\n50 40 ./sim\n")
    assert "does not give its CPU use" in report.verdict.headline
    assert report.next[0].command == "sh probe.sh"


def test_a_wrong_threshold_is_refused(monkeypatch):
    monkeypatch.setenv("JOBEXPLAIN_LOW_BALANCE", "70")
    with pytest.raises(BadInput, match="JOBEXPLAIN_LOW_BALANCE"):
        report_of(probe())


def test_a_launcher_that_spins_alone_is_not_health():
    found = lead(ps((50, 40, "R", 99.0, "00:10:00", "orted")))
    assert (found.cause, "only `orted` is busy" in found.title) == ("unknown", True)


@pytest.mark.parametrize(("row", "cause"), [("R 9:00", "healthy"), ("R 0:01", "unknown"), ("S 9:00", "unknown")])
def test_without_percentages_a_running_process_that_has_had_time_is_possibly_healthy(row, cause):
    found = lead(f"PID TTY STAT TIME COMMAND\n50 ? {row} sim")
    assert (found.cause, found.confidence) == (cause, "possible")


def test_the_headline_says_how_many_cpus_a_lone_process_keeps_busy():
    assert lead(ps((50, 40, "Rl", 790.0, "00:10:00", "sim"))).title.endswith("1 process keeps 7.9 CPUs busy.")


@pytest.mark.parametrize(("command", "name"), [("python -u /a/train.py 3", "python train.py"), ("sim in.dat", "sim")])
def test_an_interpreter_is_named_with_its_script(command, name):
    assert lead(ps((50, 40, "R", 99.0, "00:10:00", command))).title.startswith(f"`{name}` is working")


def test_a_lone_process_is_said_to_fill_one_cpu():
    assert lead(top(("R", 99, "9:00.00", "sim"))).title.endswith("1 process keeps one CPU busy.")


def test_a_listing_of_launchers_alone_says_so():
    assert "shows only launchers, such as `mpirun`" in lead(top(("S", 0, "0:01.00", "mpirun"))).title


def test_the_busy_program_is_named_and_not_an_older_sleeper():
    assert lead(top(("R", 99, "0:05.00", "sim"), ("S", 0, "9:00.00", "agent"))).title.startswith("`sim` is working")


@pytest.mark.parametrize(("state", "cause"), [("S", "unknown"), ("Sl", "healthy"), ("R", "healthy")])
def test_sleepers_are_not_healthy_by_the_average_of_their_lives(state, cause):
    assert lead(ps(*[(pid, 40, state, 85.0, "09:00:00", "sim") for pid in (50, 51)])).cause == cause
