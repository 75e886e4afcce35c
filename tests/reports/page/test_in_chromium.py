"""The pages in a real browser, against a real server and worker under a URL prefix."""

import re
from urllib.parse import urlsplit

import pytest
from django.template.loader import render_to_string
from playwright.sync_api import expect

from jobexplain.model.capture import Capture, Collection
from jobexplain.text.collected_file import write_collected
from reports.joblists import ListedJob
from reports.page.examples import EXAMPLES
from tests.lab.service import Service

NODE = """alice@n1:~$ ps -ef
UID          PID    PPID  C STIME TTY          TIME CMD
root           1       0  0 Mar01 ?        00:00:09 /usr/lib/systemd/systemd
root           2       0  0 Mar01 ?        00:00:00 [kthreadd]
root           9       2  0 Mar01 ?        00:00:00 [kswapd0]
root         500       1  0 08:00 ?        00:00:00 slurmstepd: [27.batch]
alice        501     500  0 08:00 ?        00:00:00 /bin/bash /var/spool/slurmd/job00027/slurm_script
alice        502     501 99 08:00 ?        01:10:00 ./solver --mesh wing
"""
TWO_JOBS = """JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)
   27     batch     wing    alice PD       0:00      1 (JobHeldUser)
   28     batch     tail    alice PD       0:00      1 (BeginTime)
"""
MARKUP = "<img/src=x/onerror=alert(1)><b>x</b></script>"


def threads_of(ranks, hosts=1, command="./solver"):
    """`ps -eLf` on each host. The first rank's second thread does next to nothing."""
    lines = []
    for host in range(hosts):
        lines += [f"alice@n{host + 1}:~$ ps -eLf", "UID   PID  PPID   LWP  C NLWP STIME TTY       TIME CMD"]
        for rank in range(host * ranks, (host + 1) * ranks):
            for thread, minutes in enumerate([50, 50 if rank else 1, 50, 50]):
                pid = 1000 + 10 * rank
                lines.append(f"alice {pid}   1  {pid + thread} 99    4 08:00 ?     00:{minutes:02}:00 {command} {rank}")
    return "\n".join(lines)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("service"), anonymous_uploads="true") as service:
        address = service.environment["JOBEXPLAIN_PUBLIC_URL"] = f"http://127.0.0.1:{service.port}/tools/explain/"
        service.start()
        yield address


@pytest.fixture
def open_page(home, browser):
    """Fails the test on any console error, which includes the CSP's, any dialog, and any request to elsewhere."""
    contexts, troubles = [], []

    def note_if_elsewhere(request):
        if urlsplit(request.url).scheme.startswith("http") and not request.url.startswith(home):
            troubles.append(request.url)

    def open_page(address=home, **options):
        contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(90_000)
        page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("request", note_if_elsewhere)
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert troubles == []


@pytest.fixture
def page(open_page):
    return open_page()


def explain(page, text):
    page.locator("textarea").fill(text)
    submit(page)


def upload(page, files):
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()]
    page.locator("#file").set_input_files(chosen)
    submit(page)


def submit(page):
    page.get_by_role("button", name="Explain", exact=True).click()
    expect(page.locator(".verdict")).to_be_visible()
    page.wait_for_load_state()


def commands(page):
    return page.locator("table.forest tbody tr:visible td:first-child")


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")


def test_a_paste_gives_a_forest_that_folds_by_keyboard_and_is_searched(page):
    explain(page, NODE)
    expect(commands(page)).to_contain_text(["systemd", "slurmstepd", "slurm_script", "./solver"])
    expect(page.locator("tr.in-job")).to_have_count(3)

    fold = page.locator("tr", has_text="slurmstepd").get_by_role("button")
    fold.press("Enter")
    expect(commands(page)).to_have_count(2)

    page.get_by_role("searchbox").fill("WING")
    expect(commands(page)).to_have_count(4)
    page.get_by_role("searchbox").fill("kswapd")
    expect(commands(page)).to_have_text(["[kthreadd]", "[kswapd0]"])
    expect(page.locator("output")).to_have_text("1 found")
    page.get_by_role("searchbox").fill("")
    expect(commands(page)).to_have_count(4)


def test_without_javascript_the_progress_page_leads_to_a_report_that_can_be_searched(open_page):
    page = open_page(java_script_enabled=False)
    explain(page, NODE)
    page.get_by_text("2 kernel threads").click()
    expect(commands(page)).to_have_count(6)
    page.get_by_role("searchbox").fill("kswapd")
    page.get_by_role("searchbox").press("Enter")
    expect(commands(page)).to_have_text(["[kthreadd]", "[kswapd0]"])


