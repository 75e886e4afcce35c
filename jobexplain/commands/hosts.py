"""`jobexplain hosts`."""

from argparse import Namespace

from jobexplain.collect import collect
from jobexplain.document.question import ask
from jobexplain.explain import read
from jobexplain.model.errors import ExplainError
from jobexplain.model.hosts import is_host_name
from jobexplain.remote.clusters import choose_cluster


def run(options: Namespace) -> None:
    collection = collect(choose_cluster(options.cluster), options.job, nodes=False)
    snapshot, _ = read(collection.captures)
    jobs = ask(snapshot, collection.job, collection.scheduler).jobs
    # An array's ended tasks have left their hosts, so they count only when no task runs.
    placed = [job for job in jobs if job.phase not in ("waiting", "ended")] or [j for j in jobs if j.phase == "ended"]
    names = (host for job in placed for host in (job.master_host, *(job.hosts or ())) if host and is_host_name(host))
    hosts = list(dict.fromkeys(names))
    if not hosts:
        raise ExplainError(f"Job {options.job} has no hosts: it has not started.")
    print(*(hosts[:1] if options.master else hosts), sep="\n")
