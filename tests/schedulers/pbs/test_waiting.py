import json

import pytest

from tests.support import report_of


def record(number="41", state="Q", **attributes):
    lines = [f"    {name.replace('__', '.')} = {value}" for name, value in attributes.items()]
    return "\n".join([f"Job Id: {number}.head", f"    job_state = {state}", "    queue = long", *lines, "", ""])


def node(name, state="free", cpus=16, used=0):
    return (
        f"{name}\n     Mom = {name}.example\n     state = {state}\n"
        f"     resources_available.ncpus = {cpus}\n     resources_assigned.ncpus = {used}\n\n"
    )


def commands(report):
    return [fix.command for fix in report.findings[0].fixes]


@pytest.mark.parametrize(
    ("comment", "cause", "words"),
    [
        ("Insufficient amount of resource: ncpus (R: 32 A: 4 T: 64)", "resources_busy", "CPUs (32 needed, 4 free)"),
        ("Insufficient amount of resource: mem (R: 2tb A: 9gb T: 512gb)", "request_unsatisfiable", "only 512gb"),
        ("Insufficient amount of resource: ngpus", "resources_busy", "enough GPUs"),
        ("Insufficient amount of resource: Qlist", "resources_busy", "the right `Qlist`"),
        ("Insufficient amount of server resource: abaqus_lic (R: 5 A: 1 T: 9)", "license", "abaqus_lic"),
        ("Insufficient amount of queue resource: ncpus (R: 8 A: 0 T: 64)", "resources_busy", "8 needed"),
        ("Not enough cpus available", "resources_busy", "enough CPUs"),
        ("Not enough free nodes available", "resources_busy", "in use"),
        ("Not enough of the right type of nodes are available", "resources_busy", "in use"),
        ("Job is requesting an exclusive node and node is in use", "resources_busy", "in use"),
        ("Node is in an ineligible state: job-busy", "resources_busy", "in use"),
        ("Node is in an ineligible state: offline", "nodes_unavailable", "offline"),
        ("Node is in an ineligible state: provisioning", "nodes_booting", "being set up"),
        ("Queue gpu per-group limit reached on resource ngpus", "limit", "`ngpus` that queue gpu allows each group"),
        ("Server per-user limit reached on resource mem", "limit", "`mem`"),
        ("would exceed user ann's limit on resource ncpus in queue gpu", "limit", "user limit on `ncpus` in queue gpu"),
        ("would exceed overall limit on resource ncpus in complex", "limit", "overall limit on `ncpus`"),
        ("User has reached queue gpu running job limit.", "limit", "user already runs as many jobs as queue gpu"),
        ("User has reached queue running job limit.", "limit", "queue long"),
        ("Project has reached queue gpu's running limit.", "limit", "queue gpu allows"),
        ("Group has reached server running limit.", "limit", "its group"),
        ("Queue gpu job limit reached for user ann", "limit", "its user"),
        ("Queue gpu job limit has been reached.", "limit", "queue gpu already"),
        ("Server job limit has been reached.", "limit", "the cluster"),
        ("Number of concurrent running subjobs limit reached", "limit", "array"),
        ("Queue not started.", "partition_unavailable", "queue long"),
        ("Job would cross dedicated time boundary", "reservation", "set aside"),
        ("Job would conflict with reservation or top job", "priority", "ahead of it"),
        ("Draining system to allow starving job to run", "priority", "go first"),
        ("Job will run in nonprimetime only", "begin_time", "certain hours"),
        ("Job has zero shares for fairshare", "not_permitted", "no share"),
        ("Specified vnode does not exist: n99", "request_unsatisfiable", "node n99"),
        ("PBS Error: Execution server rejected request", "launch_failed", "could not start"),
        ("The moon is full", "unknown", "not a standard one"),
    ],
)
def test_a_comment_is_put_into_words(comment, cause, words):
    report = report_of(record(comment=f"Not Running: {comment}"))
    assert (report.verdict.cause, report.verdict.job, report.verdict.scheduler) == (cause, "41", "pbs")
    assert words in report.verdict.headline
    assert comment.rstrip(".") in report.findings[0].detail
    assert report.findings[0].evidence[0].line == 4


