"""How soon the page shows a loss, and what the page and the report cost.

python -m benchmarks.ground alarms | desk [--turbines 200] [--years 1] | report [--minutes 10]
"""

import math
import resource
import shutil
import tempfile
import time
from contextlib import closing
from itertools import product
from pathlib import Path

import cv2
import msgspec
import numpy as np
import typer
from playwright.sync_api import sync_playwright

from benchmarks.made_up.aircraft import Aircraft
from benchmarks.made_up.cards import NOON, aimed, card, found, listed, orbit, photo, spot
from benchmarks.made_up.messages import finding, health, mask, preview, record
from edge.ground.serving import ground_station
from edge.link.journal import Journal
from edge.logbook.book import Logbook
from edge.logbook.entries import Turbine
from edge.logbook.storing.database import FILE_NAME
from edge.report.writing import write_report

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
        ground_station(f"ipc://{folder}/link", Path(folder)) as (url, *_),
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


def _farm(folder: Path, turbines: int, years: int) -> list[Turbine]:
    """Each inspection has three photos and ten defects, every one at a place of its own."""
    places = [(0.8, math.sin(angle), math.cos(angle)) for angle in np.radians(range(0, 360, 36)).tolist()]
    findings = [found(place, at=(620 + 75 * index, 600)) for index, place in enumerate(places)]
    files = []
    for number, year in product(range(turbines), range(years)):
        name, target, utc_s = f"{number}-{year}-", spot(500 * number), NOON + year * 365 * 86_400
        files += [
            photo(f"{name}.jpg", 0, *findings, pose=aimed(target, utc_s=utc_s)),
            *orbit(name, target, utc_s)[1:],
        ]
    card(folder, files)
    return [listed(f"WTG {number}", spot(500 * number)) for number in range(turbines)]


@app.command()
def desk(turbines: int = 200, years: int = 1) -> None:
    """CPU time of the station for each request, and of Chromium's page for each view and verdict."""
    with tempfile.TemporaryDirectory() as name:
        farm, start_s = _farm(Path(name), turbines, years), time.process_time()
        with ground_station(Path(name), farm=farm) as (url, _, _, api), sync_playwright() as playwright:
            count = 10 * turbines * years
            print(f"station, first start with {count} defects: {time.process_time() - start_s:.1f} s")
            visit = api.logbook.inspections()[-1].id
            verdict = msgspec.json.encode(
                {"defect_id": api.logbook.defects(visit)[0].id, "verdict": "confirmed"}
            )
            for what, job in {
                "the list of turbines": lambda: api.view("turbines", {}),
                "an inspection": lambda: api.view("review", {"visit": visit}),
                "a verdict": lambda: api.act("verdict", verdict),
                "a verdict, and the queue ranked again": lambda: [
                    api.act("verdict", verdict),
                    api.view("review", {"visit": visit}),
                ],
            }.items():
                start_s = time.process_time()
                size_kb = sum(len(msgspec.json.encode(job())) for _ in range(5)) / 5000
                print(f"station, {what}: {(time.process_time() - start_s) * 200:.0f} ms, {size_kb:.0f} kB")

            tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            tab.goto(url + "page.css")
            (session := tab.context.new_cdp_session(tab)).send(
                "Performance.enable", {"timeDomain": "threadTicks"}
            )

            def page_ms() -> float:
                metrics = session.send("Performance.getMetrics")["metrics"]
                return 1000 * next(one["value"] for one in metrics if one["name"] == "TaskDuration")

            tab.goto(url)
            tab.wait_for_selector("button.line")
            print(f"page, the list of turbines: {page_ms():.0f} ms")
            tab.click("#news")
            tab.wait_for_selector("#position")
            start_ms = page_ms()
            for given in range(1, 9):
                tab.keyboard.press("c")
                tab.wait_for_selector(f"#news:text-is('{count - 1 - given} to review')")
            print(f"page, a verdict and the next finding: {(page_ms() - start_ms) / 8:.0f} ms")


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
                logbook.start_inspection_at(f"T{boot}", boot, 0)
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
