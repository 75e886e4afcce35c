import pytest

from tests.processes.made import job, lead, probe, process, raised, ranks, top


def test_ranks_are_compared_across_nodes():
    found = lead(probe(ranks(100, 20), cpus=2), probe(ranks(20, 20, first=300), host="n2", cpus=2, batch=False))
    assert found.title == (
        "The 4 ranks of `solver` in job 7 on n[1-2] share the work unevenly: "
        "the busiest uses 100% of a CPU, and the least busy 20% of a CPU."
    )
    assert (found.cause, found.hosts) == ("rank_imbalance", ("n1", "n2"))
    assert "process 100 (`solver`) on n1" in found.detail


@pytest.mark.parametrize(
    "text",
    [
        probe(ranks(100, 100, 100, 0)),
        probe(ranks(100, 20, 20, 20, now=100)),
        probe(ranks(100, 100, 0, 0, 0), cpus=2),
        probe(process(20, 100), process(30, 10, command="./solver --monitor"), cpus=2),
    ],
    ids=["one coordinator", "even by now", "sleepers beyond the CPUs", "no launcher"],
)
def test_processes_that_need_not_be_even_raise_nothing(text):
    assert raised(text) == {"healthy": "note"}


def test_like_processes_in_top_are_possibly_uneven():
    found = lead(top(("R", 100, "90:00.00", "sim"), *[("S", 2, "2:00.00", "sim")] * 3))
    assert (found.cause, found.confidence) == ("rank_imbalance", "possible")


@pytest.mark.parametrize(
    ("program", "percents", "uneven"),
    [
        ("sim", {50: 100, 51: 0, 52: 0}, True),
        ("python", {50: 100, 51: 0, 52: 0}, False),
        ("sim", {50: 0, 51: 100, 52: 100}, False),
        ("python", {50: 100, 70: 6, 71: 6, 72: 6, 73: 6}, False),
        ("python", {50: 0, 51: 0, 52: 0, 900: 100, 901: 100}, False),
    ],
    ids=["three in a row", "too few for an interpreter", "a parent that waits", "later helpers", "two runs"],
)
def test_without_parents_only_processes_that_began_together_are_compared(program, percents, uneven):
    rows = (f"{pid} S {percent}.0 {percent}:00 {program}" for pid, percent in percents.items())
    assert ("uneven-ranks" in raised("PID STAT %CPU TIME COMMAND\n" + "\n".join(rows))) == uneven


def test_a_job_said_to_hold_no_cpu_is_still_judged():
    text = "5 ? S 0.0 0:00 slurmstepd: [7.0]\n6 ? R 99.0 9:00  \\_ sim\n8 ? S 0.0 0:01  \\_ sim"
    assert "uneven-ranks" in raised(job(tres="cpu=0"), f"PID TTY STAT %CPU TIME COMMAND\n{text}")


@pytest.mark.parametrize(("time", "cause"), [("00:00:03", "rank_imbalance"), ("01:39:00", "unknown")])
def test_ranks_are_compared_by_their_times_where_no_use_is_listed(time, cause):
    rows = f"50 ? 00:00:00 mpirun\n51 ? 01:40:00 sim\n52 ? {time} sim\n53 ? {time} sim\n"
    assert lead("PID TTY TIME CMD\n" + rows).cause == cause


@pytest.mark.parametrize(("percents", "cause"), [((0, 99, 99), "healthy"), ((99, 0, 0), "rank_imbalance")])
def test_a_waiting_first_process_after_a_launcher_may_be_the_parent_of_the_rest(percents, cause):
    rows = [("S", 0, "0:00.10", "mpirun"), *(("S", percent, f"{percent}:00.00", "python") for percent in percents)]
    assert lead(top(*rows)).cause == cause
