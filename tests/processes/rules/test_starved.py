import pytest

from tests.processes.made import lead, probe, process, ps, raised, top
from tests.support import report_of


def summary(idle):
    return (
        "Tasks: 400 total,  17 running, 383 sleeping,   0 stopped,   0 zombie\n"
        f"%Cpu(s): {100 - idle:.1f} us,  0.0 sy,  0.0 ni, {idle:.1f} id,  0.0 wa,  0.0 hi,  0.0 si,  0.0 st\n\n"
    )


@pytest.mark.parametrize(
    ("idle", "reason"), [(0, "runs more than it has cores for"), (75, "confined to too few cores")]
)
def test_the_nodes_idle_time_tells_why_runnable_processes_get_part_of_a_cpu(idle, reason):
    found = lead(top(*[("R", 25, "10:00.00", "sim")] * 4, summary=summary(idle)))
    assert found.cause == "oversubscribed"
    assert found.title.endswith(f"{reason}.")


@pytest.mark.parametrize("percents", [(95, 90, 85), (100, 100, 100, 100, 50, 50), (4, 3, 3)])
def test_nearly_whole_cpus_and_brief_wakings_are_not_starvation(percents):
    assert "short-of-cpu" not in raised(top(*[("R", percent, "10:00.00", "sim") for percent in percents]))


def test_a_job_that_others_crowd_is_itself_healthy():
    report = report_of(probe(process(20, 40, 40, 40, 40, queued=60)))
    assert [(f.cause, f.severity, f.action) for f in report.findings] == [
        ("healthy", "note", "none"),
        ("oversubscribed", "note", "admin"),
    ]
    assert report.findings[0].detail.startswith("It uses 1.6 of its 4 CPUs. It was ready to use 2.4 more")


@pytest.mark.parametrize(("load", "cause"), [(128, "oversubscribed"), (17, "healthy")])
def test_a_load_far_above_the_cores_gives_away_threads_that_top_does_not_list(load, cause):
    uptime = f"top - 10:00:00 up 3 days,  1:00,  1 user,  load average: {load}.00, {load}.00, {load}.00\n"
    rows = [*[("R", 400, "90:00.00", "python")] * 4, ("S", 0, "0:01.00", "sshd", "root")]
    assert lead(top(*rows, summary=uptime + summary(0))).cause == cause


@pytest.mark.parametrize(("cpus", "cause"), [((0, 0, 1, 1), "oversubscribed"), ((0, 1, 2, 3), "healthy")])
def test_processes_that_fill_one_cpu_between_them_take_turns(cpus, cause):
    rows = (f"{50 + index} {cpu} 49.8 sim" for index, cpu in enumerate(cpus))
    assert lead("PID PSR %CPU COMMAND\n" + "\n".join(rows)).cause == cause


def with_load(load, idle):
    return f"top - 10:00:00 up 3 days,  1 user,  load average: {load}.00, {load}.00, {load}.00\n{summary(idle)}"


@pytest.mark.parametrize(("load", "starved"), [(16, True), (1, False)])
def test_the_summary_counts_the_rest_of_a_crowd_whose_rows_were_cut_short(load, starved):
    found = raised(top(*[("R", 6.2, "10:00.00", "sim")] * 3, summary=with_load(load, 94)))
    assert ("short-of-cpu" in found) == starved


@pytest.mark.parametrize(("load", "cause"), [(300, "oversubscribed"), (70, "healthy")])
def test_a_load_above_what_the_rows_below_the_cut_could_use_is_overload(load, cause):
    assert lead(top(*[("R", 400, "90:00.00", "python")] * 8, summary=with_load(load, 0))).cause == cause


@pytest.mark.parametrize(("time", "cause"), [("00:00:00", "healthy"), ("00:10:00", "oversubscribed")])
def test_the_average_of_ranks_that_have_just_begun_shows_no_crowding(time, cause):
    assert lead(ps(*[(pid, 40, "R", 55.0, time, "sim") for pid in (50, 51)])).cause == cause


@pytest.mark.parametrize(("cpus", "cause"), [((3, 3, 3, 3), "oversubscribed"), ((0, 1, 2, 3), "unknown")])
def test_runnable_threads_on_one_cpu_take_turns_though_no_use_is_listed(cpus, cause):
    rows = "".join(f"50 {50 + index} {cpu} Rl sim\n" for index, cpu in enumerate(cpus))
    assert lead("PID TID PSR STAT COMMAND\n" + rows).cause == cause


@pytest.mark.parametrize(("load", "cause"), [(250, "oversubscribed"), (19, "healthy")])
def test_a_few_rows_of_a_crowd_of_threaded_processes_show_the_overload(load, cause):
    uptime = f"top - 10:00:00 up 3 days,  1:00,  1 user,  load average: {load}.00, {load}.00, {load}.00\n"
    assert lead(top(*[("R", 110, "90:00.00", "python")] * 4, summary=uptime + summary(0))).cause == cause


def test_helpers_that_feed_a_far_busier_process_are_not_starved():
    assert lead(top(("S", 1590, "600:00.00", "align"), *[("R", 50, "20:00.00", "gzip")] * 2)).cause == "healthy"


@pytest.mark.parametrize(("percent", "count"), [(66, 6), (33, 2), (6, 4)])
def test_some_rows_of_a_crowd_that_are_all_runnable_show_it(percent, count):
    assert lead(top(*[("R", percent, "10:00.00", "sim")] * count)).cause == "oversubscribed"


def test_programs_that_began_within_the_sample_are_neither_starved_nor_uneven():
    rows = [("R", percent, f"0:0{percent * 0.03:.2f}", "cc") for percent in (55, 41, 19, 4)]
    assert raised(top(*rows)) == {"healthy": "note"}


@pytest.mark.parametrize(("cpu", "cause"), [(0, "oversubscribed"), (3, "healthy")])
def test_two_ranks_that_share_a_cpu_are_found_beside_two_that_do_not(cpu, cause):
    rows = f"50 1 R 99 sim\n51 2 R 99 sim\n52 0 R 50 sim\n53 {cpu} R 50 sim\n"
    assert lead("PID PSR STAT %CPU COMMAND\n" + rows).cause == cause


@pytest.mark.parametrize("rows", [[("R", "sort"), ("R", "gzip")], [("R", "sim")] * 2 + [("S", "sim")] * 4])
def test_a_pipe_and_peers_that_mostly_sleep_wait_for_data_and_not_for_a_cpu(rows):
    assert lead(top(*[(state, 50, "10:00.00", command) for state, command in rows])).cause == "healthy"


def test_the_cores_are_not_guessed_from_rows_whose_main_threads_sleep():
    uptime = "top - 10:00:00 up 3 days,  1:00,  1 user,  load average: 250.00, 250.00, 250.00\n"
    assert lead(top(*[("S", 400, "90:00.00", "align")] * 2, summary=uptime + summary(0))).cause == "healthy"
