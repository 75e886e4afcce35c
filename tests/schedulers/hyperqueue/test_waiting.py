import pytest

from tests.schedulers.hyperqueue.outputs import (
    HOUR,
    allocation,
    description,
    explanation,
    job,
    job_list,
    pretty,
    queue,
    queue_list,
    record,
    table,
    task,
    transcript,
    variant,
    worker,
    worker_list,
)
from tests.support import codes, report_of


def verdict(*jobs, **state):
    return report_of(transcript(*jobs, **state), job=str(jobs[0]["info"]["id"]))


def outcome(report):
    return report.findings[0].code.removeprefix("hyperqueue."), report.verdict.cause, report.verdict.confidence


def commands(report):
    return [fix.command for fix in report.findings[0].fixes]


@pytest.mark.parametrize(
    ("asked", "lack"),
    [
        (variant(cpus=9), "worker 1 on n1 has only 8 CPUs"),
        (variant(mem=4096), "worker 1 on n1 has only 2 GiB of memory"),
        (variant(fpga=1), "worker 1 on n1 has no `fpga`"),
        (variant(fpga="all"), "worker 1 on n1 has no `fpga`"),
        (variant(time=9 * HOUR), "worker 1 on n1 has a time limit of 8 h"),
        (variant(nodes=2), "group default has only 1 worker"),
    ],
)
def test_a_request_that_no_worker_can_meet_names_what_is_lacking(asked, lack):
    report = verdict(job(7, asked), workers=[worker(1, has={"mem": 2048}, time_limit=8 * HOUR)])
    assert outcome(report) == ("request-fits-nowhere", "request_unsatisfiable", "certain")
    assert report.verdict.headline.endswith(f"{lack}.")
    assert report.fit[0].outcome == "never"


@pytest.mark.parametrize("variants", [[variant(cpus=8)], [variant(cpus="all")], [variant(cpus=9), variant(cpus=0.5)]])
def test_a_request_that_just_fits_is_not_blamed(variants):
    report = verdict(job(7, *variants), workers=[worker(1)])
    assert outcome(report) == ("cause-not-shown", "unknown", "possible")
    assert report.fit[-1].outcome == "fits"


def test_a_misnamed_resource_is_pointed_out():
    report = verdict(job(7, variant(gpus=1)), workers=[worker(1, has={"gpus/nvidia": 2})])
    assert "offer `gpus/nvidia` where the job asks for `gpus`" in report.findings[0].detail


@pytest.mark.parametrize(
    ("asked", "offered", "fix"),
    [
        (variant(time=4 * HOUR), queue(hours=4), "--time-limit 250m"),
        (variant(cpus=64), queue(known=32), "--time-limit 240m"),
        (variant(cpus=64), queue(options=["--cpus", '"2x16"']), "--time-limit 240m"),
        (variant(licence=2), queue(), "--time-limit 240m --resource 'licence=sum(2)'"),
        (variant(nodes=3), queue(max_workers_per_alloc=2), "--time-limit 240m --max-workers-per-alloc 3"),
    ],
)
def test_a_request_is_held_against_each_allocation_queue(asked, offered, fix):
    report = verdict(job(7, asked), queues=[offered])
    assert outcome(report) == ("request-fits-nowhere", "request_unsatisfiable", "certain")
    assert commands(report) == ["hq job cancel 7", f"hq alloc add slurm {fix} -- -p batch"]


def test_a_queue_whose_workers_are_not_known_yet_is_not_said_to_fit_or_to_fail():
    report = verdict(job(7, variant(cpus=64)), workers=[worker(1)], queues=[queue()], allocations=[allocation(40)])
    assert outcome(report) == ("allocation-pending", "nodes_unavailable", "likely")
    assert [table.outcome for table in report.fit] == ["never", "not_checked"]
    assert [(link.scheduler, link.job) for link in report.chain] == [("slurm", "40")]
    assert report.next[0].command == "scontrol show job 40"


