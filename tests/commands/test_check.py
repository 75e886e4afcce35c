import re

import psycopg
import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Sink

from tests.lab.servers import postgres, redis
from tests.lab.service import Service
from tests.support import free_port, wait_for


def check(service):
    """The exit status, {subject: status} and all of the output."""
    done = service.run("check")
    assert done.stderr == ""
    lines = re.findall(r"^(ok|warning|failed) +(.+?): ", done.stdout, re.MULTILINE)
    assert done.stdout.count("To mend: ") == sum(status != "ok" for status, _ in lines)
    return done.returncode, {subject: status for status, subject in lines}, done.stdout


def test_a_running_service_passes_and_a_stopped_one_is_told_to_start(tmp_path):
    with Service(tmp_path) as service:
        code, found, output = check(service)
        assert (code, found["database"]) == (0, "warning")
        assert "Start `jobexplain serve`" in output
        service.start()
        wait_for(lambda: service.get("/healthz").status == 200)
        code, found, _ = check(service)
    assert (code, found) == (
        0,
        dict.fromkeys(["data folder", "settings", "database", "broker", "worker", "clusters"], "ok"),
    )


def test_a_database_of_a_later_version_fails_and_so_does_a_damaged_one(tmp_path):
    service = Service(tmp_path)
    service.token("alice")
    with service.database() as database:
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('reports', '9999_x', '2026-01-01')"
        )
    code, found, output = check(service)
    assert (code, found["database"]) == (1, "failed")
    assert "later version" in output
    (service.data / "jobexplain.sqlite3").write_text("not a database" * 100)
    code, found, output = check(service)
    assert (code, found["database"]) == (1, "failed")
    assert "restore a backup" in output


@pytest.mark.parametrize(
    ("setting", "value", "words"),
    [
        ("retention_days", "soon", "JOBEXPLAIN_RETENTION_DAYS is wrong"),
        ("low_balance", "half", "JOBEXPLAIN_LOW_BALANCE"),
        ("database_url", "mysql://db/x", "must begin with postgres://"),
        ("clusters", "missing.toml", "clusters file missing.toml cannot be read"),
    ],
)
def test_a_malformed_setting_is_one_clear_line(tmp_path, setting, value, words):
    code, found, output = check(Service(tmp_path, **{setting: value}))
    assert (code, found["settings"]) == (1, "failed")
    assert words in output


def test_servers_that_run_pass_and_each_fails_once_it_is_down_without_showing_its_password(tmp_path):
    broker_port, mail = free_port(), Controller(Sink(), "127.0.0.1", free_port())
    with postgres() as url, redis(broker_port):
        mail.start()
        try:
            service = Service(
                tmp_path,
                database_url=url.replace("test@", "test:hunter2@"),
                broker_url=f"redis://default:hunter2@127.0.0.1:{broker_port}/0",
                email_url=f"smtp://127.0.0.1:{mail.port}",
            )
            service.token("alice")
            code, found, working = check(service)
        finally:
            mail.stop()
        assert (code, [found[part] for part in ("database", "broker", "mail", "worker")]) == (
            0,
            ["ok"] * 3 + ["warning"],
        )
        with psycopg.connect(url) as database:
            assert database.execute("SELECT to_regclass('jobexplain_check')").fetchone() == (None,)
    code, found, broken = check(service)
    assert (code, {found[part] for part in ("database", "broker", "mail")}) == (1, {"failed"})
    assert "hunter2" not in working + broken


def test_weak_settings_are_warnings_and_one_broken_cluster_does_not_hide_the_next(tmp_path, slurm_lab):
    clusters = slurm_lab.clusters_file(tmp_path / "clusters.toml")
    clusters.write_text(f'[old]\nscheduler = "slurm"\nhost = "login"\nssh_config = "missing"\n{clusters.read_text()}')
    weak = {"public_url": "https://example.org", "secret_key": "x", "proxy_user_header": "X-User"}
    code, found, output = check(Service(tmp_path, clusters=clusters, **weak))
    assert (code, found["[old] SSH"], found["[lab] commands"], found["settings"]) == (1, "failed", "ok", "warning")
    assert "SECRET_KEY has less than 50 characters" in output
    assert "Set JOBEXPLAIN_PROXY_SECRET" in output
