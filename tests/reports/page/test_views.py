import re
from datetime import datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from jobexplain.catalogue import RULES
from jobexplain.model.capture import Capture
from jobexplain.model.findings import Evidence, Figures, Fix, Step
from jobexplain.model.jobs import Share
from jobexplain.model.report import CaptureEntry, ChainEntry, HostEntry, JobEntry, Moment
from jobexplain.schedulers.fit import Fit, Holder, PlaceFit, check_amount, check_condition
from reports.models import ShareLink, Status, StoredReport
from tests.documents import NOON, document, finding, process, ranks
from tests.reports.app import configure
from tests.reports.page.pages import NINE_LINES, address_of, figures, section, shared, uploaded, words

pytestmark = pytest.mark.django_db


@pytest.fixture
def page_of(client):
    return lambda report: client.get(address_of(report))


def verdict(response):
    return words(re.search(r'<section class="verdict.*?</section>', response.text, re.DOTALL)[0])


def test_the_page_opens_with_the_verdict_the_first_fix_and_the_job(page_of, settings):
    settings.TIME_ZONE = "Europe/Prague"
    fixes = (Fix("user", "Release it.", "scontrol release 27"), Fix("user", "Or cancel it.", "scancel 27"))
    page = page_of(document(finding(fixes=fixes)))
    assert verdict(page) == (
        "The job's owner must act held certain Job 27 is held by its owner. Owner Release it. scontrol release 27 "
        "Slurm job 27 State PENDING Owner alice Cluster lab Captured 2026-03-01 13:00:00 CET"
    )
    assert "scancel 27" in section(page, "findings")
    assert "scontrol release 27" not in section(page, "findings")


def test_an_unknown_verdict_leads_with_what_to_paste(page_of):
    unsure = finding("The output cannot say.", cause="unknown", severity="note")
    page = page_of(document(unsure, next=(Step("sacct -j 27", "It shows the end."), Step("sinfo", "Nodes."))))
    assert verdict(page).startswith(
        "More output is needed The output cannot say. Run and paste It shows the end. sacct"
    )
    assert "sinfo" in section(page, "next")


def test_a_job_too_young_to_judge_asks_for_patience_and_not_for_output(page_of):
    assert verdict(page_of(document(finding(cause="unknown", action="wait")))).startswith("Check again later")


def test_the_age_of_shared_cluster_wide_captures_is_shown(page_of):
    older = CaptureEntry(name="squeue", host="login", captured_at=NOON - timedelta(seconds=25), cluster_wide=True)
    assert "Cluster-wide data 25 s older" in verdict(page_of(document(captures=(*document().captures, older))))


def test_the_sites_own_advice_stands_with_the_verdict(page_of, settings, tmp_path):
    path = tmp_path / "advice.toml"
    path.write_text('[[advice]]\ncluster = "lab"\ntext = "Use `express` for tests."\nlink = "https://example.org/q"\n')
    configure(settings, advice=str(path))
    page = page_of(document())
    assert "At this site Use express for tests. Read more" in verdict(page)
    assert 'href="https://example.org/q"' in page.text


def test_a_finding_shows_its_figures_and_links_to_its_evidence_and_its_rule(page_of):
    code = next(iter(RULES))
    table = Figures(("Cause", "Tasks"), (("timeout", "12"),))
    full = finding(code=code, detail="See `Reason`.", figures=table, evidence=(Evidence(0, 4, "line 4"),))
    findings = section(page_of(document(full)), "findings")
    assert "<code>Reason</code>" in findings
    assert "Cause Tasks timeout 12" in words(findings)
    assert 'href="capture-0?line=4#L4"' in findings
    assert f'href="/rules/{code}"' in findings


def test_like_findings_on_64_nodes_appear_once_and_all_can_be_opened(client):
    address = address_of(document(*(finding(f"Job 27 idles on n{n}.", hosts=(f"n{n}",)) for n in range(1, 65))))
    findings = section(client.get(address), "findings")
    assert findings.count('class="finding"') == 1
    assert "63 more like this on n[2-64]" in findings
    assert (
        client.get(address + re.search(r'href="(all-findings[^"]*)', findings)[1]).text.count('class="finding"') == 64
    )


def test_the_fit_table_folds_like_nodes_and_says_who_holds_them(page_of):
    holder = Holder("19", 4, datetime(2026, 3, 1, 14))
    busy = [PlaceFit(f"n{n}", (check_amount("CPUs", 4, 4, 0, holders=[holder]),)) for n in (1, 2, 3)]
    small = PlaceFit("n4", (check_amount("CPUs", 4, 2, 2),))
    limit = check_condition("Time limit", None, "2 h", "unknown")
    table = Fit("Partition batch", [*busy, small], overall=[limit]).table("27")
    assert words(section(page_of(document(fit=(table,))), "fit")) == (
        "Where it fits Partition batch not now As a whole The job needs There is Time limit 2 h not checked unknown "
        "Place CPUs needs 4 n[1-3] not now 3 alike not now 0 of 4 free held by job 19 until 2026-03-01 14:00:00 "
        "n4 never never 2"
    )


