"""Any input, any number of times, in any order; and those that hubwatch 0.1 wrote."""

import random
import re
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.made_up.aircraft import JPEG
from benchmarks.made_up.cards import (
    NOON,
    SITE,
    aimed,
    card,
    everything,
    flying,
    found,
    hear,
    listed,
    look,
    looks_round,
    orbit,
    photo,
    results,
    spot,
)
from benchmarks.made_up.messages import finding, health, mask, preview, record
from edge.batch.results import UNLISTED_FILE
from edge.errors import HubwatchError
from edge.link.finding_files import FindingFolder
from edge.link.messages import BadMessage, decode, encode
from edge.logbook.book import Logbook
from edge.logbook.entries import Requirements
from edge.vision.geometry import Place

PATTERN = cv2.imencode(".jpg", np.random.default_rng(0).integers(0, 255, (96, 96), np.uint8))[1].tobytes()
FORMAT_1 = Path(__file__).parent / "format-1"
"""Written by hubwatch 0.1, from its rendered demo."""


def raised(boot, **fields):
    return replace(finding(boot, 1, 12, **fields), track_id=2)


def flight(boot, aircraft="m300"):
    messages = [*flying(boot, 0, 8), *looks_round(boot, 2), preview(mask(boot, 3)), raised(boot)]
    messages += [*flying(boot, 12, 20, findings=1, track_id=2), health(boot, 20, "stopped", findings=1)]
    return [replace(one, aircraft=aircraft) for one in messages]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """Two stations with an aircraft each, their records, and three cards, one of which was resumed."""
    root = tmp_path_factory.mktemp("inputs")
    for boot in "ab":
        (root / boot).mkdir()
        with Logbook(root / boot / "logbook.sqlite") as station:
            station.start_inspection(f"{boot}1", NOON)
            hear(station, flight(boot, boot)[:10])
            station.start_inspection(f"{boot}2", NOON + 10)
            station.hear(raised(boot, aircraft=boot))
            shutil.copytree(root / boot, root / f"{boot} before")
            station.edit.set_verdict(f"{boot}-1", "confirmed")
        record(root / f"{boot} early" / "0", flight(boot, boot)[:30])
        record(
            root / f"{boot} late" / "0",
            [*flight(boot, boot)[20:], raised(boot, evidence_jpeg=b"", aircraft=boot)],
        )
    rust = found((1.2, 0.5, 0.2))
    for year in 0, 1:
        utc_s = NOON + year * 365 * 86_400
        late = {"pose": aimed(SITE, utc_s=utc_s), "content": f"late {year}"}
        files = [*orbit("a", SITE, utc_s), *orbit("b", spot(300), utc_s + 600)]
        card(root / f"year {year}", [*files, photo("z.jpg", 0, rust, **late)])
    card(root / "year 1 interrupted", [*files, photo("z.jpg", state="waiting", **late)])
    return sorted(root.iterdir())


@pytest.mark.parametrize("seed", range(6))
def test_order_and_repeats_make_no_difference(inputs, seed):
    chance = random.Random(seed)
    with Logbook.of(inputs) as at_once, Logbook() as one_by_one:
        for path in chance.sample(inputs + chance.sample(inputs, 4), len(inputs) + 4):
            one_by_one.add([path])
        assert everything(one_by_one) == everything(at_once)
        assert [(one.name, one.result) for one in at_once.inspections() if one.named] == [
            *[(name, "nothing_found") for name in ("a1", "b1")],
            *[(name, "findings_confirmed") for name in ("a2", "b2")],
        ]
        assert [one.change for row in at_once.inspections() for one in at_once.defects(row.id)][
            -1
        ] == "unchanged"
        assert at_once.evidence("a-1") == JPEG and not at_once.problems()


def test_hearing_a_flight_gives_what_its_record_does(tmp_path):
    with Logbook() as live, Logbook.of([record(tmp_path / "0", flight("a"))]) as recorded:
        for message in flight("a"):
            live.hear(message)
        assert everything(live) == everything(recorded)


@pytest.mark.parametrize("seed", range(4))
def test_no_number_that_the_link_accepts_stops_the_station(seed):
    chance, pose = (
        random.Random(seed),
        aimed(SITE, gimbal_pitch=-5.0, utc_s=NOON, focal_35mm=90.0),
    )
    seen = {
        "pose": pose,
        "look": look(mm_per_px=5.0),
        "place": Place(1.0, 0.5, 0.5),
        "evidence_jpeg": PATTERN,
    }
    sound = [
        mask("a", 1, pose=pose),
        health("a", 2),
        replace(looks_round("a", 3)[0], pose=pose),
        finding("a", 1, 3, **seen),
    ]
    with Logbook() as logbook:
        logbook.set_farm([listed("T1", SITE, 4.0)] * (seed % 2))
        for number in range(1, 150):
            text = (
                encode(chance.choice(sound))
                .decode()
                .replace('"a-1"', f'"a-{number}"')
                .replace('"frame":90', f'"frame":{number}')
            )
            text = text.replace('"boot":"a"', f'"boot":"b{number // 10}"')
            start, end = chance.choice(
                [one.span() for one in re.finditer(r"(?<=[:,\[])-?[\d.]+(?=[,}\]])", text)]
            )
            with suppress(BadMessage):
                odd = chance.choice(["0", "-1", "1e-300", "1e300", "-1e300", "30000", str(2**63)])
                logbook.hear(decode((text[:start] + odd + text[end:]).encode()), NOON)
                logbook.save()
            assert logbook.problem is None
        assert everything(logbook)[1]


