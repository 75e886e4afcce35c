"""Real Chromium, as a fixture."""

import pytest

from tests.support import need_program

QUIET_START = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright  # slow to import, and most tests need no browser

    chromium = need_program("chromium", "chromium")
    with sync_playwright() as playwright:
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET_START)
