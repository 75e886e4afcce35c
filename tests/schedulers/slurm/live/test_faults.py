"""Look-ups while the lab's own daemons are frozen, and while the job ends or is forgotten."""

from contextlib import contextmanager

import pytest
from msgspec import structs

from jobexplain import collect as collecting
from jobexplain.collect import collect
from jobexplain.explain import explain
from jobexplain.model.errors import Unreachable
from tests.support import wait_for


@pytest.fixture
def impatient(slurm_lab):
    return structs.replace(slurm_lab.cluster, command_timeout=3, connect_timeout=3)


@contextmanager
def frozen(lab, command_line):
    """`admin` sees only the lab's own processes."""
    pid = lab.admin("pgrep", "--oldest", "--full", command_line)
    lab.admin("kill", "-STOP", pid)
    try:
        yield
    finally:
        lab.admin("kill", "-CONT", pid)


def left_behind(lab):
    return lab.verb("admin", "pgrep", "-u", "svc", "squeue|sacct|scontrol", check=False).stdout


def cancel(lab, job):
    lab.shell("alice", f"scancel {job}")
    wait_for(lambda: lab.state(job) == "CANCELLED")


def test_a_frozen_controller_leaves_what_accounting_knows(slurm_lab, submit, impatient):
    job = submit("sleep 600", until="RUNNING")
    with frozen(slurm_lab, "^slurmctld"):
        verdict = explain(collect(impatient, job, nodes=False)).verdict
        with pytest.raises(Unreachable, match="controller on lab did not answer"):
            collect(impatient, "999999")
        wait_for(lambda: not left_behind(slurm_lab), 5, "the commands to be ended")
    assert verdict.cause == "unknown"
    assert "last recorded as RUNNING, but Slurm's controller did not answer" in verdict.headline


def test_frozen_accounting_leaves_what_the_controller_knows(slurm_lab, submit, impatient):
    job = submit("true", "-H")
    with frozen(slurm_lab, "^slurmdbd"):
        report = explain(collect(impatient, job))
        wait_for(lambda: not left_behind(slurm_lab), 5, "the commands to be ended")
    assert (report.verdict.cause, report.verdict.confidence) == ("held", "certain")
    assert [capture.name.split()[0] for capture in report.captures if capture.error] == ["sacct"]


def test_a_node_whose_sshd_hangs_or_refuses_costs_only_its_own_section(slurm_lab, submit, impatient, tmp_path):
    job = submit("sleep 600", "-N2", until="RUNNING")
    (tmp_path / "ssh").write_text(f"Host n2\n  Port 2299\n{slurm_lab.ssh_config.read_text()}")
    refused = explain(collect(structs.replace(impatient, ssh_config=str(tmp_path / "ssh")), job))
    with frozen(slurm_lab, "sshd .*ListenAddress=n2"):
        hung = explain(collect(structs.replace(impatient, command_timeout=20), job))
    for report in (refused, hung):
        n1, n2 = report.hosts
        assert (n1.error, "sleep 600" in [process.command for process in n1.processes]) == (None, True)
        assert (n2.name, bool(n2.error), n2.processes) == ("n2", True, ())
        assert report.verdict.cause == "unknown"


def test_a_job_that_ends_before_its_nodes_are_read_is_told_as_ended(slurm_lab, submit, monkeypatch):
    monkeypatch.setenv("JOBEXPLAIN_YOUNG_SECONDS", "0")
    job, run_probes = submit("sleep 600", until="RUNNING"), collecting.run_probes
    monkeypatch.setattr(collecting, "run_probes", lambda *given: (cancel(slurm_lab, job), run_probes(*given)))
    assert slurm_lab.report(job).verdict.cause == "cancelled"


def test_a_job_that_leaves_the_queue_while_it_is_read_is_told_as_it_stood(slurm_lab, submit):
    job = submit("true", "-H")

    class CancelsFirst:
        def fetch(self, cluster, commands, newer_than, ask):
            cancel(slurm_lab, job)
            return ask()

    assert explain(collect(slurm_lab.cluster, job, shared=CancelsFirst())).verdict.cause == "held"


def test_a_job_and_a_parent_that_the_controller_has_forgotten_come_from_accounting(slurm_lab, submit):
    parent = submit("exit 3", "-H")
    child = submit("true", "-d", f"afterok:{parent}")
    slurm_lab.shell("alice", f"scontrol release {parent}")
    wait_for(lambda: slurm_lab.admin("squeue", "-h", "-j", child, "-o", "%r") == "DependencyNeverSatisfied")
    with slurm_lab.configured("MinJobAge=2"):
        wait_for(lambda: slurm_lab.verb("admin", "scontrol", "show", "job", parent, check=False).returncode, 90)
    for job, cause in ((parent, "exit_code"), (child, "dependency_failed")):
        verdict = slurm_lab.report(job).verdict
        assert verdict.cause == cause
        assert parent in verdict.headline
        assert "exit code 3" in verdict.headline
