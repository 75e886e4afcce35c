"""Look-ups on the real lab."""

from contextlib import contextmanager
from datetime import timedelta

import pytest
from msgspec import structs

from jobexplain.collect import anonymised, collect, list_jobs, visit
from jobexplain.explain import explain, read
from jobexplain.model.errors import NoSuchJob, Unreachable
from jobexplain.processes.owner_command import owner_command
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.live.collector import COLLECTOR
from tests.support import wait_for

FORGERY = "x|FAILED\n1|1|bob|physics|batch|normal|FAILED|9:0\n   UserId=bob(5002) GroupId=bob(5002)\n   JobState=FAILED"


@pytest.fixture(scope="module", autouse=True)
def overrunning(slurm_lab):
    """Takes over a minute to end, so it runs beside the other tests."""
    return slurm_lab.shell("alice", "sbatch --parsable -t 1 --wrap 'sleep 600'")


def misconfigured(lab, name, edit):
    """The lab as a client sees it whose configuration points at a daemon that is not there."""
    lab.shell("svc", f"sed -e '{edit}' -e '$a MessageTimeout=1' /etc/slurm/slurm.conf > {name}.conf")
    return structs.replace(lab.cluster, setup=f"export SLURM_CONF=$HOME/{name}.conf")


@contextmanager
def private_jobs(lab):
    def hidden():
        return "= jobs" in lab.shell("svc", "scontrol show config | grep PrivateData")

    with lab.configured("PrivateData=jobs"):
        wait_for(hidden)
        yield
    wait_for(lambda: not hidden())


class Kept:
    """Shares answers for ever, unless they are too old for the job."""

    def __init__(self):
        self.answers, self.asked = None, 0

    def fetch(self, cluster, commands, newer_than, ask):
        if not self.answers or self.answers[0].captured_at < newer_than:
            self.answers, self.asked = ask(), self.asked + 1
        return self.answers


def test_a_missing_command_is_quoted_from_the_jobs_output(slurm_lab, submit):
    verdict = slurm_lab.report(submit("no_such_solver", until="FAILED")).verdict
    assert (verdict.cause, verdict.confidence) == ("exit_code", "certain")
    assert "`no_such_solver`" in verdict.headline


def test_output_that_the_account_may_not_read_gives_the_tail_command(slurm_lab):
    job = slurm_lab.scenario("failed-127")
    report = slurm_lab.report(job)
    assert "exit code 127" in report.verdict.headline
    assert report.next[0].command == f"tail -n 200 /home/alice/slurm-{job}.out"


def test_a_file_of_the_service_account_is_not_read_for_a_job_that_names_it(slurm_lab, submit):
    slurm_lab.shell("svc", "echo for-svc-alone > private.txt")
    collection = collect(slurm_lab.cluster, submit("true", "-o", "/home/svc/private.txt", until="FAILED"))
    assert explain(collection).verdict.cause == "launch_failed"
    assert "for-svc-alone" not in str(collection)


def test_the_canceller_is_named(slurm_lab, submit):
    assert "cancelled by root" in slurm_lab.report(slurm_lab.scenario("cancelled-admin")).verdict.headline
    job = submit("sleep 600", until="RUNNING")
    slurm_lab.shell("alice", f"scancel {job}")
    wait_for(lambda: "by its owner, alice" in slurm_lab.report(job).verdict.headline)


def test_a_good_run_is_healthy_whatever_it_printed(slurm_lab, submit):
    report = slurm_lab.report(submit("no_such_banner; echo '*** JOB 1 CANCELLED DUE TO TIME LIMIT'", until="COMPLETED"))
    assert report.verdict.cause == "healthy"
    assert {finding.severity for finding in report.findings} == {"note"}


def test_an_array_gives_one_report_with_the_tasks_to_run_again(slurm_lab, submit):
    job = submit("exit $((SLURM_ARRAY_TASK_ID % 2))", "-a", "1-4", until="COMPLETED,FAILED")
    wait_for(lambda: not slurm_lab.admin("squeue", "-h", "-j", job))
    assert slurm_lab.report(job).findings[0].fixes[0].command.startswith("sbatch --array=1,3 ")
    assert slurm_lab.report(f"{job}_2").verdict.cause == "healthy"


