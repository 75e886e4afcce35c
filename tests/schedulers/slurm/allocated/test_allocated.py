import pytest

from tests.schedulers.slurm.pastes import commands, lead, log, row
from tests.support import codes, report_of

WOKEN = ("09:00:00 sched: Allocate JobId=27 NodeList=c[1-4] #CPUs=4", "09:00:01 power_save: waking nodes c[1-2]")
SILENT = "09:01:00 error: Nodes c[1-2] not responding"
BACK = ("09:02:00 Node c2 rebooted 58 secs ago", "09:02:10 Node c1 now responding")


def configuring(time, clock="09:25:00"):
    return f"Sat Mar  1 {clock} 2025\n" + row("CF", "c[1-4]", time)


def sinfo(state):
    return f"PARTITION AVAIL TIMELIMIT NODES STATE NODELIST\nbatch up infinite 4 {state} c[1-4]\n"


def timeout(seconds):
    return f"$ scontrol show config | grep ResumeTimeout\nResumeTimeout           = {seconds} sec\n"


def test_a_state_that_outlasts_the_boot_is_stale_and_processes_come_before_a_requeue():
    report = report_of(log(*WOKEN, SILENT, *BACK) + configuring("25:00"))
    finding = report.findings[0]
    assert (finding.cause, finding.action) == ("stuck_configuring", "admin")
    assert "c[1-2] came up by 09:02:10" in finding.title
    assert 'outdates the "not responding" line' in finding.detail
    assert commands(finding) == ["ssh c1 ps -f --forest -u kim", "scontrol requeue 27"]
    assert [(moment.text, moment.hosts) for moment in report.timeline] == [
        ("got its nodes", "c[1-4]"),
        ("powered up", "c[1-2]"),
        ("not responding", "c[1-2]"),
        ("back up", "c[1-2]"),
        ("seen in state CONFIGURING", None),
    ]


def test_nodes_that_have_only_just_come_up_are_no_alarm():
    assert lead(log(*WOKEN, *BACK) + configuring("2:30", "09:02:30")).cause == "preparing"


def test_the_node_that_is_not_back_is_the_one_named():
    finding = lead(log(*WOKEN, SILENT, BACK[0]) + configuring("25:00"))
    assert (finding.cause, finding.hosts) == ("stuck_configuring", ("c1",))


@pytest.mark.parametrize(("seconds", "cause"), [(1800, "nodes_booting"), (600, "stuck_configuring")])
def test_a_boot_is_judged_by_the_resume_timeout(seconds, cause):
    finding = lead(configuring("25:00"), sinfo("alloc#"), timeout(seconds))
    assert finding.cause == cause
    assert "ResumeTimeout" in finding.title


def test_a_bare_row_asks_for_the_nodes_and_the_timeout():
    finding = lead(row("CF", "c1", "3:00"))
    assert (finding.cause, finding.confidence, len(finding.next)) == ("nodes_booting", "likely", 2)


def completing(clock):
    record = "JobId=27 JobName=a\n   UserId=kim(512) GroupId=kim(512)\n   JobState=COMPLETING Reason=None\n"
    return (
        f"$ date\n2025-03-01T{clock}\n$ scontrol show job 27\n{record}   EndTime=2025-03-01T09:00:00\n   NodeList=n1\n"
    )


def test_cleaning_up_is_normal_at_first_and_stuck_later():
    assert lead(completing("09:00:10")).cause == "preparing"
    finding = lead(completing("11:00:00"))
    assert (finding.cause, finding.action, finding.root) == ("stuck_completing", "admin", "node n1")


def test_the_process_that_cannot_die_is_named_and_a_bystander_is_not():
    listing = "kim@n1$ ps -eo user,pid,stat,args\nUSER PID STAT COMMAND\n"
    listing += "kim 41 D ./solver in\nkim 42 S bash\nlee 43 D cp a b\n"
    assert "because `./solver` (PID 41, state D) has not ended" in lead(row("CG", "n1"), listing).title


def test_a_bare_completing_row_is_only_possibly_stuck():
    assert lead(row("CG", "n1")).confidence == "possible"


def test_a_log_of_repeated_kills_shows_a_stuck_job():
    assert lead(log("10:00:00 Resending TERMINATE_JOB request JobId=27 Nodelist=n4")).hosts == ("n4",)


def test_a_running_job_raises_nothing_and_says_what_is_not_known():
    (finding,) = report_of(row("R", "n1", "5:00")).findings
    assert (finding.cause, finding.severity, finding.confidence) == ("healthy", "note", "possible")


def test_suspended_and_stopped_jobs_have_their_own_remedies():
    assert commands(lead(row("S", "n1"))) == ["scontrol resume 27"]
    assert commands(lead(row("ST", "n1"))) == ["scancel --signal=CONT 27"]


def test_a_step_that_waits_is_reported_until_it_starts():
    waits = "srun: Job 4 step creation temporarily disabled, retrying (Requested nodes are busy)\n"
    assert commands(lead(waits)) == ["srun --overlap COMMAND"]
    assert "slurm.step-blocked" not in codes(report_of(waits + "srun: Step created for job 4\n"))


def test_a_log_shows_lost_nodes_until_they_are_back():
    lost = "09:30:00 node c1 not resumed by ResumeTimeout(1800) - marking down and power_save"
    assert (lead(log(lost)).cause, lead(log(lost)).hosts) == ("nodes_unavailable", ("c1",))
    assert codes(report_of(log(lost, "09:40:00 Node c1 now responding"))) == []


def test_that_slurm_sees_nothing_wrong_is_not_said_beside_a_problem():
    waits = "srun: Job 27 step creation temporarily disabled, retrying\n"
    assert codes(report_of(row("R", "n1", time="5:00"), waits)) == ["slurm.step-blocked"]
