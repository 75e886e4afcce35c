import pytest

from tests.processes.made import job, lead, probe, process, ps, raised, ranks, top


def test_a_stopped_rank_is_resumed_on_its_own_node():
    found = lead(probe(ranks(100, 100, 100), process(20, 90, state="T", now=0)))
    assert (found.cause, found.fixes[0].command) == ("stopped", "ssh n1 kill -CONT 20")


def test_a_job_that_the_scheduler_suspended_is_not_blamed_on_a_signal():
    assert "stopped" not in raised(job(state="SUSPENDED"), probe(process(20, 90, state="T", now=0)))


def test_a_paused_command_beside_busy_work_is_a_note():
    text = top(("R", 100, "90:00.00", "sim"), ("T", 0, "0:00.20", "gnuplot"))
    assert raised(text) == {"healthy": "note", "stopped": "note"}


def test_ranks_that_wait_for_storage():
    found = lead(probe(ranks(1, 1, 1, 1, state="D", was="D", wchan="rpc_wait_bit_killable")))
    assert (found.cause, found.confidence) == ("io_wait", "likely")
    assert "`rpc_wait_bit_killable`" in found.detail


def test_one_rank_caught_writing_is_a_note():
    text = probe(ranks(100, 100, 100), process(20, 90, state="D", was="R"))
    assert raised(text) == {"healthy": "note", "io-wait": "note"}


def test_one_rank_that_stays_in_disk_sleep_is_a_warning():
    assert lead(probe(ranks(100, 100, 100), process(20, 90, state="D", was="D", now=0))).cause == "io_wait"


def test_dead_ranks_name_the_launcher_that_has_not_noticed():
    dead = [(pid, 50, "Z", 95.0, "00:10:00", "[sim] <defunct>") for pid in (51, 52)]
    found = lead(ps((50, 40, "Sl", 0.0, "00:00:00", "mpirun sim"), *dead))
    assert found.title == "2 `sim` processes (51 and 52) have ended, but process 50 (`mpirun`) has not noticed."
    assert found.fixes[0].command == "kill 50"


def test_one_zombie_among_busy_ranks_is_a_note():
    text = probe(ranks(100, 100, 100, 100), process(20, state="Z", ppid=100, command="[sh] <defunct>"))
    assert raised(text) == {"healthy": "note", "zombies": "note"}


def test_a_process_whose_main_thread_has_ended_is_not_dead():
    assert raised(probe(process(20, 100, 100, state="Z"), cpus=2)) == {"healthy": "note"}


def test_a_defunct_process_whose_threads_linger_is_not_healthy_by_the_average_of_its_life():
    found = lead(ps((50, 40, "Zl", 95.0, "00:10:00", "[sim] <defunct>")))
    assert (found.cause, "keeps its memory" in found.detail) == ("zombies", True)


@pytest.mark.parametrize(("percent", "cause"), [(0.0, "io_wait"), (99.0, "healthy")])
def test_a_hanging_cat_is_the_subject_only_beside_work_that_sleeps(percent, cause):
    assert lead(ps((50, 40, "S", percent, "00:00:05", "sim"), (60, 41, "D", 0.0, "00:00:00", "cat in"))).cause == cause


def test_zombies_that_heap_up_under_a_busy_parent_are_a_warning():
    dead = [(pid, 50, "Z", 0.0, "00:00:00", "[sim] <defunct>") for pid in range(51, 57)]
    assert lead(ps((50, 40, "R", 99.0, "00:10:00", "sim"), *dead)).cause == "zombies"


def test_a_process_that_ended_within_the_last_second_is_a_note():
    assert raised(probe(process(20, state="Z", was="R")))["zombies"] == "note"
    assert raised(probe(process(20, state="Z", was="Z")))["zombies"] == "warning"


def test_a_program_that_reads_its_input_at_the_start_is_too_young_to_judge():
    assert raised(probe(ranks(1, 1, state="D", was="R", age=2))) == {"too-young": "note", "io-wait": "note"}


def test_a_stuck_daemon_is_the_subject_only_where_no_work_is_listed():
    daemon = (60, 1, "Dsl", 0.0, "00:00:09", "/usr/sbin/collectd")
    assert lead(ps(daemon)).cause == "io_wait"
    assert raised(ps(daemon, (70, 40, "R", 99.0, "00:10:00", "sim"))) == {"healthy": "note"}


def test_a_parent_that_is_not_listed_is_named_by_its_id():
    found = lead(ps((51, 50, "Z", 0.0, "00:00:00", "[sim] <defunct>")))
    assert found.title == "Process 51 (`sim`) has ended, but the parent process (50) has not noticed."


@pytest.mark.parametrize(("parent", "cause"), [("bash run.sh", "zombies"), ("orted", "zombies"), ("sim", "healthy")])
def test_a_spinning_shell_or_launcher_does_not_excuse_its_dead_child(parent, cause):
    assert lead(ps((50, 40, "R", 99.0, "01:00:00", parent), (51, 50, "Z", 0.0, "00:00:00", "[sh]"))).cause == cause


@pytest.mark.parametrize(("parent", "cause"), [("mpirun sim", "zombies"), ("python pool.py", "healthy")])
def test_one_dead_rank_leads_though_the_others_spin(parent, cause):
    rows = [(51 + rank, 50, "R", 99.0, "00:40:00", "sim") for rank in range(3)]
    text = ps((50, 40, "S", 0.0, "00:00:00", parent), *rows, (54, 50, "Z", 3.0, "00:01:00", "[sim] <defunct>"))
    assert lead(text).cause == cause


@pytest.mark.parametrize(("time", "cause"), [("0:02.00", "healthy"), ("50:00.00", "io_wait")])
def test_another_users_brief_wait_for_a_disk_is_not_the_subject(time, cause):
    assert lead(top(("R", 100, "50:00.00", "sim"), ("D", 1, time, "rsync", "bob"))).cause == cause


@pytest.mark.parametrize(("command", "cause"), [("sim", "stopped"), ("octave", "healthy")])
def test_a_stopped_process_that_has_hardly_worked_matters_if_its_peers_are_busy(command, cause):
    assert lead(top(("R", 100, "0:09.00", "sim"), ("T", 0, "0:02.00", command))).cause == cause


@pytest.mark.parametrize(("waiting", "percent", "cause"), [(70, 9, "io_wait"), (70, 99, "healthy"), (1, 9, "unknown")])
def test_slow_work_on_a_node_that_mostly_waits_is_held_up_though_no_sample_shows_d(waiting, percent, cause):
    summary = f"%Cpu(s): 5.0 us, 0.0 sy, 0.0 ni, {95 - waiting}.0 id, {waiting}.0 wa\n"
    assert lead(top(("S", percent, "80:00.00", "sim"), summary=summary)).cause == cause
