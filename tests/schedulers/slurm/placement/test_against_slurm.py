"""Random requests on a partly filled lab: our now, later or never, against what Slurm does with them."""

import random
import shlex
from collections import Counter

from msgspec import structs

from jobexplain.collect import visit
from jobexplain.explain import read
from jobexplain.schedulers.slurm import queries
from jobexplain.schedulers.slurm.jobs import SlurmJob
from jobexplain.schedulers.slurm.waiting.blockers import fit_tables
from tests.support import wait_for

NODES = "g[1-3]"
FILLING = ("-w g1 -c3 --mem=5000 --gres=gpu:1", "-w g3 -c5 --mem=9000")
CHOICES = (
    ("-N1", "-N1", "-N2", "-N2", "-N3", "-N1-2", "-N4"),
    ("-n3", "-n4", "-n8", "-n14", "-n26", "-n40", "--ntasks-per-node=2", "--ntasks-per-node=6"),
    ("-c2", "-c2", "-c3", "-c9"),
    ("--mem=2000", "--mem=6000", "--mem=24000", "--mem=0", "--mem-per-cpu=900", "--mem-per-cpu=2500"),
    ("--gres=gpu:1", "--gres=gpu:2", "--gres=gpu:a100:1", "--gres=gpu:v100:1", "-G3", "-G5"),
    ("-C ib", "-C bigmem", "-C 'ib|avx2'", "-C 'ib&bigmem'", "-C '[ib|avx2]'", "-C '(ib&avx512)|bigmem'"),
    ("--exclusive", "--exclusive", "-w g1", "-w g3", "-x g2"),
)
# Slurm 22.05 runs this. 24.11 refuses it at submission, so there no such job ever waits.
REFUSED_BY_LATER_RELEASES = {"-N2 --ntasks-per-node=6 -G3 -w g3"}
SUBMIT = """for request in {requests}; do
    eval sbatch --parsable -H -p trial -t5 --wrap true "$request" || echo refused
done"""
# salloc -I gives a real allocation at once or not at all, if no waiting job anywhere has a higher priority.
TRY = """for request in {requests}; do
    if eval salloc -I --no-shell --priority=TOP -J trying -p trial -t5 "$request" >/dev/null; then
        echo yes; scancel -n trying; while squeue -h -n trying | grep -q .; do sleep .02; done
    else echo no; fi
done"""


def for_each(lab, script, requests):
    return lab.admin("bash", "-c", script.format(requests=shlex.join(requests))).split()


def empty(lab):
    """Waiting jobs go first, so that none takes the place of a running one."""
    for partition in lab.admin("sinfo", "-h", "-n", NODES, "-N", "-o", "%R").split():
        lab.admin("scancel", "-t", "PENDING", "-p", partition)
    for job in lab.admin("squeue", "-h", "-w", NODES, "-o", "%i").split():
        lab.admin("scancel", job)
    wait_for(lambda: not lab.admin("squeue", "-h", "-w", NODES), what="the nodes to be empty")


def held_twins(lab, count):
    """Slurm refuses what no node can give, so the requests are submitted while the partition has far larger nodes."""
    chance = random.Random(3)
    picks = ([chance.choice(group) for group in CHOICES if chance.random() < 0.4] for _ in range(count * 3 // 2))
    drawn = dict.fromkeys(map(" ".join, picks))
    lab.verb("admin", "scontrol", "create", "PartitionName=trial", check=False)
    lab.admin("scontrol", "update", "PartitionName=trial", f"Nodes={NODES},x[1-4]")
    jobs = dict(zip(drawn, for_each(lab, SUBMIT, drawn), strict=True))
    lab.admin("scontrol", "update", "PartitionName=trial", f"Nodes={NODES}")
    return dict([(request, job) for request, job in jobs.items() if job != "refused"][:count])


def our_answers(lab, jobs):
    with visit(lab.cluster) as session:
        session.ask(*queries.CLUSTER, queries.Query("scontrol -d show job"))
    snapshot = read(session.captures)[0]
    return {
        request: next(fit_tables(snapshot, without_doubt(snapshot.get(SlurmJob, job), request))).outcome
        for request, job in jobs.items()
    }


def without_doubt(job, request):
    """Slurm 24.11 prints `-N1 -n14` and `-n14` alike, and a held job has no reason that would tell them apart."""
    most = job.max_nodes or (job.max_nodes_in_doubt if "-N" in request else None)
    return structs.replace(job, max_nodes=most, max_nodes_in_doubt=None)


def test_the_fit_test_agrees_with_slurm_on_200_random_requests(slurm_lab):
    empty(slurm_lab)
    try:
        for options in FILLING:
            slurm_lab.admin(*f"salloc -I --no-shell --priority=TOP -p gpu -t30 {options}".split())
        jobs = held_twins(slurm_lab, 200)
        ours = our_answers(slurm_lab, jobs)
        slurm_lab.admin("scancel", "-p", "trial")
        at_once = dict(zip(jobs, for_each(slurm_lab, TRY, jobs), strict=True))
        empty(slurm_lab)
        rest = [request for request in jobs if at_once[request] == "no"]
        emptied = dict(zip(rest, for_each(slurm_lab, TRY, rest), strict=True))
    finally:
        empty(slurm_lab)
        slurm_lab.verb("admin", "scontrol", "delete", "PartitionName=trial", check=False)
    slurms = {request: {None: "fits", "yes": "not_now", "no": "never"}[emptied.get(request)] for request in jobs}

    assert len(slurms) == 200
    excused = set() if "22.05" in slurm_lab.admin("sinfo", "--version") else REFUSED_BY_LATER_RELEASES
    wrong = [f"{r}: {ours[r]}, not {real}" for r, real in slurms.items() if ours[r] != real and r not in excused]
    assert not wrong, "\n".join(wrong)
    assert min(Counter(slurms.values())[outcome] for outcome in ("fits", "not_now", "never")) >= 25
