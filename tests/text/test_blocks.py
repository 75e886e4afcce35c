import pytest

from jobexplain.model.capture import Capture
from jobexplain.text.blocks import blocks_of
from jobexplain.text.damage.spacing import is_elision

PROGRAMS = {"ps", "top", "squeue", "qstat"}


def blocks(text, **origin):
    found = blocks_of(0, Capture(name="paste", text=text, **origin), PROGRAMS)
    return [block for block in found if block.command or any(line.text for line in block.lines)]


def lines(text):
    return [(line.number, line.text) for block in blocks(text) for line in block.lines if line.text]


@pytest.mark.parametrize(
    "damaged",
    [
        "**a_b=1 c=2**",
        "`a_b=1 c=2 `",
        "```a_b=1 c=2```",
        "- a_b=1 c=2",
        "* `a_b=1 c=2`",
        '"a_b=1 c=2",',
        "'a_b=1 c=2'",
        "> > a_b=1 c=2",
        ">>a_b=1 c=2",
        "[Mar-02-2021 10:11:12] #help <kim> a_b=1 c=2",
        "10:11 <@kim> a_b=1 c=2",
        "[10:11 AM] kim: a_b=1 c=2",
        "Mar  2 10:11:12 n1 health[77]: a_b=1 c=2",
        "2021-03-02T10:11:12.1234567Z a_b=1 c=2",
        "\x1b[1;31ma_b=1\x1b[0m c=2\x1b[K",
        "^[[1ma_b=1^[[m c=2",
        "\ufeffa_b=1\xa0c=2\u200b",
        "<pre><b>a_b</b>=1&nbsp;c=2</pre>",
        "a_b=3D1 c=\n=3D2=20\n",
        r"a\_b=1 c=2",
        "        a_b=1 c=2   ",
    ],
)
def test_damage_to_a_line_is_undone(damaged):
    assert lines(f"\n{damaged}") == [(2, "a_b=1 c=2")]


@pytest.mark.parametrize(
    "text",
    [
        "kim 7 0.0 Z [solver] <defunct>",
        r"kim 7 0.0 S  \_ /bin/sh -c 'ls src/**/x.c'",
        "init-+-sshd\n     `-bash",
        "JobId=3 JobName=3D",
        '[\n"one",\n"two"\n]',
        "52 - 4.1\n- 52 4.1",
        "<JB_name>a&lt;b</JB_name>",
        "[2021-03-02T10:11:12.001] sched: Allocate JobId=3",
        "Mar  2 10:11:12 ctl slurmctld[7]: Requeuing JobId=3",
        "sbatch: error: one\nsbatch: error: two",
        "Cpu10: 1.0%us\nCpu11: 2.0%us",
        "top - 10:11:12 up 3 days,  1 user",
        "#SBATCH --time=10",
    ],
)
def test_output_that_resembles_damage_is_left_alone(text):
    assert [text for _, text in lines(text)] == text.split("\n")


def test_double_spacing_goes_and_numbers_stay():
    (block,) = blocks("a=1\n\nb=2\n\nc=3\n\n\n\nd=4")
    assert [(line.number, line.text) for line in block.lines if line.number < 6] == [(1, "a=1"), (3, "b=2"), (5, "c=3")]
    assert block.lines[3].text == ""


def test_a_blank_line_between_records_stays():
    (block,) = blocks("a=1\nb=2\n\na=3\nb=4")
    assert [line.text for line in block.lines] == ["a=1", "b=2", "", "a=3", "b=4"]


@pytest.mark.parametrize("gap", ["...", "  …", "[...]", "<snip>", "(20 more lines)", ". . .", "... many more ..."])
def test_an_elision_is_dropped_and_remembered(gap):
    (block,) = blocks(f"a=1\n{gap}\nb=2")
    assert ([line.text for line in block.lines], block.elided) == (["a=1", "b=2"], True)


@pytest.mark.parametrize("tags", ['<b>x</b><a href="x">y</a>', "</td></tr><script>go()</script>", "a<br>b"])
def test_tags_inside_a_row_are_its_text(tags):
    assert lines(f"PID CMD\n7 ./solver {tags}") == [(1, "PID CMD"), (2, f"7 ./solver {tags}")]


def test_html_rows_and_breaks_become_lines_that_can_be_taken_apart():
    source = "<table><tr><th>ID</th>\n<th>Time</th></tr><tr><td><span>x</span> 1</td><td></td></tr></table>\na=1<br>b=2"
    assert lines(source) == [(1, "| ID | Time |"), (2, "| x 1 |  |"), (3, "a=1"), (3, "b=2")]
    (block,) = blocks(source)
    block.take(next(line for line in block.lines if line.text == "a=1"))
    assert "b=2" in [line.text for line in block.unread()]


@pytest.mark.parametrize(
    ("prompt", "host"),
    [
        ("$ ps aux", None),
        ("# ps aux", None),
        ("ps aux", None),
        ("`$ ps aux`", None),
        ("sh-4.2# ps aux", None),
        ("[kim@n7 ~]$ ps aux", "n7"),
        ("[kim at n7 ~]$ ps aux", "n7"),
        ("(base) kim@n7:~/run$ sudo ps aux", "n7"),
        ("kim@n7:run> ps aux", "n7"),
        ("kim@n7 ~ % ps aux", "n7"),
        ("kim@login $ ssh -p 22 kim@n7 'ps aux'", "n7"),
        ("[[email protected] ~]$ ssh n7\n[[email protected] ~]$ ps aux", "n7"),
        ("$ ssh n7\n$ exit\n$ ps aux", None),
        ("=== n7 ===\n$ ps aux", "n7"),
    ],
)
def test_a_prompt_gives_the_command_and_the_host(prompt, host):
    block = blocks(f"{prompt}\na=1")[-1]
    assert (block.command, block.host, block.lines[-1].text) == ("ps aux", host, "a=1")
    assert block.prompt.number == prompt.count("\n") + 1


def test_a_commands_output_ends_with_its_fence():
    found = blocks("```\n[kim@login]$ squeue\na=1\n```\nAnd on the node:\n```\nb=2\n```")
    assert [(block.command, block.host) for block in found] == [("squeue", "login"), (None, None)]


@pytest.mark.parametrize(
    "text",
    [
        "$ pdsh -w n[1-2] ps aux\nn1: a=1\nn2: a=2\nn1: b=1\nn2: b=2",
        "n1: a=1\nn1: b=1\nn2: a=2\nn2: b=2",
        "---------------\nn1 (1)\n---------------\na=1\nb=1\n---------------\nn2\n---------------\na=2\nb=2",
        "job_number: 5\nmaster_host: n1\na=1\nb=1\nhost: n2\na=2\nb=2",
    ],
)
def test_several_hosts_become_a_block_each(text):
    found = {
        block.host: [line.text for line in block.lines if "=" in line.text] for block in blocks(text) if block.host
    }
    assert found == {"n1": ["a=1", "b=1"], "n2": ["a=2", "b=2"]}


def test_a_live_capture_is_not_repaired():
    (block,) = blocks("**a**\n$ ps\n...", live=True)
    assert [line.text for line in block.lines] == ["**a**", "$ ps", "..."]


def test_an_empty_json_list_is_no_elision():
    assert not is_elision("[]")
    assert is_elision("[...]")


@pytest.mark.parametrize("prompt", ["kim@n1:~ ", "[kim_at_n1:~/run] ", "[kim_at_n1 ~]$ "])
def test_a_prompt_without_a_sign_or_from_a_mail_archive(prompt):
    assert [(block.command, block.host) for block in blocks(f"{prompt}ps aux\na=1")] == [("ps aux", "n1")]
