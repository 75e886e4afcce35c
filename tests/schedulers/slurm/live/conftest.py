import shlex

import pytest

from tests.support import wait_for


@pytest.fixture
def submit(slurm_lab):
    """Submits a job whose output the service account may read, and cancels it after the test."""
    slurm_lab.admin("install", "-d", "-m", "1777", "/home/open")
    jobs = []

    def run(script, *options, user="alice", until=None):
        command = shlex.join(["sbatch", "--parsable", "-D", "/home/open", *options, "--wrap", script])
        jobs.append(job := slurm_lab.shell(user, command))
        if until:
            states = ("sacct", "-n", "-X", "-P", "-j", job, "-o", "State")
            wait_for(lambda: set(slurm_lab.admin(*states).split("\n")) == set(until.split(",")), 120, until)
        return job

    yield run
    slurm_lab.verb("admin", "scancel", *jobs, check=False)
