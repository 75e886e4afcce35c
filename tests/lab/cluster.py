"""What the Slurm and Grid Engine labs share. A lab that is up already is used and left up."""

import os
import shlex
import subprocess
from pathlib import Path

from jobexplain.collect import collect
from jobexplain.explain import explain
from jobexplain.remote.clusters import Cluster

# Each of pytest's worker processes has labs of its own.
WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))


class Lab:
    def __init__(self, scheduler, login, script, variable, folder, **network):
        """`script` takes the lab's folder from the environment `variable`, and its addresses from `network`."""
        self.script = script
        self.folder = Path(os.environ.get(variable, folder) + (f"-{WORKER}" if WORKER else ""))
        self.environment = {**os.environ, variable: str(self.folder), **network}
        self.ssh_config = self.folder / "ssh_config"
        self.cluster = Cluster(name="lab", scheduler=scheduler, host=login, ssh_config=str(self.ssh_config))

    def verb(self, *arguments, check=True):
        return _run([*self.script, *arguments], check, env=self.environment)

    def scenario(self, name):
        """Start a scenario and give its job's ID."""
        return self.verb("scenario", name).stdout.strip()

    def admin(self, *command):
        return self.verb("admin", *command).stdout.strip()

    def shell(self, user, command, host=None, check=True):
        destination = f"{user}@{host or self.cluster.host}"
        return _run(["ssh", "-n", "-F", str(self.ssh_config), destination, command], check).stdout.strip()

    def report(self, job):
        return explain(collect(self.cluster, job))

    def clusters_file(self, path):
        scheduler, host = self.cluster.scheduler, self.cluster.host
        path.write_text(f'[lab]\nscheduler = "{scheduler}"\nhost = "{host}"\nssh_config = "{self.ssh_config}"\n')
        return path

    def running(self):
        """The body of a fixture. Each test file starts its own lab, so that none depends on which ran before it."""
        was_up = self.verb("env", check=False).returncode == 0
        if not was_up:
            self.verb("up")
        try:
            yield self
        finally:
            if not was_up:
                self.verb("down")


def _run(command, check, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, stdin=subprocess.DEVNULL, **options)
    assert not (check and done.returncode), f"{shlex.join(command)} failed: {done.stderr}"
    return done
