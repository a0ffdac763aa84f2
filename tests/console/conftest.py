import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

WAIT_MS = 30_000
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture
def visit():
    """`visit(client, view)` signs in by the link. A page may neither fail nor leave its server."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=WAIT_MS)
    faults = []
    # For one test only: while Playwright runs, its thread can start no other event loop.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET)

        def open_page(client, view="chat", **options):
            page = browser.new_page(**{"locale": "en-GB"} | options)
            page.set_default_timeout(WAIT_MS)
            page.on("pageerror", lambda error: faults.append(error.stack))
            page.on("console", lambda one: is_fault(one) and faults.append(one.text))
            page.on("request", lambda one: client.url in one.url or faults.append(one.url))
            page.goto(f"{client.url}/#key={client.key}&view={view}")
            return page

        yield open_page
        browser.close()
    assert faults == []


def is_fault(message):
    """A refusal of the API is for the page to show."""
    return message.type == "error" and "Failed to load resource" not in message.text
