"""Surveys of small made-up Slurm clusters."""

from datetime import timedelta

from benchmarks.cluster import captures_of
from jobexplain.explain import read
from jobexplain.remote.clusters import Cluster
from jobexplain.survey.assess import assess
from jobexplain.survey.collecting import Collected

DAY = timedelta(days=1)
NODES = dict.fromkeys(("n1", "n2", "n3", "n4"), "batch")
CLUSTER = Cluster(name="lab", scheduler="slurm")
FAILED = {"state": "FAILED", "exit_code": 1, "node": "n1"}


def on_drained(node):
    return {"reason": f"ReqNodeNotAvail, UnavailableNodes:{node}", "node": node}


def collected_from(captures, cluster=CLUSTER):
    return Collected(cluster, captures, {}, read(captures)[0])


def collected(*jobs, **drained):
    return collected_from(captures_of(jobs, NODES, drained))


def assessed(*jobs, **drained):
    return assess(collected(*jobs, **drained), DAY, DAY)


def items(*jobs, **drained):
    """Those that staff see."""
    return [item for item in assessed(*jobs, **drained)[1] if not item.folded]