@pytest.mark.parametrize(
    ("comment", "words"),
    [
        ("Insufficient amount of resource: ncpus (R: 96 A: 64 T: 64)", "`ncpus=96`, and there is only 64"),
        ("Insufficient amount of resource: model (rome != milan)", "`model=rome`"),
        ("Not enough total nodes available", "too few nodes"),
        ("Queue long per-user limit reached on resource ncpus", "empty cluster"),
    ],
)
def test_what_can_never_run_is_the_users_to_change(comment, words):
    verdict = report_of(record(comment=f"Can Never Run: {comment}")).verdict
    assert (verdict.cause, verdict.action) == ("request_unsatisfiable", "user")
    assert words in verdict.headline


@pytest.mark.parametrize("indent", ["\t", ""])
def test_a_value_wrapped_in_mid_word_is_joined(indent):
    text = record(comment=f"Not Running: Insufficient amount of server resource: a_very_long_res\n{indent}ource_lic")
    report = report_of(text)
    assert "`a_very_long_resource_lic`" in report.verdict.headline
    assert report.captures[0].lines_skipped == 0


def test_a_comment_alone_is_explained():
    verdict = report_of("comment = Not Running: Queue not started.").verdict
    assert (verdict.cause, verdict.job) == ("partition_unavailable", None)


def test_a_fragment_takes_its_id_from_the_prompt():
    verdict = report_of("$ qstat -f 77.head | grep comment\n    comment = Not Running: Queue not started.").verdict
    assert (verdict.cause, verdict.job) == ("partition_unavailable", "77")


def test_json_is_read_like_text():
    job = {"job_state": "Q", "Resource_List": {"ncpus": 8}, "comment": "Not Running: Queue not started.", "queue": "a"}
    report = report_of(json.dumps({"Jobs": {"41.head": job}}, indent=4, separators=(",", ":")))
    assert report.verdict.headline == "Job 41 waits because queue a is not starting any jobs."


def test_without_a_comment_the_next_commands_name_the_job():
    report = report_of(record("41[3]"), job="41")
    assert report.verdict.cause == "unknown"
    assert report.next[0].command == "qstat -f '41[3]'"


def test_a_job_is_picked_by_its_full_id():
    text = record(comment="Not Running: Queue not started.") + record("42", "H", Hold_Types="u")
    assert report_of(text, job="41.head.example").verdict.cause == "partition_unavailable"


def test_the_estimated_start_is_told():
    text = record(comment="Not Running: Strict fifo order", estimated__start_time="Mon Mar  2 09:30:00 2026")
    assert "2026-03-02 09:30" in report_of(text).findings[0].detail


@pytest.mark.parametrize(
    ("attributes", "cause", "action", "command"),
    [
        ({"Hold_Types": "u"}, "held", "user", "qrls 41"),
        ({"Hold_Types": "o"}, "held", "admin", "qrls -h o 41"),
        ({}, "held", "user", "qrls 41"),
        ({"Hold_Types": "s", "depend": "afterok:40.head@head"}, "dependency", "wait", "qstat -f 40"),
        ({"Hold_Types": "u", "depend": "beforeok:42.head@head"}, "held", "user", "qrls 41"),
        ({"comment": "job held, too many failed attempts to run"}, "launch_failed", "admin", "qrls -h s 41"),
    ],
)
def test_state_h_is_told_apart(attributes, cause, action, command):
    report = report_of(record(state="H", **attributes))
    assert (report.verdict.cause, report.verdict.action) == (cause, action)
    assert command in commands(report)


@pytest.mark.parametrize(("status", "cause"), [(1, "dependency_failed"), (0, "dependency")])
def test_a_dependency_is_followed_to_the_job_that_failed(status, cause):
    chain = record("39", "F", Exit_status=status) + record("40", "H", depend="afterok:39.head")
    report = report_of(chain + record("41", "H", depend="afterok:40.head"), job="41")
    assert report.verdict.cause == cause
    assert ("job 39" in report.verdict.headline) == bool(status)
    assert [link.job for link in report.chain] == ["40", "39"]