def test_booting_nodes_are_named_and_not_probed(slurm_lab, submit):
    report = slurm_lab.report(submit("sleep 600", "-p", "cloud", "-w", "c1", until="RUNNING"))
    assert (report.verdict.cause, report.findings[0].hosts, report.hosts) == ("nodes_booting", ("c1",), ())


def test_a_failed_node_is_named_with_its_reason(slurm_lab, submit):
    job = submit("sleep 600", "-p", "gpu", "-w", "g3", "--no-requeue", until="RUNNING")
    for state in ("DRAIN", "DOWN"):  # drained, it stays out when its slurmd next answers
        slurm_lab.admin("scontrol", "update", "NodeName=g3", f"State={state}", "Reason=fan failure")
    try:
        finding = wait_for(lambda: next((f for f in slurm_lab.report(job).findings if f.cause == "node_failure"), None))
    finally:
        slurm_lab.admin("scontrol", "update", "NodeName=g3", "State=RESUME")
    assert finding.root == "node g3"
    assert "fan failure" in finding.detail


def test_a_suspended_job_is_not_said_to_wait_for_a_disk(slurm_lab, submit):
    job = submit("echo started; sleep 600", "-w", "n1", until="RUNNING")
    wait_for(lambda: slurm_lab.shell("alice", f"cat /home/open/slurm-{job}.out", check=False))
    slurm_lab.admin("scontrol", "suspend", job)
    wait_for(lambda: slurm_lab.shell("alice", "ps -o stat= -C sleep | grep '[DT]'", host="n1", check=False))
    assert {finding.cause for finding in slurm_lab.report(job).findings} == {"stopped"}


def test_each_component_is_probed_by_its_own_number(slurm_lab):
    job = slurm_lab.scenario("het")
    probes = [(c.host, c.name) for c in collect(slurm_lab.cluster, job).captures if c.name.startswith("probe")]
    slurm_lab.admin("scancel", job)
    assert probes == [("n1", f"probe.sh slurm {job}"), ("n2", f"probe.sh slurm {int(job) + 1}")]


def test_the_owners_command_probes_every_node_once(slurm_lab, submit):
    job = submit("srun sleep 600", "-N2", "-n4", until="RUNNING")
    command = owner_command("slurm", job)
    hosts = slurm_lab.shell("alice", f"echo hostname > probe.sh; {command}")
    assert sorted(hosts.split()) == ["n1", "n2"]


def test_a_long_chain_costs_no_more_queries_than_a_short_one(slurm_lab, submit):
    chain = [submit("true", "-H")]
    for _ in range(6):
        chain.append(submit("true", "-d", f"afterok:{chain[-1]}"))
    short, long = (collect(slurm_lab.cluster, job) for job in (chain[1], chain[-1]))
    assert len(long.captures) == len(short.captures)
    assert [entry.job for entry in explain(long).chain] == chain[-2::-1]


def test_a_name_forges_neither_the_owner_nor_the_state(slurm_lab, submit):
    job = submit("true", "-H", "-J", FORGERY, "--comment", FORGERY, until="PENDING")
    report = explain(collect(slurm_lab.cluster, job, user="alice"))
    assert (report.verdict.cause, [entry.owner for entry in report.jobs]) == ("held", ["alice"])
    with pytest.raises(NoSuchJob):
        collect(slurm_lab.cluster, job, user="bob")
    assert [listed.state for listed in list_jobs(slurm_lab.cluster, "alice") if listed.id == job] == ["PENDING"]


