"""Against a real Grid Engine, from an account with no operator rights."""

import random
from datetime import timedelta
from shlex import quote

import pytest

from jobexplain.collect import collect, list_jobs, visit
from jobexplain.explain import explain, findings_of, read
from jobexplain.model.errors import NoSuchJob
from jobexplain.processes.owner_command import owner_command
from jobexplain.processes.probe import probe_script
from jobexplain.schedulers.gridengine.collect import COLLECTOR
from jobexplain.schedulers.gridengine.fit.placement import placement_of
from jobexplain.schedulers.gridengine.fit.want import want_of
from jobexplain.schedulers.gridengine.jobs import GridJob
from tests.support import report_of, wait_for

# Each with its cause, words of the verdict ({before} is the job submitted just before), and whether its fix is run.
SCENARIOS = {
    "no-free-slots": ("resources_busy", ["all.q", "job {before}"], False),
    "impossible-h-vmem": ("request_unsatisfiable", ["512 GiB of h_vmem", "4 GiB"], True),
    "memory-in-use": ("resources_busy", ["2 GiB of h_vmem", "{before}"], False),
    "impossible-h-rt": ("request_unsatisfiable", ["h_rt", "24:00:00", "all.q"], True),
    "user-hold": ("held", ["user hold"], True),
    "hold-while-full": ("held", ["user hold"], False),
    "dependency": ("dependency", ["job {before}", "running"], True),
    "error-missing-cwd": ("launch_failed", ["/home/carol/missing"], True),
    "disabled-queue": ("nodes_unavailable", ["all.q", "node[1-2]", "disabled"], False),
    "quota": ("limit", ["per_user/1", "job {before}"], False),
    "pe-too-small": ("request_unsatisfiable", ["16 slots", "mpi", "at most 4"], True),
    "no-sched-info": ("request_unsatisfiable", ["512 GiB of h_vmem"], False),
    "failed-exit": ("exit_code", ["3"], False),
    "failed-h-rt": ("timeout", ["3 s", "h_rt"], False),
}
RESOURCES = (
    "gpu gpu INT <= YES YES 0 0",
    "matlab ml INT <= YES JOB 0 0",
    "alone al BOOL EXCL YES YES 0 0",
    "ssd ssd BOOL == YES NO 0 0",
)


@pytest.fixture
def lab(gridengine_lab):
    """Emptied, and with the scheduler's remarks off, so that only the fit test can find a cause."""
    gridengine_lab.reset()
    gridengine_lab.configure("-ssconf", "-Msconf", "s/^schedd_job_info.*/schedd_job_info false/")
    return gridengine_lab


def add_resources(lab):
    lab.configure("-sc", "-Mc", "$ a " + r"\n".join(RESOURCES))
    lab.admin("qconf -aattr exechost complex_values gpu=1 node2; qconf -aattr exechost complex_values matlab=1 global")
    lab.admin("qconf -aattr exechost complex_values ssd=true node1")


def add_quota(lab, rule):
    lab.admin(f"printf '%s\\n' '{{' 'name cap' 'enabled TRUE' 'limit {rule}' '}}' >/run/quota; qconf -Arqs /run/quota")


def surveyed(lab):
    with visit(lab.cluster) as session:
        COLLECTOR.survey(session, timedelta(hours=1))
    assert [capture.error for capture in session.captures if capture.error] == []
    return read(session.captures)[0]


def leading_findings(lab):
    return {finding.job: finding for finding in reversed(findings_of(surveyed(lab)))}


def run_first_fix(lab, job, finding):
    lab.shell("carol", finding.fixes[0].command, check=False)  # qmod -cj exits with 1 even when it works
    lab.wait_for_state(job, "r")


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_scenario_gives_its_true_cause(gridengine_lab, name):
    cause, words, fix_is_run = SCENARIOS[name]
    job = gridengine_lab.scenario(name)
    report = gridengine_lab.report(job)
    assert (report.verdict.job, report.verdict.cause, report.verdict.confidence) == (job, cause, "certain")
    assert [word for word in words if word.format(before=int(job) - 1) not in report.verdict.headline] == []
    assert [capture.error for capture in report.captures if capture.error] == []
    if fix_is_run:
        run_first_fix(gridengine_lab, job, report.findings[0])


