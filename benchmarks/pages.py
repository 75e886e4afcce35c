"""A finished report's page: from the server under load, and in Chromium."""

import os
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.listing import ps_aux
from benchmarks.measuring import Figures, Measured, expect, in_new_process, medians, timed
from benchmarks.serving import finished, serving
from jobexplain.startup import start_django
from tests.lab.browser import QUIET_START
from tests.lab.service import Service, fetch
from tests.support import need_program

PROCESSES = 650
CLIENTS, REQUESTS = 16, 400
RANKS, THREADS, RANKS_ON_A_HOST = 512, 64, 8

# Once the scripts have run and every plot that is not put off shows its bars: the time since navigation began.
_USABLE = """() => document.readyState === "complete"
    && [...document.querySelectorAll("figure.plot:not([data-figure])")].every((plot) => plot.querySelector(".point"))
    && performance.now()"""


def measure_view(folder: Path) -> Measured:
    with serving(folder) as service:
        token = service.token("alice", "--staff")
        small, usual, large = (_page_of(service, token, ps_aux(size)) for size in (65, PROCESSES, 6500))
        session = _session_cookie(service)
        product, baseline = medians(
            5,
            lambda: _under_load(service, usual, {"Cookie": session}, "--rank 29"),
            lambda: _under_load(service, "/sign-in", {}, "Sign in"),
        )
        queries = in_new_process(_queries_of_first_views, service.environment, session, [small, usual, large])
    ratio = product["ms"] / baseline["ms"]
    return Measured(
        f"{product['ms']:.1f} ms with {CLIENTS} clients",
        f"the sign-in page: {baseline['ms']:.1f} ms",
        f"{ratio:.2f} times the latency; {', '.join(map(str, queries))} queries for 65, 650 and 6,500 processes",
        met=ratio <= 3 and len(set(queries)) == 1,
    )


def measure_browser(folder: Path) -> Measured:
    chromium = need_program("chromium", "chromium")
    with serving(folder) as service, sync_playwright() as playwright:
        origin = f"http://127.0.0.1:{service.port}"
        large, small = (origin + _page_of(service, "", threads_of(ranks)) for ranks in (RANKS, 2))
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_START)
        product, baseline = medians(7, lambda: _load(browser, large), lambda: _load(browser, small))
        on_demand = _loads_detail_on_demand(browser.new_page(), large)
    ratio = product["seconds"] / baseline["seconds"]
    return Measured(
        f"{product['seconds']:.2f} s",
        f"2 ranks: {baseline['seconds']:.2f} s",
        f"{ratio:.2f} times the time; heatmap and forests load {'on demand' if on_demand else 'with the page'}",
        met=ratio <= 2 and on_demand,
    )


def threads_of(ranks: int) -> str:
    """`ps -eLf` on each host of an MPI job, in whose first rank one thread does nearly all the work."""
    chance = random.Random(1)
    lines = []
    for rank in range(ranks):
        if rank % RANKS_ON_A_HOST == 0:
            lines.append(f"alice@n{rank // RANKS_ON_A_HOST + 1}:~$ ps -eLf")
            lines.append("UID          PID    PPID     LWP  C NLWP STIME TTY          TIME CMD")
        pid = 1000 * (rank + 1)
        for thread in range(THREADS):
            minutes = 1 if thread and not rank else 58
            lines.append(
                f"alice    {pid:7}     500 {pid + thread:7} 99 {THREADS:4} 08:00 ?        "
                f"00:{minutes:02}:{chance.randrange(60):02} ./solver --rank {rank}"
            )
    return "\n".join(lines)


def _page_of(service: Service, token: str, text: str) -> str:
    report = service.submit(token, text=text)
    finished(service, report, token)
    return f"/r/{report}/"


def _session_cookie(service: Service) -> str:
    cookies = service.get(service.sign_in_path()).headers.get_all("Set-Cookie")
    return "; ".join(cookie.partition(";")[0] for cookie in cookies)


def _under_load(service: Service, path: str, headers: dict[str, str], words: str) -> Figures:
    def view(_: int) -> float:
        answer, seconds = timed(lambda: fetch(service.port, "GET", path, headers=headers))
        expect(f"the status of {path}, and {words!r} on it", (answer.status, words in answer.text), (200, True))
        return seconds

    with ThreadPoolExecutor(CLIENTS) as pool:
        return {"ms": 1000 * median(pool.map(view, range(REQUESTS)))}


def _queries_of_first_views(environment: dict[str, str], session: str, paths: list[str]) -> list[int]:
    """On the server's own database, in a process that has rendered none of these pages."""
    os.environ.update(environment)
    start_django()
    from django.db import connection  # these need Django to be set up
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    counts = []
    for path in paths:
        with CaptureQueriesContext(connection) as queries:
            page = Client(HTTP_HOST="127.0.0.1", HTTP_COOKIE=session).get(path)
        expect(f"the status of {path}", page.status_code, 200)
        counts.append(len(queries))
    return counts


def _load(browser: Browser, address: str) -> Figures:
    """With an empty cache."""
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(address, wait_until="commit")
        milliseconds = page.wait_for_function(_USABLE).json_value()
        expect("the page's title", "thread imbalance" in page.title(), True)
        expect("a plot on the page", page.locator("figure.plot .point").count() >= THREADS, True)
    return {"seconds": milliseconds / 1000}


def _loads_detail_on_demand(page: Page, address: str) -> bool:
    page.goto(address)
    page.wait_for_function(_USABLE)
    last_rank, heatmap = page.get_by_text(f"./solver --rank {RANKS - 1}"), page.locator("figure.heatmap image")
    came_with_page = page.locator("#processes").locator(last_rank).count() or heatmap.count()
    page.locator("details.host > summary").last.click()
    page.locator("#processes").locator(last_rank).wait_for()
    page.locator("figure.heatmap").scroll_into_view_if_needed()
    heatmap.wait_for()
    return not came_with_page
