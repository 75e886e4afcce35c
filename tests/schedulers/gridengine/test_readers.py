import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jobexplain.model.errors import ExplainError
from jobexplain.schedulers.gridengine.amounts import parse_amount
from jobexplain.schedulers.gridengine.cluster import QueueInstance
from jobexplain.schedulers.gridengine.jobs import GridJob, Request
from jobexplain.schedulers.gridengine.names import fold_tasks
from tests.schedulers.gridengine.outputs import JOBS, QUEUES, details, instance, record, row, sample
from tests.support import pasted, report_of, snapshot_of


def job_in(number, *texts):
    return snapshot_of(*texts).get(GridJob, number)


@pytest.mark.parametrize(
    "files",
    [
        ["qstat-g-t.txt"],
        ["qstat-t.txt"],
        ["qstat-g-t.xml"],
        ["qhost.txt"],
        ["qstat-f.txt", "qstat.txt"],
        ["qstat.txt", "qstat-f.xml"],
    ],
    ids=" ".join,
)
def test_every_listing_gives_a_parallel_jobs_hosts_master_first_with_their_slots(files):
    job = job_in("26", *(sample(f"running-parallel/{name}") for name in files))
    assert (job.owner, job.master_host, job.hosts) == ("carol", "node1", ("node1", "node2"))
    assert [(s.place, s.cpus, s.state) for s in job.shares] == [("all.q@node1", 2, "r"), ("all.q@node2", 1, "r")]


def test_the_master_comes_first_even_when_it_is_listed_last():
    spread = QUEUES + instance("a.q@n1", 2, 2) + row(7, "r", slots=2) + instance("a.q@n2", 2, 2) + row(7, "r", slots=2)
    assert job_in("7", JOBS + row(7, "r", "a.q@n2", 4), spread).hosts == ("n2", "n1")


@pytest.mark.parametrize("name", ["qstat-f.txt", "qstat-f.xml", "qhost.txt", "qhost.xml"])
def test_queue_instances_are_read_from_each_form(name):
    instances = snapshot_of(sample(f"running-parallel/{name}")).all(QueueInstance)
    assert [(one.name, one.used, one.total) for one in instances] == [("all.q@node1", 2, 2), ("all.q@node2", 2, 2)]


@pytest.mark.parametrize(
    "text",
    [
        row(7, "r", "all.q@n1", 4, "3"),
        textwrap.fill(" ".join(row(7, "r", "all.q@n1", 4, "3").split()), 50),
        "7 0.55500 0.50000 align ada NA defaultdep r 0:00:01:00 0.1 0.0 0 0 0 0 0 0.00 all.q@n1 4 3",
        "7 0.55500 0.00000 0.00000 0.50000 -5 align ada r 03/02/2026 10:00:00 all.q@n1 4 3",
        "7 0.55500 align ada r 03/02/2026 10:00:00 all.q@n1 short.default 4 3",
    ],
    ids=["headerless", "wrapped", "-ext", "-pri", "job class"],
)
def test_a_row_is_read_whatever_its_columns(text):
    job = job_in("7.3", text)
    assert (job.name, job.owner, job.state, job.master_host, job.cpus) == ("align", "ada", "r", "n1", 4)


def test_a_queue_name_that_qstat_cut_short_loses_its_half_domain():
    assert job_in("7", row(7, "r", "long.q@node17.cluster.example."[:30])).hosts == ("node17",)


def test_requests_are_read_from_qstat_r():
    lines = "Full jobname: align\nRequested PE: smp 2-4\nHard Resources: h_rt=600 (0.000000)\n h_vmem=1G (0.000000)\n"
    request = snapshot_of(row(7, "qw") + lines).get(Request, "7")
    assert (request.resources, request.pe, request.slots) == ({"h_rt": "600", "h_vmem": "1G"}, "smp", "2-4")


