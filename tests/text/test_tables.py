import textwrap

import pytest

from jobexplain.model.capture import Line
from jobexplain.text.block import Block
from jobexplain.text.layout import DECIMAL, INTEGER, TEXT, WORD
from jobexplain.text.tables import TableFormat

COLUMNS = {"ID": INTEGER, "OWNER": WORD, "SLOTS": INTEGER, "LOAD": DECIMAL, "QUEUE": WORD, "NOTE": TEXT, "RUN AT": WORD}
JOBS = TableFormat(COLUMNS, lambda names: "ID" in names, [["ID", "OWNER", "SLOTS", "LOAD", "NOTE"]])
HEADER = "   ID OWNER    SLOTS LOAD NOTE\n"
LONG = "/opt/tools/bin/solve --mesh /scratch/ann/wing-7.msh --steps 4000 --out /scratch/ann/run-7 --restart 12"


def scan(text, expected=(), live=False, table=JOBS):
    """The rows' cells, and the lines left for other readers."""
    lines = [Line(0, number, line.rstrip()) for number, line in enumerate(text.split("\n"), 1)]
    block = Block(lines, live=live)
    rows = [list(row.cells.values()) for row in table.rows(block, expected)]
    return rows, [line.text for line in block.unread() if line.text]


def test_cells_are_found_by_shape_when_columns_overflow():
    rows, left = scan(HEADER + "    1 ann          4  0.5 first try\n1234567 bartholomew 128 99,5 second")
    assert rows == [["1", "ann", "4", "0.5", "first try"], ["1234567", "bartholomew", "128", "99,5", "second"]]
    assert left == []


def test_a_row_keeps_the_number_of_its_first_line():
    block = Block([Line(3, 7, "ID OWNER SLOTS LOAD NOTE"), Line(3, 8, "1 ann 4 0.5"), Line(3, 9, "late")])
    assert [row.line for row in JOBS.rows(block)] == [Line(3, 8, "1 ann 4 0.5 late")]


def test_without_a_header_the_commands_columns_go_before_the_usual_ones():
    assert scan("1 ann 4 2 a b")[0] == [["1", "ann", "4", "2", "a b"]]
    assert scan("1 ann 4 2 a b", expected=[["ID", "OWNER", "NOTE"]])[0] == [["1", "ann", "4 2 a b"]]


def test_names_may_hold_a_space_or_be_cut_short():
    block = Block([Line(0, 1, "id  owne  run at"), Line(0, 2, "1 ann noon")])
    assert next(JOBS.rows(block)).cells == {"ID": "1", "OWNER": "ann", "RUN AT": "noon"}


def test_free_text_in_the_middle_may_end_in_figures():
    assert scan("ID NOTE SLOTS LOAD\n1 run.py 4 2 16 0.5")[0] == [["1", "run.py 4 2", "16", "0.5"]]


def test_a_remark_after_a_row_is_dropped():
    assert scan("ID SLOTS LOAD\n1 16 0.5   <-- this one")[0] == [["1", "16", "0.5"]]


def test_an_optional_cell_may_be_blank():
    table = TableFormat(COLUMNS, lambda names: True, optional={"QUEUE"})
    assert scan("ID QUEUE SLOTS\n1 main 4\n2      8", table=table)[0] == [["1", "main", "4"], ["2", None, "8"]]


@pytest.mark.parametrize(
    "text",
    [
        "ID|OWNER|NOTE\n1||a b",
        "ID|OWNER|NOTE|\n1||a b|",
        "ID,OWNER,NOTE\n1,,a b",
        "ID;OWNER;NOTE\n1;;a b",
        "| ID | OWNER | NOTE |\n|---|:--|---|\n| 1 | | a b |",
        "| ID | OWNER | NOTE |\n+----+-------+------+\n| 1  |       | a b  |\n+----+-------+------+",
        "ID  OWNER NOTE\n--- ----- ----\n1         a b",
    ],
)
def test_delimiters_and_rulers_keep_empty_cells(text):
    assert scan(text) == ([["1", "", "a b"]], [])


def test_free_text_may_hold_the_delimiter():
    assert scan("ID|NOTE|OWNER\n1|a|b|ann")[0] == [["1", "a|b", "ann"]]


@pytest.mark.parametrize("header", ["ID OWNER QUEUE", "ID|OWNER|QUEUE"])
def test_a_repeated_header_is_no_row(header):
    table = TableFormat({"ID": WORD, "OWNER": WORD, "QUEUE": WORD}, lambda names: True)
    row = header[2].join(["1", "ann", "main"])
    assert scan(f"{header}\n{header}\n{row}\n{header}\n{row}", table=table) == ([["1", "ann", "main"]] * 2, [])


