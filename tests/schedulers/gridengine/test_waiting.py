import pytest

from tests.schedulers.gridengine.outputs import JOBS, QUEUES, details, instance, record, row, sample
from tests.support import codes, report_of


def verdict_of(*texts, job=None):
    return report_of(*texts, job=job).verdict


@pytest.mark.parametrize(
    ("scenario", "cause", "named"),
    [
        ("no-free-slots", "resources_busy", "node[1-2]"),
        ("impossible-h-vmem", "request_unsatisfiable", "512 GiB"),
        ("memory-in-use", "resources_busy", "2 GiB"),
        ("impossible-h-rt", "request_unsatisfiable", "h_rt=360000"),
        ("user-hold", "held", "hold"),
        ("hold-while-full", "held", "hold"),
        ("dependency", "dependency", "job 15"),
        ("error-missing-cwd", "launch_failed", "/home/carol/missing"),
        ("disabled-queue", "nodes_unavailable", "disabled"),
        ("quota", "limit", "per_user/1"),
        ("pe-too-small", "request_unsatisfiable", "the 16 that it asks for"),
        ("no-sched-info", "unknown", "Job 23"),
    ],
)
def test_qstat_j_alone_gives_the_cause_as_far_as_it_goes(scenario, cause, named):
    verdict = verdict_of(sample(f"{scenario}/qstat-j.txt"))
    assert verdict.cause == cause
    assert named in verdict.headline


@pytest.mark.parametrize(
    ("scenario", "more", "cause", "confidence"),
    [
        ("impossible-h-vmem", [], "request_unsatisfiable", "possible"),
        ("impossible-h-vmem", ["qstat-f.txt"], "request_unsatisfiable", "likely"),
        ("impossible-h-vmem", ["qhost.txt"], "request_unsatisfiable", "likely"),
        ("memory-in-use", [], "resources_busy", "possible"),
        ("memory-in-use", ["qstat-f.txt"], "resources_busy", "likely"),
        ("pe-too-small", ["qstat-f.txt"], "request_unsatisfiable", "likely"),
    ],
)
def test_not_now_and_never_are_told_apart_only_as_surely_as_the_paste_allows(scenario, more, cause, confidence):
    verdict = verdict_of(*(sample(f"{scenario}/{name}") for name in ["qstat-j.txt", *more]))
    assert (verdict.cause, verdict.confidence) == (cause, confidence)


def test_qquota_adds_the_figures():
    assert "1 of 1 slots" in verdict_of(sample("quota/qstat-j.txt"), sample("quota/qquota.txt")).headline


def test_a_bare_waiting_row_is_unknown_and_says_what_to_run():
    report = report_of(row(7, "qw"))
    assert (report.verdict.cause, report.next[0].command) == ("unknown", "qstat -j 7")


def test_a_bare_held_row_is_not_sure_of_the_hold():
    verdict = verdict_of(row(7, "hqw"))
    assert (verdict.cause, verdict.confidence) == ("held", "possible")


def test_remarks_on_the_cluster_say_nothing_against_a_running_job():
    text = details(7, 'queue instance "a.q@n1" dropped because it is full', usage__1="cpu=01:00:00, maxvmem=1G")
    assert codes(report_of(text)) == ["gridengine.running"]


def test_a_full_queue_that_the_job_did_not_ask_for_is_not_blamed():
    full, off = (
        'queue instance "a.q@n1" dropped because it is full',
        'queue instance "b.q@n2" dropped because it is disabled',
    )
    assert verdict_of(details(7, full, off, hard_queue_list="b.q")).cause == "nodes_unavailable"
    assert verdict_of(details(7, full, off)).cause == "resources_busy"


@pytest.mark.parametrize(
    ("remark", "cause"),
    [
        ("(-l matlab=1) cannot run globally because it offers only gc:matlab=0.000000", "license"),
        ("job dropped because of user limitations", "limit"),
        ("not all array tasks may be started due to 'max_aj_instances'", "limit"),
        ('has no permission for cluster queue "vip.q"', "not_permitted"),
        ("execution time not reached", "begin_time"),
        ('cannot run in queue instance "a.q@n1" because exceeds limit in rule slots/1', "limit"),
        ('queue "n1.q" dropped because it is full', "resources_busy"),
        ('(4 slots) would set queue instance "a.q@n1" in load alarm state', "nodes_unavailable"),
        ('cannot run in queue "a.q@n1" because it offers only qc:slots=0.000000 due to a reservation', "reservation"),
        ('(-l h_rt=900) cannot run in queue "a.q@n1" because it offers only qf:h_rt=00:10:00', "request_unsatisfiable"),
        ('queue instance "a.q@n1" dropped because it is\ntemporarily not available', "nodes_unavailable"),
    ],
)
def test_a_remark_with_nothing_around_it(remark, cause):
    assert verdict_of(f"scheduling info:            {remark}").cause == cause