def test_univa_details_give_state_hosts_and_usage():
    text = details(7) + (
        "job_state             1:    r\nexec_host_list        1:    g1:8, g2:4\n"
        "usage                 1:    wallclock=01:00:00, cpu=10:00:00, mem=1.0 GBs, vmem=1.0G, maxvmem=2.000G\n"
    )
    job = job_in("7", text)
    assert (job.state, job.hosts, job.cpus) == ("r", ("g1", "g2"), 12)
    assert (job.elapsed, job.cpu_seconds, job.peak_memory) == (3600, 36000, 2 << 30)


def test_of_a_parallel_jobs_records_the_masters_counts_and_cpu_time_adds_up():
    job = job_in("7", record(hostname="n2", exit_status=1, cpu=10) + record(hostname="n1", cpu=5))
    assert (job.exit_code, job.hosts, job.cpu_seconds) == (0, ("n1", "n2"), 15)


def test_an_older_job_of_the_same_number_is_left_out():
    jobs = snapshot_of(record(owner="bob", taskid=4, exit_status=1) + record()).all(GridJob)
    assert [(job.id, job.owner, job.failed) for job in jobs] == [("7", "ada", False)]


def test_pasted_xml_is_cited_by_line():
    text = sample("error-missing-cwd/qstat-j.xml")
    evidence = report_of(text).findings[0].evidence[0]
    assert "<QIM_message>" in evidence.text
    assert text.split("\n")[evidence.line - 1] == evidence.text


def listed_as(name, prolog=""):
    job = f"<JB_job_number>7</JB_job_number><state>qw</state>\n<JB_name>{name}</JB_name>"
    return f"{prolog}<job_info>\n<job_info><job_list>{job}</job_list></job_info>\n</job_info>"


@pytest.mark.parametrize("spelling", ["a%lt;b", "a&lt;b"])
def test_a_job_name_may_hold_an_angle_bracket(spelling):
    assert job_in("7", listed_as(spelling)).name == "a<b"


def test_entities_of_a_dtd_are_never_expanded():
    assert job_in("7", listed_as("&name;", '<!DOCTYPE job_info [<!ENTITY name "expanded">]>\n')).name is None


def test_the_process_dump_of_a_job_gives_its_hosts_and_their_forests():
    first, second = (sample(f"running-parallel/node{number}.ps-ux-forest.txt") for number in (1, 2))
    report = report_of(f"job_number: 26\nmaster_host: node2\n{second}host: node1\n{first}")
    job = report.jobs[0]
    assert (job.id, job.scheduler, job.master_host, job.hosts) == ("26", "gridengine", "node2", ("node2", "node1"))
    assert [(host.name, bool(host.processes)) for host in report.hosts] == [("node2", True), ("node1", True)]


@pytest.mark.parametrize(
    "text",
    [
        details(7, env_list="TERM=NONE,COLOUR=mauve"),
        "<JB_env_list><VA_variable>COLOUR</VA_variable>\n<VA_value>mauve</VA_value>",
        record(submit_cmd="qsub -v COLOUR=mauve -N align align.sh"),
    ],
    ids=["env_list", "VA_value", "submit_cmd"],
)
def test_values_passed_with_v_are_not_stored_from_a_paste(text):
    stored = pasted(text).captures[0].text
    assert "mauve" not in stored
    assert stored.count("\n") == text.count("\n")


@pytest.mark.parametrize(
    "text",
    [
        "Job id    Name   User  Time Use S Queue\n" + "-" * 40 + "\n12.head   align  ada   0 Q workq",
        "Job Id: 12.head\n    Job_Name = align\n    job_state = Q\n    exit_status = 1\n    project = default",
        "owner: ada\ngroup: lab\npriority: 3\nhost: n1",
        "My job failed 3 times and the hostname was wrong.\nname of the queue is long",
    ],
    ids=["PBS table", "PBS attributes", "YAML", "prose"],
)
def test_other_text_is_left_alone(text):
    assert [fact for fact in snapshot_of(text).all(object) if "gridengine" in type(fact).__module__] == []


@pytest.mark.parametrize(
    ("text", "amount"),
    [("2K", 2048), ("2k", 2000), ("1.5GB", 1.5 * 2**30), ("4s", 4), ("1::", 3600), ("1:00:00:01", 86401), ("a", None)],
)
def test_amounts(text, amount):
    assert parse_amount(text) == amount