def test_a_parallel_job_shows_its_hosts_and_only_its_own_processes(gridengine_lab):
    report = gridengine_lab.report(gridengine_lab.scenario("running-parallel"))
    job = report.jobs[0]
    assert (job.owner, job.master_host, job.hosts) == ("carol", "node1", ("node1", "node2"))
    assert [(s.place, s.cpus, s.state) for s in job.shares] == [("all.q@node1", 2, "r"), ("all.q@node2", 1, "r")]
    commands = {host.name: [process.command for process in host.processes] for host in report.hosts}
    assert list(commands) == ["node1", "node2"]
    assert {"sleep 3601", "python3 /home/solver.py 8 4 2 0"} <= set(commands["node1"])  # one has detached itself
    assert "python3 /home/solver.py 2 2 2 2" in commands["node2"]
    assert "sleep 3602" not in commands["node2"]  # the owner's other job

    # Inside the lab the owner has no key for the nodes, so the test's own ssh carries what the command would send.
    sent = gridengine_lab.shell(
        "carol", f'touch probe.sh; ssh() {{ echo "$@"; }}; {owner_command("gridengine", job.id)}'
    )
    calls = [line.split(" ", 1) for line in sent.splitlines()]
    script = f"printf %s {quote(probe_script())}"
    outputs = [gridengine_lab.admin(f"{script} | runuser -l carol -c {quote(run)}", host) for host, run in calls]
    pasted = report_of(*outputs)
    assert {host.name: [process.command for process in host.processes] for host in pasted.hosts} == commands


def test_a_report_holds_nothing_of_other_users_nor_of_the_environment(lab):
    lab.admin("qconf -au dave,carol club")
    add_quota(lab, "users dave to slots=9")
    other = lab.start("-N hush -pe mpi 4", user="dave", command="sleep 3777")
    job = lab.submit("-N 'a<b' -v COLOUR=mauve")
    collection = collect(lab.cluster, job, user="carol")
    stored = "".join(capture.name + capture.text for capture in collection.captures)
    assert [word for word in ("dave", "hush", "sleep 3777", "mauve") if word in stored] == []
    assert read(collection.captures)[0].get(GridJob, other).owner == "(other)"
    report = explain(collection)
    assert (report.verdict.cause, report.jobs[0].name) == ("resources_busy", "a<b")
    assert f"job {other}" in report.verdict.headline
    for forbidden in (other, "987654"):
        with pytest.raises(NoSuchJob):
            collect(lab.cluster, forbidden, user="carol")
    assert [listed.id for listed in list_jobs(lab.cluster, "dave") if listed.phase != "ended"] == [other]


def test_a_survey_explains_each_kind_of_wait(lab):
    add_resources(lab)
    lab.admin("qconf -au dave vips")
    lab.configure(
        "-sq all.q", "-Aq", "s/^qname.*/qname vip.q/; s/^user_lists.*/user_lists vips/; s/^h_rt.*/h_rt 99:0:0/"
    )
    holder = lab.start("-l gpu=1,matlab=1")
    array = lab.start("-t 1-5 -tc 1 -l h=node1")
    broken = lab.submit("-o /nowhere/out")
    lab.wait_for_state(broken, "Eqw")
    held = lab.submit("-h")
    lab.admin(f"qhold -h o {held}; qrls -h u {held}")
    late = lab.submit("-a 203501010000")
    expected = {
        lab.submit("-l gpu=1"): ("resources_busy", f"job {holder}"),
        lab.submit("-l gpu=2"): ("request_unsatisfiable", "node2"),
        lab.submit("-l gpu=1,ssd=true"): ("request_unsatisfiable", "gpu"),
        lab.submit("-l matlab=1"): ("license", f"job {holder}"),
        lab.submit("-l arch=sol-sparc"): ("request_unsatisfiable", "lx-amd64"),
        lab.submit("-q vip.q"): ("not_permitted", "vips"),
        lab.submit("-pe mpi 4 -l h_vmem=3G"): ("request_unsatisfiable", "12 GiB in all"),
        late: ("begin_time", "2035-01-01"),
        lab.submit(f"-hold_jid {lab.submit(f'-hold_jid {broken}')}"): ("dependency_failed", "/nowhere/out"),
        array: ("limit", "1 task"),
        broken: ("launch_failed", "/nowhere/out"),
        held: ("held", "operator"),
    }
    found = leading_findings(lab)
    assert {job: (found[job].cause, words in found[job].title) for job, (_, words) in expected.items()} == {
        job: (cause, True) for job, (cause, _) in expected.items()
    }
    run_first_fix(lab, late, found[late])


