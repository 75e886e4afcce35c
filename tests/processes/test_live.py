"""Running jobs on the Slurm lab. Its nodes claim more CPUs than the machine has, so busy threads queue."""

import shlex

import pytest

from jobexplain.model.processes import Search
from jobexplain.processes.owner_command import owner_command
from jobexplain.processes.probe import probe_script
from tests.support import codes, report_of, snapshot_of, wait_for

BUSY = "/home/solver 5000"


@pytest.fixture
def start(slurm_lab, monkeypatch):
    """Starts a scenario by name, or a script with its options, and cancels it after the test."""
    monkeypatch.setenv("JOBEXPLAIN_YOUNG_SECONDS", "1")
    jobs = []

    def start(script, options=None):
        if options is None:
            jobs.append(slurm_lab.scenario(script))
            return jobs[-1]
        jobs.append(job := slurm_lab.shell("alice", f"sbatch --parsable {options} --wrap {shlex.quote(script)}"))
        output = slurm_lab.folder / f"home/alice/slurm-{job}.out"
        wait_for(lambda: output.exists() and "started" in output.read_text(), what="the program to start")
        return job

    yield start
    slurm_lab.admin("scancel", *jobs)


def running(report, program):
    return [
        (host.name, process)
        for host in report.hosts
        for process in host.processes
        if process.command.startswith(program)
    ]


def settled(lab, job, cause):
    """The report once its verdict has this cause. A job's first second is not judged."""
    return wait_for(lambda: (report := lab.report(job)).verdict.cause == cause and report, 30, f"the verdict {cause}")


def test_four_equal_threads_are_balanced(slurm_lab, start):
    report = slurm_lab.report(start("balanced"))
    ((_, solver),) = running(report, "/home/solver")
    assert len(solver.threads) == 4
    assert solver.balance > 0.85
    assert "processes.uneven-threads" not in codes(report)


def test_one_working_thread_of_four_is_uneven_even_under_light_load(slurm_lab, start):
    report = settled(slurm_lab, start("imbalanced"), "thread_imbalance")
    ((_, solver),) = running(report, "/home/solver")
    assert solver.balance < 0.35
    assert f"process {solver.pid}" in report.verdict.headline


def test_ranks_are_listed_on_each_node_and_the_owners_probe_finds_the_same(slurm_lab, start):
    job = start("multi-node")
    live = wait_for(lambda: len(running(report := slurm_lab.report(job), "/home/solver")) == 4 and report)
    assert [host for host, _ in running(live, "/home/solver")] == ["n1", "n1", "n2", "n2"]

    pasted = report_of(output := probed_by_owner(slurm_lab, job, ["n1", "n2"], "--label"))

    def identities(report):
        return {
            (host, p.pid, p.ppid, p.user, p.job, p.command, len(p.threads) * (p.role == "work"))
            for host, p in running(report, "")
        }

    assert identities(pasted) == identities(live)
    assert pasted.verdict.job == job
    assert [search.held_cpus for search in snapshot_of(output).all(Search)] == [4, 4]


def probed_by_owner(lab, job, hosts, option=""):
    (lab.folder / "home/alice/probe.sh").write_text(probe_script())
    return lab.shell("alice", owner_command("slurm", job, hosts).replace("srun", f"srun {option}"))


def test_twin_jobs_are_told_apart_and_each_keeps_its_orphan(slurm_lab, start):
    job = start("two-jobs")
    report = slurm_lab.report(job)
    slurm_lab.admin("scancel", "--name=twin")
    ((_, orphan),) = running(report, "sleep")
    assert len(running(report, "/home/solver")) == 1
    assert {process.job for _, process in running(report, "")} == {job}
    assert orphan.ppid == 1
    assert "processes.orphans" in codes(report)


def test_a_job_that_only_sleeps_is_idle_from_the_start(slurm_lab, start, monkeypatch):
    job = start("idle")
    monkeypatch.setenv("JOBEXPLAIN_YOUNG_SECONDS", "600")
    report = slurm_lab.report(job)
    assert (report.verdict.cause, report.findings[0].fixes[0].command) == ("job_idle", f"scancel {job}")
    assert "`sleep 3000`" in report.verdict.headline


def test_each_component_of_a_heterogeneous_job_is_judged_on_its_own_node(slurm_lab, start):
    job = start("het")
    report = wait_for(lambda: len(running(report := slurm_lab.report(job), "/home/solver")) == 2 and report)
    assert {(finding.job, finding.hosts) for finding in report.findings if finding.code.startswith("processes.")} == {
        (f"{job}+0", ("n1",)),
        (f"{job}+1", ("n2",)),
    }
    second = report_of(probed_by_owner(slurm_lab, f"{job}+1", ["n2"]))
    assert [(host, process.command) for host, process in running(second, "/home/solver")] == [("n2", "/home/solver .5")]


@pytest.mark.parametrize(
    ("script", "options", "cause", "words"),
    [
        (f"{BUSY} 5000 5000 5000", "-c4", "healthy", "4 threads"),
        (f"{BUSY} 0 0 0", "-c4", "thread_imbalance", "one thread of 4"),
        (f"{BUSY} 0 0 0", "-c1", "healthy", "working normally"),
        (BUSY, "-c8", "job_idle", "of the 8 CPUs"),
        (BUSY, "-N2", "job_idle", "n2 is idle"),
        (f"{BUSY} 5000 5000 5000", "-c1", "oversubscribed", "only 1 CPU"),
        (f"srun taskset -c 0 {BUSY}", "-N1 -n2", "oversubscribed", "pinned to CPU 0"),
        ("srun sh -c 'exec /home/solver $((SLURM_PROCID ? 0 : 5000))'", "-N2 -n4", "rank_imbalance", "4 ranks"),
        (f"{BUSY} & kill -STOP $!; echo started; wait", "-c1", "stopped", "stopped"),
        ("echo started; sleep 0.2 & sleep 0.2 & exec sleep 3000", "-c1", "zombies", "2 `sleep` processes"),
        ("echo started; sleep 3000", "-p gpu --gres=gpu:1", "unknown", "GPUs was not seen"),
    ],
)
def test_verdict_under_real_load(slurm_lab, start, script, options, cause, words):
    job = start(script, options)
    report = wait_for(lambda: "processes.too-young" not in codes(report := slurm_lab.report(job)) and report)
    assert (report.verdict.cause, report.verdict.job) == (cause, job)
    assert words in report.verdict.headline
