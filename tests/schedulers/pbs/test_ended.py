import pytest

from tests.schedulers.pbs.test_waiting import commands, record
from tests.support import report_of

MAIL = "PBS Job Id: 41[7].head.example\nJob Name:   relax\n"


@pytest.mark.parametrize(
    ("state", "attributes", "cause", "words"),
    [
        ("F", {"Exit_status": 0}, "healthy", "status 0"),
        ("F", {"Exit_status": 127}, "exit_code", "not found"),
        ("F", {"Exit_status": 139}, "exit_code", "SIGSEGV"),
        ("F", {"Exit_status": 265}, "exit_code", "SIGKILL"),
        ("F", {"Exit_status": 271}, "cancelled", "qdel"),
        ("F", {"Exit_status": 271, "comment": "Job run at x and terminated by bob@login"}, "cancelled", "by bob"),
        ("F", {"Exit_status": -29, "Resource_List__walltime": "02:00:00"}, "timeout", "limit of 2 h"),
        ("F", {"Exit_status": -27, "Resource_List__mem": "4gb"}, "out_of_memory", "limit of 4 GiB"),
        ("F", {"Exit_status": -14, "exec_host": "n3/0*8"}, "node_failure", "(n3)"),
        ("F", {"Exit_status": -11}, "preempted", "run again"),
        ("C", {"exit_status": -11}, "timeout", "walltime"),
        ("C", {"exit_status": -3, "exec_host": "n3/0+n3/1"}, "launch_failed", "on n3"),
        ("C", {}, "unknown", "does not say how"),
    ],
)
def test_an_exit_status_is_put_into_words(state, attributes, cause, words):
    verdict = report_of(record(state=state, **attributes)).verdict
    assert verdict.cause == cause
    assert words in verdict.headline


@pytest.mark.parametrize(("used", "cause"), [("01:00:20", "timeout"), ("00:59:00", "cancelled")])
def test_sigterm_is_a_timeout_only_at_the_limit(used, cause):
    text = record(state="F", Exit_status=271, resources_used__walltime=used, Resource_List__walltime="01:00:00")
    assert report_of(text).verdict.cause == cause


def test_a_status_that_the_dialects_read_differently_is_not_guessed():
    report = report_of(MAIL + "Execution terminated\nExit_status=-11")
    assert report.verdict.cause == "unknown"
    assert report.next[0].command == "qstat -xf '41[7]'"


@pytest.mark.parametrize(
    ("body", "cause", "words"),
    [
        ("Aborted by PBS Server\nJob exceeded resource walltime\nSee job standard error file", "timeout", "walltime"),
        ("Exec host:  n4/2\nAborted by PBS Server\nJob cannot be executed\nExit_status=-9", "launch_failed", "file"),
        ("Aborted by PBS Server\nJob deleted as result of dependency on job 40.head", "dependency_failed", "job 40"),
        ("job deleted\nJob deleted at request of root@head", "cancelled", "by root"),
        ("Post job file processing error; job 41[7].head on host n4", "launch_failed", "copy its output"),
        ("Execution terminated\nExit_status=0\nresources_used.walltime=00:10:00", "healthy", "after 10 min"),
        ("Exec host:  n4/2\nBegun execution", "healthy", "running on n4"),
    ],
)
def test_a_mail_is_explained(body, cause, words):
    verdict = report_of(MAIL + body).verdict
    assert (verdict.cause, verdict.job) == (cause, "41[7]")
    assert words in verdict.headline


@pytest.mark.parametrize(
    ("line", "cause", "words", "command"),
    [
        ("walltime 3630 exceeded limit 3600", "timeout", "limit of 1 h", "qsub -l walltime=02:00:00 SCRIPT"),
        ("cput job total 700 secs exceeded limit 600 secs", "timeout", "CPU time", "qsub -l cput=00:20:00 SCRIPT"),
        ("mem 5242880kb exceeded limit 4194304kb", "out_of_memory", "of 4 GiB", "qsub -l mem=8gb SCRIPT"),
        ("vmem 2147483649 exceeded limit 2147483648", "out_of_memory", "of 2 GiB", "qsub -l vmem=4gb SCRIPT"),
        ("ncpus 15.9 exceeded limit 4 (sum)", "oversubscribed", "more CPUs", "export OMP_NUM_THREADS=$NCPUS"),
        ("node 3 (n12) requested job terminate, 'EOF' (code 1099)", "node_failure", "(n12)", "tracejob -n 7 41"),
    ],
)
def test_a_killed_line_names_the_limit_and_a_fix(line, cause, words, command):
    report = report_of(f"$ cat relax.e41\n=>> PBS: job killed: {line}")
    assert (report.verdict.cause, report.verdict.job) == (cause, "41")
    assert words in report.verdict.headline
    assert command in commands(report)


def test_a_killed_line_belongs_to_the_only_ended_job_and_its_fix_keeps_the_select():
    job = record(state="F", Exit_status=271, Resource_List__select="2:ncpus=4:mem=2gb") + record("42", "R")
    report = report_of(job, "=>> PBS: job killed: mem 4194400kb exceeded limit 4194304kb")
    assert (report.verdict.cause, report.verdict.job) == ("out_of_memory", "41")
    assert commands(report) == ["qsub -l select=2:ncpus=4:mem=4gb SCRIPT"]


@pytest.mark.parametrize(
    ("cput", "hosts", "cause"),
    [("07:50:00", "n1/0*8", "healthy"), ("00:00:05", "n1/0*8", "job_idle"), ("00:00:05", "n1/0*4+n2/0*4", "unknown")],
)
def test_low_cpu_time_counts_only_where_pbs_sees_all_processes(cput, hosts, cause):
    usage = {"resources_used__cput": cput, "resources_used__walltime": "01:00:00", "Resource_List__ncpus": 8}
    assert report_of(record(state="R", exec_host=hosts, **usage)).verdict.cause == cause


@pytest.mark.parametrize(("state", "cause"), [("S", "preempted"), ("E", "stuck_completing"), ("T", "preparing")])
def test_the_other_states_get_a_finding(state, cause):
    assert [finding.cause for finding in report_of(record(state=state)).findings] == [cause]