def test_like_tasks_of_a_graph_are_folded_and_each_request_gets_its_answer():
    graph = [description(variant(cpus=cpus)) for cpus in (16, 16, 16, 2)]
    report = verdict(job(7, graph=graph, tasks=[task()] * 4), workers=[worker(1)])
    assert report.verdict.headline.startswith("3 tasks of job 7 ask for 16 CPUs")
    assert [table.outcome for table in report.fit] == ["never", "fits"]


def test_a_large_task_that_has_finished_is_not_blamed_for_the_rest():
    graph = [description(variant(cpus=cpus)) for cpus in (16, 8, 8)]
    tasks = [task("finished", 9), task("running", 1), task()]
    assert verdict(job(7, graph=graph, tasks=tasks), workers=[worker(1)]).verdict.cause == "resources_busy"


def test_busy_workers_name_the_jobs_that_hold_them_and_until_when():
    holder = job(5, variant(cpus=6), tasks=[task("running", 1)], time_limit=4 * HOUR)
    report = verdict(job(7, variant(cpus=4)), holder, workers=[worker(1)])
    assert outcome(report) == ("workers-busy", "resources_busy", "certain")
    assert report.verdict.headline == "Job 7 waits for 4 CPUs because tasks of job 5 fill worker 1 on n1."
    assert "2 of 8 free" in report.findings[0].detail
    assert "by 14:00:00" in report.findings[0].detail  # 13:00 UTC on the cluster's clock
    assert report.fit[0].rows[0].cells[0].held_by == ("5",)


@pytest.mark.parametrize(
    ("asked", "expected"),
    [(variant(cpus=2), "fits"), (variant(cpus="all"), "not_now"), (variant(2, policy="ForceCompact"), "not_checked")],
)
def test_what_fits_beside_a_running_task(asked, expected):
    holder = job(5, variant(cpus=6), tasks=[task("running", 1)])
    assert verdict(job(7, asked), holder, workers=[worker(1)]).fit[0].outcome == expected


@pytest.mark.parametrize(
    ("second", "running", "expected"),
    [
        (worker(2, allocation="40"), [], "fits"),
        (worker(2, allocation="41"), [], "never"),
        (worker(2, allocation="40", time_limit=4.5 * HOUR), [], "never"),
        (worker(2, allocation="40"), [job(5, tasks=[task("running", 2)])], "not_now"),
    ],
)
def test_a_task_on_several_nodes_needs_idle_and_lasting_workers_of_one_group(second, running, expected):
    report = verdict(job(7, variant(nodes=2, time=HOUR)), *running, workers=[worker(1, allocation="40"), second])
    assert report.fit[0].outcome == expected


def test_without_workers_or_queues_the_user_must_start_one():
    report = verdict(job(7), workers=[worker(1, ended="09:00")])
    assert outcome(report) == ("no-worker", "nodes_unavailable", "certain")
    assert (report.verdict.action, report.verdict.headline) == ("user", "Job 7 waits because no worker is connected.")


def test_a_paused_queue_is_the_cause_only_if_it_would_fit():
    failed = [allocation(9, "finished"), allocation(10, "failed"), allocation(11, "failed")]
    report = verdict(job(7), queues=[queue(state="Paused")], allocations=failed)
    assert outcome(report) == ("queue-paused", "partition_unavailable", "likely")
    assert report.verdict.headline.endswith("allocation queue 1 is paused after 2 failed allocations.")
    assert commands(report) == ["tail -- /home/ada/.hq-server/001/autoalloc/1/11/stderr", "hq alloc resume 1"]
    too_long = verdict(job(7, variant(time=5 * HOUR)), queues=[queue(state="Paused")])
    assert too_long.verdict.cause == "request_unsatisfiable"
    assert "hyperqueue.queue-paused" not in codes(verdict(job(7), queues=[queue(state="Paused"), queue(2)]))