def test_dropped_files_add_up_to_one_report(page):
    drop = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
    }"""
    for file in (["queue.txt", TWO_JOBS], ["mistake.txt", "x"], ["node.txt", NODE]):
        page.evaluate(drop, file)
    page.get_by_role("button", name="Remove mistake.txt").click()
    submit(page)
    assert sorted(page.locator("#input .mono").all_inner_texts()) == ["node.txt", "queue.txt"]


def test_what_is_not_recognised_ends_on_a_page_that_says_what_to_paste(page):
    page.locator("textarea").fill("Hello, my job is slow.")
    page.locator("textarea").press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("scontrol show job")


def test_the_fix_and_the_ticket_are_copied_and_evidence_leads_to_its_line(page):
    explain(page, TWO_JOBS)
    page.locator(".verdict").get_by_role("button", name="Copy").click()
    expect(page.locator(".verdict button")).to_have_text("Copied")
    assert clipboard(page) == "scontrol release 27"

    page.evaluate("navigator.clipboard.writeText = undefined")  # as on plain HTTP
    page.get_by_role("link", name="Copy for ticket").click()
    expect(page.locator('[data-copy="ticket-txt"]')).to_have_text("Copied")
    page.get_by_text("Share (1 link)").click()
    assert clipboard(page).endswith(f"Full report: {page.locator('.actions .command code').inner_text()}\n")

    page.locator("#findings a.line").first.click()
    expect(page.locator(".line:target")).to_contain_text("JobHeldUser")


def test_another_job_of_the_paste_can_be_picked(page):
    explain(page, TWO_JOBS)
    first = page.url
    page.get_by_role("button", name="Explain job 28").click()
    expect(page.locator("#headline")).to_contain_text("28")
    page.goto(first)
    expect(page.locator("#headline")).to_contain_text("27")


def test_each_of_a_few_processes_gets_its_bars_in_the_colours_of_the_scheme(page):
    explain(page, threads_of(2))
    bars = page.locator(".plot .bars .point path")
    expect(bars).to_have_count(8)
    expect(page.locator(".plot .annotation-text")).to_have_text(["mean 2,265 s", "mean 3,000 s"])
    expect(page.locator('.modebar [data-title*="Share"], .modebar a[href]')).to_have_count(0)
    expect(bars.first).to_have_css("fill", "rgb(31, 95, 191)")
    page.emulate_media(color_scheme="dark")
    expect(bars.first).to_have_css("fill", "rgb(125, 177, 255)")


def test_many_ranks_load_their_heatmap_bars_and_forests_on_demand(page):
    upload(page, {"ps.txt": threads_of(300, hosts=3)})
    expect(page.locator("#host-2 tr")).to_have_count(0)
    page.locator("#host-2 > summary").click()
    expect(page.locator("#host-2 tbody tr")).to_have_count(300)

    page.locator(".heatmap").scroll_into_view_if_needed()
    expect(page.locator(".heatmap .hm image")).to_be_visible()
    expect(page.locator("#threads figcaption")).to_contain_text("PID 1000 on n1")
    page.locator(".heatmap .nsewdrag").click()
    expect(page.locator("#threads figcaption")).to_contain_text("on n2")
    expect(page.locator("#threads .bars .point")).to_have_count(4)


def test_of_many_small_hosts_the_later_ones_load_when_opened(page):
    upload(page, {"ps.txt": threads_of(2, hosts=17)})
    expect(page.locator("#host-15 tbody tr")).to_have_count(2)
    expect(page.locator("#host-16 tr")).to_have_count(0)
    page.locator("#host-16 > summary").click()
    expect(page.locator("#host-16 tbody tr")).to_have_count(2)


def test_markup_in_the_input_stays_text_on_the_page_and_in_the_offline_file(open_page, tmp_path):
    page = open_page()
    listing = threads_of(5, command=MARKUP).partition("\n")[2]
    captures = (
        Capture(name="ps -eLf", host=MARKUP, text=listing, live=True),
        Capture(name=MARKUP, text=TWO_JOBS.replace("wing", MARKUP)),
        Capture(name=MARKUP, host=MARKUP, text="", error=MARKUP),
    )
    upload(page, {"job.txt": write_collected(Collection(captures=captures, cluster=MARKUP))})
    with page.expect_download() as download:
        page.get_by_role("link", name="Download HTML").click()
    download.value.save_as(tmp_path / "report.html")

    offline = open_page((tmp_path / "report.html").as_uri(), offline=True)
    for shown in (page, offline):
        shown.locator(".heatmap").scroll_into_view_if_needed()
        expect(shown.locator(".heatmap .ytick", has_text="PID 1000")).to_have_text(f"PID 1000 on {MARKUP}")
        expect(shown.locator("#threads .bars .point")).to_have_count(4)
        shown.get_by_role("searchbox").fill("onerror 1040")
        expect(commands(shown)).to_have_text([f"{MARKUP} 4"])
        expect(shown.locator("main img")).to_have_count(0)


@pytest.mark.parametrize(("media", "width"), [("print", 720), ("screen", 800)])
def test_commands_keep_their_room_on_paper_and_on_a_tablet(open_page, home, media, width):
    page = open_page(f"{home}r/example-threads/", viewport={"width": width, "height": 1000})
    page.emulate_media(media=media)
    assert commands(page).first.bounding_box()["width"] > width / 3


def test_a_long_job_name_leaves_its_button_on_a_phones_screen(open_page):
    page = open_page(viewport={"width": 360, "height": 740})
    job = ListedJob(cluster="lab", id="27", name="x" * 60, state="CANCELLED", failed=True, ended=True, when="today")
    table = render_to_string("jobs/table.html", {"jobs": [job], "csrf_token": "unused"})
    page.locator("main").evaluate("(main, table) => (main.innerHTML = table)", table)
    expect(page.get_by_role("button", name="Explain job 27")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_an_example_opens_from_the_home_page_and_fits_a_phone(open_page, example):
    page = open_page(viewport={"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("link", name=example.title).click()
    page.wait_for_url(re.compile("/r/example"))
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.locator(".rule a").first.click()
    expect(page.locator("article.reading h1")).to_be_visible()
