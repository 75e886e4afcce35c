import os
import signal

import pytest

from jobexplain import supervisor
from jobexplain.model.errors import ExplainError
from jobexplain.supervisor import Program, supervise


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(supervisor, "PAUSE_SECONDS", 0)
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)


def shell(script):
    return Program("test", ["sh", "-c", script])


def test_a_program_that_never_starts_ends_them_all(tmp_path):
    with pytest.raises(ExplainError, match="test process does not start"):
        supervise([shell("echo >> tries; exit 1"), Program("other", ["sleep", "600"])], tmp_path)
    assert (tmp_path / "tries").read_text() == "\n" * supervisor.MOST_QUICK_EXITS


def test_a_program_that_is_killed_comes_back_however_often(tmp_path):
    supervise([shell("echo >> tries; [ $(wc -l < tries) = 8 ] && kill $PPID && exec sleep 600; kill -9 $$")], tmp_path)
    assert (tmp_path / "tries").read_text() == "\n" * 8


def test_a_program_that_ignores_sigterm_is_killed(tmp_path, monkeypatch):
    monkeypatch.setattr(supervisor, "PATIENCE_SECONDS", 0.2)
    supervise([shell("trap '' TERM; echo $$ > pid; kill $PPID; exec sleep 600")], tmp_path)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)
