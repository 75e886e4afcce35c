"""Helpers that all tests share."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from jobexplain.explain import explain, read
from jobexplain.text.uploads import read_uploads

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "tests" / "samples"


def pasted(*texts):
    return read_uploads((f"paste {number}", text.encode()) for number, text in enumerate(texts, 1))


def report_of(*texts, job=None):
    return explain(pasted(*texts), job)


def snapshot_of(*texts):
    return read(pasted(*texts).captures)[0]


def codes(report):
    return [finding.code for finding in report.findings]


def jobexplain(*arguments, stdin=b"", flags=(), **environment):
    done = subprocess.run(
        [sys.executable, *flags, "-m", "jobexplain", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        cwd=ROOT,
        env={**os.environ, **environment},
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def unavailable(reason):
    """Skip, and say what to install. Under CI a skip is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def need_program(name, package):
    path = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin:/sbin")
    return path or unavailable(f"needs {name}: install the Debian package {package}")


def need_root():
    if os.geteuid() != 0:
        unavailable("needs root, for namespaces")


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_for(condition, seconds=60, what="the condition"):
    """Poll until `condition` gives something true, and return that. The bound only ends a test that hangs."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"gave up waiting for {what}")
        time.sleep(0.1)
    return value
