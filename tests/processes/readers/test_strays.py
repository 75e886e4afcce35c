import pytest

from tests.processes.listings import AUX, TOP, aux, processes_of, top


def facts(text):
    return [(p.pid, p.user, p.state, p.cpu_seconds, p.command) for p in processes_of(text)]


CUSTOM = "  PID STAT %CPU     TIME COMMAND\n 3001 R    99.8 01:10:02 sim\n 4001 D     9.7 01:10:01 sim\n"


@pytest.mark.parametrize("listing", [TOP + top(52) + top(53, state="D"), AUX + aux(52, "sim") + aux(53, "sim"), CUSTOM])
@pytest.mark.parametrize("prefix", ["2026-03-01 08:00:00,123 INFO watch: ", "0: ", "[1,0]<stdout>: "])
def test_a_listing_is_read_behind_any_prefix(listing, prefix):
    assert facts("".join(prefix + line for line in listing.splitlines(keepends=True))) == facts(listing)


@pytest.mark.parametrize(
    ("clean", "damaged"),
    [
        ("     53", "* 53"),
        ("     53", '"53'),
        (" R ", " *R* "),
        (" R 100.2", " R100.2"),
        ("20   0", "0-20"),
        ("   0.6  12345:00", "   0.612345:00"),
    ],
)
def test_a_row_is_read_inside_marks_and_with_cells_run_together(clean, damaged):
    row = top(53, cpu=100.2, time="12345:00")
    assert clean in row
    assert facts(TOP + top(52) + row.replace(clean, damaged)) == facts(TOP + top(52) + row)


def test_a_row_is_read_inside_a_sentence():
    row = aux(52, "sort big.txt", state="D")
    assert facts(f"I see `{row.strip()}` and kill does nothing.") == facts(row)


def test_a_remark_after_a_header_is_no_column():
    assert facts(TOP.replace("\n", "  (on the first node)\n") + top(52) + top(53)) == facts(top(52) + top(53))


def test_other_lines_with_a_terminal_and_a_time_are_no_rows():
    who = "ann      pts/0    10.0.0.7         08:00    1:02m  0.10s  0.00s -bash\nann pts/1 2026-03-01 08:00 (desk)\n"
    assert facts(top(52) + who) == facts(top(52))


@pytest.mark.parametrize("header", [TOP, ""])
def test_rows_with_no_room_for_the_command_are_not_halves_of_one(header):
    assert [(p.pid, p.command) for p in processes_of(header + top(52, "") + top(53, ""))] == [(52, None), (53, None)]


def test_colour_codes_that_lost_their_escape_are_dropped():
    assert facts(f"(B[m[1m{top(52, 'sim [main]').rstrip()} (B[m[39;49m[K") == facts(top(52, "sim [main]"))


def test_forum_tags_are_dropped_and_an_index_is_kept():
    row = top(52, "sim a[i]")
    assert facts(f"[CODE]{TOP}[B]{row.replace(' R ', ' [COLOR=Red]R[/COLOR] ').rstrip()}[/B][/CODE]") == facts(row)


@pytest.mark.parametrize("listing", [TOP + top(52) + top(53) + top(54), AUX + aux(52, "sim -n 2") + aux(53, "sim")])
def test_a_listing_that_lost_its_line_breaks_is_read(listing):
    assert facts(" ".join(listing.split())) == facts(listing)
