import re
from datetime import timedelta

from jobexplain.explain import explain
from jobexplain.remote.clusters import Cluster
from jobexplain.survey.assess import assess
from jobexplain.survey.collecting import collect_all
from tests.schedulers.hyperqueue import outputs, stand_in
from tests.support import wait_for

DAY = timedelta(days=1)


def surveyed(lab, monkeypatch):
    monkeypatch.setenv("JOBEXPLAIN_YOUNG_SECONDS", "0")
    collected = collect_all(lab.cluster, DAY, 50)
    return collected, {job: item for item in assess(collected, DAY, DAY)[1] if item.user for job in item.jobs}


def test_slurm_is_surveyed_in_a_fixed_number_of_queries_and_its_jobs_are_probed(slurm_lab, monkeypatch):
    before = collect_all(slurm_lab.cluster, DAY, 0)
    names = ("partition-time-limit", "failed-127", "idle")
    jobs = never, failed, idle = [slurm_lab.scenario(name) for name in names]
    neighbour = slurm_lab.shell("bob", "sbatch --parsable -w n1 -J secret-plan --wrap 'sleep 2998'")
    try:
        wait_for(lambda: slurm_lab.admin("squeue", "-h", "-j", neighbour, "-o", "%T") == "RUNNING")
        # A query by time finds a job a second or two later than one by ID.
        wait_for(lambda: f"{failed}|FAILED" in slurm_lab.admin("sacct", "-aXP", "-S", "now-600", "-o", "JobID,State"))
        collected, items = surveyed(slurm_lab, monkeypatch)
    finally:
        slurm_lab.admin("scancel", never, idle, neighbour)
    assert [answer.name for answer in collected.answers] == [answer.name for answer in before.answers]
    assert [items[job].kind for job in jobs] == ["never", "failed", "wasteful"]
    assert neighbour in collected.probes
    for job in jobs:
        collection = collected.for_owner(job, "alice")
        assert explain(collection).verdict.cause == items[job].cause
        assert not re.search("bob|secret-plan|sleep 2998", "".join(capture.text for capture in collection.captures))


def test_grid_engine_is_surveyed_and_its_jobs_are_probed(gridengine_lab, monkeypatch):
    stuck = gridengine_lab.scenario("error-missing-cwd")
    idle = gridengine_lab.start()
    collected, items = wait_for(lambda: (found := surveyed(gridengine_lab, monkeypatch)) and idle in found[1] and found)
    assert [items[job].kind for job in (stuck, idle)] == ["stuck", "wasteful"]
    assert [explain(collected.for_owner(job, "carol")).verdict.cause for job in (stuck, idle)] == [
        "launch_failed",
        "job_idle",
    ]


def test_a_hyperqueue_server_is_surveyed_for_its_owner(tmp_path):
    jobs = [outputs.job(number, outputs.variant(cpus=9)) for number in (1, 2)]
    answers = outputs.answers(*jobs, workers=[outputs.worker(1)]) | {"job info 1-2": jobs}
    (tmp_path / "hq").write_text(stand_in.script(answers, tmp_path / "calls", "no such command"))
    (tmp_path / "hq").chmod(0o755)
    cluster = Cluster(name="hq", scheduler="hyperqueue", setup=f"PATH={tmp_path}:$PATH", owner="alice")
    collected = collect_all(cluster, DAY, 0)
    (item,) = assess(collected, DAY, DAY)[1]
    assert (item.kind, item.user, item.jobs, item.is_private) == ("never", "alice", ("1", "2"), True)
    assert explain(collected.for_owner("1", "alice")).verdict.headline == item.title