def test_failing_allocations_count_only_since_the_last_good_one():
    failing = verdict(job(7), queues=[queue()], allocations=[allocation(9, "finished"), allocation(10, "failed")])
    assert outcome(failing) == ("allocations-fail", "launch_failed", "likely")
    mended = [allocation(9, "failed"), allocation(10, "finished"), allocation(11)]
    assert outcome(verdict(job(7), queues=[queue()], allocations=mended))[0] == "allocation-pending"


AGED = {"time_limit": 5 * HOUR, "idle_timeout": 300.0, "allocation": "40"}  # 1 h 5 min are left


def test_tasks_stranded_on_an_aged_worker_are_recognised_before_0_24():
    report = verdict(job(7, variant(time=3 * HOUR), old=True), workers=[worker(1, **AGED)], version="v0.19.0")
    found = report.findings[0]
    assert outcome(report) == ("stranded-tasks", "worker_idle", "likely")
    assert "3 h left, but worker 1 on n1 has only 1 h 5 min" in found.title
    assert found.fixes[0].command == "hq worker stop 1"
    assert "Upgrade to HyperQueue 0.24" in found.fixes[1].text
    assert found.wasted_core_hours == pytest.approx(8 * (3 + 55 / 60))
    assert [link.job for link in report.chain] == ["40"]


def test_assigned_tasks_that_do_not_run_prove_it():
    report = verdict(job(7, variant(time=3 * HOUR)), workers=[worker(1, assigned=1, **AGED)], version="v0.23.0")
    assert outcome(report) == ("stranded-tasks", "worker_idle", "certain")


@pytest.mark.parametrize(
    ("version", "tasks"),
    [("v0.24.0", [task()]), ("v0.19.0", [task(), task("finished", 1, finished_at="2026-03-01T11:58:00Z")])],
    ids=["fixed version", "idle for two minutes"],
)
def test_an_aged_worker_that_will_time_out_strands_nothing(version, tasks):
    report = verdict(job(7, variant(time=3 * HOUR), tasks=tasks), workers=[worker(1, **AGED)], version=version)
    assert outcome(report)[:2] == ("no-worker", "nodes_unavailable")
    assert "has only 1 h 5 min left" in report.verdict.headline


def test_without_a_clock_the_latest_time_in_the_text_bounds_the_remaining_life():
    waiting = job(7, variant(time=3 * HOUR))
    unproven = verdict(waiting, workers=[worker(1, **AGED)], version="v0.19.0", now=None)
    assert (unproven.fit[0].outcome, outcome(unproven)[0]) == ("not_checked", "workers-take-nothing")
    proven = verdict(waiting, workers=[worker(1, **AGED), worker(2, ended="11:05")], version="v0.19.0", now=None)
    assert "has at most 2 h" in proven.verdict.headline


def timed_out(number, cpus=8, ended="08:35"):
    return worker(number, cpus, started="08:30", ended=ended, idle_timeout=300.0, allocation=str(40 + number))


def test_a_loop_of_allocations_whose_workers_fit_no_task_is_recognised():
    allocations = [allocation(41, "finished"), allocation(42, "finished"), allocation(43)]
    state = {"queues": [queue()], "allocations": allocations, "version": "v0.19.0"}
    report = verdict(job(7, variant(cpus=16)), workers=[timed_out(1), timed_out(2)], **state)
    assert outcome(report) == ("allocation-loop", "request_unsatisfiable", "likely")
    assert commands(report)[0] == "hq alloc pause 1"
    assert report.findings[0].wasted_core_hours == pytest.approx(2 * 8 * 5 / 60)
    for near_miss in ([timed_out(1, 16), timed_out(2, 16)], [timed_out(1), timed_out(2, ended="10:00")]):
        assert "hyperqueue.allocation-loop" not in codes(verdict(job(7, variant(cpus=16)), workers=near_miss, **state))


