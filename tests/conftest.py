import os
import shutil
import signal
from pathlib import Path

import pytest

import edge  # noqa: F401 (turns onnxruntime's telemetry off before any test imports it)
from tests.needs import need

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

# Tests run side by side, and torch's threads spin while they wait for a core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# A shell's background job ignores Ctrl-C, and the programs that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_data():
    need(SHARED_DATA.is_dir(), "the photos and clips in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    need(chromium, "Chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=40_000)
    with sync_playwright() as playwright:
        options = [
            "--disable-gpu",
            "--no-proxy-server",
            "--autoplay-policy=document-user-activation-required",
        ]
        browser = playwright.chromium.launch(executable_path=chromium, args=options)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """Any script error, or request for anything beyond this machine, fails the test."""
    faults = []
    page = browser.new_page(viewport={"width": 1280, "height": 720}, reduced_motion="reduce")
    page.set_default_timeout(60_000)
    page.on("pageerror", lambda error: faults.append(error))
    local = "http://127.0.0.1:", "data:", "file:"
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield page
    page.close()
    assert not faults
