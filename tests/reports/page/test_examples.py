import pytest

from reports.models import StoredReport
from tests.reports.page.pages import figures, section, words

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("key", "cause", "part", "shown"),
    [
        ("example-waiting", "resources_busy", "fit", "not now 1 of 2 free held by job 2"),
        ("example-dependency", "dependency_failed", "chain", "gmsh"),
        ("example-threads", "thread_imbalance", "processes", "n1 master"),
    ],
)
def test_an_example_shows_what_it_promises_to_anyone_and_stores_nothing(client, key, cause, part, shown):
    assert client.get(f"/r/{key}/report.json").json()["verdict"]["cause"] == cause
    assert shown in words(section(client.get(f"/r/{key}/"), part))
    assert client.get(f"/r/{key}/capture-0").status_code == 200
    assert not StoredReport.objects.exists()


def test_the_example_of_uneven_threads_plots_both_ranks(client):
    assert [len(figure["data"][0]["y"]) for figure in figures(client.get("/r/example-threads/").text)] == [8, 8]


def test_an_example_cannot_be_changed(client):
    assert client.post("/r/example-dependency/other-job", {"job": "5"}).status_code == 404