@pytest.mark.parametrize(("mode", "cause"), [("v", "request_unsatisfiable"), ("p", "resources_busy")])
def test_qalter_w_v_judges_an_empty_cluster_and_w_p_the_present_one(mode, cause):
    said = 'Job 7 (-l h_vmem=6G) cannot run at host "n1" because it offers only hc:h_vmem=4.000G'
    verdict = verdict_of(f"$ qalter -w {mode} 7\n{said}\nverification: no suitable queues")
    assert (verdict.job, verdict.cause) == ("7", cause)


def test_a_fragment_with_no_number_belongs_to_the_job_in_error():
    error = 'error reason    1:   [500:77]: error: can\'t open output file "/a b/c": No such file or directory'
    report = report_of(JOBS + row(7, "Eqw") + row(8, "qw"), error)
    assert report.findings[0].fixes[0].command == "mkdir -p '/a b' && qmod -cj 7"


def test_accounting_does_not_end_a_job_that_waits_in_error():
    report = report_of(sample("error-missing-cwd/qstat.txt"), sample("error-missing-cwd/qacct-j.txt"))
    assert (report.jobs[0].state, codes(report)) == ("Eqw", ["gridengine.error-state"])


def chain(length, root_state):
    rows = JOBS + row(1, root_state) + "".join(row(number, "hqw") for number in range(2, length + 1))
    return rows + "".join(details(number, jid_predecessor_list=number - 1) for number in range(2, length + 1))


@pytest.mark.parametrize(
    ("length", "root_state", "cause"), [(1100, "Eqw", "dependency_failed"), (3, "r", "dependency")]
)
def test_a_dependency_is_followed_to_its_root_at_any_depth(length, root_state, cause):
    report = report_of(chain(length, root_state), job=str(length))
    assert (report.verdict.cause, report.findings[0].root) == (cause, "job 1")
    assert report.chain[0].job == str(length - 1)


def test_a_cycle_of_dependencies_ends():
    text = details(1, jid_predecessor_list=2) + details(2, jid_predecessor_list=1)
    assert verdict_of(text, job="1").cause == "dependency"


@pytest.mark.parametrize(
    ("used", "state", "cause", "action"),
    [
        (0, "au", "nodes_unavailable", "admin"),
        (0, "E", "nodes_unavailable", "admin"),
        (0, "a", "nodes_unavailable", "wait"),
        (3, "a", "resources_busy", "wait"),
        (4, "", "resources_busy", "wait"),
        (3, "", "unknown", "user"),
    ],
)
def test_a_queue_listing_tells_out_of_service_from_busy(used, state, cause, action):
    verdict = verdict_of(QUEUES + instance("a.q@n1", used, 4, state) + row(7, "qw"))
    assert (verdict.cause, verdict.action) == (cause, action)


def test_a_broken_host_is_reported_only_when_no_job_is_in_question():
    queues = QUEUES + instance("a.q@n1", 0, 4, "au") + instance("a.q@n2", 1, 4)
    assert "n1 is unreachable" in verdict_of(queues).headline
    assert codes(report_of(queues + row(7, "r"))) == ["gridengine.running"]


def test_a_cluster_in_order_with_no_job_is_unknown_and_asks_for_the_job():
    report = report_of(QUEUES + instance("a.q@n1", 1, 4))
    assert (report.verdict.cause, report.next[0].command) == ("unknown", "qstat -j JOB_ID")


def test_a_cluster_with_no_host_has_nowhere_to_run_a_job():
    hosts = "global   -   -   -   -   -   -   -\n"
    assert codes(report_of(hosts, row(7, "qw"))) == ["gridengine.no-hosts"]
    assert verdict_of(hosts + "n1   lx-amd64   8   0.01   31.4G   1.0G   2.0G   0.0", row(7, "qw")).cause == "unknown"


