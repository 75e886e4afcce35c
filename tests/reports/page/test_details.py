import re

import pytest

from jobexplain.model.capture import Capture
from jobexplain.model.findings import Evidence
from jobexplain.model.report import HostEntry, JobEntry
from tests.documents import document, finding, process, ranks
from tests.reports.page.pages import address_of, words

pytestmark = pytest.mark.django_db


def test_evidence_opens_the_page_of_a_long_capture_that_holds_its_line(client):
    capture = Capture(name="log", text="".join(f"event {number}\n" for number in range(1, 5001)))
    address = address_of(document(finding(evidence=(Evidence(0, 3000, "event 3000"),))), [capture])
    page = client.get(address + "capture-0?line=3000").text
    assert re.search(r'class="line cited chosen" id="L3000">.*?<code>(.*?)<', page)[1] == "event 3000"
    assert "2,001 to 3,000 of 5,000" in page
    assert 'rel="next" href="?page=4"' in page


def test_only_a_line_feed_ends_a_line_of_a_capture(client):
    address = address_of(document(), [Capture(name="log", text="a\x0cb\u2028c\nsecond")])
    assert re.search(r'id="L2">.*?<code>(.*?)<', client.get(address + "capture-0").text)[1] == "second"


def test_a_large_forest_is_paged_without_losing_a_process(client):
    processes = tuple(process(pid, f"task-{pid}-", job=None, role=("work", "kernel")[pid % 2]) for pid in range(1500))
    address = address_of(document(hosts=(HostEntry(name="n1", processes=processes),)))
    pages = [client.get(f"{address}host-0?page={number}").text for number in (1, 2)]
    assert sorted(int(pid) for page in pages for pid in re.findall(r"task-(\d+)-", page)) == list(range(1500))


def test_a_search_without_javascript_covers_all_hosts(client):
    said = words(client.get(address_of(document(hosts=ranks(600, threads=1))) + "all-hosts?q=SOLVER+600000").text)
    assert "n75" in said
    assert re.findall(r"--rank \d+", said) == ["--rank 599"]


def test_a_process_page_lists_each_thread(client):
    said = words(client.get(address_of(document(hosts=ranks(2, threads=2))) + "process-0-2").text)
    assert "2000 main 99.00 not listed 2001 2.00" in said


def test_all_jobs_can_be_paged_through(client):
    jobs = tuple(JobEntry(id=str(number), scheduler="slurm") for number in range(27, 277))
    address = address_of(document(jobs=jobs))
    assert "230 more are not shown here" in client.get(address).text
    assert 'value="276"' in client.get(address + "all-jobs?page=3").text


@pytest.mark.parametrize(
    "name", ["capture-1", "host-1", "process-0-9", "process-1-0", "all-secrets", "all-findings?like=5", "ticket.doc"]
)
def test_a_part_that_the_report_lacks_is_not_found(client, name):
    assert client.get(address_of(document(hosts=ranks(2))) + name).status_code == 404


@pytest.mark.parametrize("query", ["line=0", "line=-1", "line=x", "line=" + "9" * 5000, "page=99", "page=%00"])
def test_a_line_or_page_that_is_not_there_opens_the_capture_anyway(client, query):
    assert "line 9" in client.get(f"{address_of(document())}capture-0?{query}").text
