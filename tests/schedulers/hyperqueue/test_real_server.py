"""The fit test and the error texts against a real HyperQueue server. Its package cannot list jobs or workers, so the
product is given invented JSON of the same state."""

import importlib.util
import itertools
import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from jobexplain.schedulers.fit import BEST_FIRST
from tests.schedulers.hyperqueue.outputs import HOUR, job, task, transcript, variant, worker
from tests.support import need_program, need_root, report_of, unavailable

WORKERS = (4, 2)
HELD_CPUS = 3  # only the first worker has that many
FAILING = [["sh", "-c", "exit 3"], ["sh", "-c", "kill -9 $$"], ["no-such-program"]]


def wish(cpus=1, nodes=0, hours=0, **others):
    return {"cpus": cpus, "nodes": nodes, "hours": hours, "others": others}


def requests():
    singles = [
        wish(cpus, hours=hours, **others)
        for cpus, hours, others in itertools.product((0.5, 1, 2, 2.5, 3, 4, 4.5, 5, "all"), (0, 900), ({}, {"fpga": 1}))
    ]
    chance = random.Random(4)
    pairs = [chance.sample(singles, 2) for _ in range(22)]
    return [*([single] for single in singles), *pairs, [wish(nodes=2)], [wish(nodes=3)]]


REQUESTS = requests()


def our_outcome(wishes):
    variants = [variant(w["cpus"], w["hours"] * HOUR, w["nodes"], **w["others"]) for w in wishes]
    holder = job(1, variant(HELD_CPUS), tasks=[task("running", 1)])
    workers = [worker(number, cores) for number, cores in enumerate(WORKERS, 1)]
    report = report_of(transcript(job(2, *variants), holder, workers=workers), job="2")
    return min((table.outcome for table in report.fit), key=BEST_FIRST.index)


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    need_root()
    unshare, ip = need_program("unshare", "util-linux"), need_program("ip", "iproute2")
    if not importlib.util.find_spec("hyperqueue"):
        unavailable("needs the Python package hyperqueue, which is built for Linux on x86-64")
    ours = [our_outcome(wishes) for wishes in REQUESTS]
    plan = {
        "workers": WORKERS,
        "holders": [wish(HELD_CPUS)],
        "requests": REQUESTS,
        "expected_at_once": ours.count("fits"),
        "expected_in_the_end": len(ours) - ours.count("never"),
        "failing": FAILING,
    }
    driver = [sys.executable, str(Path(__file__).with_name("real_server.py")), str(tmp_path_factory.mktemp("hq"))]
    setup = f'{ip} link set lo up && hostname localhost && exec "$@"'
    isolated = [unshare, "--net", "--uts", "--pid", "--fork", "--kill-child", "sh", "-c", setup, "sh", *driver]
    done = subprocess.run(isolated, input=json.dumps(plan), capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    return ours, json.loads(done.stdout.splitlines()[-1])


def test_tasks_run_at_once_later_or_never_as_we_say(trial):
    ours, real = trial
    theirs = [
        "fits" if index in real["at_once"] else "not_now" if index in real["in_the_end"] else "never"
        for index in range(len(REQUESTS))
    ]
    assert [(wishes, a, b) for wishes, a, b in zip(REQUESTS, ours, theirs, strict=True) if a != b] == []
    assert set(theirs) == {"fits", "not_now", "never"}


def test_the_real_servers_errors_are_understood(trial):
    reports = [report_of(transcript(job(7, tasks=[task("failed", 1, error=error)]))) for error in trial[1]["errors"]]
    assert [report.verdict.headline for report in reports] == [
        "Job 7 failed with exit code 3.",
        "Job 7 failed on signal 9 (SIGKILL).",
        "Job 7 failed because the program could not be started (No such file or directory).",
    ]
