from pathlib import Path

import pytest

from jobexplain.schedulers.slurm.reasons.lookup import meaning_of
from tests.schedulers.slurm.pastes import commands, lead, row
from tests.support import report_of

CODES = Path(__file__).with_name("codes.txt").read_text().split()


def test_every_code_is_put_into_words_and_all_but_none_give_a_cause_from_the_bare_row():
    assert len(CODES) == 216
    for code in CODES:
        finding = lead(row("PD", f"({code})"))
        assert (finding.cause == "unknown") == (code == "None"), code
        assert code in finding.detail
        assert code not in finding.title
        assert "{" not in finding.title + finding.detail + "".join(commands(finding))


@pytest.mark.parametrize(
    ("reason", "cause", "words"),
    [
        ("QOSMaxGRESPerUser", "limit", "GPUs or other generic resources that its QOS sets for one user"),
        ("AssocGrpCPURunMinutesLimit", "limit", "CPU time"),
        ("MaxJobsPerAccount", "limit", "no more running jobs for one account"),
        ("AssocGrpBillingMinutes", "budget_exhausted", "budget of billing units"),
        ("QOSGrpWallLimit", "budget_exhausted", "budget of run time"),
        ("QOSMaxWallDurationPerJobLimit", "request_unsatisfiable", "more run time than its QOS allows for one job"),
        ("AssocMaxMemPerNode", "request_unsatisfiable", "on one node"),
        ("QOSMinGRES", "request_unsatisfiable", "less than the minimum"),
        ("ReqNodeNotAvail, UnavailableNodes:n[4-5]", "nodes_unavailable", "n[4-5]"),
        ("ReqNodeNotAvail, Reserved for maintenance", "reservation", "maintenance"),
        ("launch failed requeued held", "launch_failed", "could not be launched"),
        ("user env retrieval failed requeued held", "launch_failed", "login environment"),
        ("job requeued in held state", "held", "on hold"),
        ("Reservation course was deleted", "reservation", "was deleted"),
        ("uid 512 not in group permitted to use this partition", "not_permitted", "partition batch"),
        ("No suitable topology unit found", "resources_busy", "close together"),
    ],
)
def test_a_reason_gives_its_own_cause(reason, cause, words):
    finding = lead(row("PD", f"({reason})"))
    assert finding.cause == cause
    assert words in finding.title


def test_a_code_that_was_cut_short_counts_only_when_it_can_mean_one_thing():
    assert meaning_of("DependencyNeverSatis").cause == "dependency_failed"
    assert meaning_of("QOSMaxJobsPerUserLim").cause == "limit"
    assert meaning_of("AssocGrpCPUMinutesLi").cause == "budget_exhausted"
    assert meaning_of("Partition") is None


def test_unknown_text_is_shown_as_it_is_with_what_to_run_next():
    report = report_of(row("PD", "(waiting for {the} tape robot)"))
    assert report.verdict.cause == "unknown"
    assert "`waiting for {the} tape robot`" in report.verdict.headline
    assert report.next[0].command == "scontrol show job 27"


def test_a_reason_that_often_misleads_is_never_certain():
    finding = lead(row("PD", "(Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority)"))
    assert finding.confidence == "possible"
