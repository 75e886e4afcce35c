"""The commands `serve` and `token`, and what only a real web server shows."""

import http.client
import os
import signal
import socket
from contextlib import closing

import pytest

from jobexplain.text.limits import MOST_BYTES
from tests.lab.service import PS, Service, fetch, members
from tests.support import wait_for

JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service")) as service:
        service.start()
        yield service


def multipart(name, content, filename=None):
    disposition = f'form-data; name="{name}"' + (f'; filename="{filename}"' if filename else "")
    return f"--edge\r\nContent-Disposition: {disposition}\r\n\r\n{content}\r\n"


def post_parts(service, path, *parts, **headers):
    headers["Content-Type"] = "multipart/form-data; boundary=edge"
    return fetch(service.port, "POST", path, "".join([*parts, "--edge--\r\n"]).encode(), headers)


def test_a_paste_becomes_a_page_and_its_secret_reaches_no_file(service):
    done = service.finished(service.submit(text=PS.replace("--steps 5", "--token=hunter2")))
    assert done["url"].startswith(f"http://127.0.0.1:{service.port}/")
    assert "./solver" in service.get(f"/r/{done['id']}/").text
    assert not [path for path in service.folder.rglob("*") if path.is_file() and b"hunter2" in path.read_bytes()]
    assert service.get("/healthz").status == 200


def test_the_data_folder_is_private(service):
    modes = [path.stat().st_mode & 0o777 for path in (service.data, service.data / "secret-key")]
    assert modes == [0o700, 0o600]


def test_the_printed_link_signs_in_as_staff_once(service):
    first, second = service.get(service.sign_in_path()), service.get(service.sign_in_path())
    cookies = "; ".join(cookie.partition(";")[0] for cookie in first.headers.get_all("Set-Cookie"))
    assert fetch(service.port, "GET", "/staff/accounts", headers={"Cookie": cookies}).status == 200
    assert second.status == 404


def test_token_prints_a_token_alone_and_makes_staff_on_request(service):
    done = service.run("token", "alice")
    assert (done.stdout.count("\n"), done.stderr) == (1, "")
    assert service.get("/staff/accounts", done.stdout.strip()).status == 403
    assert service.get("/staff/accounts", service.token("alice", "--staff")).status == 200


def test_a_busy_port_is_named(service):
    done = service.run("serve", "--port", service.port)
    assert (done.returncode, f"Port {service.port} on 127.0.0.1 is in use" in done.stderr) == (1, True)


@pytest.mark.parametrize("path", ["/api/v1/reports", "/upload"])
def test_a_body_declared_too_large_is_refused_before_it_is_sent(service, path):
    with socket.create_connection(("127.0.0.1", service.port), timeout=60) as connection:
        connection.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {10**10}\r\n\r\n".encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_client_that_sends_it_all_anyway_still_hears_why(service):
    answer = post_parts(service, "/api/v1/reports", multipart("file", "x\n" * 26_000_000, "big.txt"))
    assert (answer.status, "50 MB" in answer.json["error"]) == (413, True)


def test_a_body_without_a_length_is_read_up_to_the_limit(service):
    assert fetch(service.port, "POST", "/api/v1/reports", iter([b'{"text":', b'"x"}']), JSON).status == 202
    assert fetch(service.port, "POST", "/api/v1/reports", iter([b" " * 10**6] * 62), JSON).status == 413


def test_a_connection_is_kept_after_a_post(service):
    with closing(http.client.HTTPConnection("127.0.0.1", service.port, timeout=60)) as connection:
        for _ in range(2):
            connection.request("POST", "/api/v1/reports", '{"text": "x"}', JSON)
            assert b"queued" in connection.getresponse().read()


def test_the_whole_limit_is_taken_as_a_file_as_json_and_from_the_paste_box(tmp_path):
    text = (PS.splitlines()[-1].ljust(99) + "\n") * (MOST_BYTES // 100)
    with Service(tmp_path) as service:
        service.start("--only", "web")
        form = [multipart("csrfmiddlewaretoken", "x" * 32), multipart("text", text.replace("\n", "\r\n"))]
        assert post_parts(service, "/upload", *form, Cookie="jobexplain_csrf=" + "x" * 32).status == 302
        assert post_parts(service, "/api/v1/reports", multipart("file", text, "big.txt")).status == 202
        assert service.post(text=text).status == 202


def test_the_parts_run_apart_and_health_needs_a_worker(tmp_path):
    with Service(tmp_path) as service:
        web = service.start("--only", "web")
        report = service.submit(text=PS)
        assert service.get("/healthz")[::2] == (503, '{"database": true, "worker": false}')
        assert service.progress(report)["status"] == "queued"
        worker = service.start("--only", "worker")
        assert service.finished(report)["status"] == "done"
        wait_for(lambda: service.get("/healthz").status == 200)
        # Ctrl-C reaches the whole group, and SIGTERM only the supervisor.
        os.killpg(worker.pid, signal.SIGINT)
        web.terminate()
        assert (worker.wait(60), web.wait(60)) == (0, 0)
        wait_for(lambda: not members(worker) and not members(web), what="every process to end")
        assert "Traceback" not in service.log.read_text()


def test_a_public_server_wants_tls_its_own_name_and_a_token(tmp_path):
    with Service(tmp_path, public_url="https://explain.example.org") as service:
        service.start("--only", "web")
        through_proxy = {"Host": "explain.example.org", "X-Forwarded-Proto": "https"}
        page = fetch(service.port, "GET", "/sign-in", headers=through_proxy)
        assert ("Secure" in page.headers["Set-Cookie"], "Strict-Transport-Security" in page.headers) == (True, True)
        assert service.get("/jobs").headers["Location"] == "https://explain.example.org/jobs"
        assert fetch(service.port, "GET", "/", headers={**through_proxy, "Host": "other.example"}).status == 400
        assert fetch(service.port, "POST", "/api/v1/reports", "{}", through_proxy | JSON).status == 401
        assert service.get("/healthz").json["database"]


def test_nothing_outlives_a_killed_supervisor(tmp_path):
    with Service(tmp_path) as service:
        supervisor = service.start()
        wait_for(lambda: service.get("/healthz").status == 200)
        supervisor.kill()
        wait_for(lambda: not members(supervisor), what="its processes to end")


@pytest.mark.parametrize(
    ("setting", "value", "named"),
    [
        ("retention_days", "soon", "JOBEXPLAIN_RETENTION_DAYS"),
        ("idle_share", "7", "JOBEXPLAIN_IDLE_SHARE"),
        ("clusters", "missing.toml", "missing.toml"),
        ("advice", "missing.toml", "missing.toml"),
        ("database_url", "mysql://localhost/x", "JOBEXPLAIN_DATABASE_URL"),
        ("proxy_user_header", "X-Remote-User", "JOBEXPLAIN_PROXY_SECRET"),
    ],
)
def test_a_wrong_setting_stops_start_up_with_one_line(service, setting, value, named):
    done = Service(service.folder, **{setting: value}).run("serve", "--port", 0)
    assert (done.returncode, done.stderr.count("\n"), named in done.stderr) == (1, 1, True), done.stderr
