"""How soon the page shows a loss, and what the page and the report cost.

python -m benchmarks.ground alarms | routes | desk [--turbines 200] [--years 1] | report [--minutes 10]
"""

import math
import resource
import shutil
import tempfile
import time
from collections.abc import Callable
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
from edge.ground.page_api import PageApi
from edge.ground.serving import ground_station
from edge.ground.station import Station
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
    """Each inspection has three photos and ten defects, every one at a place of its own.

    Every later year misses the last defect.
    """
    places = [(0.8, math.sin(angle), math.cos(angle)) for angle in np.radians(range(0, 360, 36)).tolist()]
    findings = [found(place, at=(620 + 75 * index, 600)) for index, place in enumerate(places)]
    files = []
    for number, year in product(range(turbines), range(years)):
        name, target, utc_s = f"{number}-{year}-", spot(500 * number), NOON + year * 365 * 86_400
        files += [
            photo(f"{name}.jpg", 0, *findings[: 9 if year else 10], pose=aimed(target, utc_s=utc_s)),
            *orbit(name, target, utc_s)[1:],
        ]
    card(folder, files)
    return [listed(f"WTG {number}", spot(500 * number)) for number in range(turbines)]


def _requests(api: PageApi) -> dict[str, Callable[[], object]]:
    """All that the page asks of the station, about the last inspection."""
    logbook = api.logbook
    last, other = logbook.inspections()[-1], logbook.inspections()[0]
    (one, two, *_), picture = logbook.defects(last.id), last.views[0].id
    here, defect = {"inspection_id": last.id}, {"defect_id": one.id}

    def edit(action: str, **fields: object) -> Callable[[], object]:
        return lambda: api.act(action, msgspec.json.encode(fields))

    return {
        "state": api.state,
        "flight": lambda: api.view("flight", {}),
        "turbines": lambda: api.view("turbines", {}),
        "review": lambda: api.view("review", {"visit": last.id}),
        "evidence": lambda: api.jpeg("evidence", one.id),
        "picture": lambda: api.jpeg("picture", picture),
        "report": api.report,
        "verdict": edit("verdict", **defect, verdict="confirmed"),
        "review after it": lambda: api.view("review", {"visit": last.id}),
        "grade": edit("grade", **defect, severity=3),
        "state of a defect": edit("state", **defect, **here, state="repaired"),
        "check-side": edit("check-side", **here, side="front", picture_id=picture),
        "tick": edit("tick", **here, side="top"),
        "draw": edit("draw", picture_id=picture, box=[900, 900, 40, 40], kind="crack"),
        "merge": edit("merge", defect_ids=[one.id, two.id]),
        "undo": lambda: logbook.edit.undo(logbook.edit.set_severity(one.id, 4).id),
        "move-defects": edit("move-defects", defect_ids=[one.id], into=other.id),
        "date": edit("date", **here, utc_s=last.started_utc_s + 3600),
        "rename": edit("rename", **here, name="Another"),
        "start an inspection": edit("visit", name="Next"),
    }


@app.command()
def routes(turbines: int = 20, years: int = 3) -> None:
    """The station's CPU time for each request, on a farm and on one of ten times its size."""
    times_ms: dict[str, list[float]] = {}
    for size in turbines, 10 * turbines:
        with tempfile.TemporaryDirectory() as name, Logbook(Path(name, FILE_NAME)) as logbook:
            logbook.add([Path(name)], _farm(Path(name), size, years))
            for what, request in _requests(PageApi(logbook, Station(logbook))).items():
                start_s = time.process_time()
                msgspec.json.encode(request())
                times_ms.setdefault(what, []).append(1000 * (time.process_time() - start_s))
    for what, (small, large) in times_ms.items():
        print(f"{what}: {small:.1f} ms, and {large:.1f} ms")


@app.command()
def desk(turbines: int = 200, years: int = 1) -> None:
    """CPU time of the station's first start, and of Chromium's page for each view and verdict."""
    with tempfile.TemporaryDirectory() as name:
        farm, start_s = _farm(Path(name), turbines, years), time.process_time()
        with ground_station(Path(name), farm=farm) as (url, _, _, api), sync_playwright() as playwright:
            count = api.view("turbines", {}).tally.to_review
            print(f"station, first start with {count} to review: {time.process_time() - start_s:.1f} s")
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
                tab.wait_for_selector(f"#news:text-is('{count - given} to review')")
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
