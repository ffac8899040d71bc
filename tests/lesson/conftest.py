"""Headless Chromium, for the tests that open a lesson from disk as a reader would."""

import shutil

import pytest

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
QUIET += ["--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    if CHROMIUM is None:
        pytest.skip("there is no Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser, tmp_path_factory):
    page = browser.new_page()
    trouble, requests = [], []
    for event in ("console", "pageerror"):
        page.on(event, lambda what: trouble.append(what))
    # Leaving a page aborts whatever it is still loading.
    page.on("requestfailed", lambda lost: "ABORTED" in lost.failure or trouble.append(lost))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    page.close()
    assert trouble == []
    here = tmp_path_factory.getbasetemp().as_uri()
    assert [url for url in requests if not url.startswith(here)] == []
