"""The set-up that grows past one machine: PostgreSQL, Redis and several workers."""

import re
import subprocess
import sys

import psycopg
import pytest

from tests.lab.servers import postgres, redis
from tests.lab.service import PS, Service, environment_with
from tests.support import ROOT, free_port, wait_for


@pytest.fixture(scope="module")
def servers():
    port = free_port()
    with postgres() as database_url, redis(port):
        yield {"database_url": database_url, "broker_url": f"redis://127.0.0.1:{port}/0"}


def test_the_apps_tests_pass_on_postgres_and_redis(servers):
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "tests/reports",
        "--ignore=tests/reports/page",
    ]
    environment = environment_with(**{**servers, "broker_url": servers["broker_url"].replace("/0", "/1")})
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-5000:]


def test_two_workers_share_the_work_and_one_finishes_what_the_other_left(servers, tmp_path):
    # A look-up answers with the name of its worker's data folder, and hangs while there is a file `hold-NAME`.
    setup = "n=$(basename $PWD); while [ -e ../hold-$n ]; do touch ../held; sleep 0.2; done; echo on $n >&2; exit 1"
    (tmp_path / "clusters.toml").write_text(f'[lab]\nscheduler = "slurm"\nsetup = "{setup}"\ncommand_timeout = 120\n')
    common = {**servers, "clusters": "clusters.toml", "lookups_per_cluster": 2, "submissions_per_minute": 1000}
    with (
        Service(tmp_path, data_dir=tmp_path / "first", **common) as first,
        Service(tmp_path, data_dir=tmp_path / "second", **common) as second,
    ):
        second_worker = second.start("--only", "worker")
        first.start()
        token = first.token("alice")

        def look_up():
            report = first.submit(token, job="1")
            first.reaches(report, "running", "failed", token=token)
            return report

        def worker_of(report):
            return re.search(r"on (first|second)", first.finished(report, token)["error"])[1]

        wait_for(lambda: worker_of(look_up()) == "first", what="the first worker to take a look-up")
        wait_for(lambda: worker_of(look_up()) == "second", what="the second worker to take a look-up")
        uploads = [first.submit(text=PS) for _ in range(20)]
        assert {first.finished(upload)["status"] for upload in uploads} == {"done"}
        with psycopg.connect(servers["database_url"]) as database:
            assert database.execute("SELECT max(attempts) FROM reports_storedreport").fetchone() == (1,)

        (tmp_path / "hold-second").touch()
        while not (tmp_path / "held").exists():
            report = look_up()
            wait_for(lambda r=report: (tmp_path / "held").exists() or first.progress(r, token)["error"])
        second.kill(second_worker)
        (tmp_path / "hold-second").unlink()
        assert worker_of(report) == "first"
