import csv
import json
import shutil
from contextlib import closing
from datetime import date

import msgspec
import numpy as np
import pytest
from playwright.sync_api import expect

from edge.atomic import PARTIAL_SUFFIX
from edge.batch.pictures import PictureWriter
from edge.batch.results import Result
from edge.errors import HubwatchError
from edge.ground.logbook import Logbook, Review
from edge.ground.report.writing import write_report
from edge.ground.visits import Clock, Mark, Visit
from edge.imaging.box import Box
from edge.imaging.picture import PackedPicture
from edge.imaging.pose import Position
from edge.link.shelf import Shelf
from edge.vision.finding import ViewFlag
from edge.vision.mask import HubMask
from tests.ground.aircraft import JPEG, crack
from tests.ground.flown import finding, health, mask, preview, record

NOON = 1_800_000_000
NOTE = '=HYPERLINK("x") <script>fail()</script>, Ærø'


def report(tmp_path, *inputs, **options):
    write_report(list(inputs), tmp_path / "out" / "report.html", **options)
    turbines = json.loads((tmp_path / "out" / "report.json").read_text())["turbines"]
    return {turbine["turbine"]: turbine for turbine in turbines}


def masks(boot, start_s, end_s, flags=()):
    return [mask(boot, step / 2, flags) for step in range(round(start_s * 2), round(end_s * 2))]


@pytest.fixture
def day(tmp_path):
    """Twelve turbines on four batteries: 10 s each, of which 2 s are too far off, with one finding."""
    (tmp_path / "ground").mkdir()
    with closing(Logbook(tmp_path / "ground" / "logbook.sqlite")) as logbook:
        for battery, boot in enumerate("abcd"):
            logbook.write(Clock("m300", boot, NOON + 1000 * battery))
            messages = []
            for stop in range(3):
                at_s, name = 10 * stop, f"T{3 * battery + stop + 1}"
                logbook.write(Visit(name, name, NOON + 1000 * battery + at_s), Mark(boot, at_s, name))
                messages += masks(boot, at_s, at_s + 2, ("too_small",)) + masks(boot, at_s + 2, at_s + 10)
                messages += [
                    preview(mask(boot, at_s + 1, ("too_small",), 170)),
                    preview(mask(boot, at_s + 3)),
                ]
                messages += [preview(mask(boot, at_s + 4, hub_px=90)), finding(boot, stop + 1, at_s + 5)]
                logbook.keep_finding(messages[-1])
            messages.append(mask(boot, 30))
            record(tmp_path / "air" / "flights" / boot / "000000", messages)
            record(tmp_path / "ground" / "flights" / boot / "000000", messages[:10] + messages[30:])
        logbook.write(Review("a-1", "confirmed", NOTE), Review("a-2", "dismissed"))
    return tmp_path


def test_a_day_from_both_ends_has_no_duplicates(day):
    shutil.copytree(day / "ground", day / "backup")
    turbines = report(day, day / "air", day / "ground", day)
    assert list(turbines) == [f"T{number}" for number in range(1, 13)]
    for turbine in turbines.values():
        assert turbine["outcomes"] == {"inspected": 8, "too_small": 2}
        assert (turbine["inspected_share"], len(turbine["findings"])) == (0.8, 1)
    results = [turbine["result"] for turbine in turbines.values()]
    assert results[:3] == ["findings_confirmed", "nothing_found", "findings_to_review"]
    assert turbines["T1"]["findings"][0]["note"] == NOTE
    assert turbines["T4"]["findings"][0]["utc"] == "2027-01-15T08:16:45Z"

    with (day / "out" / "report.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert (len(rows), rows[0]["note"], rows[0]["verdict"], rows[0]["width"]) == (
        12,
        f"'{NOTE}",
        "confirmed",
        "3",
    )


def test_the_html_stands_alone(day, page):
    report(day, day)
    alone = shutil.copy(day / "out" / "report.html", day / "alone.html")
    page.goto(alone.as_uri())
    expect(page.locator("section")).to_have_count(12)
    expect(page.locator(".note")).to_have_text(NOTE)
    expect(page.locator("figcaption").first).to_contain_text("frame 120")
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth)") == [64] * 12


def test_an_outage_is_not_counted_as_inspected(day):
    turbines = report(day, day / "ground")
    assert turbines["T1"]["outcomes"] == {"inspected": 2.5, "too_small": 2, "not_recorded": 6}


def test_visits_of_one_name_merge_within_a_day_only(day):
    with closing(Logbook(day / "ground" / "logbook.sqlite")) as logbook:
        logbook.write(Visit("T4", "t3", NOON + 1000), Visit("next", "T3", NOON + 7 * 86_400))
    today = report(day, day, day=date.fromtimestamp(NOON))
    assert (len(today), today["T3"]["total"], len(today["T3"]["findings"])) == (11, 20, 2)
    next_week = report(day, day, day=date.fromtimestamp(NOON + 7 * 86_400))
    assert [turbine["result"] for turbine in next_week.values()] == ["could_not_inspect"]


