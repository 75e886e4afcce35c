import pytest

from tests.schedulers.slurm.pastes import lead
from tests.support import codes, report_of

FAILED = "sbatch: error: Batch job submission failed: "
POLICY = f"{FAILED}Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)"


@pytest.mark.parametrize(
    ("text", "cause", "words"),
    [
        (f"sbatch: error: QOSMaxSubmitJobPerUserLimit\n{POLICY}", "limit", "no more submitted jobs"),
        (f"sbatch: error: QOSMinGRES\n{POLICY}", "request_unsatisfiable", "less than the minimum"),
        (f"sbatch: error: AssocGrpCPUMinutesLimit\n{POLICY}", "budget_exhausted", "budget of CPU time"),
        (f"sbatch: error: GPU jobs may run 12 hours\n{POLICY}", "request_unsatisfiable", "`GPU jobs may run 12 hours`"),
        (f"{FAILED}Invalid account or account/partition combination specified", "not_permitted", "account"),
        (
            f"sbatch: error: Memory specification can not be satisfied\n"
            f"{FAILED}Requested node configuration is not available",
            "request_unsatisfiable",
            "more memory",
        ),
        (
            "srun: error: Unable to allocate resources: Invalid feature specification",
            "request_unsatisfiable",
            "feature",
        ),
        ("salloc: error: Job submit/allocate failed: Job dependency problem", "dependency_failed", "depends on"),
        (r"sbatch: error: Batch script contains DOS line breaks (\r\n)", "launch_failed", "CRLF"),
        ("srun: Required node not available (down, drained or reserved)", "nodes_unavailable", "has not started"),
        (f"sbatch: error: Project p1 has insufficient funds\n{POLICY}", "budget_exhausted", "budget"),
        ("batch job submission failed: Protocol authentication error", "launch_failed", "MUNGE"),
        ("srun: Requested partition configuration not available now", "request_unsatisfiable", "has not started"),
        (f"{FAILED}Unspecified error", "unknown", "`Unspecified error`"),
    ],
)
def test_a_refusal_is_put_into_words(text, cause, words):
    finding = lead(text)
    assert (finding.cause, finding.job) == (cause, None)
    assert words in finding.title


def test_an_error_of_a_running_step_is_no_refusal():
    assert codes(report_of("srun: error: n1: task 0: Exited with exit code 1")) == ["slurm.exit-code"]
