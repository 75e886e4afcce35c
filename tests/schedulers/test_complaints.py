import pytest

from jobexplain.model.errors import NothingRecognised
from tests.schedulers.slurm.pastes import log, row
from tests.support import codes, report_of

SKEW = log("10:00:00 error: Munge decode failed: Expired credential")
ERRORS = [
    ("$ squeue -j 4711\nslurm_load_jobs error: Invalid job id specified", "slurm", "unknown", "already ended"),
    ("slurm_load_jobs error: Socket timed out on send/recv operation", "slurm", "unknown", "did not answer"),
    ("slurm_load_partitions: Unable to contact slurm controller", "slurm", "unknown", "did not answer"),
    ("sacct: error: Problem talking to the database: Connection refused", "slurm", "unknown", "accounting"),
    (SKEW, "slurm", "nodes_unavailable", "clocks differ"),
    ("Mar  1 10:00:00 head slurmctld[7]: error: Munge decode failed: Invalid credential", "slurm", "unknown", "MUNGE"),
    ("Reason=gres/gpu count reported lower than configured (1 < 2)", "slurm", "nodes_unavailable", "(1 < 2)"),
    ("Reason=Kill task failed [root@2025-03-01T10:00:00]", "slurm", "nodes_unavailable", "Kill task failed"),
    ("slurmd: error: slurmd initialization failed", "slurm", "nodes_unavailable", "cannot start"),
    ("srun: error: Nodes n[1-2] are still not ready", "slurm", "nodes_unavailable", "ready in time"),
    (log("10:00:00 _slurm_rpc_submit_batch_job: Invalid qos"), "slurm", "request_unsatisfiable", "`Invalid qos`"),
    ("slurmstepd: error: couldn't chdir to `/old': going to /tmp instead", "slurm", "launch_failed", "/old"),
    (log("10:00:00 fatal: mkdir(/spool): Read-only file system"), "slurm", "unknown", "with `mkdir(/spool)"),
    (log("10:00:00 error: _slurm_rpc_node_registration node=n1: Invalid argument"), "slurm", "nodes_unavailable", "n1"),
    ("SLURM-job '4711' failed, SLURM status is: 'TIMEOUT'", "slurm", "timeout", "time limit"),
    ("the Slurm job's state was OUT_OF_MEMORY", "slurm", "out_of_memory", "memory"),
    ("srun: error: mpi/pmix: wireup timed out", "slurm", "unknown", "reported `mpi/pmix: wireup timed out`"),
    ("queue all.q marked QERROR as result of job 5's failure", "gridengine", "nodes_unavailable", "all.q"),
    ('error: can\'t open output file "/x/a.log": Permission denied', "gridengine", "launch_failed", "/x/a.log"),
    ('Your "qrsh" request could not be scheduled, try again later.', "gridengine", "resources_busy", "at once"),
    ("Following jobs do not exist:\n4711", "gridengine", "unknown", "already ended"),
    ("error: job id 4711 not found", "gridengine", "unknown", "no record"),
    ("error: commlib error: got select error (Connection refused)", "gridengine", "unknown", "master daemon"),
    ("03/01/2025 10:00:00|worker|head|E|no free gids", "gridengine", "unknown", "`no free gids`"),
    ("job 41 violates active HARD MAXJOB limit of 4 for user kim", "pbs", "limit", "MAXJOB"),
    ("job is deferred.  Reason:  NoResources", "pbs", "request_unsatisfiable", "NoResources"),
    ("job is deferred.  Reason:  RMFailure  (cannot start job)", "pbs", "launch_failed", "RMFailure"),
    ("qrun: Execution server rejected request MSG=cannot send job to mom", "pbs", "launch_failed", "mom"),
    ("|schedu|head|E|invalid pe job range setting for job 14", "gridengine", "request_unsatisfiable", "slots"),
    ("ERROR - An error occurred (VcpuLimitExceeded) when calling", "slurm", "nodes_unavailable", "VcpuLimitExceeded"),
    ("41[3]  kim  UserHold  1  8:00:00  Thu Feb 19 11:59:09", "pbs", "held", "UserHold"),
    ("job 41 requires 4 procs for 1:00:00", "pbs", "unknown", "estimate"),
    ('Error for job 41: can\'t get password entry for user "kim".', "gridengine", "launch_failed", "kim"),
    (log("10:00:00 error: can't find address for host n1, check slurm.conf"), "slurm", "nodes_unavailable", "n1"),
    ("sbatch: Job 9 to start at 2025-03-01T10:00:00 using 4 processors on nodes n1", "slurm", "unknown", "accept"),
    ("Holds:          Batch:PolicyViolation", "pbs", "held", "PolicyViolation"),
    ("srun: error: Invalid MPI type 'pmix_v2', --mpi=list for acceptable types", "slurm", "launch_failed", "pmix_v2"),
    ("squeue  -u kim\nJOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n", "slurm", "unknown", "shows no job"),
    ("03/01/2025 10:00:00;02;PBS_Server;node;x;Node 'n1' failed, marking offline.", "pbs", "nodes_unavailable", "n1"),
    ("n1        rejected: State (Busy)", "pbs", "resources_busy", "busy"),
    ("qstat: Unknown Job Id 41.head", "pbs", "unknown", "already ended"),
    ("qstat: cannot connect to server head (errno=111)", "pbs", "unknown", "does not answer"),
    ("qsub: Please name a project", "pbs", "unknown", "Please name a project"),
]


@pytest.mark.parametrize(("text", "scheduler", "cause", "words"), ERRORS)
def test_a_schedulers_own_error_is_put_into_words_with_a_next_step(text, scheduler, cause, words):
    report = report_of(text)
    assert (report.verdict.scheduler, report.verdict.cause, report.verdict.confidence) == (scheduler, cause, "possible")
    assert words in report.verdict.headline
    assert report.next or report.findings[0].fixes


def test_the_job_that_was_asked_for_is_filled_in():
    report = report_of(ERRORS[0][0])
    assert report.next[0].command.startswith("sacct -j 4711 ")
    assert [job.id for job in report.jobs] == ["4711"]


def test_the_most_telling_error_of_a_log_leads():
    assert "clocks" in report_of(log("09:59:00 error: Configured MailProg is invalid") + SKEW).verdict.headline


def test_beside_a_job_that_runs_an_error_is_only_a_note():
    report = report_of(row("R", "n1", time="5:00") + SKEW)
    assert report.verdict.cause == "healthy"
    assert "output.scheduler-error" in codes(report)


def test_a_waiting_jobs_own_reason_leads():
    assert report_of(row("PD", "(Priority)") + SKEW).verdict.cause == "priority"


@pytest.mark.parametrize(
    "text", ["gcc: error: no input files", "qsub: waiting for job 41.head to start", "My squeue gives an error: why?"]
)
def test_other_errors_and_routine_lines_are_left_alone(text):
    with pytest.raises(NothingRecognised):
        report_of(text)