@pytest.mark.parametrize(
    "messages, result",
    [
        (masks("a", 0, 5), "nothing_found"),
        (masks("a", 0, 5, ("cut_off",)), "partly_inspected"),
        (masks("a", 0, 5, ("blurred",)) + masks("a", 5, 6), "could_not_inspect"),
        ([health("a", at_s, "no_video") for at_s in range(5)], "could_not_inspect"),
        ([*masks("a", 0, 5), health("a", 4, findings=1)], "findings_missing"),
    ],
)
def test_nothing_found_is_said_only_when_it_is_known(tmp_path, messages, result):
    assert report(tmp_path, record(tmp_path / "000000", messages))["Unnamed 1"]["result"] == result


def test_the_journal_fills_in_what_a_power_cut_took(tmp_path):
    record(tmp_path / "air" / "000000", [*masks("a", 0, 5), finding("a", 1, 2, evidence_jpeg=b"")])
    shelf = Shelf(tmp_path / "air" / "findings")
    shelf.put(finding("a", 1, 2))
    shelf.put(finding("a", 2, 5))
    (being_saved := tmp_path / "air" / "findings" / f"00000003.a-3.json.x{PARTIAL_SUFFIX}").touch()
    (turbine,) = write_report([tmp_path / "air"], tmp_path / "report.html")
    assert [(one.id, one.evidence_jpeg) for one in turbine.findings] == [("a-1", JPEG), ("a-2", JPEG)]
    assert being_saved.exists()


def segmented(folder, pictures):
    """As `edge segment` writes it. A picture is its flags and the other fields of its line."""
    write, picture, lines = PictureWriter(folder), PackedPicture(np.zeros((90, 160, 3), np.uint8)), []
    folder.mkdir(parents=True)
    for index, (flags, fields) in enumerate(pictures):
        hub = HubMask(Box(9, 9, 40, 40), np.full((4, 4), 255, np.uint8), 1)
        hubs = [] if ViewFlag.NO_HUB in flags else [hub]
        line = Result(
            width=160,
            height=90,
            hub_box=hub.box if hubs else None,
            inspected=not flags,
            findings=[] if index else [write.finding("0", crack())],
            flags=flags,
            smallest_defect_px=None if flags else 3.0,
            mask=write.mask("masks", str(index), hubs, picture),
            view=write.view(str(index), picture),
            **{"name": f"{index}.jpg", "source": f"{index}.jpg"} | fields,
        )
        lines.append(line)
    (folder / "results.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(lines))
    return folder


def test_photos_are_grouped_by_place_and_findings_carry_it(tmp_path):
    here, near, far = (Position(55 + north, -8.5, altitude_m=90) for north in (0, 0.0005, 0.004))
    photos = [((), here), ((ViewFlag.BLURRED,), far), ((ViewFlag.NO_HUB,), near)]
    folder = segmented(tmp_path / "farm", [(flags, {"position": place}) for flags, place in photos])
    first, second = report(tmp_path, folder).values()
    assert (first["turbine"], first["outcomes"]) == ("farm, from 0.jpg", {"inspected": 1, "no_hub": 1})
    assert first["findings"][0]["position"]["longitude"] == -8.5
    assert second["result"] == "could_not_inspect"
    assert ",55.0,-8.5,,90.0" in (tmp_path / "out" / "report.csv").read_text()
    assert '<path d="M9 9' in (tmp_path / "out" / "report.html").read_text()


def test_a_video_is_counted_in_time_and_folders_keep_their_names(tmp_path):
    frames = [((), {"source": "a.mp4", "frame": index, "time_s": index / 2}) for index in range(5)]
    for name in "T1", "T2":
        segmented(tmp_path / name / "out", frames)
    turbines = report(tmp_path, tmp_path / "T1", tmp_path / "T2" / "out" / "results.jsonl")
    assert {name: turbine["inspected"] for name, turbine in turbines.items()} == {"T1/out": 2, "T2/out": 2}


def test_no_file_from_outside_the_results_gets_in(tmp_path):
    results = segmented(tmp_path / "T1", [((), {})]) / "results.jsonl"
    (tmp_path / "private").write_text("private")
    results.write_text(
        results.read_text().replace(
            next(results.parent.glob("evidence/*")).relative_to(results.parent).as_posix(), "../private"
        )
    )
    (turbine,) = write_report([results], tmp_path / "report.html")
    assert turbine.findings[0].evidence_jpeg == b""


def test_wrong_inputs_are_named(tmp_path):
    for inputs, out, words in [
        ([tmp_path / "typo"], "report.html", "typo does not exist"),
        ([tmp_path], "report.html", "holds no flight record"),
        ([tmp_path], "report.csv", "not an HTML file"),
    ]:
        with pytest.raises(HubwatchError, match=words):
            write_report(inputs, tmp_path / out)
    assert not list(tmp_path.iterdir())