def test_the_dependency_chain_runs_from_the_job_to_its_root(page_of):
    chain = (
        ChainEntry(depth=1, scheduler="slurm", job="26", relation="waits for", state="PENDING", headline=None),
        ChainEntry(depth=2, scheduler="slurm", job="25", relation="waits for", state=None, headline="It failed."),
    )
    assert words(section(page_of(document(chain=chain)), "chain")) == (
        "Dependencies Job 27 PENDING waits for job 26 PENDING waits for job 25 not in the input It failed."
    )


def test_the_timeline_is_drawn_to_scale(page_of):
    start, minute = datetime(2026, 3, 1, 8), timedelta(minutes=1)
    moments = (
        Moment(time=start, text="submitted"),
        Moment(time=start + 2 * minute, until=start + 3 * minute, text="powered up", hosts="c[1-2]"),
        Moment(time=start + 10 * minute, text="seen"),
    )
    timeline = section(page_of(document(timeline=moments)), "timeline")
    assert re.findall(r"left:([\d.]+)%;width:([\d.]+)%", timeline) == [
        ("0.00", "0.00"),
        ("20.00", "10.00"),
        ("100.00", "0.00"),
    ]
    assert "08:02:00 c[1-2] powered up until 08:03:00 +2 min" in words(timeline)


def test_grid_engine_hosts_have_their_queue_instance_slots_and_state_master_first(page_of):
    shares = tuple(Share(host=host, place=f"all.q@{host}", cpus=2, state="r") for host in ("n1", "n2"))
    job = JobEntry(id="27", scheduler="gridengine", hosts=("n1", "n2"), master_host="n2", shares=shares)
    assert words(section(page_of(document(jobs=(job,))), "hosts")) == (
        "The job's hosts Host Queue instance Slots State n2 master all.q@n2 2 r n1 all.q@n1 2 r"
    )


def test_nodes_that_could_not_be_read_are_named_once_with_the_reason_and_the_probe(page_of):
    names = [f"n{number}" for number in range(1, 65)]
    refused = {name: f"{name} refused the key." for name in names}
    captures = tuple(CaptureEntry(name="probe.sh", host=n, captured_at=NOON, error=e) for n, e in refused.items())
    hosts = tuple(HostEntry(name=name, processes=(), error=error) for name, error in refused.items())
    page = page_of(document(captures=captures, hosts=hosts))
    assert "The processes on n[1-64] could not be read" in words(section(page, "processes"))
    assert words(section(page, "input")).count("refused the key") == 1
    assert re.search(r"curl .*http://testserver/probe\.sh.*srun .*27", words(section(page, "next")))


def test_the_probe_is_not_offered_when_every_node_was_read(page_of):
    assert "curl" not in page_of(document(hosts=ranks(2))).text


def test_skipped_lines_are_counted_and_shown(page_of):
    skipped = (Evidence(0, 7, "a | b | c"),)
    capture = CaptureEntry(
        name="p", host=None, captured_at=None, lines=9, lines_read=6, lines_skipped=3, skipped=skipped
    )
    said = words(section(page_of(document(captures=(capture,))), "input"))
    assert "6 of 9 lines read skipped 3 lines that look like output p 7 a | b | c" in said


def test_plotly_is_loaded_only_where_there_is_a_plot(page_of):
    assert "plotly" not in page_of(document(hosts=ranks(2, threads=1))).text
    assert "plotly.min.js" in page_of(document(hosts=ranks(2))).text


def test_a_few_processes_are_each_plotted_worst_first(page_of):
    balance = section(page_of(document(hosts=ranks(2, threads=4))), "balance")
    assert [figure["data"][0]["y"] for figure in figures(balance)] == [[99, 2, 2, 2], [100, 99, 98, 97]]
    assert "PID 2000 on n1 0.2652 4" in words(balance)
    assert "heatmap" not in balance


def test_many_ranks_become_a_heatmap_that_is_fetched_apart(client):
    address = address_of(document(hosts=ranks(512)))
    assert len(figures(client.get(address).text)) == 1
    cells = client.get(address + "heatmap.json").json()["data"][0]
    assert (len(cells["z"]), len(cells["z"][0]), cells["z"][1][:2]) == (512, 64, [99, 2])
    assert figures(client.get(address + cells["meta"][1]).text)[0]["data"][0]["y"] == cells["z"][1]


