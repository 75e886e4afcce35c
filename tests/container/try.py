"""Runs the image that `tests/container/build` made. The name keeps it out of the normal run: give pytest its path.

buildah's chroot isolation shares this machine's network, so free loopback ports stand for compose's host names.
"""

import json
import os
import secrets
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.lab.servers import listening, postgres, redis
from tests.lab.service import Service
from tests.support import ROOT, free_port, need_program, need_root, wait_for

FOLDER = Path(os.environ.get("IMAGE_DIR", "/tmp/jobexplain-image"))
BUILDAH = ["buildah", "--root", FOLDER / "storage", "--runroot", FOLDER / "run", "--storage-driver", "vfs"]
UID = 10001


def buildah(*arguments):
    return subprocess.run([*BUILDAH, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def compose_config(folder, variables):
    shutil.copy(ROOT / "compose.yaml", folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    program = (
        [found] if (found := shutil.which("docker-compose")) else [need_program("docker", "docker-compose"), "compose"]
    )
    return subprocess.run([*program, "config", "--format", "json"], cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def container():
    need_root()
    name = buildah("from", "--pull-never", "localhost/jobexplain")
    yield name
    buildah("rm", name)


@contextmanager
def started(command):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@pytest.mark.parametrize("missing", ["JOBEXPLAIN_SECRET_KEY", "POSTGRES_PASSWORD"])
def test_compose_has_no_default_secret(tmp_path, missing):
    variables = {"JOBEXPLAIN_SECRET_KEY": "key", "POSTGRES_PASSWORD": "password", missing: ""}
    assert f"{missing} is missing a value" in compose_config(tmp_path, variables).stderr


def test_the_roles_of_compose_explain_a_job_as_the_images_user(container, slurm_lab, tmp_path):
    variables = {name: secrets.token_hex(32) for name in ("JOBEXPLAIN_SECRET_KEY", "POSTGRES_PASSWORD")}
    variables["JOBEXPLAIN_CLUSTERS"] = "/etc/jobexplain/clusters.toml"
    services = json.loads(compose_config(tmp_path, variables).stdout)["services"]
    assert [port["host_ip"] for service in services.values() for port in service.get("ports", ())] == ["127.0.0.1"]
    image = json.loads(buildah("inspect", "--type", "image", "localhost/jobexplain"))["Docker"]["config"]
    make_site(tmp_path / "site", slurm_lab)
    client, broker_port = Service(tmp_path), free_port()

    with postgres() as database_url, redis(broker_port), ExitStack() as running:
        here = {"DATABASE_URL": database_url, "BROKER_URL": f"redis://127.0.0.1:{broker_port}/0", "BIND": "127.0.0.1"}

        def inside(role, *command):
            environment = services[role]["environment"] | {f"JOBEXPLAIN_{name}": value for name, value in here.items()}
            options = [f"--env={name}={value}" for name, value in environment.items()]
            options += [f"--volume={each['source']}:{each['target']}:ro" for each in services[role]["volumes"]]
            return [*BUILDAH, "run", "--isolation", "chroot", *options, container, "--", *command]

        def run(role, *command):
            return subprocess.run(inside(role, *command), stdout=subprocess.PIPE, text=True)

        def start(role, *more):
            running.enter_context(started(inside(role, *image["Entrypoint"], *services[role]["command"], *more)))

        def healthy():
            command = [word.replace("8000", str(client.port)) for word in image["Healthcheck"]["Test"][1:]]
            return run("web", *command).returncode == 0

        assert run("web", "id", "-u").stdout == f"{UID}\n"
        start("web", "--port", str(client.port))
        wait_for(lambda: listening(client.port), 180, "the web server")
        assert not healthy()
        start("worker")
        start("beat")
        wait_for(healthy, 180, "the health check")

        token = run("web", "jobexplain", "token", "alice").stdout.strip()
        done = client.finished(client.submit(token, cluster="lab", job=slurm_lab.scenario("held_user")), token)
        assert done["report"]["verdict"]["cause"] == "held"
        assert client.get("/static/css/site.css").status == 200
        checked = run("worker", "jobexplain", "check")
        assert checked.returncode == 0, checked.stdout
        assert run("web", "python3", "-c", "import django_auth_ldap.config").returncode == 0


def make_site(site, lab):
    """As docs/installing.md lays it out. One entry uses the image's own ssh."""
    (site / "etc").mkdir(parents=True)
    entry = 'scheduler = "slurm"\nhost = "login"\n'
    (site / "etc" / "clusters.toml").write_text(f'[lab]\n{entry}[same]\n{entry}ssh = "system"\n')
    (site / "ssh").mkdir(mode=0o700)
    (site / "ssh" / "config").write_text(lab.ssh_config.read_text().replace(str(lab.folder), "~/.ssh"))
    for name in ("id_ed25519", "known_hosts"):
        shutil.copy(lab.folder / name, site / "ssh")
    for path in (site / "ssh", *(site / "ssh").iterdir()):
        os.chown(path, UID, UID)