def test_the_loop_is_recognised_from_tables_and_the_submit_command():
    rows = [(n, "IDLE TIMEOUT", f"g{n}", "cpus 2x8; gpus/nvidia 2; mem 62.50 GiB", "SLURM", 90 + n) for n in (1, 2, 3)]
    text = "$ hq submit --resource 'gpus/nvidia=4' train\nJob submitted successfully, job ID: 3\n"
    report = report_of(text + "$ hq worker list --all\n" + worker_list(*rows))
    assert outcome(report)[0] == "allocation-loop"
    assert report.verdict.headline.endswith("worker 3 on g3 has only 2 of `gpus/nvidia`.")


def test_dependencies_lead_while_earlier_tasks_run_and_follow_when_those_wait_too():
    graph, blocked = [description()] * 2, {"task explain 7 1": explanation(7, 1, 1)}
    running = job(7, graph=graph, tasks=[task("running", 1), task()])
    assert outcome(verdict(running, workers=[worker(1)], more=blocked)) == ("dependencies", "dependency", "certain")
    assert outcome(verdict(running, workers=[worker(1)])) == ("dependencies", "dependency", "likely")
    unstarted = verdict(job(7, graph=graph, tasks=[task(), task()]), more=blocked)
    assert codes(unstarted) == ["hyperqueue.no-worker", "hyperqueue.dependencies"]


def test_minimum_utilization_blocks_only_too_little_work():
    picky = [worker(1, min_utilization=0.5)]
    assert outcome(verdict(job(7, tasks=[task()] * 3), workers=picky))[:2] == ("minimum-utilization", "limit")
    assert verdict(job(7, tasks=[task()] * 4), workers=picky).verdict.cause != "limit"


@pytest.mark.parametrize(("priority", "cause"), [(5, "priority"), (0, "unknown")])
def test_room_may_be_kept_for_a_higher_priority(priority, cause):
    assert verdict(job(7), job(8, priority=priority), workers=[worker(1)]).verdict.cause == cause


WAITING = job_list((7, "sim", "WAITING", 1))
ONE_WORKER = worker_list((1, "RUNNING", "n1", "cpus 8", "SLURM", 40))


def test_a_bare_job_list_asks_for_what_would_settle_it():
    report = report_of(WAITING)
    assert report.verdict.cause == "unknown"
    assert report.next[0].command == "hq --output-mode json job info 7"


def test_tables_alone_show_no_worker_idle_workers_and_a_paused_queue():
    assert outcome(report_of(WAITING + worker_list()))[0] == "no-worker"
    assert outcome(report_of(WAITING + ONE_WORKER)) == ("workers-take-nothing", "worker_idle", "likely")
    paused = queue_list((1, "PAUSED", 1, 1, "12h", "SLURM", "", "-pcpu"))
    assert outcome(report_of(WAITING + worker_list() + paused)) == ("queue-paused", "partition_unavailable", "certain")
    assert outcome(report_of(paused))[0] == "queue-paused"


@pytest.mark.parametrize(
    "jobs", [job_list((7, "a", "WAITING", 1), (6, "b", "RUNNING", 1)), "$ hq job list --filter waiting\n" + WAITING]
)
def test_workers_are_not_called_idle_when_other_jobs_may_run(jobs):
    assert report_of(jobs + "$ hq worker list\n" + ONE_WORKER, job="7").verdict.cause == "unknown"


def test_an_array_with_running_tasks_waits_for_its_own():
    state = "[####....]\nRUNNING (2)\nWAITING (8)"
    report = report_of(record(ID=7, Name="sim", State=state, Tasks="10; Ids: 1-10", Resources="cpus: 4 compact"))
    assert outcome(report) == ("workers-busy", "resources_busy", "likely")
    assert report.verdict.headline.startswith("8 tasks of job 7 wait for 4 CPUs")


