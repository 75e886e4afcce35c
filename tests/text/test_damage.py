"""A damaged paste gives the facts of the clean one, and any text gives a report or a clear refusal."""

import contextlib
import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jobexplain.model.errors import ExplainError
from jobexplain.model.fact import Fact
from jobexplain.model.report import Report
from tests.processes.listings import nodes_of, parents_of
from tests.support import SAMPLES, report_of, snapshot_of
from tests.text.damage import STAGES, damaged, mail_wrapped

CAPTURES = {
    name: (SAMPLES / name).read_text()
    for name in (
        "slurm-22.05/_cluster/squeue-default.txt",
        "slurm-22.05/_cluster/sinfo.txt",
        "slurm-22.05/maintenance/scontrol-show-job.txt",
        "slurm-22.05/resources/scontrol-show-node.txt",
        "slurm-22.05/failed-127/sacct.txt",
        "slurm-22.05/timeout/slurmctld-log.txt",
        "slurm-22.05/two-jobs/ps-aux-forest-n2.txt",
        "slurm-22.05/multi-node/ps-eL-n2.txt",
        "gridengine-8.1.9/no-free-slots/qstat-f.txt",
        "gridengine-8.1.9/error-missing-cwd/qstat-j.txt",
        "gridengine-8.1.9/failed-exit/qacct-j.txt",
    )
}
each_capture = pytest.mark.parametrize("name", CAPTURES)
mixes = st.tuples(*(st.sampled_from([None, *stage]) for stage in STAGES))


def facts_of(text, also_without=()):
    """Without what damage rightly changes: where the lines are, their spacing, and whether some are missing."""

    left_out = ("field_lines", "partial", *also_without)

    def bare(value):
        if isinstance(value, dict):
            if {"capture", "number"} <= set(value):
                return None
            return {key: bare(inner) for key, inner in value.items() if key not in left_out}
        if isinstance(value, list | tuple):
            return [bare(inner) for inner in value]
        return " ".join(value.split()) if isinstance(value, str) else value

    facts = bare(msgspec.to_builtins(list(snapshot_of(text).all(Fact))))
    assert facts
    return facts


@each_capture
@settings(max_examples=25)
@given(kinds=mixes)
def test_any_mix_of_damage_gives_the_same_facts(name, kinds):
    assert facts_of(damaged(CAPTURES[name], kinds)) == facts_of(CAPTURES[name])


@each_capture
@pytest.mark.parametrize("quote", ["", "> "])
def test_a_mail_programs_wrapping_gives_the_same_facts(name, quote):
    wrapped = "\n".join(quote + line for line in mail_wrapped(CAPTURES[name].split("\n")))
    depths = ("drawn_depth", "depth_lost")  # the next test says what becomes of them
    assert facts_of(wrapped, depths) == facts_of(CAPTURES[name], depths)


@pytest.mark.parametrize(
    "damage",
    [mail_wrapped, lambda lines: mail_wrapped(lines, 64), lambda lines: [" ".join(line.split()) for line in lines]],
    ids=["wrapped at the art", "wrapped before the time", "squeezed"],
)
def test_where_damage_destroys_a_forests_depth_a_parent_is_right_or_unknown_or_marked_inferred(damage):
    clean = CAPTURES["slurm-22.05/two-jobs/ps-aux-forest-n2.txt"]
    true_parents = parents_of(clean)
    nodes = nodes_of("\n".join(damage(clean.split("\n"))))
    assert nodes.keys() == true_parents.keys()
    known = {pid: node.ppid for pid, node in nodes.items() if node.ppid is not None and not node.ppid_inferred}
    assert known == {pid: true_parents[pid] for pid in known}
    assert all(node.ppid is None or node.ppid_inferred for node in nodes.values() if node.process.depth_lost)
    assert nodes[145].ppid == 144


@settings(max_examples=30)
@given(kinds=mixes)
def test_evidence_quotes_the_line_as_it_was_pasted(kinds):
    paste = damaged(CAPTURES["slurm-22.05/maintenance/scontrol-show-job.txt"], kinds)
    evidence = report_of(paste).findings[0].evidence
    assert evidence
    assert [cited.text for cited in evidence] == [paste.split("\n")[cited.line - 1].rstrip() for cited in evidence]


ALL_LINES = sorted({line for text in CAPTURES.values() for line in text.split("\n")})
cut_lines = st.builds(
    lambda line, at, new: line[:at] + new + line[at + 2 :],
    st.sampled_from(ALL_LINES),
    st.integers(0, 90),
    st.text(max_size=4),
)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(ALL_LINES) | cut_lines | st.text(), max_size=25))
def test_any_text_gives_a_report_that_can_be_stored_or_a_clear_refusal(lines):
    with contextlib.suppress(ExplainError):
        report = report_of("\n".join(lines))
        assert Report.from_json(report.to_json()) == report
        assert report.verdict.cause != "unknown" or report.next


def test_an_editors_quotes_and_dashes_are_undone():
    row = "ann 7 1 0 08:00 ? 00:00:07 solve \u2013n 4 \u2014name \u201cbig run\u201d \u2018a\u2019"
    assert nodes_of(row)[7].process.command == "solve -n 4 --name \"big run\" 'a'"


def test_a_long_json_document_is_read_and_leaves_the_output_around_it_to_its_readers():
    job = {"Jobs": {"7.server": {"job_state": "Q", **{f"note_{number}": number for number in range(600)}}}}
    report = report_of(f"{json.dumps(job, indent=4)}\n\nann 52 1 0 08:00 ? 00:00:07 solve")
    assert [(job.id, job.state) for job in report.jobs] == [("7", "Q")]
    assert [process.pid for process in report.hosts[0].processes] == [52]


def test_a_remark_behind_an_arrow_is_no_column_and_no_argument():
    nodes = nodes_of("PID STAT COMMAND  <-- on the node\n7 S solve -n 4 <=== this one\n8 S R -e x <- 1")
    assert [node.process.command for node in nodes.values()] == ["solve -n 4", "R -e x <- 1"]


@pytest.mark.parametrize(("core_time", "elapsed"), [("UNLIMITED", "01:00:00"), ("04:00:00", "UNLIMITED")])
def test_a_time_spent_is_never_unlimited(core_time, elapsed):
    report = report_of(
        "Job ID: 7\nState: COMPLETED (exit code 0)\nCores: 4\nCPU Utilized: 00:01:00\n"
        f"CPU Efficiency: 0.4% of {core_time} core-walltime\nJob Wall-clock time: {elapsed}"
    )
    assert (report.verdict.cause == "job_idle") == (elapsed != "UNLIMITED")
