import pytest

from tests.processes.made import gpu, lead, probe, process, raised
from tests.support import report_of


def test_one_working_thread_of_four_leads_over_the_unused_cpus():
    found = lead(probe(process(20, 100, 0, 0, 0)))
    assert found.title == "In process 20 (`solver`) of job 7 on n1, one thread of 4 does 100% of the work."
    assert (found.cause, found.confidence, found.wasted_core_hours) == ("thread_imbalance", "likely", 0.5)
    assert "tid=20 " in found.evidence[0].text


def test_a_slope_is_told_by_its_ratio():
    assert "the busiest of 4 threads works 2.0 times" in lead(probe(process(20, 100, 40, 30, 30))).title
    assert "the busiest of 4 threads works 2.2 times" in lead(probe(process(20, 100, 40, 30, 10))).title


@pytest.mark.parametrize(
    ("threads", "cpus"),
    [
        ((100, 95, 90, 85), 4),
        ((100, 0, 0, 0), 1),
        ((100, 0, 0), 2),
        ((100, 100, 100, 100, *[0] * 12), 4),
        ((100, 100, (3, "GC Thread#0"), (0, "VM Thread")), 4),
    ],
    ids=["even", "one CPU", "one core of two threads", "a sleeping pool", "a runtime's helpers"],
)
def test_threads_that_waste_no_cpu_are_not_uneven(threads, cpus):
    assert raised(probe(process(20, *threads), cpus=cpus)) == {"healthy": "note"}


def test_a_serial_start_is_forgiven_once_the_threads_are_even():
    assert raised(probe(process(20, 100, 20, 20, 20, now=100))) == {"healthy": "note"}


def test_a_gpu_jobs_threads_are_not_judged():
    text = probe(process(20, 100, 0, 0, 0), gpu(0, 95, 9000, 20), node="held_gpus=1")
    assert raised(text) == {"healthy": "note"}


def thread_listing(*seconds, command="solver"):
    rows = [
        f"50 {50 + index} {time / 6:.1f} 00:{time // 60:02}:{time % 60:02} {command}"
        for index, time in enumerate(seconds)
    ]
    return "PID LWP %CPU TIME COMMAND\n" + "\n".join(rows)


def test_a_main_thread_that_may_hold_all_the_time_is_ambiguous_and_not_uneven():
    report = report_of(thread_listing(600, 150, 150, 150))
    assert [(finding.code, finding.severity) for finding in report.findings] == [
        ("processes.ambiguous-main-thread", "note")
    ]
    assert (report.verdict.cause, report.next[0].command) == ("unknown", "sh probe.sh")


def test_without_an_allocation_an_interpreters_sleeping_pool_and_a_coordinator_raise_nothing():
    assert lead(thread_listing(600, 0, 0, 0, 0)).cause == "thread_imbalance"
    assert lead(thread_listing(600, 0, 0, 0, 0, command="python3")).cause == "healthy"
    assert lead(thread_listing(30, 600, 600)).cause == "healthy"


@pytest.mark.parametrize(("percents", "cause"), [((99, 0, 0, 0), "thread_imbalance"), ((99, 98, 97, 99), "healthy")])
def test_threads_are_compared_by_percentage_where_no_time_is_listed(percents, cause):
    rows = (f"50 {50 + index} {percent}.0 sim" for index, percent in enumerate(percents))
    assert lead("PID LWP %CPU COMMAND\n" + "\n".join(rows)).cause == cause


@pytest.mark.parametrize(
    ("minutes", "cause"),
    [((41, 0, 0, 0), "healthy"), ((41, 0, 0, 40), "healthy"), ((41, 0, 0, 0, 0, 0, 0, 0), "thread_imbalance")],
)
def test_the_few_helpers_of_an_mpi_rank_are_no_idle_pool(minutes, cause):
    rows = (f"50 {50 + 3 * index} {99 if time else 0} 00:{time:02}:00 sim\n" for index, time in enumerate(minutes))
    assert lead("PID LWP %CPU TIME CMD\n" + "".join(rows)).cause == cause
