import os
import signal
import socket
import subprocess
import threading
from pathlib import Path

import pytest

from jobexplain.model.errors import Unreachable
from jobexplain.remote.clusters import Cluster
from jobexplain.remote.connect import connect
from tests.lab.sshd import make_key, running_sshd
from tests.support import free_port, wait_for

over_ssh = pytest.mark.parametrize("way", ["paramiko", "system"])
every_way = pytest.mark.parametrize("way", ["paramiko", "system", "here"])


@pytest.fixture(scope="module")
def sshd(tmp_path_factory):
    with running_sshd(tmp_path_factory.mktemp("sshd")) as server:
        yield server


@pytest.fixture
def cluster(sshd, tmp_path):
    def make(way, extra="", known_hosts=None, **options):
        if way == "here":
            return Cluster(name="lab", scheduler="slurm", **options)
        config = sshd.client_config(tmp_path, extra, known_hosts)
        return Cluster(name="lab", scheduler="slurm", host="login", ssh=way, ssh_config=config, **options)

    return make


@pytest.fixture
def silent_port():
    """Accepts connections and never says a word."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


@pytest.fixture(autouse=True)
def nothing_is_left_behind(sshd):
    threads, files = set(threading.enumerate()), open_sockets()
    yield
    wait_for(lambda: set(threading.enumerate()) <= threads, what="threads to end")
    assert open_sockets() <= files


def open_sockets():
    links = [os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()]
    return {link for link in links if "socket:" in link}


def run(cluster, command):
    with connect(cluster) as connection:
        return connection.run([command])[0]


def has_ended(pid):
    stat = Path(f"/proc/{int(pid)}/stat")
    return not stat.exists() or ") Z " in stat.read_text()


@every_way
def test_more_commands_than_sshd_allows_at_once_all_answer_in_order(cluster, way):
    with connect(cluster(way)) as connection:
        results = connection.run([f"echo '{number} $HOME é'" for number in range(30)])
    assert [(result.output, result.error) for result in results] == [(f"{n} $HOME é\n", None) for n in range(30)]


@every_way
def test_a_failure_keeps_its_output_and_says_why(cluster, way):
    result = run(cluster(way), "echo half; echo no such job >&2; exit 3")
    assert (result.output, result.error) == ("half\n", "no such job (exit status 3)")


@every_way
def test_setup_runs_first_and_its_chatter_is_dropped(cluster, way):
    assert run(cluster(way, setup="echo Loading; export PLACE=lab;"), "echo $PLACE").output == "lab\n"


@every_way
@pytest.mark.parametrize("rest", ["sleep 600", "while :; do printf .; sleep 0.2; done"], ids=["hangs", "trickles"])
def test_a_command_past_its_deadline_is_ended_and_keeps_its_whole_lines(cluster, way, rest):
    result = run(cluster(way, command_timeout=2), f"echo $$; {rest}")
    assert result.error == "timed out: no complete answer within 2 s"
    wait_for(lambda: has_ended(result.output), what="the command to end")


@every_way
def test_a_flood_is_cut_off_and_ended(cluster, way, monkeypatch):
    monkeypatch.setattr("jobexplain.remote.connect.MOST_LOGIN_BYTES", 3_000_000)
    result = run(cluster(way), "echo $$; exec yes 0123456789")
    assert result.error == "the output was cut off at 3 MB"
    assert 2_900_000 < len(result.output) <= 3_000_000
    wait_for(lambda: has_ended(result.output.partition("\n")[0]), what="the command to end")


@every_way
def test_much_standard_error_does_not_stall_the_output(cluster, way):
    result = run(cluster(way), "head -c 5000000 /dev/zero >&2; echo done")
    assert (result.output, result.error) == ("done\n", None)


@over_ssh
def test_a_peer_that_freezes_costs_only_the_deadline(cluster, way):
    with connect(cluster(way, command_timeout=2)) as connection:
        server = int(connection.run(["ps -o ppid= -p $PPID"])[0].output)
        assert "sshd" in Path(f"/proc/{server}/comm").read_text()
        os.kill(server, signal.SIGSTOP)
        try:
            assert connection.run(["true"])[0].error.startswith("timed out")
        finally:
            os.kill(server, signal.SIGKILL)


@over_ssh
def test_a_refusing_or_hanging_node_costs_only_its_own_result(cluster, way, silent_port):
    extra = f"Host refusing\n Port {free_port()}\nHost hanging\n Port {silent_port}"
    hosts = ["n1", "refusing", "hanging", "-oProxyCommand=true", "n2"]
    with connect(cluster(way, extra, connect_timeout=4)) as connection:
        results = connection.run_on_nodes([(host, "sh -s -- word") for host in hosts], script='echo "$1"')
        assert connection.run(["echo alive"])[0].output == "alive\n"
    assert [result.host for result in results] == hosts
    assert [result.output for result in results] == ["word\n", "", "", "", "word\n"]
    assert [bool(result.error) for result in results] == [False, True, True, True, False]
    assert "timed out" in results[2].error
    assert "not a host name" in results[3].error


@over_ssh
def test_a_login_host_that_refuses_is_named(cluster, way):
    with pytest.raises(Unreachable, match=r"Cluster lab cannot be reached.*Connection refused"):
        run(cluster(way, f"Host login\n Port {free_port()}"), "true")


@over_ssh
def test_a_login_host_that_hangs_times_out(cluster, way, silent_port):
    with pytest.raises(Unreachable, match="timed out"):
        run(cluster(way, f"Host login\n Port {silent_port}", connect_timeout=1), "true")


@over_ssh
@pytest.mark.parametrize("known", ["", "{name} {other}", "{name} {own}\n@revoked * {own}", "[*,!{name} {own}"])
def test_an_unknown_changed_or_revoked_host_key_runs_nothing(cluster, way, sshd, tmp_path, known):
    known = known.format(name=f"[127.0.0.1]:{sshd.port}", own=sshd.host_key, other=make_key(tmp_path / "other"))
    with pytest.raises(Unreachable, match=r"(?i)host key"):
        run(cluster(way, known_hosts=known), f"touch {tmp_path}/ran")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "known", ["[127.0.0.?]:* {own}", "@cert-authority * {second}\n{name} {own}", "{name} {second}"]
)
def test_known_hosts_may_hold_wildcards_authorities_and_a_less_preferred_key(cluster, sshd, known):
    known = known.format(name=f"[127.0.0.1]:{sshd.port}", own=sshd.host_key, second=sshd.second_host_key)
    assert run(cluster("paramiko", known_hosts=known), "echo in").output == "in\n"


def test_known_hosts_may_be_hashed(cluster, tmp_path):
    entry = cluster("paramiko")
    subprocess.run(["ssh-keygen", "-Hf", tmp_path / "known_hosts"], check=True, capture_output=True)
    assert (tmp_path / "known_hosts").read_text().startswith("|1|")
    assert run(entry, "echo in").output == "in\n"


def test_a_refused_key_is_said(cluster):
    with pytest.raises(Unreachable, match="login refused the SSH key of nobody"):
        run(cluster("paramiko", "Host login\n User nobody"), "true")


def test_proxy_jump_in_an_included_file_is_followed(cluster, sshd, tmp_path):
    (tmp_path / "site.conf").write_text("Host login\n ProxyJump gate\n")
    entry = cluster("paramiko", f"Include {tmp_path}/*.conf")
    before = (sshd.folder / "log").read_text().count("Accepted publickey")
    assert run(entry, "echo in").output == "in\n"
    assert (sshd.folder / "log").read_text().count("Accepted publickey") == before + 2


def test_commands_wait_for_a_session_when_sshd_has_none_free(tmp_path):
    with running_sshd(tmp_path, "MaxSessions 2") as server:
        cluster = Cluster(name="lab", scheduler="slurm", host="login", ssh_config=server.client_config(tmp_path))
        with connect(cluster) as connection:
            results = connection.run(["sleep 0.2; echo done"] * 6)
    assert [(result.output, result.error) for result in results] == [("done\n", None)] * 6