def test_task_lists_fold():
    assert fold_tasks(["3", "1-2:1", "9", "11-15:2"]) == "1-3,9,11-15:2"


_LINES = [
    line
    for name in ("qstat-t.txt", "qstat-f.txt", "qhost.txt", "qstat-f.xml")
    for line in sample(f"running-parallel/{name}").split("\n")
] + (sample("quota/qstat-j.txt") + sample("failed-h-rt/qacct-j.txt") + row(26, "Eqw", tasks="1-9:0")).split("\n")


@given(st.lists(st.tuples(st.sampled_from(_LINES), st.integers(10, 150)), max_size=30))
def test_any_mix_of_cut_lines_gives_a_report_or_a_refusal(cut_lines):
    try:
        headline = report_of("\n".join(line[:length] for line, length in cut_lines)).verdict.headline
    except ExplainError as refusal:
        headline = str(refusal)
    assert headline.endswith(".")


@pytest.mark.parametrize(
    ("text", "cause", "ending"),
    [
        (
            'DeniedByDrmException: code 17: Job was rejected because job requests unknown queue "a.q" is all I get',
            "request_unsatisfiable",
            'queue "a.q".',
        ),
        (
            'It says `the requested parallel environment "smp" does not exist` every time',
            "request_unsatisfiable",
            "exist.",
        ),
        ("Unable to run job: the project has no remaining credit", "budget_exhausted", "credit."),
        (
            "error reason 1: 03/01/2025 10:00:00 [1002:22648]: error: can't chdir to\n/home/kim/run",
            "launch_failed",
            "directory /home/kim/run.",
        ),
        (
            'cannot run in queue "a.q" because PE "smp" is not in pe list\n'
            'cannot run in PE "smp" because it only offers 0 slots',
            "request_unsatisfiable",
            "pe list`.",
        ),
    ],
)
def test_a_message_is_cut_out_of_the_text_around_it(text, cause, ending):
    verdict = report_of(text).verdict
    assert verdict.cause == cause
    assert verdict.headline.endswith(ending)


def test_a_remark_that_names_no_job_adds_none():
    rows = "".join(f"{number} 0.50000 sim kim r 03/01/2025 10:00:00 all.q@n1 1\n" for number in (25, 26))
    assert [job.id for job in report_of(rows, "verification: job is already running or is held").jobs] == ["25", "26"]


@pytest.mark.parametrize(("status", "cause"), [(None, "unknown"), (0, "healthy"), (127, "exit_code")])
def test_the_answers_of_qsub_name_the_job_and_its_end(status, cause):
    ending = "" if status is None else f"Job 27 exited with exit code {status}.\n"
    verdict = report_of(f'Your job 27 ("sim") has been submitted\n{ending}').verdict
    assert (verdict.job, verdict.cause) == ("27", cause)


@pytest.mark.parametrize(("peak", "cause"), [("4.01G", "out_of_memory"), ("1G", "cancelled")])
def test_a_record_without_its_slots_is_held_against_the_limit_of_one(peak, cause):
    text = f"failed 100 : assumedly after job\nexit_status 137\nmaxvmem {peak}\ncategory -l h_vmem=4G\n"
    assert (report_of(text).verdict.cause, report_of(text).verdict.confidence) == (cause, "possible")


def test_a_record_without_its_wallclock_has_it_from_start_and_end():
    text = "start_time Sat Mar  1 10:00:00 2025\nend_time Sat Mar  1 12:00:01 2025\nfailed 37\nexit_status 137\n"
    assert report_of(f"{text}category -l h_rt=7200\n").verdict.cause == "timeout"


def test_qhost_with_only_its_global_row_is_a_cluster_without_hosts():
    header = "HOSTNAME ARCH NCPU NSOC NCOR NTHR LOAD MEMTOT MEMUSE SWAPTO SWAPUS\nglobal" + "  -" * 10 + "\n"
    assert "no execution host" in report_of(header).verdict.headline
    assert report_of(header + "n1 lx-amd64 4 1 4 4 0.01 7.8G 1.0G 0.0 0.0\n").verdict.cause == "unknown"
