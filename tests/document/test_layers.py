from msgspec.structs import replace

from jobexplain.document.layers import with_causes_from_below
from jobexplain.model.findings import Finding, Fix

ABOVE = Finding(
    cause="nodes_unavailable",
    scheduler="hyperqueue",
    job="7",
    severity="blocker",
    confidence="likely",
    action="wait",
    title="Job 7 waits for Slurm job 7.",
    waits_on=("slurm", "7"),
)
RELEASE = Fix("user", "Release it.", "scontrol release 7")
BELOW = Finding(
    cause="held",
    scheduler="slurm",
    job="7",
    severity="blocker",
    confidence="certain",
    action="user",
    title="Job 7 is held.",
    fixes=(RELEASE,),
)


def test_a_finding_takes_the_cause_and_fix_of_the_job_that_it_waits_on():
    below, above = with_causes_from_below([BELOW, ABOVE])
    assert below == BELOW
    assert (above.scheduler, above.cause, above.action, above.confidence) == ("hyperqueue", "held", "user", "likely")
    assert (above.title, above.fixes) == ("Job 7 waits for Slurm job 7: job 7 is held.", (RELEASE,))


def test_it_keeps_its_own_when_nothing_blocks_that_job():
    assert with_causes_from_below([ABOVE, replace(BELOW, severity="note", cause="unknown")])[0] == ABOVE
    assert with_causes_from_below([ABOVE, replace(BELOW, job="8")])[0] == ABOVE
