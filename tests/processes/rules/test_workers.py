from tests.processes.made import lead, probe, process, raised
from tests.support import report_of

WORKER = "/opt/hq-v0.21.0/hq worker start --idle-timeout 10m --server-dir /home/ann/hq;x"


def test_an_hq_worker_with_no_child_is_the_only_finding():
    report = report_of(probe(process(20, 0.1, command=WORKER)))
    (found,) = report.findings
    assert (found.cause, found.title) == (
        "worker_idle",
        "HyperQueue worker 20 on n1 holds Slurm job 7 but runs no task now.",
    )
    assert all(words in found.detail for words in ("--idle-timeout 10m", "0.6 s of CPU in 10 min", "upgrading"))
    assert report.next[1].command == "hq --server-dir '/home/ann/hq;x' job list"


def test_an_hq_worker_with_a_task_or_between_short_ones_is_not_idle():
    assert raised(probe(process(20, command=WORKER), process(30, 100, ppid=20), cpus=1)) == {"healthy": "note"}
    assert "idle-hq-worker" not in raised(probe(process(20, command=WORKER, reaped=5, reaped_now=2)))


def test_without_parents_a_later_program_may_be_the_task():
    listing = f"USER PID %CPU STAT TIME COMMAND\nann 20 0.0 Sl 0:07 {WORKER}\n"
    assert lead(listing).cause == "worker_idle"
    assert "idle-hq-worker" not in raised(listing + "ann 30 0.0 S 0:00 ./task\n")
    assert "idle-hq-worker" not in raised("$ ps aux | grep hq\n" + listing)


def test_pool_workers_that_only_tick_over_are_idle():
    worker = process(20, 2, command="python /env/bin/dask worker tcp://head:8786")
    assert raised(probe(worker, process(30, 3, ppid=20, command="python -c spawn"))) == {"idle-workers": "warning"}
    assert raised(probe(worker, process(30, 99, ppid=20, command="python -c spawn"), cpus=1)) == {"healthy": "note"}
