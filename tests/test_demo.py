"""`edge demo`, as a newcomer meets it: from the printed address to the report."""

import json
import re
import signal
import subprocess
import sys

from playwright.sync_api import expect


def test_the_demo_waits_for_its_page_stays_up_and_shows_what_changed(page, tmp_path):
    command = [sys.executable, "-u", "-m", "edge", "demo", "--out", tmp_path, "--wait", "600"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            page.goto(next(found[0] for line in demo.stdout if (found := re.search(r"http://\S+", line))))
            assert any("The page stays up" in line for line in demo.stdout)
            expect(page.get_by_text("The demo has landed")).to_be_visible()
            expect(page.get_by_text("Not ready")).to_have_count(0)
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0

    last_year, today = json.loads((tmp_path / "report.json").read_text())["turbines"]
    assert {"front", "left", "right"} <= set(last_year["sides_seen"])
    changes = {(finding["kind"], finding["change"]) for finding in today["findings"]}
    assert {("corrosion", "grown"), ("paint_loss", "unchanged"), ("crack", "new")} <= changes