def test_a_job_that_would_run_into_a_reservation_starts_with_the_time_offered(lab):
    lab.admin("qrsub -a $(date -d '+1 hour' +%m%d%H%M) -d 3600 -pe mpi 4")
    job = lab.submit()
    finding = wait_for(lambda: (one := lab.report(job).findings[0]).cause == "reservation" and one)
    run_first_fix(lab, job, finding)


def test_why_jobs_ended(lab):
    lab.admin("echo 'import time; held = bytearray(30_000_000); time.sleep(60)' >/home/hog.py; chmod 755 /home/carol")
    lab.admin("echo 'for i in 1 2 3 4; do python3 /home/hog.py & done; wait' >/home/hogs.sh")
    deleted = lab.start()
    lab.shell("carol", f"qdel {deleted}")
    hungry = lab.submit("-l h_vmem=100M", command="sh /home/hogs.sh")
    missing = lab.submit(command="no-such-program")
    array = lab.submit("-t 1-3 -N odd", command="'test $SGE_TASK_ID != 2'")
    for job, count in ((deleted, 1), (hungry, 1), (missing, 1), (array, 3)):
        lab.wait_for_records(job, count)
    verdicts = {job: lab.report(job).verdict for job in (deleted, hungry, missing, array, f"{array}.3")}
    lab.admin("chmod 700 /home/carol")
    assert [one.cause for one in verdicts.values()] == [
        "cancelled",
        "out_of_memory",
        "exit_code",
        "exit_code",
        "healthy",
    ]
    assert "100 MiB" in verdicts[hungry].headline
    assert "no-such-program" in verdicts[missing].headline  # from its own output
    assert "task 2" in verdicts[array].headline


def random_request(chance):
    resources = [
        *chance.choice([[], [], ["h_vmem=500M"], ["h_vmem=2G"], ["h_vmem=3G"], ["h_vmem=5G"]]),
        *chance.choice([[], [], [], ["h_rt=1:0:0"], ["h_rt=30:0:0"], ["h_rt=90:0:0"]]),
        *chance.choice([[]] * 6 + [["gpu=1"], ["matlab=1"], ["ssd=true"], ["alone=true"], ["h=node2"], ["h=!node2"]]),
    ]
    pe = chance.choice(["", "", f"-pe {chance.choice(['mpi', 'smp', 'pairs'])} {chance.choice([2, 3, 4, 6, '2-8'])}"])
    queue = chance.choice(["", "", "", "-q all.q", "-q long.q", "-q all.q@node1"])
    return " ".join([pe, queue, *(f"-l '{resource}'" for resource in resources)])


def schedulable(lab, jobs):
    said = lab.shell("carol", f"qalter -w p {','.join(jobs)}", check=False).splitlines()
    return ["found" in line for line in said if line.startswith("verification")]


def test_the_fit_test_agrees_with_the_scheduler_on_random_requests(lab):
    add_resources(lab)
    lab.admin("qconf -aattr exechost complex_values alone=true node1 node2")
    for name, allocation in (("smp", "$pe_slots"), ("pairs", "2")):
        lab.configure(
            "-sp mpi", "-Ap", f"s/^pe_name.*/pe_name {name}/; s/^allocation_rule.*/allocation_rule {allocation}/"
        )
    lab.admin("qconf -rattr queue pe_list 'mpi smp pairs' all.q")
    lab.configure("-sq all.q", "-Aq", "s/^qname.*/qname long.q/; s/^hostlist.*/hostlist node2/; s/^h_rt.*/h_rt 48:0:0/")
    add_quota(lab, "users {*} queues long.q to slots=1")
    filler = lab.start("-q long.q -l h_vmem=2G,matlab=1")
    chance = random.Random(4)
    requests = [random_request(chance) for _ in range(80)]
    # A start time far ahead keeps them waiting, and the scheduler's own verification ignores it.
    submit = "; ".join(f"qsub -terse -b y -a 203501010000 {request} true" for request in requests)
    jobs = lab.shell("carol", submit).split()
    snapshot, now = surveyed(lab), schedulable(lab, jobs)
    lab.admin(f"qdel {filler}")
    lab.wait_for_records(filler)
    when_empty = schedulable(lab, jobs)
    theirs = [
        "now" if at_once else "later" if later else "never" for at_once, later in zip(now, when_empty, strict=True)
    ]
    placements = [placement_of(snapshot, want_of(snapshot, snapshot.get(GridJob, job))) for job in jobs]
    ours = ["never" if not one.possible else "later" if one.obstacles else "now" for one in placements]
    assert [case for case in zip(requests, ours, theirs, strict=True) if case[1] != case[2]] == []
    assert set(theirs) == {"never", "later", "now"}
