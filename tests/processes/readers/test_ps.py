import random
import re
import textwrap

import pytest
from msgspec import structs

from tests.processes.listings import AUX, aux, ef, listings_of, parents_of, processes_of
from tests.support import SAMPLES

FORMS = [
    (AUX, "ann 52 99.0 0.1 9000 800 ? Rl Mar01 1:05 ./solve -n 4"),
    ("UID PID PPID C STIME TTY TIME CMD", "ann 52 51 99 2025 ? 00:01:05 ./solve -n 4"),
    ("UID PID PPID LWP C NLWP STIME TTY TIME CMD", "ann 52 51 52 99 1 08:00 pts/3 00:01:05 ./solve -n 4"),
    ("UID PID PPID C SZ RSS PSR STIME TTY TIME CMD", "ann 52 51 99 2250 800 3 08:00 ? 00:01:05 ./solve -n 4"),
    (
        "F S UID PID PPID C PRI NI ADDR SZ WCHAN STIME TTY TIME CMD",
        "0 R ann 52 51 99 80 0 - 2250 - 08:00 ? 00:01:05 ./solve -n 4",
    ),
    ("PPID PID PGID SID TTY TPGID STAT UID TIME COMMAND", "51 52 51 51 ? -1 Rl 1000 1:05 ./solve -n 4"),
    ("PID TTY STAT TIME COMMAND", "52 pts/0 R+ 1:05 ./solve -n 4"),
    ("PID TTY TIME CMD", "52 ? 00:01:05 ./solve -n 4"),
    (
        "USER PID %CPU %MEM VSZ RSS TT STAT STARTED TIME COMMAND",
        "ann 52 99,0 0,1 9000 800 s001 U+ Wed10AM 1:05.00 ./solve -n 4",
    ),
]


@pytest.mark.parametrize("with_header", [True, False])
@pytest.mark.parametrize(("header", "row"), FORMS)
def test_the_usual_forms_are_read_with_or_without_a_header(header, row, with_header):
    (listing,) = listings_of(f"{header.strip()}\n{row}" if with_header else row)
    (process,) = listing.processes
    assert (process.pid, process.cpu_seconds, process.command) == (52, 65, "./solve -n 4")
    assert process.ppid == (51 if "PPID" in header else None)
    assert listing.partial != with_header


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("PID USER TIME COMMAND\n52 ann 2h13 solve", {"cpu_seconds": 7980}),
        (
            "PID STARTED CMD\n52 Sun Mar  1 08:00:00 2026 solve",
            {"start": "Sun Mar  1 08:00:00 2026", "command": "solve"},
        ),
        ("PID STARTED TIME\n52 Mar 01 2-00:00:01", {"start": "Mar 01", "cpu_seconds": 172801}),
        ("PID CMD %MEM %CPU\n52 run.py 4 2 0.5 99.5", {"command": "run.py 4 2", "cpu_percent": 99.5}),
        (
            "PID ELAPSED RSS WCHAN PSR\n52 01:00:00 2048 nfs_wait 7",
            {"elapsed": 3600, "memory": 2 << 20, "processor": 7},
        ),
        ("PID CGROUP CMD\n52 0::/slurmstepd.scope/job_77/step_0 a", {"scheduler": "slurm", "job": "77"}),
        ("PID CGROUP CMD\n52 0::/slurmstepd.scope/job_7 a", {"job": None}),
        (
            "$ ps -o pid=,stat=,user:12=,args= -p 52\n52 D ann cp a b",
            {"state": "D", "user": "ann", "command": "cp a b"},
        ),
        ("$ ps axo pid,etimes,pcpu | grep 52\n52 90 12.5", {"elapsed": 90, "cpu_percent": 12.5}),
        ("$ ps -efj | grep x\nann 52 51 50 50 0 08:00 ? 00:00:01 x", {"ppid": 51, "threads": ()}),
    ],
)
def test_any_columns_are_read_by_the_header_or_the_prompt(text, expected):
    (process,) = processes_of(text)
    assert (process.pid, {name: getattr(process, name) for name in expected}) == (52, expected)


@pytest.mark.parametrize(
    ("command", "partial"), [("ps aux", False), ("ps -u ann u", False), ("ps aux | grep a", True), ("ps u -p 52", True)]
)
def test_a_filtered_listing_is_partial(command, partial):
    assert listings_of(f"$ {command}\n{AUX}{aux(52, 'a')}")[0].partial == partial