def test_a_copied_folder_counts_once_and_folders_keep_their_names(tmp_path):
    for name in "T1", "T2":
        card(tmp_path / name / "out", orbit(name))
    shutil.copytree(tmp_path / "T2", tmp_path / "T2 copy")
    with Logbook.of([tmp_path]) as logbook:
        assert {one.name: one.photos for one in logbook.inspections()} == {"T1/out": 3, "T2/out": 3}


def test_junk_is_shown_and_stops_nothing(tmp_path):
    card(tmp_path / "T1", orbit("a"))
    journal = FindingFolder(tmp_path / "air" / "findings")
    junk = [journal.put(finding("a", 1, 2)), tmp_path / "air" / "junk.mcap"]
    junk.append(card(tmp_path / "T2", orbit("b")) / "results.jsonl")
    journal.put(finding("a", 2, 3))
    for path in junk:
        path.write_text("junk\n" * 200)
    with Logbook.of([tmp_path]) as logbook:
        assert len(logbook.problems()) == 3
        assert results(logbook) == {"T1": "nothing_found", "Unnamed 1": "findings_to_review"}
        assert [one.name for one in logbook.inspections() if one.findings_missing] == ["Unnamed 1"]


def test_no_file_from_outside_the_results_gets_in(tmp_path):
    lines = card(tmp_path / "T1", [photo("a.jpg", 0, found())]) / "results.jsonl"
    (tmp_path / "private").write_text("private")
    lines.write_text(
        lines.read_text().replace("evidence.jpg", "../private").replace("view.jpg", "../private")
    )
    with Logbook.of([lines]) as logbook:
        (inspection,) = logbook.inspections()
        assert (
            logbook.evidence(logbook.defects(inspection.id)[0].id)
            == logbook.picture_jpeg(inspection.views[0])
            == b""
        )


def test_a_run_that_died_before_listing_its_files_is_not_green(tmp_path):
    folder = card(tmp_path / "T1", orbit("a", SITE))
    (folder / UNLISTED_FILE).touch()
    with Logbook.of([folder]) as logbook:
        assert results(logbook) == {"T1": "partly_inspected"}
        (folder / UNLISTED_FILE).unlink()
        logbook.add([folder])
        assert results(logbook) == {"T1": "nothing_found"}


def test_a_report_reads_while_the_station_writes(tmp_path):
    path = tmp_path / "logbook.sqlite"
    with Logbook(path) as station, closing(sqlite3.connect(path)) as slow_reader:
        slow_reader.execute("BEGIN").execute("SELECT * FROM inputs").fetchall()
        hear(station, flight("a"))
        with Logbook.of([tmp_path]) as report:
            assert station.problem is None and everything(report) == everything(station)


def test_the_files_of_format_1_open_whole(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "old")
    before = (folder / "ground" / "logbook.sqlite").read_bytes()
    with Logbook.of([folder]) as logbook:
        flown, _, photos = sorted(logbook.inspections(), key=lambda one: one.name)
        assert results(logbook) == {
            "WTG 2": "findings_confirmed",
            "WTG 3": "could_not_inspect",
            "WTG07": "findings_to_review",
        }
        assert flown.outcomes == pytest.approx({"inspected": 1.97, "no_video": 0.45}, abs=0.03)
        assert (photos.outcomes, photos.hub_px, photos.smallest_defect_px) == (
            {"inspected": 1, "no_hub": 1},
            193,
            21,
        )
        logbook.set_requirements(Requirements(smallest_defect_share=0.2))
        for inspection, box, note in (
            (flown, (232, 155, 35, 41), "Rust, Ærø"),
            (photos, (264, 166, 35, 48), ""),
        ):
            (defect,), view = logbook.defects(inspection.id), inspection.views[0]
            assert (defect.kind, defect.best.box, defect.note) == ("corrosion", box, note)
            assert (
                logbook.evidence(defect.id) and logbook.picture_jpeg(view) and logbook.picture_outline(view)
            )
            logbook.edit.set_verdict(defect.id, "dismissed")
            assert logbook.inspection(inspection.id).result == "partly_inspected"
            for side in "front", "left", "right":
                logbook.edit.tick_side(inspection.id, side)
            assert logbook.inspection(inspection.id).result == "nothing_found"
    assert (folder / "ground" / "logbook.sqlite").read_bytes() == before


def test_a_station_upgrades_its_logbook_and_carries_on(tmp_path):
    path = shutil.copy(FORMAT_1 / "ground" / "logbook.sqlite", tmp_path / "logbook.sqlite")
    with Logbook(path) as logbook:
        last = logbook.inspections()[-1]
        assert logbook.open_inspection(last.started_utc_s + 60).name == "WTG 3"
        assert list(logbook.cursors().values()) == [1]
        before = everything(logbook)
        logbook.add([FORMAT_1 / "ground"])
    with Logbook(path) as logbook:
        assert everything(logbook) == before


def test_another_programs_database_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "logbook.sqlite")) as database:
        database.execute("CREATE TABLE notes (text)")
    before = path.read_bytes()
    with pytest.raises(HubwatchError, match="another program"):
        Logbook(path)
    assert path.read_bytes() == before