@pytest.mark.parametrize("before", ["Output:", "My queue is", "The owner and id", "Tue Mar 3"])
def test_the_line_before_a_header_is_not_part_of_it(before):
    assert scan(f"{before}\n{HEADER}1 ann 4 0.5 x") == ([["1", "ann", "4", "0.5", "x"]], [before])


@pytest.mark.parametrize(
    "after",
    [
        "[2026-03-01T08:00:00.100] sched: Allocate JobId=7",
        "JobId=7 JobName=solve",
        "srun: error: n1: task 0: Killed",
        "Sun Mar  1 08:00:00 2026",
        "JOBID PARTITION NAME",
        "Can anyone tell me why?",
        "n1        idle     4",
        "```",
    ],
)
def test_other_output_straight_after_a_row_is_left(after):
    assert scan(f"{HEADER}7 ann 4 0.5 {LONG}\n{after}") == ([["7", "ann", "4", "0.5", LONG]], [after])


def test_a_word_that_would_have_fitted_on_the_row_is_not_its_rest():
    rows, left = scan(
        f"{HEADER}7 ann 4 0.5 {LONG}\n8 ann 4 0.5 solve --mesh /scratch/ann/wing-7.msh --steps 4000\n@bob"
    )
    assert (len(rows), left) == (2, ["@bob"])


@pytest.mark.parametrize(
    "text",
    [
        "ID OWNER NOTE\n--- ----- ----\n1   ann   x\nThanks",
        "ID,OWNER,NOTE\n1,ann,x\nWell, thanks, all",
        "OWNER ID NOTE\nann 1 x\n\nAbout 20 of them are stuck.",
        "ID|OWNER|NOTE\n1|ann|x\nNodeName|State|Reason|User|Time\nn1|down|disk|root|now",
    ],
)
def test_what_follows_a_loose_table_is_no_row(text):
    assert len(scan(text)[0]) == 1


def test_another_tables_ruler_is_left_to_it():
    assert scan(f"{HEADER}1 ann 4 0.5 x\n\nJob  State\n---- -----")[1] == ["Job  State", "---- -----"]


def test_rows_go_on_after_a_sentence():
    assert len(scan(f"{HEADER}1 ann 4 0.5 x\nand further down there is this:\n9 ann 4 0.5 y")[0]) == 2


def _by_mail(text, width):
    return textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False)


def _by_terminal(text, width):
    return "\n".join(text[start : start + width] for start in range(0, len(text), width))


@pytest.mark.parametrize("header", [HEADER, ""])
@pytest.mark.parametrize(("wrap", "width"), [(_by_mail, 65), (_by_mail, 72), (_by_terminal, 80), (_by_terminal, 100)])
def test_wrapped_rows_are_joined(wrap, width, header):
    notes = [LONG, "short", f"{LONG} {LONG}", LONG]
    text = "\n".join(wrap(f"{number:5} ann          4  0.5 {note}", width) for number, note in enumerate(notes))
    assert scan(header + text) == ([[str(number), "ann", "4", "0.5", note] for number, note in enumerate(notes)], [])


def test_a_wrapped_header_and_rows_cut_before_their_last_cells():
    rows, left = scan("ID OWNER SLOTS\nLOAD NOTE\n1 ann 4\n0.5 x\n2 bob 8\n0.1 y")
    assert (rows, left) == ([["1", "ann", "4", "0.5", "x"], ["2", "bob", "8", "0.1", "y"]], [])


def test_a_header_broken_in_mid_word():
    text = "\n".join(
        _by_terminal(line, 80) for line in (f"ID{'OWNER':>70} SLOTS LOAD NOTE", f"1{'ann':>70} 4 0.25000 x")
    )
    assert scan(text)[0] == [["1", "ann", "4", "0.25000", "x"]]


def test_a_sentence_in_brackets_may_run_on():
    note = "(Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions)"
    assert scan(HEADER + _by_mail(f"    1 ann          4  0.5 {note}", 72))[0][0][-1] == note


def test_live_output_is_never_unwrapped():
    assert scan(f"{HEADER}1 ann 4 0.5\nlate", live=True) == ([], ["1 ann 4 0.5", "late"])


def test_delimited_rows_without_a_header_must_prove_themselves():
    table = TableFormat(COLUMNS, lambda names: "ID" in names, [["ID", "OWNER", "SLOTS"]], bare_delimiters=["|"])
    assert scan("1|ann|4\n2|bob|\nps|grep|wc", table=table) == ([["1", "ann", "4"]], ["2|bob|", "ps|grep|wc"])
