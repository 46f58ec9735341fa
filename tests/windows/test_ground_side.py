"""Each command of the ground side, as a user runs it. `make windows` runs these under Wine.

They need nothing but the installed package and pytest, so they also run on a real Windows or macOS.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest

import edge
from edge.demo import CLIP, FOLDER, LAST_YEAR
from edge.link.address import unused_address
from edge.logbook.book import Logbook
from edge.logbook.storing.database import FILE_NAME

pytestmark = pytest.mark.skipif("HUBWATCH_EXCHANGE" not in os.environ, reason="`make windows` runs these")
EXCHANGE = Path(os.environ.get("HUBWATCH_EXCHANGE", ""))
"""Each system leaves a reviewed job here for the other."""
NAME, NOTE = "Łódź 風車 #1 100%", "Rust på næsen, 錆"
PROGRAMS = {"edge": "edge.cli", "edge-bench": "edge.bench.cli", "edge-calib": "calib.cli"}
only_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows has this")


def command(program, *arguments):
    return [sys.executable, "-uc", f"from {PROGRAMS[program]} import main; main()", *map(str, arguments)]


def run(*words, status=0):
    done = subprocess.run(command(*words), capture_output=True, encoding="utf-8", timeout=1200)
    assert done.returncode == status and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done.stdout + done.stderr


@contextmanager
def started(*words):
    with subprocess.Popen(command(*words), stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process
        finally:
            process.kill()


def get(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=120) as answer:
        return answer.read()


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """A card and its results side by side, with every defect confirmed."""
    job = tmp_path_factory.mktemp("jobs") / NAME
    shutil.copytree(FOLDER / LAST_YEAR, job / "card" / NAME)
    assert NAME in run("edge", "segment", job / "card", "--out", job / "results", "--workers", 2, "--coco")
    with Logbook(job / "results" / FILE_NAME) as logbook:
        logbook.add([job / "results"])
        for defect in logbook.defects(logbook.inspections()[0].id):
            logbook.edit.set_verdict(defect.id, "confirmed")
            logbook.edit.set_note(defect.id, NOTE, defect.note_revision)
    return job


def check_review(job):
    run("edge", "report", job / "results", "--out", job / "report.html")
    (turbine,) = json.loads((job / "report.json").read_bytes())["turbines"]
    assert turbine["result"] == "findings_confirmed"
    assert NOTE in (job / "report.html").read_text(encoding="utf-8")
    with started("edge", "ground", job / "results", "--port", 0) as station:
        url = re.search(r"http://\S+", station.stdout.readline())[0]
        assert b"<html" in get(url) and NOTE.encode() in get(f"{url}report")
        with Logbook.of([job / "results"]) as logbook:
            pictures = logbook.pictures(logbook.inspections()[0].id)
        assert all(get(f"{url}picture?id={picture.id}") for picture in pictures)
        originals = {get(f"{url}original?id={picture.id}") for picture in pictures}
        assert originals == {path.read_bytes() for path in (job / "card").rglob("*.JPG")}
        assert "another edge ground" in run("edge", "ground", job / "results", "--port", 0, status=1)
        port = url.rstrip("/").rpartition(":")[2]
        elsewhere = "--logbook", job / "other", "--port", port
        assert "Cannot serve" in run("edge", "ground", job / "results", *elsewhere, status=1)


def test_results_made_here_go_from_the_card_to_a_report(job):
    check_review(job)
    shutil.copytree(job, EXCHANGE / sys.platform / "moved", copy_function=shutil.copyfile)
    shutil.rmtree(job / "card")


def test_results_made_elsewhere_open_with_their_photos_and_verdicts_and_can_be_carried_on():
    (job,) = (folder / "moved" for folder in EXCHANGE.iterdir() if folder.name != sys.platform)
    check_review(job)
    assert "5 pictures" in run("edge", "segment", job / "card", "--out", job / "results")
    check_review(job)


@only_windows
def test_a_report_that_another_program_holds_open_is_named(job):
    run("edge", "report", job / "results", "--out", job / "held.html")
    before, again = (job / "held.html").read_bytes(), ("--out", job / "held.html", "--site", "North")
    with (job / "held.xlsx").open("rb"):
        assert "close it" in run("edge", "report", job / "results", *again, status=1)
    assert (job / "held.html").read_bytes() == before


@only_windows
def test_a_drive_letter_is_no_link_address(tmp_path):
    assert "There is no" in run("edge", "ground", tmp_path / "absent", "--logbook", tmp_path, status=1)


def test_verdicts_teach_a_bundle_and_then_that_bundle_in_its_place(job):
    taught = job / "taught"
    run("edge-calib", "learn", job / "results", "--out", taught)
    run("edge-calib", "learn", job / "results", "--out", taught, "--model", taught)
    assert edge.inspect(next((FOLDER / LAST_YEAR).iterdir()), model=taught).hub


def test_the_demo(tmp_path):
    assert "The report is" in run("edge", "demo", "--out", tmp_path / NAME, "--wait", 0)
    assert len(json.loads((tmp_path / NAME / "report.json").read_bytes())["turbines"]) == 2


def test_a_video_is_heard_with_keys_and_read_from_python(tmp_path):
    (folder := tmp_path / NAME).mkdir()
    clip, address = shutil.copy(CLIP, folder), unused_address(tmp_path)
    run("edge", "keys", folder)
    with started(
        "edge", "listen", address, "--keys", folder / "ground.key", "--keep", folder / "kept"
    ) as ear:
        aircraft = "--keys", folder / "aircraft.key", "--state-dir", folder / "state"
        with started("edge", "run", "--source", clip, "--publish", address, *aircraft):
            assert any(json.loads(line).get("hub_box") for line in ear.stdout)
    assert next(edge.inspect_video(clip)).hub


def test_the_benchmark(tmp_path):
    report = json.loads(run("edge-bench", "--frames", 15, "--json", "--out", tmp_path).partition("\nFlat")[0])
    assert report["trials"][0]["flat_out"]["received"]
