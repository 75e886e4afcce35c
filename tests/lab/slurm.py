"""The Slurm lab as a fixture. LAB_DIR and LAB_NET place it; a lab that is up already is used and left up."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

from jobexplain.collect import collect
from jobexplain.explain import explain
from jobexplain.remote.clusters import Cluster
from tests.support import need_program, need_root

HERE = Path(__file__).parent


class SlurmLab:
    def __init__(self):
        # SLURM_LAB="tests/lab/in-trixie slurm-lab" runs the same tests on Slurm 24.11.
        self.script = shlex.split(os.environ.get("SLURM_LAB", "")) or [str(HERE / "slurm-lab")]
        self.folder = Path(os.environ.get("LAB_DIR", "/tmp/slurm-lab"))
        self.ssh_config = self.folder / "ssh_config"
        self.cluster = Cluster(name="lab", scheduler="slurm", host="login", ssh_config=str(self.ssh_config))

    def verb(self, *arguments, check=True):
        environment = {**os.environ, "LAB_DIR": str(self.folder)}
        return _run([*self.script, *arguments], check, env=environment)

    def scenario(self, name):
        """Start a scenario and give its job's ID."""
        return self.verb("scenario", name).stdout.strip()

    def admin(self, *command):
        return self.verb("admin", *command).stdout.strip()

    def shell(self, user, command, host="login", check=True):
        return _run(["ssh", "-n", "-F", str(self.ssh_config), f"{user}@{host}", command], check).stdout.strip()

    def report(self, job):
        return explain(collect(self.cluster, job))

    def clusters_file(self, path):
        path.write_text(f'[lab]\nscheduler = "slurm"\nhost = "login"\nssh_config = "{self.ssh_config}"\n')
        return path


def _run(command, check, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, stdin=subprocess.DEVNULL, **options)
    assert not (check and done.returncode), f"{shlex.join(command)} failed: {done.stderr}"
    return done


@pytest.fixture(scope="session")
def slurm_lab():
    need_root()
    need_program("slurmctld", "slurm-wlm (run tests/lab/slurm-lab install)")
    lab = SlurmLab()
    if lab.verb("env", check=False).returncode == 0:
        yield lab
        return
    lab.verb("up")
    yield lab
    lab.verb("down")
