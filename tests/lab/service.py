"""`jobexplain serve` as real processes, and a client for it."""

import http.client
import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from tests.support import ROOT, free_port, wait_for

PS = (
    "UID          PID    PPID  C STIME TTY          TIME CMD\n"
    "alice        100       1  0 08:00 ?        00:00:00 /bin/bash run.sh\n"
    "alice        101     100 99 08:00 ?        01:00:00 ./solver --steps 5\n"
)


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        return json.loads(self.text)


def fetch(port, method, path, body=None, headers=None):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return Answer(response.status, response.headers, response.read().decode())


def environment_with(**settings):
    """This process's environment, with these settings and no others."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("JOBEXPLAIN_", "DJANGO_"))}
    return kept | {f"JOBEXPLAIN_{name.upper()}": str(value) for name, value in settings.items()}


class Service:
    """Leases are short here, so that recovery takes seconds. Use it in `with`, which ends all that it started."""

    def __init__(self, folder, program=None, **settings):
        self.folder = folder
        self.port = free_port()
        self.log = folder / "log"
        settings = {"data_dir": folder / "data", "lease_seconds": 4, "web_processes": 1, **settings}
        settings.setdefault("summary_hour", (datetime.now(UTC).hour + 12) % 24)  # or a survey might join the test
        self.data = Path(settings["data_dir"])
        self.environment = environment_with(**settings) | ({} if program else {"PYTHONPATH": str(ROOT)})
        self.program = program or [sys.executable, "-m", "jobexplain"]
        self.started = []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.started:
            self.kill(process)
        if self.log.exists():
            print(self.log.read_text())

    def run(self, *arguments):
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True, timeout=120
        )

    def token(self, *arguments):
        done = self.run("token", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def start(self, *arguments):
        """Gives the supervisor, which leads a process group of its own. Returns once requests would be taken."""
        before = len(self.log.read_text()) if self.log.exists() else 0
        command = [*self.program, "serve", "--port", str(self.port), *arguments]
        with self.log.open("a") as log:
            process = subprocess.Popen(
                command, env=self.environment, cwd=self.folder, stdout=log, stderr=log, start_new_session=True
            )
        self.started.append(process)
        if not {"worker", "beat"} & set(arguments):
            wait_for(lambda: "jobexplain is at" in self.log.read_text()[before:], what="the server's address")
        return process

    def kill(self, process):
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def sign_in_path(self):
        return wait_for(lambda: re.findall(r"/sign-in/\S+", self.log.read_text()))[-1]

    def get(self, path, token=None):
        return fetch(self.port, "GET", path, headers={"Authorization": f"Bearer {token}"} if token else {})

    def post(self, token=None, **body):
        headers = {"Content-Type": "application/json", **({"Authorization": f"Bearer {token}"} if token else {})}
        return fetch(self.port, "POST", "/api/v1/reports", json.dumps(body), headers)

    def submit(self, token=None, **body):
        answer = self.post(token, **body)
        assert answer.status == 202, answer.text
        return answer.json["id"]

    def progress(self, report, token=None):
        return self.get(f"/api/v1/reports/{report}", token).json

    def reaches(self, report, *statuses, token=None):
        def reached():
            progress = self.progress(report, token)
            return progress["status"] in statuses and progress

        return wait_for(reached, 90, f"a report to be {' or '.join(statuses)}")

    def finished(self, report, token=None):
        return self.reaches(report, "done", "failed", token=token)

    def database(self):
        return closing(sqlite3.connect(self.data / "jobexplain.sqlite3", timeout=60, isolation_level=None))

    def column(self, name, report):
        with self.database() as database:
            query = f"SELECT {name} FROM reports_storedreport WHERE id = ?"
            return database.execute(query, [report.replace("-", "")]).fetchone()[0]


def members(leader, word=""):
    """The living processes of a supervisor's group whose command line holds this argument, as {PID: parent}."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            state, parent, group = (folder / "stat").read_text(errors="replace").rpartition(") ")[2].split()[:3]
            if int(group) == leader.pid and state != "Z" and word in (folder / "cmdline").read_text().split("\0"):
                found[int(folder.name)] = int(parent)
    return found
