from tests.processes.made import job, lead, probe, process, raised, ranks, top
from tests.support import report_of


def test_one_thread_on_sixteen_cpus_wastes_them():
    found = lead(probe(process(20, 100), cpus=16))
    assert (found.cause, found.title) == ("job_idle", "Job 7 uses only 1 of the 16 CPUs that it holds on n1.")
    assert found.wasted_core_hours == 2.5
    assert [fix.command for fix in found.fixes if fix.command] == [
        "export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}",
        "#SBATCH --ntasks=1 --cpus-per-task=1",
    ]


def test_one_thread_for_each_core_of_two_hardware_threads_is_fine():
    assert raised(probe(process(20, 100, 100, 100, 100, 0, 0, 0), cpus=8)) == {"healthy": "note"}


def test_a_slow_start_is_forgiven_once_the_cpus_are_busy():
    assert raised(probe(process(20, 10, 10, 10, 10, now=100))) == {"healthy": "note"}


def test_the_share_is_a_setting(monkeypatch):
    monkeypatch.setenv("JOBEXPLAIN_LOW_CPU_SHARE", "0.8")
    assert raised(probe(ranks(100, 100))) == {"unused-cpus": "warning"}


def test_pasted_top_is_held_against_the_job_only_if_it_shows_all_busy_processes():
    busy, asleep = ("R", 100, "9:00.00", "solver"), ("S", 0, "0:00.10", "bash")
    found = lead(job(tres="cpu=16"), top(busy, asleep))
    assert (found.code, found.job) == ("processes.unused-cpus", "7")
    assert raised(job(tres="cpu=16"), top(busy)) == {"inconclusive": "note"}


def test_nodes_that_no_launcher_reached_are_idle():
    others = [probe(host=host, batch=False) for host in ("n2", "n3")]
    (found,) = report_of(probe(process(20, 100, 100, 100, 100)), *others).findings
    assert found.title == "Job 7 holds 3 nodes but works only on n1: n[2-3] are idle."
    assert (found.hosts, found.wasted_core_hours) == (("n2", "n3"), 1.33)
    assert "`srun`" in found.fixes[0].text


def test_nodes_that_all_work_are_not_idle():
    four = ranks(100, 100, 100, 100)
    assert raised(probe(four), probe(four, host="n2", batch=False)) == {"healthy": "note"}
