"""The Slurm lab as a fixture. LAB_DIR and LAB_NET place it."""

import os
import shlex
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.lab.cluster import WORKER, Lab
from tests.support import need_program, need_root

HERE = Path(__file__).parent


class SlurmLab(Lab):
    def __init__(self, folder="/tmp/slurm-lab"):
        # SLURM_LAB="tests/lab/in-trixie slurm-lab" runs the same tests on Slurm 24.11.
        script = shlex.split(os.environ.get("SLURM_LAB", "")) or [str(HERE / "slurm-lab")]
        prefix, _, subnet = os.environ.get("LAB_NET", "10.213.0").rpartition(".")
        network = f"{prefix}.{int(subnet) + WORKER}"
        super().__init__("slurm", "login", script, "LAB_DIR", folder, LAB_NET=network)

    def state(self, job):
        return self.admin("squeue", "-h", "-t", "all", "-j", job, "-o", "%T")

    @contextmanager
    def configured(self, setting):
        """With a line added to slurm.conf, where the last mention of a key counts."""
        self._edit(f"$a {setting}")
        try:
            yield
        finally:
            self._edit("$d")

    def _edit(self, script):
        self.admin("sed", "-i", script, "/etc/slurm/slurm.conf")
        self.admin("scontrol", "reconfigure")


@pytest.fixture(scope="module")
def slurm_lab():
    need_root()
    need_program("slurmctld", "slurm-wlm (run tests/lab/slurm-lab install)")
    yield from SlurmLab().running()
