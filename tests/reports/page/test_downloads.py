import re
from datetime import timedelta
from html import unescape

import pytest

from jobexplain.model.capture import Capture
from jobexplain.model.findings import Evidence
from jobexplain.model.report import Report
from tests.documents import document, finding, ranks
from tests.lab.service import PS
from tests.reports.app import row_of, stored
from tests.reports.page.pages import address_of, shared

pytestmark = pytest.mark.django_db


def test_the_json_download_is_the_document(client):
    report = document(hosts=ranks(2))
    response = client.get(address_of(report) + "report.json")
    assert Report.from_json(response.content) == report
    assert response["Content-Disposition"] == 'attachment; filename="jobexplain-27-20260301.json"'


def test_a_job_id_cannot_shape_the_file_name(client):
    response = client.get(address_of(document(finding(job='../"x\r\n'))) + "report.html")
    assert response["Content-Disposition"] == 'attachment; filename="jobexplain--x--20260301.html"'


def test_the_html_download_quotes_evidence_but_holds_no_capture_and_refers_to_nothing_outside(client):
    report = document(finding(evidence=(Evidence(0, 1, "the cited line"),)), hosts=ranks(80, threads=1))
    page = client.get(
        address_of(report, [Capture(name="squeue", text="the cited line\nthe rest\n")]) + "report.html"
    ).text
    assert "the cited line" in page
    assert "--rank 79" in page
    assert "the rest" not in page
    assert not re.findall(r'(?:href|src|data-load|data-figure)="[^#]', page)
    assert len(page) < 200_000  # Plotly is left out where there is no plot


def last_line_of_ticket(client, address):
    response = client.get(address + "ticket.txt")
    assert response["Content-Type"] == "text/plain; charset=utf-8"
    assert response.text in unescape(client.get(address).text)  # what the button copies
    return response.text.splitlines()[-1]


@pytest.mark.parametrize(("from_cluster", "reader"), [(True, "the job's owner"), (False, "its sender")])
def test_ticket_text_says_who_can_open_its_link_and_gives_away_no_share_link(alice, from_cluster, reader):
    row = stored(from_cluster=from_cluster)
    own, public = row.get_absolute_url(), shared(row)
    assert last_line_of_ticket(alice, own) == f"Full report, for {reader} and support staff: http://testserver{own}"
    assert last_line_of_ticket(alice, public) == f"Full report: http://testserver{public}"


def test_ticket_text_of_an_anonymous_upload_carries_a_link_that_only_reads(client):
    row = row_of(client.post("/upload", {"text": PS}))
    link = last_line_of_ticket(client, row.get_absolute_url()).split()[-1]
    assert (client.get(link).status_code, client.post(f"{link}delete").status_code) == (200, 404)
    assert row.share_links.get().expires_at == row.created_at + timedelta(days=90)
    row.share_links.all().delete()
    assert last_line_of_ticket(client, row.get_absolute_url()) == "The full report is not shared."
