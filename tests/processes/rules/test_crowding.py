from tests.processes.made import probe, process, raised, ranks
from tests.support import report_of


def test_ranks_pinned_to_one_core():
    (found,) = report_of(probe(ranks(25, 25, 25, 25, queued=75, allowed="3"))).findings
    assert (
        found.title
        == "4 `solver` processes (100, 110, 120 and 130) of job 7 on n1 are all pinned to CPU 3 and must take turns."
    )
    assert (found.cause, found.fixes[1].command) == ("oversubscribed", "ssh n1 taskset -acp 100")


def test_ranks_on_cores_of_their_own_or_on_the_whole_allocation_are_not_pinned_together():
    own = [process(20 + core, 100, allowed=str(core)) for core in range(4)]
    assert raised(probe(*own)) == raised(probe(ranks(100, 100, 100, 100, allowed="8-11"))) == {"healthy": "note"}


def test_more_runnable_threads_than_cpus():
    (found,) = report_of(probe(process(20, *[25] * 16, queued=75, allowed="0-3"))).findings
    assert found.title == "Job 7 runs 16 busy threads on n1 but has only 4 CPUs for them."
    assert found.fixes[0].command == "export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}"


def test_ranks_whose_threads_fill_every_core_have_too_many_threads_and_no_wrong_binding():
    each = [process(20 + 10 * core, 25, 25, 25, 25, queued=75, allowed=str(core)) for core in range(4)]
    assert raised(probe(*each)) == {"too-many-threads": "warning"}


def test_one_thread_more_than_cpus_is_no_crowd():
    assert raised(probe(process(20, *[80] * 5, queued=20))) == {"healthy": "note"}