def test_a_dependency_cycle_is_survived():
    text = record("40", "H", depend="afterok:41.head") + record("41", "H", depend="afterok:40.head")
    assert report_of(text).verdict.cause == "dependency"


def test_a_start_time_is_named():
    verdict = report_of(record(state="W", Execution_Time="Mon Mar  2 22:00:00 2026")).verdict
    assert (verdict.cause, verdict.headline) == ("begin_time", "Job 41 was told not to start before 2026-03-02 22:00.")


@pytest.mark.parametrize(
    ("nodes", "cause", "words"),
    [
        (node("n1", cpus=4) + node("n2", cpus=4), "request_unsatisfiable", "n1 has 4"),
        (node("n1", cpus=4) + node("n2", "down"), "nodes_unavailable", "out of service: n2"),
        (node("n1", used=12) + node("n2", "offline"), "resources_busy", ": n1"),
        (node("n1") + node("n2", "offline"), "unknown", "does not say why"),
    ],
)
def test_without_a_comment_the_request_is_tested_against_the_nodes(nodes, cause, words):
    report = report_of(record(Resource_List__select="1:ncpus=8"), nodes)
    assert report.verdict.cause == cause
    assert words in report.verdict.headline
    assert sum(row.count for row in report.fit[0].rows) == 2


def test_torque_counts_the_cores_that_jobs_hold():
    nodes = "n1\n     state = free\n     np = 8\n     jobs = 0-3,6/39.head,7/40.head\n"
    report = report_of(record(Resource_List__nodes="1:ppn=4"), nodes)
    assert report.verdict.cause == "resources_busy"
    assert report.fit[0].rows[0].cells[1].has == "2 of 8 free"


@pytest.mark.parametrize(
    "text",
    [
        node("n1") + node("n2", "down,offline"),
        "$ pbsnodes -l\nn2                   down       disk failed",
        "n1   free      0  0  0  62gb/62gb  8/8  0/0  0/0 --\nn2   offline   0  0  0  62gb/62gb  8/8  0/0  0/0 --",
    ],
)
def test_nodes_alone_show_which_are_out(text):
    report = report_of(text)
    assert (report.verdict.cause, report.findings[0].hosts) == ("nodes_unavailable", ("n2",))


def test_nodes_in_service_raise_nothing():
    assert report_of(node("n1") + node("n2", "job-busy")).findings == ()


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        ("Job violates queue and/or server resource limits", "request_unsatisfiable"),
        ("submit error (Job exceeds queue resource limits MSG=cannot locate feasible nodes)", "request_unsatisfiable"),
        ("Job exceeds queue resource limits MSG=cannot satisfy queue max mem requirement", "request_unsatisfiable"),
        ("would exceed queue generic's per-user limit", "limit"),
        ("Unknown queue", "request_unsatisfiable"),
        ("Queue is not enabled", "partition_unavailable"),
        ("Bad UID for job execution", "not_permitted"),
        ("Invalid Job Dependency", "dependency_failed"),
    ],
)
def test_a_refusal_by_qsub_is_explained(error, cause):
    report = report_of(f"$ qsub run.sh\nqsub: {error}")
    assert report.verdict.cause == cause
    assert error in report.findings[0].detail


@pytest.mark.parametrize(
    "form",
    [
        "long  0  1  yes  {}  1  0  0  0  0  0 Exec",
        "long  --  --  48:00:00  --  0  1  --  E {}",
        "set queue long started = {}",
    ],
)
def test_a_queue_that_is_stopped_holds_its_jobs(form):
    stopped, started = ("no", "yes") if "Exec" in form else ("False", "True") if "set" in form else ("S", "R")
    assert report_of(record(), form.format(stopped)).verdict.cause == "partition_unavailable"
    assert report_of(record(), form.format(started)).verdict.cause == "unknown"


def test_a_job_of_unknown_size_waits_when_every_node_is_out():
    assert report_of(record(), node("n1", "down")).verdict.cause == "nodes_unavailable"
    assert report_of(record(), node("n1", "down"), node("n2")).verdict.cause == "unknown"
