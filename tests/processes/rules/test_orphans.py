from tests.processes.made import lead, probe, process, ps, raised


def test_a_jobs_busy_ranks_under_init_have_lost_their_launcher():
    found = lead(probe(process(20, 100, ppid=1), process(21, 100, ppid=1), cpus=2))
    assert (found.cause, found.fixes[0].command) == ("orphans", "ssh n1 kill 20 21")


def test_a_sleeping_helper_that_detached_itself_is_a_note():
    text = probe(process(20, 100), process(30, ppid=1, command="Xvfb :1"), cpus=1)
    assert raised(text) == {"healthy": "note", "orphans": "note"}


def test_what_mpirun_left_behind_is_an_orphan_outside_a_job_too():
    assert (
        lead(ps((50, 1, "S", 0.0, "00:00:00", "ssh -x n2 /opt/mpi/hydra_pmi_proxy --control-port n1:4"))).cause
        == "orphans"
    )


def test_runs_started_with_nohup_are_not_orphans():
    rows = [(50 + case, 1, "R", 99.0, "01:00:00", f"./sim case{case}") for case in range(3)]
    assert raised(ps(*rows)) == {"healthy": "note"}


def test_a_sleeping_worker_under_init_is_an_orphan_and_another_lone_program_is_not():
    assert lead(ps((60, 1, "S", 0.0, "00:00:09", "python --multiprocessing-fork"))).cause == "orphans"
    assert "orphans" not in raised(ps((60, 1, "S", 0.0, "00:00:09", "python serve.py")))


def test_sleeping_namesakes_under_init_are_orphans_unless_something_else_works():
    left = [(pid, 1, "S", 0.0, "00:00:09", "sim") for pid in (60, 61)]
    assert lead(ps(*left)).cause == "orphans"
    assert raised(ps(*left, (70, 40, "R", 99.0, "00:10:00", "other")))["orphans"] == "note"


def test_open_mpis_daemon_detaches_itself_and_is_no_orphan():
    daemon = (60, 1, "S", 0.0, "00:00:00", "orted --daemonize")
    assert "orphans" not in raised(ps(daemon))


def test_numbered_ranks_under_init_are_orphans():
    assert (
        lead(ps(*[(60 + n, 1, "S", 0.0, "00:10:00", f"python fit.py --rank {n}") for n in range(2)])).cause == "orphans"
    )