def test_a_host_with_dashes_in_qhost_is_out_of_reach():
    assert verdict_of("n1   lx-amd64   8   -   31.4G   -   2.0G   -").cause == "nodes_unavailable"
    assert verdict_of("n1   lx-amd64   8   0.01   31.4G   1.0G   2.0G   0.0").cause == "unknown"


@pytest.mark.parametrize(
    ("figures", "cause"),
    [("8 0 0 8 0 0", "resources_busy"), ("0 0 0 8 0 8", "nodes_unavailable"), ("0 0 8 8 0 0", "unknown")],
)
def test_a_summary_of_queues(figures, cause):
    summary = f"CLUSTER QUEUE   CQLOAD   USED    RES  AVAIL  TOTAL aoACDS  cdsuE\na.q   0.50   {figures}\n"
    assert verdict_of(row(7, "qw"), summary).cause == cause


def test_pasted_configuration_is_used_by_the_fit_test():
    queue = "qname     a.q\nhostlist  @all\npe_list   smp\nh_rt      1:00:00,[@big=9:00:00]\n"
    groups = "group_name @big\nhostlist n2\n"
    listing = QUEUES + instance("a.q@n1", 0, 4) + instance("a.q@n2", 4, 4) + row(7, "qw")
    report = report_of(queue, groups, listing, details(7, hard__resource_list="h_rt=7200"))
    assert report.verdict.cause == "resources_busy"
    assert [(one.places, one.outcome) for one in report.fit[0].rows] == [("n2", "not_now"), ("n1", "never")]


def test_a_resource_that_the_paste_does_not_describe_is_not_said_to_fit():
    report = report_of(QUEUES + instance("a.q@n1", 0, 4) + row(7, "qw"), details(7, hard__resource_list="gpu=1"))
    assert report.fit[0].outcome == "not_checked"


def test_waiting_tasks_of_an_array_outrank_running_ones():
    report = report_of(
        JOBS + row(7, "r", "a.q@n1", tasks="1") + row(7, "qw", tasks="2-9:1"), details(7, maximum__concurrency=1)
    )
    assert (report.verdict.cause, report.verdict.job) == ("limit", "7")
    assert report.findings[0].fixes[0].command == "qalter -tc 2 7"


def test_details_alone_show_the_tasks_in_error_beside_running_ones():
    text = details(7, usage__1="cpu=00:00:05", **{"job-array tasks": "1-9:1"})
    assert verdict_of(text).cause == "healthy"
    assert verdict_of(text + "error reason    2:   can't chdir to /a: No such file").cause == "launch_failed"


def test_an_array_below_its_cap_is_not_throttled():
    rows = JOBS + row(7, "r", "a.q@n1", tasks="1") + row(7, "qw", tasks="2-9:1")
    assert "gridengine.throttle" not in codes(report_of(rows, details(7, maximum__concurrency=2)))


def test_tasks_that_have_since_started_no_longer_wait():
    assert (
        verdict_of(row(7, "qw", tasks="1-2:1"), row(7, "r", "a.q@n1", tasks="2"), record(taskid=1)).cause == "healthy"
    )


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ('job rejected: the requested parallel environment "smp" does not exist', "request_unsatisfiable"),
        ('unknown resource "walltime"', "request_unsatisfiable"),
        ("error: no suitable queues", "request_unsatisfiable"),
        ('denied: host "n1" is no submit host', "not_permitted"),
        ("job rejected: only 100 jobs are allowed per user (current job count: 100)", "limit"),
    ],
)
def test_a_refusal_of_qsub(message, cause):
    assert verdict_of(f"Unable to run job: {message}.\nExiting.").cause == cause


@pytest.mark.parametrize(
    ("before", "cause"), [("40 0.500 a kim", "dependency"), ("40 0.500 a lee", "held"), ("30 0.500 a kim", "held")]
)
def test_a_bare_hold_just_after_its_owners_job_is_taken_for_a_dependency(before, cause):
    rows = f"{before} r 03/01/2025 10:00:00 all.q@n1 1\n41 0.000 b kim hqw 03/01/2025 10:00:01 1\n"
    verdict = report_of(rows, job="41").verdict
    assert (verdict.cause, verdict.confidence) == (cause, "possible")
