import re
import secrets
import subprocess
import sys

import pytest

from jobexplain.config import Config
from jobexplain.model.errors import BadInput
from tests.lab.service import environment_with
from tests.settings_page import PAGE, current_page
from tests.support import ROOT


def config(**variables):
    return Config.from_environment({f"JOBEXPLAIN_{name}": value for name, value in variables.items()})


def test_the_settings_page_is_current():
    assert PAGE.read_text() == current_page(), "run: .venv/bin/python -m tests.settings_page"


def test_values_are_typed_and_may_come_from_a_file(tmp_path):
    (tmp_path / "secret").write_text("sesame\n")
    given = config(RETENTION_DAYS="7", LDAP_START_TLS="True", PROXY_SECRET_FILE=str(tmp_path / "secret"), BIND="")
    assert given == Config(retention_days=7, ldap_start_tls=True, proxy_secret="sesame")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ANONYMOUS_UPLOADS", "perhaps"),
        ("RETENTION_DAYS", "0"),
        ("TIME_ZONE", "Mars/Olympus"),
        ("PUBLIC_URL", "explain.example.org"),
        ("HELP_DESK", "javascript:x"),
        ("SECRET_KEY_FILE", "/no/such/file"),
        ("LDAP_URL", "ldap://localhost"),
    ],
)
def test_a_wrong_value_is_refused_by_name(name, value):
    with pytest.raises(BadInput, match=f"JOBEXPLAIN_{name.removesuffix('_FILE')}"):
        config(**{name: value})


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({}, True),
        ({"BIND": "::1"}, True),
        ({"BIND": "0.0.0.0"}, False),
        ({"BIND": "unix:/run/socket"}, False),
        ({"PUBLIC_URL": "https://explain.example.org"}, False),
        ({"ALLOWED_HOSTS": "login1"}, False),
        ({"PROXY_USER_HEADER": "X-Remote-User"}, False),
        ({"ANONYMOUS_UPLOADS": "false"}, False),
        ({"ANONYMOUS_UPLOADS": "1", "BIND": "0.0.0.0"}, True),
    ],
)
def test_anonymous_uploads_are_on_only_for_a_private_server(variables, expected):
    assert config(**variables).takes_anonymous_uploads is expected


def test_the_data_folder_is_in_the_users_own_by_default(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert config().data_folder == tmp_path / "jobexplain"


def manage(folder, *arguments, **settings):
    environment = environment_with(data_dir=folder, **settings)
    command = [sys.executable, ROOT / "manage.py", *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_documented_production_settings_pass_the_deployment_checks(tmp_path):
    (tmp_path / "secret-key").write_text(secrets.token_urlsafe(50))
    documented = dict(re.findall(r"^JOBEXPLAIN_(\w+)=(.*)", PAGE.read_text(), re.MULTILINE))
    documented["SECRET_KEY_FILE"] = tmp_path / "secret-key"
    manage(tmp_path, "check", "--deploy", "--fail-level=WARNING", **documented)  # opens no connection


def test_the_migrations_match_the_models(tmp_path):
    manage(tmp_path, "makemigrations", "--check", "--dry-run")
