"""No accepted report is lost, whatever is killed."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

import pytest

from reports.work.attempts import KEEPS_DYING, MOST_ATTEMPTS
from tests.lab.servers import redis
from tests.lab.service import PS, Service, members
from tests.support import free_port, need_root, unavailable, wait_for

# Long enough to be caught while it runs.
LONG = PS + "".join(f"alice {pid:10} {100:7} 99 08:00 ?        01:00:00 ./solver {pid}\n" for pid in range(1000, 5000))
# Each cluster's `setup` runs before its commands. `killer` ends the worker's process that started it.
CLUSTERS = """
[hanging]
scheduler = "slurm"
setup = "until [ -e {folder}/let-go ]; do sleep 0.2; done; echo let go >&2; exit 1"
command_timeout = 120
[other]
scheduler = "slurm"
setup = "echo answered >&2; exit 1"
[killer]
scheduler = "slurm"
setup = ". {folder}/killer.sh"
"""
KILLER = """
p=$$
until grep -qzx jobexplain.celery /proc/$p/cmdline; do p=$(cut -d' ' -f4 /proc/$p/stat) || exit; done
[ $(cut -d' ' -f4 /proc/$p/stat) = $(cat {folder}/worker) ] && kill -9 $p
exit 1
"""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    (folder / "clusters.toml").write_text(CLUSTERS.format(folder=folder))
    (folder / "killer.sh").write_text(KILLER.format(folder=folder))
    with Service(folder, clusters="clusters.toml", lookups_per_cluster=1, upload_processes=1) as service:
        service.alice = service.token("alice")
        service.start()
        yield service
        (folder / "let-go").touch()


def worker_and_pool(service):
    """Once the worker answers."""
    assert service.finished(service.submit(text=PS))["status"] == "done"
    processes = members(service.started[-1], "worker")
    (worker,) = (pid for pid, parent in processes.items() if parent not in processes)
    return worker, set(processes) - {worker}


def kill(*pids, number=signal.SIGKILL):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


@contextmanager
def caught_running(service):
    """A report in mid-work. Its worker cannot record it during the `with`, which holds the database's write lock."""
    with service.database() as database:
        for _ in range(20):
            report = service.submit(text=LONG)
            wait_for(lambda report=report: service.column("status", report) != "queued", 90, "a worker")
            database.execute("BEGIN IMMEDIATE")
            if service.column("status", report) == "running":
                yield report
                return
            database.execute("ROLLBACK")
    pytest.fail("every report was done too soon")


def assert_done_on_the_second_attempt(service, report):
    assert len(service.finished(report)["report"]["hosts"][0]["processes"]) == 4002
    assert service.column("attempts", report) == 2


def test_the_worker_killed_in_mid_report_is_started_again(service):
    worker, pool = worker_and_pool(service)
    with caught_running(service) as report:
        kill(worker, *pool)
    assert_done_on_the_second_attempt(service, report)


def test_idle_processes_of_the_worker_are_replaced(service):
    kill(*worker_and_pool(service)[1])
    assert service.finished(service.submit(text=PS))["status"] == "done"


def test_everything_killed_and_the_queue_wiped_loses_no_report(service):
    with caught_running(service) as report:
        service.kill(service.started[-1])
    web = service.start("--only", "web")
    others = [service.submit(text=PS) for _ in range(3)]
    service.kill(web)
    shutil.rmtree(service.data / "queue")
    service.start()
    assert_done_on_the_second_attempt(service, report)
    assert [service.finished(other)["status"] for other in others] == ["done"] * 3


def test_a_report_that_keeps_killing_its_worker_fails_with_a_message(service):
    (service.folder / "worker").write_text(str(worker_and_pool(service)[0]))
    report = service.submit(service.alice, cluster="killer", job="1")
    assert service.finished(report, service.alice)["error"] == KEEPS_DYING
    assert service.column("attempts", report) == MOST_ATTEMPTS


def test_a_cluster_that_hangs_holds_up_neither_pages_uploads_nor_other_clusters(service):
    token = service.alice
    stuck = [service.submit(token, cluster="hanging", job=str(job)) for job in range(1, 7)]
    service.reaches(stuck[0], "running", token=token)
    assert "Asking hanging" in service.get("/", token).text
    assert service.finished(service.submit(text=PS))["status"] == "done"
    assert "answered" in service.finished(service.submit(token, cluster="other", job="1"), token)["error"]
    assert [service.progress(report, token)["status"] for report in stuck] == ["running"] + ["queued"] * 5
    (service.folder / "let-go").touch()
    assert all("let go" in service.finished(report, token)["error"] for report in stuck)


def test_redis_down_at_submission_or_restarted_empty_loses_no_report(tmp_path):
    port = free_port()
    with Service(tmp_path, broker_url=f"redis://127.0.0.1:{port}/0", upload_processes=1) as service:
        supervisor = service.start()
        before_redis = service.submit(text=PS)
        with redis(port):
            assert service.finished(before_redis)["status"] == "done"
            worker = members(supervisor, "worker")
            kill(*worker, number=signal.SIGSTOP)  # so that messages are in Redis when it dies
            reports = [service.submit(text=PS) for _ in range(5)]
        kill(*worker, number=signal.SIGCONT)
        reports.append(service.submit(text=PS))
        with redis(port):
            assert [service.finished(report)["status"] for report in reports] == ["done"] * 6
        assert not list((service.data / "queue").iterdir())


@pytest.fixture
def small_disk(tmp_path):
    need_root()
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk]).returncode:
        unavailable("needs the right to mount a tmpfs")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_gives_a_clear_refusal_and_work_goes_on_once_there_is_room(tmp_path, small_disk):
    with Service(tmp_path, data_dir=small_disk / "data") as service:
        service.start()
        with caught_running(service) as report, pytest.raises(OSError, match="No space"):
            (small_disk / "filler").write_bytes(bytes(8 << 20))
        refused = service.post(text=LONG)
        assert (refused.status, "disk is full" in refused.json["error"]) == (503, True)
        wait_for(lambda: "could not be stored" in service.log.read_text(), what="the worker to meet the full disk")
        (small_disk / "filler").unlink()
        outcome = service.finished(report)
        assert outcome["status"] == "done" or "disk may be full" in outcome["error"]
        assert service.finished(service.submit(text=PS))["status"] == "done"
