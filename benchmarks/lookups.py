"""Look-ups through the real service, on the real Slurm lab."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.measuring import Figures, Measured, expect, medians, timed
from benchmarks.serving import finished, serving
from jobexplain.collect import collector_of, visit
from jobexplain.remote.connection import Connection, Result
from tests.lab.service import Service
from tests.lab.slurm import SlurmLab
from tests.support import need_program, need_root, wait_for

BURST = 100
# The calls that only a cluster-wide query makes, as sdiag names them.
CLUSTER_WIDE = ("JOB_INFO", "NODE_INFO", "RESERVATION_INFO", "LICENSE_INFO", "ASSOC_MGR_INFO", "PRIORITY_FACTORS")
OWN_JOB = "JOB_INFO_SINGLE"


@dataclass
class _Recorder:
    connection: Connection
    commands: list[str] = field(default_factory=list)

    def run(self, commands: Sequence[str]) -> list[Result]:
        self.commands += commands
        return self.connection.run(commands)

    def run_on_nodes(self, commands: Sequence[tuple[str, str]], script: str = "") -> list[Result]:
        return self.connection.run_on_nodes(commands, script)


def measure_one(folder: Path) -> Measured:
    """Sharing is off, so that the service runs every command that the baseline runs."""
    with _lab(folder) as lab, _serving(lab, folder, shared_seconds=0) as (service, token):
        job = lab.scenario("resources")
        commands = _commands_of_a_look_up(lab, job)

        def by_service() -> Figures:
            return {"seconds": timed(lambda: _look_up(service, token, job, "resources_busy"))[1]}

        def by_hand() -> Figures:
            output, seconds = timed(lambda: lab.shell("svc", " && ".join(commands)))
            expect("the job in the output by hand", f"JobId={job} " in output, True)
            return {"seconds": seconds}

        product, baseline = (figures["seconds"] for figures in medians(15, by_service, by_hand, warm_ups=8))
    return Measured(
        f"{product:.2f} s",
        f"its {len(commands)} commands over one OpenSSH connection: {baseline:.2f} s",
        f"{product / baseline:.2f} times the time",
        met=product <= baseline,
    )


def measure_burst(folder: Path) -> Measured:
    with _lab(folder) as lab:
        job = lab.scenario("resources")
        with _serving(lab, folder / "unshared", shared_seconds=0) as (service, token):
            _, unshared = _burst(lab, service, token, job)
        with _serving(lab, folder / "shared", shared_seconds=600) as (service, token):
            reports, shared = _burst(lab, service, token, job)
            before = _calls(lab)
            pages = [service.get(f"/r/{report}/", token).text for report in reports]
            viewing = (_calls(lab) - before).total()
            _check_that_a_change_is_seen(lab, service, token, job)
    expect("pages that show the age of shared data", sum("Cluster-wide data" in page for page in pages), BURST)
    wide, wide_unshared = (sum(calls[kind] for kind in CLUSTER_WIDE) for calls in (shared, unshared))
    rounds = wide * BURST / wide_unshared
    return Measured(
        f"{wide} cluster-wide calls, {shared[OWN_JOB]} for the job, {shared.total():,} in all",
        f"sharing off: {wide_unshared} cluster-wide, {unshared[OWN_JOB]} for the job, {unshared.total():,} in all",
        f"the cluster-wide calls of {rounds:g} look-up; {viewing} calls for {BURST} page views",
        met=rounds == 1 and shared[OWN_JOB] == unshared[OWN_JOB] >= BURST and not viewing,
    )


@contextmanager
def _lab(folder: Path) -> Iterator[SlurmLab]:
    need_root()
    need_program("slurmctld", "slurm-wlm (run tests/lab/slurm-lab install)")
    yield from SlurmLab(str(folder / "lab")).running()


@contextmanager
def _serving(lab: SlurmLab, folder: Path, shared_seconds: int) -> Iterator[tuple[Service, str]]:
    folder.mkdir(exist_ok=True)
    with serving(
        folder, clusters=lab.clusters_file(folder / "clusters.toml"), shared_seconds=shared_seconds
    ) as service:
        yield service, service.token("alice")


def _commands_of_a_look_up(lab: SlurmLab, job: str) -> list[str]:
    with visit(lab.cluster) as session:
        session.connection = recorder = _Recorder(session.connection)
        collector_of("slurm").look_up(session, job)
    return recorder.commands


def _look_up(service: Service, token: str, job: str, cause: str) -> None:
    _check(finished(service, service.submit(token, cluster="lab", job=job), token), cause)


def _check(report: dict[str, Any], cause: str) -> None:
    expect("the verdict's cause", report["verdict"]["cause"], cause)


def _burst(lab: SlurmLab, service: Service, token: str, job: str) -> tuple[list[str], Counter[str]]:
    before = _calls(lab)
    with ThreadPoolExecutor(BURST) as pool:
        reports = list(pool.map(lambda _: service.submit(token, cluster="lab", job=job), range(BURST)))
    for report in reports:
        _check(finished(service, report, token), "resources_busy")
    return reports, _calls(lab) - before


def _check_that_a_change_is_seen(lab: SlurmLab, service: Service, token: str, job: str) -> None:
    """The shared answers are still within their time, but older than the hold."""
    lab.admin("scontrol", "uhold", job)
    try:
        wait_for(lambda: "JobHeldUser" in lab.admin("squeue", "-j", job), what="the hold")
        before = _calls(lab)
        _look_up(service, token, job, "held")
        expect("fresh readings of the queue after the job changed", (_calls(lab) - before)["JOB_INFO"], 1)
    finally:
        lab.admin("scontrol", "release", job)


def _calls(lab: SlurmLab) -> Counter[str]:
    """The controller's count of each kind of query, but for sdiag's own."""
    counts = re.findall(r"REQUEST_(\w+)\s+\(\s*\d+\) count:(\d+)", lab.admin("sdiag"))
    return Counter({kind: int(count) for kind, count in counts if kind != "STATS_INFO"})
