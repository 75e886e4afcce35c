"""The live path, against a stand-in `hq`. Where layers are joined, Slurm and the node's processes are real."""

import getpass
import shlex
import subprocess
from datetime import timedelta

import pytest

from jobexplain.collect import collect, list_jobs, visit
from jobexplain.explain import explain, findings_of, read
from jobexplain.model.errors import BadInput, NoSuchJob, Unreachable
from jobexplain.model.jobs import Job
from jobexplain.processes.owner_command import owner_command
from jobexplain.remote.clusters import Cluster
from jobexplain.schedulers.hyperqueue.collect import COLLECTOR, without_environments
from jobexplain.schedulers.scheduler import Probe
from jobexplain.text.collected_file import write_collected
from tests.schedulers.hyperqueue import stand_in
from tests.schedulers.hyperqueue.outputs import (
    allocation,
    answers,
    description,
    explanation,
    job,
    pretty,
    queue,
    task,
    variant,
    worker,
)
from tests.support import report_of

ME = getpass.getuser()
HOLDER = job(5, variant(cpus=8), tasks=[task("running", 1)], env={"SITE": "north pole"})
BUSY = answers(job(7, variant(cpus=4)), HOLDER, workers=[worker(1)])


@pytest.fixture
def serve(tmp_path):
    def cluster(answers, refusal="no such command", **entry):
        program = tmp_path / "hq"
        program.write_text(stand_in.script(answers, tmp_path / "calls", refusal))
        program.chmod(0o755)
        return Cluster(name="hq", scheduler="hyperqueue", setup=f"PATH={tmp_path}:$PATH", **entry)

    return cluster


def calls(tmp_path):
    return (tmp_path / "calls").read_text().splitlines() if (tmp_path / "calls").exists() else []


def test_a_look_up_finds_who_holds_the_worker_and_stores_no_environment(serve):
    collection = collect(serve(BUSY), "7", user=ME)
    report = explain(collection)
    assert report.verdict.headline == "Job 7 waits for 4 CPUs because tasks of job 5 fill worker 1 on n1."
    assert (report.verdict.confidence, [(each.id, each.owner) for each in report.jobs]) == ("certain", [("7", ME)])
    assert not any("SITE" in capture.text or capture.error for capture in collection.captures)
    assert report_of(write_collected(collection)).verdict == report.verdict


def test_an_environment_is_taken_out_even_where_the_output_was_cut():
    text = pretty({"env": {"A": 'x"}\\', "B": "north pole"}, "next": 1})
    assert without_environments(text) == '{\n  "env": {},\n  "next": 1\n}\n'
    assert without_environments(text[: text.index("pole")]) == '{\n  "env": {'


def test_the_entrys_server_is_asked_and_only_read(serve, tmp_path):
    collection = collect(serve(BUSY, server_dir="/srv/a b;c", owner="ada"), "7", user="ada")
    assert collection.owner == "ada"
    prefix = "--server-dir /srv/a b;c --output-mode json "
    assert {call.removeprefix(prefix).split()[1] for call in calls(tmp_path)} == {"list", "info"}


@pytest.mark.parametrize("entry", [{}, {"owner": "ada"}])
def test_another_user_is_refused_like_a_missing_job_before_the_server_is_asked(serve, tmp_path, entry):
    with pytest.raises(NoSuchJob) as refused:
        collect(serve(BUSY, **entry), "99", user="mallory")
    assert list_jobs(serve(BUSY, **entry), "mallory") == []
    assert calls(tmp_path) == []
    with pytest.raises(NoSuchJob) as missing:
        collect(serve(BUSY, **entry), "99")
    assert str(missing.value) == str(refused.value)


def test_a_selector_is_not_a_job_id(serve):
    with pytest.raises(BadInput):
        collect(serve(BUSY), "all")


def test_a_server_that_is_down_is_named_as_such(serve):
    with pytest.raises(Unreachable, match="No running instance of HQ found"):
        collect(serve({}, refusal='No running instance of HQ found at "/x".'), "7")


