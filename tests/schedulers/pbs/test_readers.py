import pytest

from jobexplain.schedulers.pbs.facts import PbsJob
from tests.support import report_of, snapshot_of

DEFAULT = """\
Job id            Name             User              Time Use S Queue
----------------  ---------------- ----------------  -------- - -----
41.head           relax            ann               02:10:11 R long
42[].head         sweep            bob                      0 Q short
"""
WIDE = """\
head.example:
                                                            Req'd  Req'd   Elap
Job ID          Username Queue    Jobname    SessID NDS TSK Memory Time  S Time
--------------- -------- -------- ---------- ------ --- --- ------ ----- - -----
41.head         ann      long     relax        8812   2  16   32gb 24:00 R 01:30
   n1/0*8+n2/0*8
   Job run at Sun Mar 01 at 08:00 on (n1:ncpus=8)+(n2:ncpus=8)
42.head         bob      short    sweep         --    1   4    --  00:30 Q   --
    --
   Not Running: Queue not started.
"""


def jobs_of(text):
    return snapshot_of(text).all(PbsJob)


@pytest.mark.parametrize("skipped", [0, 2])
def test_the_default_table_with_or_without_its_header(skipped):
    jobs = jobs_of("\n".join(DEFAULT.split("\n")[skipped:]))
    assert [(job.id, job.name, job.owner, job.phase, job.queue) for job in jobs] == [
        ("41", "relax", "ann", "running", "long"),
        ("42[]", "sweep", "bob", "waiting", "short"),
    ]


@pytest.mark.parametrize("skipped", [0, 4])
def test_the_wide_table_with_hosts_and_comments(skipped):
    running, waiting = jobs_of("\n".join(WIDE.split("\n")[skipped:]))
    assert (running.hosts, running.cpus, running.memory) == (("n1", "n2"), 16, 32 << 30)
    assert (running.time_limit, running.elapsed) == (86400, 5400)
    assert (waiting.hosts, waiting.elapsed, waiting.comment) == (None, None, "Not Running: Queue not started.")


def test_hosts_on_the_row_itself():
    row = "41.head.example  ann  long  relax  8812  1  2  --  72:00:00 R  00:10:05   n7/0+n7/1"
    assert [(job.hosts, job.elapsed) for job in jobs_of(row)] == [(("n7",), 605)]


def test_each_job_gets_its_finding_and_the_troubled_one_leads():
    report = report_of(WIDE)
    assert [(finding.job, finding.cause) for finding in report.findings] == [
        ("42", "partition_unavailable"),
        ("41", "healthy"),
    ]
    assert report.captures[0].lines_skipped == 0


def test_a_later_listing_outdates_the_comment():
    report = report_of(WIDE, "42.head   sweep   bob   00:00:01 R short", job="42")
    assert report.verdict.cause == "healthy"


def test_tracejob_gives_the_end_and_a_timeline():
    report = report_of(
        "Job: 41.head\n\n"
        "03/01/2026 08:00:00  S    Job Queued at request of ann@login, owner = ann@login, job name = relax,\n"
        "                          queue = long\n"
        "03/01/2026 08:00:01  L    Insufficient amount of resource: ncpus (R: 8 A: 2 T: 64)\n"
        "03/01/2026 08:30:00  S    Job Run at request of Scheduler@head on exec_vnode (n1:ncpus=8)\n"
        "03/01/2026 08:31:00  S    Exit_status=2 resources_used.cput=00:00:01\n"
        "                          resources_used.walltime=00:01:00\n"
    )
    assert report.verdict.headline == "Job 41 failed on n1 after 1 min: its script exited with status 2."
    assert (report.jobs[0].owner, report.jobs[0].queue, report.jobs[0].hosts) == ("ann", "long", ("n1",))
    assert [moment.text for moment in report.timeline] == [
        "submitted",
        "passed over by the scheduler",
        "started",
        "ended",
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0040;pbs_sched;Job;41.head;Server per-user job limit reached", "limit"),
        ("0040;pbs_sched;Job;41.head;Job will never run with the resources configured", "request_unsatisfiable"),
        ("0008;pbs_mom;Job;41.head;walltime 65 exceeded limit 60", "timeout"),
        ("0010;PBS_Server.12;Job;41.head;Exit_status=-10 resources_used.mem=9kb", "out_of_memory"),
        ("E;41.head;user=ann queue=long Exit_status=1 resources_used.walltime=00:00:09", "exit_code"),
        ("0100;Server@head;Job;41.head;enqueuing into long, state 1 hop 1", "unknown"),
    ],
)
def test_a_log_line_is_explained(line, cause):
    verdict = report_of(f"03/01/2026 08:00:00;{line}").verdict
    assert (verdict.cause, verdict.job) == (cause, "41")


@pytest.mark.parametrize(
    "text",
    [
        "settings\nstate = on\ncomment = none",
        "Queue: long\n    queue_type = Execution\n    started = True",
        "12 relax ann 0:00 R long",
        'qsub: Unknown option "-z"',
    ],
)
def test_look_alikes_give_no_job(text):
    assert jobs_of(text) == []


def test_a_comment_is_found_inside_a_sentence():
    verdict = report_of("Job 4711 only says `Not Running: Insufficient amount of resource: mem` all day.").verdict
    assert (verdict.scheduler, verdict.job, verdict.cause) == ("pbs", "4711", "resources_busy")


def test_a_log_entry_that_a_mail_program_wrapped_is_read_whole():
    entry = "03/01/2025 10:00:00;0008;PBS_Server;Job;41.head;Job rejected by all\npossible destinations\n"
    assert report_of(entry).verdict.cause == "request_unsatisfiable"


def test_torques_record_of_the_start_gives_the_hosts():
    start = "Job: 41.head\n\n03/01/2026 08:30:00  A    user=ann exec_host=n1/0+n2/0\n"
    assert report_of(start + "03/01/2026 08:31:00  S    Exit_status=2\n").jobs[0].hosts == ("n1", "n2")
