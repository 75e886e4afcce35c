import re

import pytest

from jobexplain.model.capture import Capture
from jobexplain.model.findings import Evidence
from jobexplain.model.report import Report
from tests.documents import document, finding, ranks
from tests.reports.page.pages import address_of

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


def test_ticket_text_ends_with_the_address_that_it_was_fetched_by(client):
    address = address_of(document())
    response = client.get(address + "ticket.txt")
    assert response.text.endswith(f"Full report: http://testserver{address}\n")
    assert response["Content-Type"] == "text/plain; charset=utf-8"