@pytest.mark.parametrize("branch", ["\\_", "_"])
def test_forest_art_gives_parents_and_leaves_the_command(branch):
    commands = ["a", " \\_ b", " |   \\_ c", " \\_ d", "     \\_ e", "f"]
    text = AUX + "".join(aux(pid, command.replace("\\_", branch)) for pid, command in enumerate(commands, 10))
    assert parents_of(text) == {10: None, 11: 10, 12: 11, 13: 10, 14: 13, 15: None}
    assert [process.command for process in processes_of(text)] == list("abcdef")


def test_forest_art_after_a_padded_column():
    text = "  PID STAT COMMAND\n   10 Ssl+ a\n   11 S     \\_ b\n   12 Ssl+  \\_ c\n   13 R         \\_ d"
    assert parents_of(text) == {10: None, 11: 10, 12: 10, 13: 12}


def test_the_indents_of_ps_h_give_parents():
    rows = "".join(f"   {pid} ?        00:00:00 {name}\n" for pid, name in enumerate(["a", "  b", "    c", "  d"], 10))
    assert parents_of(f"$ ps -eH\n  PID TTY          TIME CMD\n{rows}") == {10: None, 11: 10, 12: 11, 13: 10}


def threads(*times):
    return "PID LWP TIME\n" + "".join(f"52 {tid} {time // 60}:{time % 60:02}\n" for tid, time in enumerate(times, 52))


@pytest.mark.parametrize(
    ("times", "total", "ambiguous"),
    [
        ((100, 100, 100, 100), 400, False),
        ((400, 100, 100, 100), 400, True),
        ((3, 0, 0, 0), 3, True),
        ((900, 0, 0, 0), 900, False),
        ((900, 5, 5, 5), 900, False),
    ],
)
def test_a_main_row_that_may_hold_the_whole_time_is_never_counted_twice(times, total, ambiguous):
    (process,) = processes_of(threads(*times))
    assert (process.cpu_seconds, process.main_thread_ambiguous) == (total, ambiguous)
    assert [(thread.tid, thread.cpu_seconds) for thread in process.threads] == list(enumerate(times, 52))


def test_ps_m_gives_the_process_a_row_of_its_own():
    (process,) = processes_of("PID LWP STAT TIME CMD\n52 - - 0:30 solve\n- 52 Sl 0:20 -\n- 53 Rl 0:10 -")
    assert (process.command, process.state, process.cpu_seconds) == ("solve", "Rl", 30)
    assert ([thread.tid for thread in process.threads], process.main_thread_ambiguous) == ([52, 53], False)


def test_a_repeated_pid_is_a_thread_under_ps_h_and_a_later_moment_otherwise():
    rows = AUX + aux(52, "solve") * 3
    assert [len(process.threads) for process in processes_of(f"$ ps auxH\n{rows}")] == [3]
    assert [len(listing.processes) for listing in listings_of(rows)] == [1, 1, 1]


@pytest.mark.parametrize(
    "text",
    [
        "COMMAND PID USER FD TYPE DEVICE SIZE/OFF NODE NAME\nsolve 52 ann cwd DIR 8,1 4096 2 /home",
        "PID JOBID STEPID LOCALID GLOBALID\n52 7 batch 0 0",
        "I ran ps -o user,pid,ppid,time,args\nann,52,1,0:07,x",
        "The PID and the TIME are 52 and 0:07 here.",
    ],
)
def test_other_tables_with_a_pid_are_left_alone(text):
    assert listings_of(text) == []


def _shifted(line, chance):
    """Only the columns before the command, whose indent is forest art."""
    columns = re.match(r"(?:\s*\S+){9}", line)
    return re.sub(" +", lambda _: " " * chance.randint(1, 6), columns[0]) + line[columns.end() :]


def _by_mail(line, width):
    return textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)


def _by_terminal(line, width):
    return "\n".join(line[start : start + width] for start in range(0, len(line), width))


def _facts(text):
    return [
        structs.replace(p, line=None, threads=tuple(structs.replace(thread, line=None) for thread in p.threads))
        for p in processes_of(text)
    ]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("name", ["ps-aux-forest-n1.txt", "ps-eL-n1.txt"])
def test_a_real_listing_gives_the_same_facts_when_shifted_or_wrapped(name, seed):
    chance = random.Random(seed)
    clean = (SAMPLES / "slurm-22.05" / "balanced" / name).read_text()
    lines = clean.splitlines()
    expected = _facts(clean)
    assert len(expected) == 46
    assert _facts("\n".join(_shifted(line, chance) for line in lines)) == expected
    width = chance.randint(80, 132)
    for wrap in (_by_mail, _by_terminal):
        found = _facts("\n".join(wrap(line, width) for line in lines))
        assert _but_for_spaces(found) == _but_for_spaces(expected), (wrap.__name__, width)


def _but_for_spaces(processes):
    """A break at the very margin may or may not have been a space, and may swallow the indent of forest art."""
    return [structs.replace(p, drawn_depth=None, command=p.command.replace(" ", "")) for p in processes]


