"""The nginx configuration of docs/sign-in.md, run as it is written but for its addresses."""

import base64
import re

import pytest

from tests.lab.servers import nginx
from tests.lab.service import Service, fetch
from tests.support import ROOT, free_port

DOCUMENTED = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/sign-in.md").read_text(), re.DOTALL)[1]
ALICE = {"Authorization": "Basic " + base64.b64encode(b"alice:secret").decode()}


@pytest.fixture(scope="module", params=["port and secret", "socket, prefix taken off"])
def proxied(request, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    (folder / "users").write_text("alice:{PLAIN}secret\n")
    locations = DOCUMENTED.replace("/etc/nginx/users", f"{folder}/users")
    settings = {"public_url": f"http://127.0.0.1:{port}/explain", "proxy_user_header": "X-Remote-User"}
    by_socket = request.param.startswith("socket")
    with Service(folder, **settings, proxy_secret="" if by_socket else "SECRET") as service:
        if by_socket:
            locations = locations.replace("127.0.0.1:8000;", f"unix:{folder}/socket:;")
            locations = locations.replace("proxy_pass", "rewrite ^/explain(.*) $1 break; proxy_pass")
        service.start("--only", "web", *(["--bind", f"unix:{folder}/socket"] if by_socket else []))
        with nginx(folder, port, locations.replace(":8000", f":{service.port}")):
            service.front = port
            yield service


def test_the_proxys_user_is_signed_in_whatever_the_browser_claims(proxied):
    page = fetch(
        proxied.front, "GET", "/explain/account", headers={**ALICE, "X-Remote-User": "bob", "X_Remote_User": "bob"}
    )
    assert (page.status, "alice" in page.text, "bob" in page.text) == (200, True, False)


def test_every_link_and_file_of_a_page_is_under_the_prefix(proxied):
    addresses = set(
        re.findall(r'(?:href|src)="(/[^"]*)"', fetch(proxied.front, "GET", "/explain/", headers=ALICE).text)
    )
    assert any("/static/" in address for address in addresses)
    assert {fetch(proxied.front, "GET", address, headers=ALICE).status for address in addresses} == {200}


def test_a_form_is_posted_through_it(proxied):
    headers = {
        "Cookie": "jobexplain_csrf=" + "x" * 32,
        "Origin": f"http://127.0.0.1:{proxied.front}",
        "Content-Type": "application/x-www-form-urlencoded",
    }
    answer = fetch(proxied.front, "POST", "/explain/upload", f"csrfmiddlewaretoken={'x' * 32}&text=x", ALICE | headers)
    assert answer.headers["Location"].startswith("/explain/r/")
    assert fetch(proxied.front, "GET", answer.headers["Location"], headers=ALICE).status == 200


def test_share_links_and_the_api_pass_without_sign_in_and_name_nobody(proxied):
    claim = {"X-Remote-User": "alice"}
    shared = fetch(proxied.front, "GET", f"/explain/r/{'0' * 40}/", headers=claim)
    assert (shared.status, "Nothing that you may see" in shared.text, "alice" in shared.text) == (404, True, False)
    assert fetch(proxied.front, "POST", "/explain/api/v1/reports", headers=claim).json["error"]


def test_there_is_no_way_round_the_proxy(proxied):
    if (socket := proxied.folder / "socket").exists():
        assert socket.stat().st_mode & 0o007 == 0
    else:
        direct = fetch(proxied.port, "GET", "/explain/account", headers={"X-Remote-User": "alice"})
        assert direct.headers["Location"].startswith("/explain/sign-in")
