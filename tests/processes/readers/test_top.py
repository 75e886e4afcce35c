import pytest

from tests.processes.listings import TOP, listings_of, nodes_of, parents_of, processes_of, top
from tests.support import report_of


def summary(kind="Tasks", total=200):
    return (
        "top - 08:00:00 up 3 days,  2:01,  1 user,  load average: 7,50, 7,00, 6,00\n"
        f"{kind}: {total} total,   9 running, 191 sleeping,   0 stopped,   0 zombie\n"
        "%Cpu(s): 70,0 us,  1,0 sy,  0,0 ni, 20,5 id,  8,5 wa,  0,0 hi,  0,0 si,  0,0 st\n"
        "MiB Mem :  64000,0 total,  50000,0 free,   9000,0 used,   5000,0 buff/cache\n\n"
    )


def test_the_summary_gives_the_hosts_load():
    (listing,) = listings_of(summary() + TOP + top(52))
    load, (process,) = listing.load, listing.processes
    assert (load.load_average, load.runnable, load.idle_percent, load.io_wait_percent) == (7.5, 9, 20.5, 8.5)
    assert (process.cpu_percent_now, process.cpu_percent, process.memory) == (99, None, 401220 << 10)
    assert listing.partial


def test_a_line_for_each_core_gives_their_number():
    cores = "".join(f"%Cpu{core}  : {100 - idle}.0 us,  0.0 sy, {idle}.0 id\n" for core, idle in enumerate((0, 50)))
    load = listings_of(cores + TOP + top(52))[0].load
    assert (load.cpus, load.idle_percent) == (2, 25)


@pytest.mark.parametrize(
    ("cell", "seconds"), [("0:02.97", 2.97), ("4710:43", 282643), ("100,05", 360300), ("2d", 172800)]
)
def test_time_is_read_at_every_scale(cell, seconds):
    assert processes_of(top(52, time=cell))[0].cpu_seconds == seconds


def test_the_later_frame_is_the_present():
    first = summary(total=3) + TOP + top(1, "systemd") + top(52, state="D") + top(53)
    nodes = nodes_of(first + "\n" + summary(total=2) + TOP + top(1, "systemd") + top(52, time="5:05.00"))
    assert (nodes[52].process.state, nodes[52].process.cpu_seconds) == ("R", 305)
    assert (nodes[52].gone, nodes[53].gone) == (False, True)


ALIKE = top(54) + top(52) + top(53)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        (summary("Threads") + TOP + top(53) + top(52) + top(70, memory="100 50 10"), {52: 2, 70: 1}),
        ("$ top -H -p 50\n" + TOP + top(52) + top(53, memory="912344 401224 18440"), {50: 2}),
        (ALIKE, {52: 3}),
        (summary() + TOP + ALIKE, {54: 0, 52: 0, 53: 0}),
        (top(52) + top(53), {52: 0, 53: 0}),
        (ALIKE.replace("912344 401220  18440", "913m 352m 38m"), {54: 0, 52: 0, 53: 0}),
        (ALIKE + top(55, memory="912344 401220 18000"), {54: 0, 52: 0, 53: 0, 55: 0}),
        (ALIKE.replace(" 99.0", "400.0"), {54: 0, 52: 0, 53: 0}),
    ],
    ids=["summary", "prompt", "exact memory", "tasks", "too few", "rounded memory", "one differs", "over one CPU"],
)
def test_rows_are_threads_only_on_good_evidence(text, shape):
    assert {process.pid: len(process.threads) for process in processes_of(text)} == shape


def test_forest_mode_gives_parents():
    rows = top(10, "a") + top(11, " `- b") + top(12, "     `- c") + top(13, " `- d")
    assert parents_of(summary() + TOP + rows) == {10: None, 11: 10, 12: 11, 13: 10}


@pytest.mark.parametrize(
    "text",
    [
        "PID COMMAND %CPU TIME #TH #WQ #PORTS MEM PURG PPID STATE\n52 solve 99.0 01:05.00 4/1 0 21 12M+ 0B 1 running",
        "PID  PPID USER     STAT   VSZ %VSZ CPU %CPU COMMAND\n52 1 ann R 12m 1% 0 99% solve",
        "PID USER PRI NI VIRT RES SHR S CPU% MEM% TIME+ Command\n52 ann 20 0 912M 12M 9000 R 99.0 0.1 1h02:33 solve",
    ],
    ids=["macOS", "busybox", "htop"],
)
def test_other_tops_are_read(text):
    (process,) = processes_of(text)
    assert (process.pid, process.command, process.state, process.cpu_percent_now) == (52, "solve", "R", 99)