def test_the_time_request_of_the_command_joins_the_job_table():
    submit = "$ hq submit --cpus 2 --time-request 13h ./sim\nJob submitted successfully, job ID: 7\n$ hq job info 7\n"
    info = record(ID=7, State="WAITING", Tasks="1; Ids: 0", Resources="cpus: 2 compact")
    queues = "$ hq alloc list\n" + queue_list((1, "RUNNING", 1, 1, "12h", "SLURM", "", ""))
    assert "2 CPUs for 13 h" in report_of(submit + info + queues).verdict.headline
    assert report_of("$ hq job info 7\n" + info + queues).verdict.cause == "unknown"


def test_a_job_that_a_later_list_leaves_out_no_longer_waits():
    submit = "$ hq submit ./sim\nJob submitted successfully, job ID: 3\n$ hq worker list\n" + worker_list()
    assert outcome(report_of(submit)) == ("no-worker", "nodes_unavailable", "likely")
    assert report_of(submit + "$ hq job list\n" + job_list()).verdict.cause == "unknown"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("ready to run because it has no dependencies", ("no-worker", "nodes_unavailable", "likely")),
        ("not ready to run, because 0/2 dependencies are not finished", ("no-worker", "nodes_unavailable", "likely")),
        ("ready to run because its all 2 dependencies are finished", ("dependencies", "dependency", "likely")),
    ],
)
def test_the_text_of_task_explain_is_read_with_its_reversed_sentence(sentence, expected):
    header = ("Worker Id", "Runnable", "Variant", "Type", "Provides", "Request")
    rows = table(header, (3, "No", 0, "time\ncpus", "15m\n36", "2h\n9"), ("", "", 1, "cpus", "36", "40"))
    report = report_of(f"Task 7@1 is {sentence}.\nThere is no worker where the task can run.\n{rows}")
    assert outcome(report) == expected
    assert [table.title for table in report.fit] == ["Workers, for 9 CPUs for 2 h", "Workers, for 40 CPUs"]


def test_the_json_of_task_explain_is_enough_by_itself():
    items = [
        {"Time": {"min_time": {"secs": 7200, "nanos": 0}, "remaining_time": None}},
        {"Resources": {"resource": "cpus", "request_amount": 90000, "worker_amount": 80000}},
    ]
    report = report_of(pretty(explanation(7, 1, 0, [{"worker_id": 3, "variants": [items]}])))
    assert (
        report.verdict.headline
        == "1 task of job 7 asks for 9 CPUs for 2 h, which no worker can give: worker 3 has only 8 CPUs."
    )


def test_a_worker_that_outstays_its_timeout_is_reported_without_any_job():
    cells = {"Worker": 4, "Hostname": "n4", "Heartbeat": "8s", "Idle_timeout": "5m"}
    assert outcome(report_of(record(**cells, Runtime_Info="assigned tasks: 3")))[:2] == (
        "worker-outstays",
        "worker_idle",
    )
    assert not report_of(record(**cells, Runtime_Info="assigned tasks: 3; running tasks: 1")).findings


def test_a_stranded_worker_is_named_while_the_others_are_busy():
    holder = job(5, variant(cpus=8), tasks=[task("running", 2)])
    report = verdict(job(7, variant(time=3 * HOUR)), holder, workers=[worker(1, **AGED), worker(2)], version="v0.19.0")
    assert commands(report)[0] == "hq worker stop 1"


@pytest.mark.parametrize(("name", "cause"), [("hq-1-3", "held"), ("other", "nodes_unavailable")])
def test_a_pasted_squeue_shows_why_the_allocation_waits(name, cause):
    squeue = f"JOBID PARTITION NAME USER ST TIME NODES NODELIST(REASON)\n55 cpu {name} ada PD 0:00 1 (JobHeldUser)\n"
    queues = queue_list((1, "RUNNING", 1, 1, "12h", "SLURM", "", ""))
    assert report_of(WAITING + worker_list() + queues + squeue, job="7").verdict.cause == cause