@pytest.mark.parametrize(("version", "confidence"), [("v0.26.2", "certain"), ("v0.19.0", "likely")])
def test_tasks_of_a_graph_are_explained_where_the_version_can(serve, tmp_path, version, confidence):
    graph = job(7, graph=[description()] * 2, tasks=[task("running", 1), task()])
    served = answers(graph, workers=[worker(1)], version=version) | {"task explain 7 1": explanation(7, 1, 1)}
    verdict = explain(collect(serve(served), "7", nodes=False)).verdict
    assert (verdict.cause, verdict.confidence) == ("dependency", confidence)


def test_a_failed_tasks_own_output_gives_the_cause(serve, tmp_path):
    stderr = tmp_path / "0.stderr"
    stderr.write_text("run.sh: line 3: gmx: command not found\n")
    failed = task("failed", 1, error="Error: Program terminated with exit code 127.", stderr=str(stderr))
    report = explain(collect(serve(answers(job(7, tasks=[failed]))), "7"))
    assert "gmx" in report.verdict.headline


def test_the_job_list_holds_the_owners_jobs(serve):
    assert [(each.id, each.phase) for each in list_jobs(serve(BUSY), ME)] == [("7", "waiting"), ("5", "running")]


def test_a_survey_describes_all_jobs_in_one_query(serve, tmp_path):
    jobs = [job(number, variant(cpus=9)) for number in range(1, 31)] + [job(31, tasks=[task("running", 1)])]
    served = answers(*jobs, workers=[worker(1)]) | {"job info 1-31": jobs}
    with visit(serve(served)) as session:
        COLLECTOR.survey(session, timedelta(days=1))
    snapshot = read(session.captures)[0]
    assert [finding.cause for finding in findings_of(snapshot)].count("request_unsatisfiable") == 30
    assert len(calls(tmp_path)) == 5
    assert COLLECTOR.probes(snapshot, snapshot.all(Job)[-1]) == [Probe("n1", ("hyperqueue", ME))]


def test_the_owners_command_sends_the_probe_to_each_workers_node(serve, tmp_path):
    setup = serve({"worker list": [worker(2), worker(1), worker(3, hostname="n1")]}).setup
    (tmp_path / "probe.sh").write_text("the script\n")
    command = f'{setup}; ssh() {{ echo "$*: $(cat)"; }}; {owner_command("hyperqueue", "7")}'
    sent = subprocess.check_output(["sh", "-c", command], cwd=tmp_path, text=True)
    assert sent.splitlines() == [f"{node} sh -s hyperqueue {ME}: the script" for node in ("n1", "n2")]


def in_lab(lab, answers):
    folder = lab.shell("svc", "mktemp -d")
    lab.shell("svc", f"printf %s {shlex.quote(stand_in.script(answers))} >{folder}/hq; chmod +x {folder}/hq")
    entry = {"host": "login", "ssh_config": str(lab.ssh_config), "setup": f"PATH={folder}:$PATH", "owner": "alice"}
    return Cluster(name="hq", scheduler="hyperqueue", **entry)


def test_a_job_takes_its_cause_from_the_slurm_allocation_that_it_waits_for(slurm_lab):
    held = slurm_lab.scenario("held-user")
    served = answers(job(7), queues=[queue(known=4)], allocations=[allocation(held)])
    report = explain(collect(in_lab(slurm_lab, served), "7", user="alice"))
    assert (report.verdict.scheduler, report.verdict.job, report.verdict.cause) == ("hyperqueue", "7", "held")
    assert f"Slurm job {held}" in report.verdict.headline
    assert report.findings[0].fixes[0].command == f"scontrol release {held}"
    assert [(link.scheduler, link.job, link.state) for link in report.chain] == [("slurm", held, "PENDING")]


def test_a_running_job_shows_the_processes_of_its_workers_allocation(slurm_lab):
    batch = slurm_lab.scenario("idle")
    try:
        node = slurm_lab.admin("squeue", "-h", "-j", batch, "-o", "%N")
        served = answers(job(7, tasks=[task("running", 1)]), workers=[worker(1, allocation=batch, hostname=node)])
        report = explain(collect(in_lab(slurm_lab, served), "7"))
    finally:
        slurm_lab.admin("scancel", batch)
    assert [(link.relation, link.job) for link in report.chain] == [("runs inside", batch)]
    assert [host.name for host in report.hosts] == [node]
    assert any("sleep" in process.command for process in report.hosts[0].processes)
