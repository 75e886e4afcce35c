from datetime import datetime

import pytest

from jobexplain.schedulers.slurm.accounts import Association, PriorityFactors, Qos, QosUse
from jobexplain.schedulers.slurm.cluster import License, Partition, Reservation, setting
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.nodes import Node
from tests.schedulers.slurm.records import job
from tests.support import SAMPLES, report_of, snapshot_of

MIB = 1024**2


@pytest.fixture(params=["22.05", "24.11"])
def recorded(request):
    return lambda name: (SAMPLES / f"slurm-{request.param}" / "_cluster" / f"{name}.txt").read_text()


def only_job(text):
    (found,) = snapshot_of(text).all(SlurmJob)
    return found


def on_one_line(text):
    return "\n".join(" ".join(record.split()) for record in text.replace("\n   \n", "\n").split("\n\n"))


def test_scontrol_and_both_forms_of_squeue_agree(recorded):
    def states(name):
        return {
            j.id: (j.state, j.reason, j.hosts) for j in snapshot_of(recorded(name)).all(SlurmJob) if j.phase != "ended"
        }

    assert len(states("squeue")) == 36
    assert states("scontrol-show-job") == states("squeue") == states("squeue-default")


@pytest.mark.parametrize("reshape", [str, on_one_line])
def test_a_jobs_request_is_read_whole_or_on_one_line(recorded, reshape):
    snapshot = snapshot_of(reshape(recorded("scontrol-show-job")))

    found, odd = snapshot.get(SlurmJob, "35"), snapshot.get(SlurmJob, "30")
    assert (found.cpus, found.memory_per_cpu, found.memory, found.time_limit) == (4, 100 * MIB, 400 * MIB, 3600)
    assert (odd.name, odd.state, odd.reason) == ("my run|v2 JobState=FAILED", "PENDING", "JobHeldUser")
    assert snapshot.get(SlurmJob, "21+1").raw_id == "22"


@pytest.mark.parametrize("name", ["scontrol-show-node", "sinfo"])
def test_nodes_are_read(recorded, name):
    snapshot = snapshot_of(recorded(name))

    drained = snapshot.get(Node, "n4")
    assert ("DRAIN" in drained.flags, drained.cpus, drained.memory, drained.reason_by) == (True, 4, 4000 * MIB, "root")
    assert drained.reason.startswith("bad DIMM, ticket=471")
    assert "POWERING_UP" in snapshot.get(Node, "c1").flags


def test_the_clusters_rules_and_figures_are_read(recorded):
    names = [f"scontrol-show-{what}" for what in ("partition", "reservation", "licenses", "config", "assoc_mgr")]
    snapshot = snapshot_of(*map(recorded, [*names, "sacctmgr-show-qos", "sacctmgr-show-assoc", "sprio"]))

    assert (snapshot.get(Partition, "short").max_time, snapshot.get(Partition, "short").nodes) == (600, ("n1", "n2"))
    assert snapshot.get(Reservation, "upgrade").nodes == ("n5",)
    assert snapshot.get(License, "matlab").free == 0
    assert setting(snapshot, "ResumeTimeout") == "7200 sec"
    assert [(x.resource, x.cap, x.used) for x in snapshot.get(Association, ("capped", "", "")).limits] == [
        ("cpu", 2, 2)
    ]
    assert snapshot.get(Association, ("physics", "alice", "")).qos == ("normal", "onejob")
    assert [(x.name, x.cap) for x in snapshot.get(Qos, "onejob").declared] == [("MaxJobsPerUser", 1)]
    assert [x.used for use in snapshot.all(QosUse) for x in use.limits] == [1]
    assert snapshot.get(PriorityFactors, ("36", "small")).points["NICE"] == -500


def test_limits_are_read_from_one_line():
    text = "QOS=gpu(3) UsageRaw=0.0 MaxWallPJ=90 Account Limits= lab={MaxJobsPA=N(1)} User Limits= 501={MaxJobsPU=2(1)}"

    snapshot = snapshot_of(text)

    assert snapshot.get(Qos, "gpu").limits[0].cap == 90
    assert snapshot.get(QosUse, ("gpu", "user", "501")).limits[0].used == 1


@pytest.mark.parametrize(
    "text",
    [
        "8 main my job ada PD 0:00 2 (Priority)",
        "8 main solve ada PENDING 0:00 1-00:00:00 2 (Priority)",
        "8 ada optics solve PD 1:00:00 2 4 N/A 4G (Priority)",
        "JOBID NAME ST TIME_LEFT TRES_PER_N MIN_MEM NODELIST (REASON)\n8 a PD 9:00 gres/gpu:l 4G (Priority)",
        "JOBID,NAME,STATE,REASON\n8,a,b,PENDING,Priority",
        "$ squeue -h -o '%.9i %r %T'\n8 Priority PENDING",
        "$ squeue -hO JobID,StateCompact,Reason\n8 PD Priority",
        "$ scontrol show job 8 | grep Reason\n   JobState=PENDING Reason=Priority Dependency=(null)",
    ],
)
def test_a_waiting_job_is_read_from_any_form(text):
    found = only_job(text)

    assert (found.id, found.state, found.reason) == ("8", "PENDING", "Priority")


def test_the_date_above_a_long_listing_is_the_clusters_clock():
    text = "Sun Mar 01 08:00:00 2026\n8 main a ada CONFIGUR 0:10 1:00:00 1 n1"

    assert (snapshot_of(text).now, only_job(text).state) == (datetime(2026, 3, 1, 8), "CONFIGURING")


@pytest.mark.parametrize(
    "odd", ["a|b", "x JobState=FAILED Reason=None", "x\nJobState=FAILED", "x\n\nPriority=7 JobState=FAILED\ny"]
)
@pytest.mark.parametrize("field", ["JobName", "Comment"])
def test_free_text_never_changes_the_verdict(field, odd):
    report = report_of(job(1, "JobHeldUser", **{field: odd}, StdErr="/dev/null"))

    assert [(entry.id, entry.state) for entry in report.jobs] == [("1", "PENDING")]
    assert report.verdict.cause == "held"


def test_shares_come_from_the_detailed_form():
    found = only_job(
        "JobId=8 JobName=a\n   JobState=RUNNING\n     Nodes=n[1-2] CPU_IDs=0-3,8 Mem=512 GRES=gpu:a100:2(IDX:0,2)"
    )

    assert [(s.host, s.cpus, s.memory, s.gpus) for s in found.shares] == [(n, 5, 512 * MIB, 2) for n in ("n1", "n2")]


def test_a_name_that_a_column_cut_short_does_not_replace_the_whole_one():
    found = only_job(job(1, Partition="standard-long") + "1 standard- solve ada PD 0:00 1 (Resources)")

    assert found.queue == "standard-long"


def test_the_controller_knows_better_than_accounting():
    assert only_job("8 main a ada CF 0:10 1 n1\n\nJobID|State|ExitCode\n8|RUNNING|0:0").state == "CONFIGURING"


@pytest.mark.parametrize(
    ("printed", "given", "meant"),
    [
        ("7_3", "7", True),
        ("7_[4-10:2,15%2]", "7_6", True),
        ("7_[4-10:2,15%2]", "7_5", False),
        ("7_[4-9%2]", "7_[4-9]", True),
        ("7_[1-100,20", "7_50", True),
        ("7+1", "7", True),
        ("7+1", "7+0", False),
        ("71", "7", False),
    ],
)
def test_a_job_answers_to_each_spelling_of_its_id(printed, given, meant):
    assert only_job(f"{printed} main a ada PD 0:00 1 (None)").answers_to(given) is meant