def test_nothing_of_another_user_is_in_a_look_up_or_a_survey(slurm_lab, submit):
    private = ("-J", "hush-name", "--comment", "hush-comment", "-o", "hush-%j.out")
    parent = submit("sleep 1; srun -J hush-step hush-command", *private, "-H", user="bob")
    job = submit("true", "-J", "mine", "-d", f"afterok:{parent}")
    slurm_lab.shell("bob", f"scontrol release {parent}")
    submit("sleep 600", *private, user="bob", until="RUNNING")
    reserve = "scontrol create reservation StartTime=now+30days Duration=1 Nodes=n2 Users=bob"
    reservation = slurm_lab.admin(*reserve.split()).split()[-1]
    try:
        wait_for(lambda: slurm_lab.report(job).verdict.cause == "dependency_failed")
        collection = collect(slurm_lab.cluster, job)
        with visit(slurm_lab.cluster) as session:
            COLLECTOR.survey(session, timedelta(hours=1))
    finally:
        slurm_lab.admin("scontrol", "delete", f"ReservationName={reservation}")
    assert "hush-name" in str(session.captures)
    for captures in (collection.captures, anonymised(session.captures, "alice", "slurm")):
        assert not any(word in str(captures) for word in ("bob", "hush", "(5002)"))
        jobs = read(captures)[0]
        assert (jobs.get(SlurmJob, parent).owner, jobs.get(SlurmJob, job).owner) == ("(other)", "alice")
    assert explain(collection).jobs[0].name == "mine"


def test_the_cluster_is_asked_again_only_when_the_job_has_changed(slurm_lab, submit):
    job, shared = submit("true", "-H"), Kept()
    slurm_lab.shell("alice", "sleep 2")
    for _ in range(3):
        collect(slurm_lab.cluster, job, shared=shared)
    assert shared.asked == 1
    slurm_lab.shell("alice", f"scontrol update JobId={job} TimeLimit=5")
    assert read(collect(slurm_lab.cluster, job, shared=shared).captures)[0].get(SlurmJob, job).time_limit == 300
    assert shared.asked == 2


def test_without_accounting_the_report_says_what_it_lacks(slurm_lab, submit):
    job = submit("exit 3", until="FAILED")
    cluster = misconfigured(slurm_lab, "plain", "/^AccountingStor/d")
    report = explain(collect(cluster, job))
    assert report.verdict.cause == "exit_code"
    assert any("keeps no accounting" in finding.title for finding in report.findings)
    with pytest.raises(NoSuchJob):
        collect(cluster, "999999")


def test_an_outage_of_accounting_is_no_proof_of_absence_and_reveals_no_job(slurm_lab, submit):
    job = submit("true", "-H")
    cluster = misconfigured(slurm_lab, "no-dbd", "$a AccountingStoragePort=6899")
    assert explain(collect(cluster, job)).verdict.cause == "held"
    for asked in ("999999", job):
        with pytest.raises(Unreachable, match="accounting on lab did not answer"):
            collect(cluster, asked, user="bob")


def test_without_the_controller_accounting_gives_a_partial_report(slurm_lab, submit):
    failed, running = submit("exit 3", until="FAILED"), submit("sleep 600", until="RUNNING")
    cluster = misconfigured(slurm_lab, "no-ctld", "$a SlurmctldPort=6898")
    cluster = structs.replace(cluster, command_timeout=3)
    assert explain(collect(cluster, failed)).verdict.cause == "exit_code"
    verdict = explain(collect(cluster, running, nodes=False)).verdict
    assert (verdict.cause, "controller did not answer" in verdict.headline) == ("unknown", True)
    with pytest.raises(Unreachable):
        list_jobs(cluster, "alice")


def test_a_job_that_private_data_hides_is_said_to_be_hidden(slurm_lab, submit):
    job = submit("true", "-H", until="PENDING")
    with private_jobs(slurm_lab):
        verdict = slurm_lab.report(job).verdict
    assert (verdict.cause, "does not show it" in verdict.headline) == ("unknown", True)


def test_a_job_that_overruns_is_told_its_limit(slurm_lab, overrunning):
    wait_for(lambda: slurm_lab.admin("squeue", "-h", "-t", "TO", "-j", overrunning), 150, "the time limit")
    finding = slurm_lab.report(overrunning).findings[0]
    assert (finding.cause, finding.fixes[0].command) == ("timeout", "#SBATCH --time=00:02:00")
