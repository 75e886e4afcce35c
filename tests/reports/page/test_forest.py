from jobexplain.model.report import HostEntry
from reports.page.forest import forest_of, within
from tests.documents import document, process, ranks


def report_with(*processes):
    return document(hosts=(HostEntry(name="n1", processes=processes),))


NODE = report_with(
    process(1, "systemd", role="system", job=None),
    process(10, "cron", role="system", job=None, depth=1),
    process(11, "logrotate", role="system", job=None, depth=2),
    process(20, "slurmstepd", role="launcher", depth=1),
    process(21, "./solver", depth=2, state="D", cpu_percent=3.0),
    process(30, "./theirs", depth=1, job="28", cpu_percent=100.0),
    process(2, "[kthreadd]", role="kernel", job=None),
    process(3, "[kworker]", role="kernel", job=None, depth=1),
)


def outline(forest):
    return {table.folded_as: [(row.process.pid, row.depth) for row in table.rows] for table in forest.tables}


def test_kernel_threads_and_daemons_are_folded_away_but_ancestors_stay():
    assert outline(forest_of(NODE, 0)) == {
        None: [(1, 0), (20, 1), (21, 2), (30, 1)],
        "system daemon": [(10, 0), (11, 1)],
        "kernel thread": [(2, 0), (3, 1)],
    }


def test_only_the_job_in_question_is_marked_and_counted():
    forest = forest_of(NODE, 0)
    assert [row.process.pid for row in forest.tables[0].rows if row.in_job] == [20, 21]
    assert (forest.in_job, forest.job_cpu_percent, forest.troubles) == (2, 3.0, [("waiting for I/O", 1)])


def test_a_search_finds_folded_processes_too_and_keeps_their_ancestors():
    assert outline(forest_of(NODE, 0, "LogRotate")) == {None: [(1, 0), (10, 1), (11, 2)]}


def test_a_window_runs_on_from_one_table_into_the_next():
    window = forest_of(NODE, 0).window(3, 5)
    assert outline(window) == {None: [(30, 1)], "system daemon": [(10, 0)], "kernel thread": []}
    assert window.left_out == 6


def test_hosts_past_the_budget_are_left_to_be_loaded_whole():
    report = document(hosts=ranks(24, threads=1))
    assert [forest.left_out for forest in within((forest_of(report, host) for host in range(3)), 20)] == [0, 0, 9]


def test_a_chain_10000_deep_needs_no_recursion():
    chain = report_with(*(process(pid, depth=pid) for pid in range(10_000)))
    assert forest_of(chain, 0).tables[0].rows[-1].depth == 9999