@pytest.mark.parametrize("ending", ["<defunct>", "<defunc"])
def test_defunct_gives_the_state_where_no_column_does(ending):
    dead, alive = processes_of(ef(51, 50, f"[sim] {ending}") + ef(52, 50, "grep defunct"))
    assert (dead.state, alive.state) == ("Z", None)


@pytest.mark.parametrize(
    "row",
    [
        "D  1001    51    50 14  80   0 23820 97418 rpc_wa ?        00:20:51 ./sim",
        "ann    51  0.0  0.1  6552  2760  28- D+   17Sep24   20:51.00 ./sim",
        "   51 pts/1    D+    20:51      3   900 9000 4000  0.1 ./sim",
    ],
    ids=["-ly", "BSD aux", "v"],
)
def test_rarer_standard_formats_are_known_by_their_shape(row):
    (process,) = processes_of(row)
    assert (process.pid, process.state[0], process.cpu_seconds, process.command) == (51, "D", 1251, "./sim")


def test_cp_is_cpu_use_in_tenths_of_a_percent():
    assert processes_of("PID CP COMMAND\n51 325 ./sim\n")[0].cpu_percent == 32.5


@pytest.mark.parametrize(
    "text",
    [
        "$ pgrep -af sim\n52 ./sim -n 4",
        "This is `ps -eo pid,stat,wchan,args | grep sim`:\n\n```\n52 S pipe_read ./sim -n 4\n```",
        "52 0.1 0.6 41000 8120 ? S Mar03 3:11 ./sim -n 4",
        "52 40 0 Mar03 ? 00:03:11 ./sim -n 4",
        "PID | STAT | COMMAND\n-- | -- | --\n52 | S | ./sim -n 4",
    ],
    ids=["pgrep", "named in a sentence", "aux without the user", "-ef without the user", "GitHub's table"],
)
def test_rows_are_read_in_these_forms_too(text):
    assert [(process.pid, process.command) for process in processes_of(text)] == [(52, "./sim -n 4")]


def test_a_command_in_a_sentence_with_two_columns_does_not_make_rows_of_other_lines():
    assert not processes_of("I ran `ps -o pid,args` as well.\n\n4 nodes were free")


def test_a_forest_drawn_in_both_the_name_and_the_arguments():
    text = "$ ps f -o pid,comm,args\n5 sh   sh run\n6  \\_ srun  \\_ srun a\n7      \\_ sim      \\_ ./sim a"
    assert parents_of(text) == {5: None, 6: 5, 7: 6}
    assert processes_of(text)[2].command == "./sim a"


@pytest.mark.parametrize(("user", "state"), [("ann", "Z"), ("root", None)])
def test_brackets_give_a_users_zombie_away_where_markdown_hid_its_tag(user, state):
    assert processes_of(ef(52, 40, "[sim]", user))[0].state == state


def test_the_c_column_of_macos_is_no_measure_of_use():
    (process,) = processes_of("  501  9002  9001   0  3:15PM ttys001   10:31.20 ./sim\n")
    assert (process.cpu_percent, process.cpu_seconds) == (None, 631.2)


def test_a_zombie_may_have_no_name():
    assert processes_of(ef(52, 51, "<defunct>"))[0].state == "Z"


def test_a_start_may_have_its_day_first():
    assert processes_of(aux(52, "sim", start="27 févr."))[0].start == "27 févr."


def test_a_row_that_was_wrapped_inside_its_forest_art_is_joined():
    text = aux(50, "\\_ bash run.sh") + aux(51, "|") + "\\_ sim\n"
    assert [process.command for process in processes_of(text)] == ["bash run.sh", "sim"]


@pytest.mark.parametrize(
    "text",
    [
        "ann 52 51 0 08:00 ? Sl 0:07 sim",
        "$ ps -eTl | grep sim\n0 S 1001 52 53 51 0 80 0 - 900 futex_ ? 00:00:07 sim",
        "$ ps -ePf | grep sim\nann 52 51 3 0 08:00 ? 00:00:07 sim",
        "$ ps axl -L | grep sim\n0 1001 52 51 53 20 0 9000 900 futex_ Sl ? 0:07 sim",
    ],
)
def test_rarer_formats_keep_their_pid_and_parent_without_a_header(text):
    assert [(process.pid, process.ppid) for process in processes_of(text)] == [(52, 51)]


@pytest.mark.parametrize(("command", "state"), [("[sim] <d", "Z"), ("[sim] <", "Z"), ("sort <d", None)])
def test_the_mark_of_a_zombie_may_be_cut_short(command, state):
    assert processes_of(ef(52, 51, command))[0].state == state