@pytest.mark.parametrize(
    "header",
    [
        "PID UTIL. PR NI VIRT RES SHR S %CPU %MEM TEMPS+ COM.",
        "PID BENUTZER PR NI VIRT RES SHR S %CPU %MEM ZEIT+ BEFEHL",
        "进程号 USER PR NI VIRT RES SHR S %CPU %MEM TIME+ COMMAND",
    ],
)
def test_a_translated_header_names_the_same_columns(header):
    (process,) = processes_of(f"{header}\n51 ann 20 0 9000 800 700 R 99,5 0,1 1:30.00 sim\n")
    assert (process.pid, process.user, process.cpu_seconds, process.command) == (51, "ann", 90, "sim")


def test_a_row_quoted_without_its_first_columns_is_read():
    (process,) = processes_of("`14.3g 12.2g   4368 D   0.3  33.9 9:30.00 sim`")
    assert (process.pid, process.state, process.cpu_seconds, process.command) == (None, "D", 570, "sim")


def test_htops_sort_arrow_parts_two_titles():
    text = "PID USER PRI NI VIRT RES SHR S CPU%▽MEM% TIME+ Command\n52 ann 20 0 410M 81M 2010 R 100. 0.6 1h10:11 sim"
    assert [(p.cpu_percent_now, p.cpu_seconds, p.command) for p in processes_of(text)] == [(100, 4211, "sim")]


@pytest.mark.parametrize(("summary", "count"), [("", 1), ("Tasks: 2 total,   2 running\n", 2)])
def test_a_sentence_announces_threads_unless_the_summary_says_otherwise(summary, count):
    assert len(processes_of(f"Here is `top -H` on the node:\n\n{summary}{TOP}{top(52)}{top(53)}")) == count


def test_htops_ascii_tree_is_three_wide_at_any_depth():
    rows = (f"{50 + n} ann 20 0 41{n}M 8{n}M 201{n} S 0.0 0.6 0:01.00 {'|  ' * 2}{'   ' * n}`- sh" for n in range(6))
    parents = parents_of("PID USER PRI NI VIRT RES SHR S CPU% MEM% TIME+ Command\n" + "\n".join(rows))
    assert parents == {50: None, 51: 50, 52: 51, 53: 52, 54: 53, 55: 54}


def test_the_option_may_be_named_without_backticks():
    assert len(processes_of(f"This is what top -H shows on the node:\n\n{TOP}{top(52)}{top(53)}")) == 1


@pytest.mark.parametrize(("names", "count"), [(("java", "GC Thread#0", "VM Thread"), 1), (("solve",) * 3, 3)])
def test_rows_with_the_same_rounded_memory_are_threads_only_if_their_names_differ(names, count):
    rows = (top(52 + index, name, "13.2g 5.1g 12m") for index, name in enumerate(names))
    assert len(processes_of(TOP + "".join(rows))) == count


@pytest.mark.parametrize(("others", "count"), [(0.0, 1), (99.0, 3)])
def test_rows_that_agree_only_in_rounded_memory_are_threads_when_one_does_the_work(others, count):
    rows = (top(pid, memory="12.1g 9.0g 12m", cpu=cpu) for pid, cpu in ((52, 99.0), (53, others), (54, others)))
    assert len(processes_of(TOP + "".join(rows))) == count


def test_a_summary_without_rows_is_read_and_asks_for_more():
    report = report_of(summary())
    assert (report.verdict.cause, bool(report.next)) == ("unknown", True)


@pytest.mark.parametrize(("time", "count"), [("40:00.00", 1), ("0:00.10", 3)])
def test_like_sleepers_are_threads_if_they_have_worked(time, count):
    assert len(processes_of(TOP + "".join(top(pid, cpu=0.0, time=time, state="S") for pid in (52, 53, 54)))) == count


def test_a_forest_whose_spaces_were_squeezed_keeps_its_likely_parents():
    rows = top(50, "`- mpirun") + top(51, "`- sim", "1 2 3") + top(52, "`- sim", "4 5 6")
    assert parents_of(rows) == {50: None, 51: 50, 52: 50}
