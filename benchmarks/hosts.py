"""The processes of a wide job: our probe, a loop of `ssh HOST ps`, and clush."""

import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.measuring import Figures, Measured, expect, medians, timed
from jobexplain.collect import run_probes, visit
from jobexplain.explain import explain
from jobexplain.model.capture import Collection
from jobexplain.model.report import Report
from jobexplain.remote.clusters import Cluster
from jobexplain.schedulers.scheduler import Probe
from tests.lab.sshd import running_sshd
from tests.support import need_program, need_root

NODES = [f"node{number}" for number in range(1, 65)]
RANKS = 4
RANK = "sleep 900"
JOB, JOB_GROUP = "27", "20027"
PS = "ps ux --forest -u root"

# Each host has a name and processes of its own. Its sshd is their init, so they all end with it.
_NAMESPACES = ["unshare", "--pid", "--uts", "--fork", "--mount-proc", "--kill-child"]
_START_RANK = f"setpriv --groups {JOB_GROUP} {RANK} & "
_BOOT = f'echo "$0" >/proc/sys/kernel/hostname; {_START_RANK * RANKS} exec "$@"'


def measure(folder: Path) -> Measured:
    need_root()
    need_program("ps", "procps")
    with _hosts(folder) as config:
        cluster = Cluster(name="wide", scheduler="gridengine", host="login", ssh_config=str(config))
        spool = _spool(folder)
        loop = ["sh", "-c", f'for host; do ssh -n -F "$0" "$host" {PS}; done', str(config), *NODES]
        clush = [sys.executable, "-m", "ClusterShell.CLI.Clush", "-n", f"-o-F {config}", "-w", ",".join(NODES), PS]
        _probe(cluster, spool)  # a worker has paramiko loaded
        probed, looped, fanned = (
            figures["seconds"]
            for figures in medians(
                3, lambda: _probe(cluster, spool), lambda: _list(loop), lambda: _list(clush), warm_ups=0
            )
        )
    return Measured(
        f"{probed:.2f} s, with its 1 s of sampling",
        f"`ssh HOST ps` in a loop: {looped:.2f} s; `clush`: {fanned:.2f} s",
        f"{looped / probed:.1f} times as fast as the loop, {fanned / probed:.1f} times as fast as `clush`",
        met=looped >= 5 * probed,
    )


@contextmanager
def _hosts(folder: Path) -> Iterator[Path]:
    """Gives the ssh_config that leads to them."""
    entries, keys = [], []
    with ExitStack() as running:
        for name in ("login", *NODES):
            (folder / name).mkdir()
            sshd = running.enter_context(running_sshd(folder / name, inside=[*_NAMESPACES, "sh", "-c", _BOOT, name]))
            entries.append(f"Host {name}\n Port {sshd.port}\n IdentityFile {sshd.folder}/key\n")
            keys.append(f"[127.0.0.1]:{sshd.port} {sshd.host_key}\n")
        (folder / "known_hosts").write_text("".join(keys))
        (folder / "ssh_config").write_text(
            f"{''.join(entries)}Host *\n HostName 127.0.0.1\n User root\n IdentitiesOnly yes\n BatchMode yes\n"
            f" UserKnownHostsFile {folder}/known_hosts\n"
        )
        yield folder / "ssh_config"


def _spool(folder: Path) -> Path:
    """Grid Engine marks a job's processes with a group, which the probe finds here with no scheduler running."""
    task = folder / "spool" / "active_jobs" / f"{JOB}.1"
    task.mkdir(parents=True)
    (task / "addgrpid").write_text(JOB_GROUP)
    return folder / "spool"


def _probe(cluster: Cluster, spool: Path) -> Figures:
    def report_on_job() -> Report:
        with visit(cluster) as session:
            run_probes(session, [Probe(node, ("gridengine", JOB, str(spool))) for node in NODES])
        return explain(Collection(captures=tuple(session.captures)))

    report, seconds = timed(report_on_job)
    found = Counter(host.name for host in report.hosts for process in host.processes if process.command == RANK)
    expect("nodes on which the probe missed ranks", [node for node in NODES if found[node] != RANKS], [])
    return {"seconds": seconds}


def _list(command: list[str]) -> Figures:
    done, seconds = timed(lambda: subprocess.run(command, capture_output=True, text=True, timeout=600))
    expect("ranks that ps listed", done.stdout.count(RANK), RANKS * len(NODES))
    return {"seconds": seconds}
