"""Every waiting scenario, looked up live. They all share one lab, so each report is made among the others' jobs."""

import pytest

from tests.support import wait_for

# The scenario, its cause, who must act, and what the headline names. `@name` stands for the ID of the job of that name.
SCENARIOS = [
    ("resources", "resources_busy", "wait", ["4 CPUs", "@hog", "n3"]),
    ("priority", "priority", "wait", ["@resources", "--nice"]),
    ("dependency", "dependency", "wait", ["@prepare", "still running"]),
    ("dependency-never", "dependency_failed", "user", ["@prepare", "exit code 1"]),
    ("dependency-chain", "dependency_failed", "user", ["@simulate", "@prepare", "exit code 1"]),
    ("dependency-notok", "dependency_failed", "user", ["@prepare", "succeeded"]),
    ("dependency-either", "dependency", "wait", ["@spare"]),
    ("dependency-held", "dependency", "user", ["@prepare", "on hold"]),
    ("singleton", "dependency", "wait", ["to end", "still running"]),
    ("held-user", "held", "user", ["until you release it"]),
    ("held-admin", "held", "admin", ["administrator"]),
    ("odd-text", "held", "user", ["until you release it"]),
    ("begin-time", "begin_time", "wait", ["in 6 h"]),
    ("partition-time-limit", "request_unsatisfiable", "user", ["2 h", "partition short", "10 min"]),
    ("partition-down", "partition_unavailable", "admin", ["partition closed"]),
    ("account-denied", "not_permitted", "user", ["partition members", "account physics"]),
    ("feature-gone", "request_unsatisfiable", "user", ["bigmem&avx2"]),
    ("node-drained", "nodes_unavailable", "admin", ["n4", "bad DIMM"]),
    ("partition-drained", "nodes_unavailable", "admin", ["n4", "bad DIMM"]),
    ("maintenance", "reservation", "user", ["8 h", "reservation upgrade", "n5"]),
    ("own-reservation", "reservation", "wait", ["reservation course"]),
    ("qos-max-jobs", "limit", "wait", ["QOS onejob", "@qos-holder"]),
    ("assoc-grp-cpu", "limit", "wait", ["account capped", "2 CPUs", "@cpu-holder"]),
    ("parent-account", "limit", "wait", ["account faculty", "@faculty-holder"]),
    ("partition-qos", "limit", "wait", ["QOS twocpus of partition rationed", "@ration-holder"]),
    ("over-cap", "request_unsatisfiable", "user", ["3 CPUs", "account capped", "2 CPUs"]),
    ("qos-wall", "request_unsatisfiable", "user", ["45 min", "QOS brief", "30 min"]),
    ("budget", "budget_exhausted", "user", ["account spent"]),
    ("licenses", "license", "wait", ["matlab", "@license-holder"]),
    ("array-task-limit", "limit", "wait", ["2 tasks"]),
    ("gpus-busy", "resources_busy", "wait", ["1 GPU", "@gpu-holder", "g1"]),
    ("memory-busy", "resources_busy", "wait", ["2 GiB", "@memory-holder", "g2"]),
    ("exclusive", "resources_busy", "wait", ["whole node", "@whole-holder", "g3"]),
]
MENDABLE = [
    *("held-user", "begin-time", "partition-time-limit", "partition-down", "maintenance", "partition-drained"),
    *("account-denied", "qos-wall", "over-cap", "budget", "dependency-never"),
]


def newest(lab, name):
    return lab.admin("squeue", "-h", "-t", "all", "-n", name, "-S", "-i", "-o", "%i").split()[0]


@pytest.mark.parametrize(("name", "cause", "action", "named"), SCENARIOS, ids=[row[0] for row in SCENARIOS])
def test_a_scenario_gives_its_true_cause_and_names_what_is_behind_it(slurm_lab, name, cause, action, named):
    report = slurm_lab.report(slurm_lab.scenario(name))

    verdict = report.verdict
    assert (verdict.cause, verdict.action, verdict.confidence) == (cause, action, "certain")
    for word in named:
        assert (f" {newest(slurm_lab, word[1:])}" if word[0] == "@" else word) in verdict.headline
    assert report.findings[0].root
    assert not [f for f in report.findings if f.code == "slurm.stated-reason" and f.job == verdict.job]


def test_a_wait_for_gpus_quotes_the_jobs_record_and_the_nodes_gpus(slurm_lab):
    findings = slurm_lab.report(slurm_lab.scenario("gpus-busy")).findings
    busy = next(finding for finding in findings if finding.code == "slurm.resources-busy")
    keys = [line.text.split("=")[0].strip().removeprefix("Req") for line in busy.evidence]
    assert keys[:5] == ["JobState", "TRES", "NodeName", "Gres", "GresUsed"]


@pytest.mark.parametrize("name", MENDABLE)
def test_the_first_scontrol_command_for_the_owner_starts_the_job(slurm_lab, name):
    # An earlier job of the same scenario would be ahead in line.
    slurm_lab.admin("scancel", "-t", "PENDING", "-n", name)
    job = slurm_lab.scenario(name)
    fixes = slurm_lab.report(job).findings[0].fixes

    slurm_lab.shell("alice", next(f.command for f in fixes if f.who == "user" and f.command.startswith("scontrol")))

    wait_for(lambda: slurm_lab.state(job) == "RUNNING", 30, f"job {job} to start")
    slurm_lab.admin("scancel", job)
