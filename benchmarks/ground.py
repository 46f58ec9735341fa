"""How soon the page shows a loss, and what the page and the report cost.

python -m benchmarks.ground alarms | page | report [--minutes 10]
"""

import resource
import shutil
import tempfile
import time
from contextlib import closing
from pathlib import Path

import cv2
import msgspec
import numpy as np
import typer
from playwright.sync_api import sync_playwright

from edge.ground.serving import ground_station
from edge.ground.station import Station
from edge.link.journal import Journal
from edge.logbook.book import Logbook
from edge.logbook.database import FILE_NAME
from edge.report.writing import write_report
from tests.ground.aircraft import Aircraft
from tests.ground.flown import finding, health, mask, preview, record

app = typer.Typer()

WHEN_TITLE_IS = """(title) => new Promise((resolve) => {
    const look = () => document.querySelector("#title").textContent === title && resolve(Date.now());
    new MutationObserver(look).observe(document.querySelector("#title"), {childList: true});
    look();
})"""


@app.command()
def alarms(trials: int = 10) -> None:
    """From a silent stop on board to the red page in Chromium. Health goes on saying that all is well."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Journal(None) as journal,
        Aircraft(f"ipc://{folder}/link", journal) as aircraft,
        ground_station(f"ipc://{folder}/link", Path(folder)) as (url,),
        sync_playwright() as playwright,
    ):
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.goto(url)
        for title in "LINK LOST", "VIDEO LOST":
            delays_s = []
            for _ in range(trials):
                aircraft.sends_video = aircraft.sends_health = True
                tab.evaluate(WHEN_TITLE_IS, "Inspecting the hub")
                time.sleep(0.5)
                aircraft.sends_video, aircraft.sends_health = False, title == "VIDEO LOST"
                lost_s = time.time()
                delays_s.append(tab.evaluate(WHEN_TITLE_IS, title) / 1000 - lost_s)
            print(f"{title}: median {np.median(delays_s):.2f} s, worst {max(delays_s):.2f} s")


@app.command()
def page() -> None:
    """The station's CPU time for one request of the page."""
    for count in 100, 1000, 10_000:
        with closing(Logbook()) as logbook:
            station = Station(logbook)
            for seq in range(count):
                station.hear(finding(f"b{seq // 20}", seq % 20 + 1, seq), None)
            station.hear(preview(mask("a", 1)), 0.0)
            for name, held in ("changed", ""), ("unchanged", station.page_state()["logbook"]["key"]):
                start_s = time.process_time()
                for _ in range(10):
                    msgspec.json.encode(station.page_state(held_logbook=held))
                print(f"{count} findings, logbook {name}: {(time.process_time() - start_s) * 100:.2f} ms")


@app.command()
def report(minutes: int = 10) -> None:
    """Twelve turbines of so many minutes each, at 30 masks and 5 previews a second, recorded at both ends."""
    jpeg = cv2.imencode(
        ".jpg", np.random.default_rng(0).integers(0, 20, (270, 480), np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 50]
    )[1]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with closing(Logbook(folder / FILE_NAME)) as logbook:
            for boot in map(str, range(12)):
                logbook.start_visit_at(f"T{boot}", boot, 0)
                for minute in range(minutes):
                    masks = [mask(boot, minute * 60 + frame / 30) for frame in range(1800)]
                    previews = [preview(one, jpeg.tobytes()) for one in masks[::6]]
                    healths = [health(boot, one.sent_s) for one in masks[::30]]
                    found = finding(boot, minute + 1, minute * 60)
                    record(folder / "aircraft" / boot / f"{minute:06}", [*masks, *previews, *healths, found])
        shutil.copytree(folder / "aircraft", folder / "ground")
        start_s = time.process_time()
        write_report([folder], folder / "report.html")
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(f"{12 * minutes} minutes: {time.process_time() - start_s:.1f} s of CPU, {peak_mb:.0f} MB")


if __name__ == "__main__":
    app()
