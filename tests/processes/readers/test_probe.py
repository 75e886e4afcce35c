import itertools
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jobexplain.model.processes import Listing
from tests.processes.made import gpu, probe, process, ranks
from tests.support import report_of, snapshot_of

COMMAND = "python train.py --data /scratch/ann/set-1 name=x command=y"
FIRST = probe(process(20, 90, 10, command=COMMAND, wchan="futex_wait"))
SECOND = probe(ranks(50, 60), host="n2", batch=False)


def facts(text):
    return [
        (
            listing.host,
            listing.partial,
            p.pid,
            p.ppid,
            p.command,
            p.cpu_seconds,
            p.memory,
            [(t.tid, t.cpu_seconds, t.name) for t in p.threads],
        )
        for listing in snapshot_of(text).all(Listing)
        for p in listing.processes
    ]


def test_reads_a_process_with_its_threads():
    found = snapshot_of(FIRST).all(Listing)[0].processes[-1]
    assert (found.pid, found.command, found.scheduler, found.job, found.wait_channel) == (
        20,
        COMMAND,
        "slurm",
        "7",
        "futex_wait",
    )
    assert (found.cpu_seconds, found.cpu_percent, found.cpu_percent_now, found.memory) == (600, 100, 100, 1024000)
    assert [(thread.tid, thread.cpu_seconds) for thread in found.threads] == [(20, 540), (21, 60)]


def test_the_labelled_lines_of_two_nodes_may_be_mixed_with_sruns_own():
    labelled = [[f"{task}: {line}" for line in text.splitlines()] for task, text in enumerate((FIRST, SECOND))]
    lines = [line for pair in itertools.zip_longest(*labelled) for line in pair if line]
    lines.insert(5, "srun: Step created for job 7")
    assert facts("\n".join(lines)) == facts(FIRST + SECOND)


@pytest.mark.parametrize(
    "damage",
    [
        lambda line: f"> {line}",
        lambda line: f"{line}\r\n",
        lambda line: f"`{line}`",
        lambda line: textwrap.fill(line, 72, break_on_hyphens=False),
        lambda line: "\n".join(line[start : start + 80] for start in range(0, len(line), 80)),
    ],
    ids=["quoted", "double-spaced", "backticks", "wrapped by mail", "wrapped by a terminal"],
)
def test_paste_damage_changes_no_fact(damage):
    assert facts("Here it is:\n" + "\n".join(map(damage, FIRST.splitlines())) + "\nThanks") == facts(FIRST)


def test_a_listing_that_lost_a_process_is_partial():
    lines = [line for line in FIRST.splitlines() if "pid=11 " not in line]
    assert snapshot_of("\n".join(lines)).all(Listing)[0].partial


def test_a_later_version_of_the_format_is_not_guessed_at():
    assert not snapshot_of(FIRST.replace("probe/1", "probe/2")).all(Listing)


WORDS = (probe(process(20, 90, 10), ranks(50, 5), gpu(0, 0, 900, 20), node="held_gpus=1") + SECOND).split(" ")
VALUES = ["", "0", "-1", "1", "Z", "D", "9" * 30, "0-99999", "x"]


@given(st.dictionaries(st.integers(0, len(WORDS) - 1), st.sampled_from(VALUES), max_size=60))
def test_any_values_give_a_report(changes):
    words = [
        f"{word.partition('=')[0]}={changes[i]}" if i in changes and "=" in word and "\n" not in word else word
        for i, word in enumerate(WORDS)
    ]
    assert report_of(" ".join(words)).verdict.headline
