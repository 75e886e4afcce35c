"""What each release stored opens whole in this one. Never edit this test or a release's folder to make it pass."""

import html
import json
import re
from pathlib import Path

import pytest

from tests.lab.service import Service
from tests.support import report_of

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/expected.json"))


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def stored(release):
    return json.loads((release / "expected.json").read_text())


@pytest.fixture(scope="module")
def service(release, tmp_path_factory):
    with Service(tmp_path_factory.mktemp("release")) as service:
        service.data.mkdir(mode=0o700)
        with service.database() as database:
            database.executescript((release / "database.sql").read_text())
        service.start("--only", "web")
        yield service


def holds(now, then):
    """Keys may have been added since."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def bare(text):
    return re.sub(r"[\s`]", "", text)


def shown(service, path, token=None):
    answer = service.get(path, token)
    assert answer.status == 200, path
    return bare(html.unescape(re.sub(r"<[^<>]*>", "", answer.text)))


def test_there_is_a_release_to_test():
    assert RELEASES


def test_an_old_token_gets_each_document_as_it_was(service, stored):
    for row in stored["reports"]:
        assert holds(service.progress(row["id"], stored["token"])["report"], row["report"])


def test_an_old_share_link_shows_the_whole_report(service, stored):
    for row in stored["reports"]:
        report, page = row["report"], shown(service, f"/r/{row['share']}/")
        lead = report["findings"][0]
        texts = [report["verdict"]["headline"], lead["detail"], "Asked the user for the script."]
        texts += [fix["command"] or fix["text"] for fix in lead["fixes"]]
        texts += [process["command"] for host in report["hosts"] for process in host["processes"]]
        assert [text for text in texts if bare(text) not in page] == []


def test_downloads_and_captures_open(service, stored):
    for row in stored["reports"]:
        report, folder = row["report"], f"/r/{row['id']}"
        for name in ("report.html", "ticket.txt"):
            assert bare(report["verdict"]["headline"]) in shown(service, f"{folder}/{name}", stored["token"])
        for cited in (cited for finding in report["findings"] for cited in finding["evidence"]):
            capture = service.get(f"{folder}/capture-{cited['capture']}.txt", stored["staff_token"]).text
            assert capture.split("\n")[cited["line"] - 1].startswith(cited["text"])


def test_old_rule_codes_keep_their_pages(service, stored):
    for code in {finding["code"] for row in stored["reports"] for finding in row["report"]["findings"]}:
        assert service.get(f"/rules/{code}").status == 200


def test_a_report_stays_private(service, stored):
    assert service.get(f"/api/v1/reports/{stored['reports'][1]['id']}").status in (401, 404)


def test_the_nights_summary_opens(service, stored):
    job = stored["reports"][1]["report"]["verdict"]["job"]
    assert f"Job{job}" in shown(service, "/summaries/1", stored["staff_token"])


def test_a_collected_file_gives_its_job_and_processes(release, stored):
    then, now = stored["reports"][-1]["report"], report_of((release / "collected.txt").read_text())
    assert (now.cluster, now.verdict.job) == (then["cluster"], then["verdict"]["job"])
    assert [capture.name for capture in now.captures] == [capture["name"] for capture in then["captures"]]
    assert {host.name: [process.pid for process in host.processes] for host in now.hosts} == {
        host["name"]: [process["pid"] for process in host["processes"]] for host in then["hosts"]
    }
