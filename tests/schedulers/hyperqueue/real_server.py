"""Tries requests on the real server of the `hyperqueue` package. It listens on all addresses: use a network namespace.

Standard input holds the plan. The output names the requests that ran while the holders' tasks ran, those that had run
once these had ended, and the errors of the failing commands.
"""

import json
import os
import sys
import time
from datetime import timedelta
from pathlib import Path

from hyperqueue import Job, LocalCluster
from hyperqueue.cluster import WorkerConfig
from hyperqueue.ffi.protocol import ResourceRequest

PATIENCE_SECONDS = 60
QUIET_SECONDS = 2


def submit(client, command, variants):
    job = Job()
    requests = [
        ResourceRequest(
            n_nodes=v["nodes"], cpus=v["cpus"], resources=dict(v["others"]), min_time=timedelta(hours=v["hours"])
        )
        for v in variants
    ]
    job.program(command, resources=requests, stdout=None, stderr=None)
    return client.submit(job)


def settled(folder, at_least):
    """The marks in a folder once enough are there and no more come."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    marks, changed = set(), time.monotonic()
    while time.monotonic() < deadline and (len(marks) < at_least or time.monotonic() - changed < QUIET_SECONDS):
        time.sleep(0.05)
        if (now := {int(path.name) for path in folder.iterdir()}) != marks:
            marks, changed = now, time.monotonic()
    return sorted(marks)


def main(folder, plan):
    held, ran, release = folder / "held", folder / "ran", folder / "release"
    held.mkdir()
    ran.mkdir()
    cluster = LocalCluster(server_dir=str(folder / "server"))
    client = cluster.client()
    for cores in plan["workers"]:
        cluster.start_worker(WorkerConfig(cores=cores))
    for index, holder in enumerate(plan["holders"]):
        submit(client, ["sh", "-c", f"touch {held}/{index}; until [ -e {release} ]; do sleep 0.1; done"], [holder])
    settled(held, len(plan["holders"]))
    for index, variants in enumerate(plan["requests"]):
        submit(client, ["touch", f"{ran}/{index}"], variants)
    at_once = settled(ran, plan["expected_at_once"])
    release.touch()
    in_the_end = settled(ran, plan["expected_in_the_end"])
    plain = [{"nodes": 0, "cpus": 1, "others": {}, "hours": 0}]
    failing = [submit(client, command, plain) for command in plan["failing"]]
    client.wait_for_jobs(failing, raise_on_error=False)
    errors = [client.get_failed_tasks(job)[0].error for job in failing]
    print(json.dumps({"at_once": at_once, "in_the_end": in_the_end, "errors": errors}), flush=True)
    os._exit(0)  # the server's threads would wait for the tasks that never run


if __name__ == "__main__":
    main(Path(sys.argv[1]), json.load(sys.stdin))