def test_uneven_ranks_are_plotted_side_by_side(page_of):
    (figure,) = figures(page_of(document(finding(cause="rank_imbalance"), hosts=ranks(3, threads=1))).text)
    assert figure["data"][0]["x"] == ["PID 1000 on n1", "PID 2000 on n1", "PID 3000 on n1"]


def test_an_ambiguous_main_thread_is_said_and_the_probe_offered(page_of):
    host = HostEntry(name="n1", processes=(process(5, times=[40, 10, 10, 10], main_thread_ambiguous=True),))
    page = page_of(document(hosts=(host,)))
    assert "This listing is ambiguous" in section(page, "balance")
    assert "probe.sh" in section(page, "next")


class TestClusterWideCaptures:
    @pytest.fixture
    def row(self):
        entry = CaptureEntry(name="squeue", host="login", captured_at=NOON, cluster_wide=True, lines=1)
        report = document(finding(evidence=(Evidence(1, 1, "19 RUNNING"),)), captures=(*document().captures, entry))
        return uploaded(report, [NINE_LINES, Capture(name="squeue", text="19 RUNNING\n", cluster_wide=True)])

    def test_only_staff_get_a_link_even_after_staff_filled_the_cache(self, row, client, admin_client):
        assert "capture-1" in admin_client.get(row.get_absolute_url()).text
        page = client.get(row.get_absolute_url())
        assert "capture-1" not in page.text
        assert "19 RUNNING" in section(page, "findings")

    @pytest.mark.parametrize("name", ["capture-1", "capture-1.txt"])
    def test_only_staff_can_open_one(self, row, client, admin_client, name):
        assert "19 RUNNING" in admin_client.get(row.get_absolute_url() + name).text
        assert client.get(row.get_absolute_url() + name).status_code == 404
        assert client.get(shared(row) + name).status_code == 404


@pytest.mark.parametrize("name", ["", "capture-0", "host-0", "process-0-1", "all-jobs", "ticket.md", "report.html"])
def test_no_page_of_a_share_link_gives_the_owners_address_away(client, name):
    row = uploaded(document(hosts=ranks(2, threads=1)))
    client.get(row.get_absolute_url() + name)
    page = client.get(shared(row) + name)
    assert page.status_code == 200
    assert str(row.id) not in page.text


def test_a_cached_page_is_gone_once_its_link_is_revoked(client):
    link = shared(uploaded(document()))
    assert client.get(link).status_code == 200
    ShareLink.objects.all().delete()
    assert client.get(link).status_code == 404


def test_the_queries_do_not_depend_on_size_and_a_second_view_does_not_load_the_document(client):
    def queries(address):
        with CaptureQueriesContext(connection) as made:
            assert client.get(address).status_code == 200
        return [query["sql"] for query in made]

    small, large = address_of(document(hosts=ranks(2))), address_of(document(hosts=ranks(650, threads=1)))
    assert len(queries(small)) == len(queries(large))
    assert not [sql for sql in queries(large) if "reports_content" in sql]


def test_100000_processes_and_findings_make_a_small_page_that_leads_to_the_rest(client):
    host = HostEntry(name="n1", processes=tuple(process(pid, f"task {pid}") for pid in range(100_000)))
    findings = [finding(f"Job {job} is held.", job=str(job), code=f"test.{job % 500}") for job in range(100_000)]
    address = address_of(document(*findings, hosts=(host,)))
    page = client.get(address)
    assert len(page.content) < 400_000
    assert "99,200 processes of this host are not on this page" in words(page.text)
    assert "task 99999" in client.get(address + "all-hosts?q=task+99999").text


@pytest.mark.parametrize(("status", "step"), [(Status.QUEUED, "Waiting for a worker"), (Status.RUNNING, "Finding")])
def test_an_unfinished_report_shows_its_progress_and_has_no_other_pages(client, status, step):
    address = StoredReport.objects.create(anonymous=True, status=status).get_absolute_url()
    page = client.get(address).text
    assert f'class="now">{step}' in page
    assert '<noscript><meta http-equiv="refresh"' in page
    assert client.get(address + "status").json() == {"status": status}
    assert client.get(address + "report.json").status_code == 404


def test_a_report_that_no_worker_takes_says_so_after_a_while(client):
    address = StoredReport.objects.create(anonymous=True).get_absolute_url()
    assert "No worker has taken this yet" not in client.get(address).text
    StoredReport.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    assert client.get(address + "status").json() == {"status": "delayed"}
    assert re.search('data-status="delayed".*No worker has taken this yet', client.get(address).text, re.DOTALL)


def test_a_failed_report_says_why_and_what_to_paste(client):
    row = StoredReport.objects.create(anonymous=True, status=Status.FAILED, error="No <job> 27.", lane="lab", job="27")
    said = words(client.get(row.get_absolute_url()).text)
    assert "No <job> 27." in said
    assert "scontrol show job ID" in said
