"""`edge report` on a large farm: the time to write it, its size, and the time for Chromium to open it.

    python -m benchmarks.report ../shared/data

The farm is made up. Its pictures are cut from real photos, since those compress less than renders do.
"""

import math
import resource
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import typer
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from benchmarks.made_up.cards import NOON, ROUND, aimed, card, found, photo, spot
from edge.report.writing import write_report
from edge.vision.finding import FindingKind

DEFECTS_A_TURBINE = 10
YEAR_S = 365 * 86_400
OPENINGS = 3
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def write_farm(folder: Path, photos: list[np.ndarray], turbines: int, years: int) -> None:
    """No two pictures are the same, so that a browser can share none."""
    rng, kinds = np.random.default_rng(0), list(FindingKind)

    def cut(name: str, width: int, height: int) -> str:
        source = photos[rng.integers(len(photos))]
        x, y = rng.integers(source.shape[1] - width), rng.integers(source.shape[0] - height)
        cv2.imwrite(str(folder / name), source[y : y + height, x : x + width])
        return name

    folder.mkdir()
    files = []
    for turbine in range(turbines):
        at = spot(turbine % 16 * 600, turbine // 16 * 700)
        for year in range(years):
            for side, yaw in enumerate(ROUND):
                name, marks = f"{turbine}-{year}-{side}", []
                for index in range(side, DEFECTS_A_TURBINE, len(ROUND)):
                    angle = index * math.tau / DEFECTS_A_TURBINE
                    place, corner = (
                        (index % 2, math.sin(angle), math.cos(angle)),
                        (650 + 65 * index, 400 + 60 * index),
                    )
                    mark = found(place, kinds[index % len(kinds)], 100, corner)
                    marks.append(replace(mark, evidence=cut(f"{name}-{index}.jpg", 300, 300)))
                pose = aimed(at, yaw, utc_s=NOON + year * YEAR_S + 300 * turbine + side)
                entry, (line,) = photo(f"{name}.jpg", yaw, *marks, pose=pose, mm_per_px=4.0)
                files.append((entry, [replace(line, view=cut(f"{name}.jpg", 1280, 960))]))
    card(folder, files)


def opening(html: Path) -> str:
    """From asking for the file until all of it is loaded and the first screen is painted."""
    times_s, cpu_s = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        for _ in range(OPENINGS):
            with browser.new_page() as page:
                (session := page.context.new_cdp_session(page)).send("Performance.enable")
                page.goto(html.as_uri(), timeout=0)
                times_s.append(page.evaluate(PAINTED) / 1000)
                metrics = session.send("Performance.getMetrics")["metrics"]
                cpu_s += [metric["value"] for metric in metrics if metric["name"] == "ProcessTime"]
    return f"{statistics.median(times_s):.2f} s, with {statistics.median(cpu_s):.2f} s of the tab's CPU"


def main(data: Path, turbines: int = 200, years: int = 1) -> None:
    photos = [cv2.imread(str(path)) for path in sorted((data / "hubs/val/images").glob("*.jpg"))[::4]]
    with tempfile.TemporaryDirectory() as name:
        results, html = Path(name, "results"), Path(name, "report.html")
        write_farm(results, photos, turbines, years)
        start_s = time.process_time()
        report = write_report([results], html)
        cpu_s, peak_kb = time.process_time() - start_s, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(f"{len(report.flown)} turbines, {len(report.defects)} defects")
        print(f"written in {cpu_s:.1f} s of CPU and {peak_kb / 1000:.0f} MB")
        print(f"{html.stat().st_size / 1e6:.1f} MB of HTML opens in {opening(html)}")


if __name__ == "__main__":
    typer.run(main)
