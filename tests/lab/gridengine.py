"""The Grid Engine lab as a fixture. SGE_LAB_DIR and SGE_LAB_PORT place it. Each scenario removes all other jobs."""

import os
from pathlib import Path

import pytest

from tests.lab.cluster import WORKER, Lab
from tests.support import need_program, need_root, wait_for


class GridEngineLab(Lab):
    def __init__(self):
        script = [str(Path(__file__).parent / "sge-lab")]
        port = int(os.environ.get("SGE_LAB_PORT", "2322")) + 3 * WORKER
        super().__init__("gridengine", "head", script, "SGE_LAB_DIR", "/tmp/sge-lab", SGE_LAB_PORT=str(port))

    def admin(self, command, host="head"):
        return super().admin(host, "sh", "-ec", command)

    def reset(self):
        self.verb("reset")

    def configure(self, show, load, edit):
        """Pass what `qconf show` prints through the sed script `edit` into `qconf load`."""
        self.admin(f"qconf {show} | sed -E '{edit}' >/run/edited; qconf {load} /run/edited")

    def submit(self, options="", user="carol", command="sleep 3600"):
        qsub = f"qsub -terse -b y {options} {command}"
        return super().admin("head", "runuser", "-l", user, "-c", qsub).partition(".")[0]

    def start(self, options="", **submission):
        job = self.submit(options, **submission)
        self.wait_for_state(job, "r")
        return job

    def states(self, job):
        rows = map(str.split, self.admin("qstat -u '*'").splitlines())
        return [row[4] for row in rows if row[0] == job]

    def wait_for_state(self, job, state):
        wait_for(lambda: state in self.states(job), what=f"job {job} in state {state}")

    def wait_for_records(self, job, count=1):
        def recorded():
            return self.admin(f"qacct -j {job} || true").count("jobnumber") >= count and not self.states(job)

        wait_for(recorded, what=f"the accounting of job {job}")


@pytest.fixture(scope="module")
def gridengine_lab():
    need_root()
    need_program("sge_qmaster", "gridengine-master (run tests/lab/sge-lab install)")
    yield from GridEngineLab().running()
