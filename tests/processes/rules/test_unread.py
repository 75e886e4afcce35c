from msgspec import structs

from jobexplain.explain import explain
from jobexplain.model.capture import Collection
from jobexplain.text.captures import make_capture
from tests.processes.made import job, lead, of_processes, probe, raised, ranks

BUSY = probe(ranks(100, 100, 100, 100))
TWO_NODES = job("n[1-2]", 2, "cpu=8")


def looked_up(*probes):
    captures = (make_capture("scontrol show job 7", TWO_NODES, live=True), *probes)
    return explain(Collection(captures=captures, job="7", scheduler="slurm"))


def test_a_job_with_a_node_that_refused_is_never_healthy_and_its_owner_is_offered_the_probe():
    first = make_capture("probe.sh slurm 7", BUSY, live=True, host="n1")
    refused = make_capture("probe.sh slurm 7", "", live=True, host="n2", error="Access denied")
    report = looked_up(first, refused)
    (found,) = of_processes(report)
    assert report.verdict.headline == found.title
    assert (found.cause, found.hosts) == ("unknown", ("n2",))
    assert "Access denied" in found.detail
    assert [step.command for step in report.next] == [
        "srun --jobid=7 --overlap --nodes=2 --ntasks-per-node=1 sh probe.sh",
        "jobexplain collect --job 7",
    ]
    assert looked_up(first, structs.replace(first, host="n2")).verdict.cause == "healthy"


def test_the_owners_output_makes_up_for_a_node_that_refused():
    refused = [
        make_capture("probe.sh slurm 7", "", live=True, host=host, error="Access denied") for host in ("n1", "n2")
    ]
    added = make_capture("paste", BUSY + BUSY.replace(" n1 ", " n2 "))
    assert looked_up(*refused, added).verdict.cause == "healthy"


def test_output_that_misses_a_node_or_is_cut_short_proves_no_health():
    assert "on n2 could not be read" in lead(TWO_NODES, BUSY).title
    assert raised(BUSY[: BUSY.index("probe/1 n1 process pid=110")]) == {"unread-nodes": "note"}


def test_a_search_by_owner_that_hidepid_blinded_counts_against_the_jobs_on_that_node():
    text = "probe/1 n1 node scope=hyperqueue cpus=64 blind=hidepid\nprobe/1 n1 end processes=0\n"
    assert "hidepid" in lead(job(), text).detail
