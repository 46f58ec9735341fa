"""What an inspector has recorded, through later flights to the page and the owner's report. In Chromium."""

import json
import re
from datetime import datetime

import openpyxl
import pytest
from playwright.sync_api import expect

from benchmarks.made_up.cards import NOON, aimed, card, found, listed, orbit, photo, spot
from edge.errors import HubwatchError
from edge.ground.serving import ground_station
from edge.logbook.storing.database import FILE_NAME
from edge.report.writing import write_report
from tests.ground.test_desk import NOSE, YEAR_S, click, draw_box, open_entry, shot, sign_off
from tests.ground.test_page import fits_every_screen
from tests.logbook.drawn import Blot, drawn_card

DAY_S = 86_400
FARM = [listed("T1", spot(500)), listed("T2", spot(1000))]


def report(folder):
    """T1's latest inspection, and the HTML."""
    write_report([folder], out := folder.parent / "r.html")
    turbines = json.loads(out.with_suffix(".json").read_bytes())["turbines"]
    return [one for one in turbines if one["turbine"] == "T1"][-1], out.read_text(encoding="utf-8")


@pytest.fixture
def folder(tmp_path):
    """In June, T1 had a crack, which the inspector confirmed as critical."""
    card(
        tmp_path / "all" / "june",
        [shot("crack.jpg", 1, found(NOSE, "crack")), *orbit("june", spot(500), NOON)[1:]],
    )
    with ground_station(tmp_path / "all", farm=FARM) as station:
        logbook = station.api.logbook
        (crack,) = logbook.defects(logbook.inspections()[0].id)
        logbook.edit.set_verdict(crack.id, "confirmed")
        logbook.edit.set_severity(crack.id, 5)
        logbook.edit.set_action(crack.id, "Stop the turbine")
    return tmp_path / "all"


@pytest.mark.parametrize("later_s", [2 * DAY_S, YEAR_S])
def test_a_critical_crack_leads_the_report_though_the_next_flight_misses_it(folder, page, later_s):
    card(folder / "later", orbit("later", spot(500), NOON + later_s))
    assert report(folder)[0]["result"] == "findings_confirmed"
    page.goto((folder.parent / "r.html").as_uri())
    expect(page.locator("h2").first).to_have_text("Act on these first")
    for words in "T1-001", "Critical", "Stop the turbine":
        expect(page.locator(".urgent")).to_contain_text(words)
    expect(page.locator(".urgent img")).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator("#map .grade-5")).to_have_text("5")
    expect(page.locator(".tag.nothing_found, #provisional")).to_have_count(0)


def test_it_stays_open_through_a_year_in_which_its_turbine_is_skipped(folder, page):
    card(folder / "later", orbit("later", spot(1000), NOON + YEAR_S))
    with ground_station(folder) as station:
        page.goto(station.url)
        expect(page.locator("button.line")).to_contain_text([re.compile("T1.*5 Not flown this time"), "T2"])
        expect(page.locator("button.line")).to_have_count(2)
    report(folder)
    page.goto((folder.parent / "r.html").as_uri())
    expect(page.locator(".urgent")).to_contain_text("T1-001")
    for words in "T1", "Not flown", "Critical":
        expect(page.locator("#turbines tbody tr").first).to_contain_text(words)
    header, *rows = openpyxl.load_workbook(folder.parent / "r.xlsx")["Defects"].values
    (latest,) = (row for values in rows if (row := dict(zip(header, values, strict=True)))["Latest"] == "Yes")
    columns = "Ref", "Size (% of hub)", "Grade", "State", "Action"
    assert [latest[one] for one in columns] == ["T1-001", 5.0, 5, "Open", "Stop the turbine"]


@pytest.mark.parametrize("key, state", [("p", "repaired"), ("g", "no_longer_seen"), ("c", "not_checked")])
def test_only_the_inspector_closes_it_with_both_pictures_on_show(folder, page, key, state):
    card(folder / "later", orbit("later", spot(500), NOON + YEAR_S))
    with ground_station(folder) as station:
        page.goto(station.url)
        click(page, "1 to review")
        expect(page.locator("#panel h2")).to_contain_text("CrackT1-001")
        expect(page.locator("#tools .source")).to_have_text("later0.jpg")
        old, new = (page.locator(one).bounding_box() for one in ("#then .evidence", "#viewer"))
        assert old["width"] > 300 and old["x"] + old["width"] <= new["x"]
        fits_every_screen(page)
        page.keyboard.press(key)
        sign_off(page)
        is_open = state == "not_checked"
        expect(page.locator("#result")).to_have_text(
            "Findings confirmed" if is_open else "Inspected, nothing found"
        )
        expect(page.locator("#news")).to_have_count(0)
    entry, html = report(folder)
    assert [(one["ref"], one["state"]) for one in entry["earlier_defects"]] == [("T1-001", state)]
    assert ("Stop the turbine" in html) == is_open


def test_a_drawn_crack_that_the_model_misses_again_stays_open_and_can_be_drawn_again(page, tmp_path):
    folder = tmp_path / "all"
    for year, button in (0, "3 sides"), (1, "1 defect"):
        card(folder / str(year), orbit(str(year), spot(500), NOON + year * YEAR_S))
        if year:
            entry, html = report(folder)
            assert [one["state"] for one in entry["earlier_defects"]] == ["not_checked"]
            assert "no longer seen" not in html.lower()
        with ground_station(folder, farm=FARM) as station:
            page.goto(station.url)
            page.locator("button.line", has_text="T1").click()
            click(page, button)
            expect(page.locator("#position")).to_be_visible()
            page.keyboard.press("f")
            draw_box(page)
            page.get_by_label("Crack").check()
            click(page, "Add the defect")
            expect(page.locator("#panel")).to_contain_text("Drawn by the inspector")
    entry, _ = report(folder)
    assert [(one["ref"], len(one["history"])) for one in entry["findings"]] == [("T1-001", 1)]


def test_an_evening_and_a_morning_are_one_inspection_until_it_is_split_and_dated(page, tmp_path):
    evening = [shot("front.jpg", 1, found(NOSE, "crack")), orbit("evening", spot(500), NOON + 60)[1]]
    morning = photo("morning.jpg", -90, pose=aimed(spot(500), -90, utc_s=NOON + 16 * 3600))
    folder = card(tmp_path / "all", [*evening, morning])
    with ground_station(folder, farm=FARM) as station:
        entry, _ = report(folder)
        assert (entry["sides_seen"], len(entry["findings"])) == (["front", "left", "right"], 1)
        page.goto(station.url)
        page.locator("button.line", has_text="T1").click()
        click(page, "Split in two")
        page.locator("#sheet").get_by_label("morning.jpg").check()
        click(page, "Split here")
        expect(page.locator(".frame")).to_have_count(2)
        click(page, "Set the date")
        page.get_by_label("Date and time").fill("2020-06-01T09:30")
        click(page, "Save")
        expect(page.locator("#heading option").first).to_contain_text("2020")
        starts = [one.started_utc_s for one in station.api.logbook.inspections()]
    assert starts == [datetime(2020, 6, 1, 9, 30).timestamp(), NOON + 16 * 3600]


def test_the_inspector_sets_any_change_and_sees_the_defects_history(folder, page):
    card(folder / "later", [shot("again.jpg", 1, found(NOSE, "crack", size=80), utc_s=NOON + YEAR_S)])
    with ground_station(folder) as station:
        page.goto(station.url)
        page.locator("button.line", has_text="T1").click()
        open_entry(page, "Crack")
        expect(page.locator("#action")).to_have_text("Stop the turbine")
        page.locator("#log summary").click()
        expect(page.locator("#log")).to_contain_text("grade 5")
        for change in "New", "Grown", "Unchanged":
            page.locator("#changes").get_by_text(change).click()
            expect(page.locator("#log li")).to_have_count(4 + ["New", "Grown", "Unchanged"].index(change))
            (crack,) = report(folder)[0]["findings"]
            assert (crack["ref"], crack["change"], crack["change_suggested"]) == (
                "T1-001",
                change.lower(),
                False,
            )


def test_a_report_finds_its_review_or_refuses(folder, tmp_path):
    (crack,) = report(folder / "june")[0]["findings"]
    assert (crack["verdict"], crack["severity"], crack["ref_provisional"]) == ("confirmed", 5, False)
    whole = (folder / FILE_NAME).read_bytes()
    (folder / FILE_NAME).write_bytes(whole[: len(whole) // 3])
    for given in folder, folder / "june":
        with pytest.raises(HubwatchError, match=FILE_NAME):
            write_report([given], tmp_path / "other.html")
    assert not (tmp_path / "other.html").exists()


def test_a_change_is_called_suggested_until_the_inspector_agrees(page, tmp_path):
    folder = tmp_path / "all"
    for year, size in enumerate((60, 90)):
        shots = [
            {"blots": [Blot(0), Blot(100, size, 2)], "pose": aimed(spot(500), utc_s=NOON + year * YEAR_S)}
        ]
        drawn_card(folder / str(year), shots)
    with ground_station(folder, farm=FARM) as station:
        assert "Grown (suggested)" in report(folder)[1]
        page.goto(station.url)
        page.locator("button.line", has_text="T1").click()
        open_entry(page, "grown?")
        page.keyboard.press("y")
        expect(page.locator("#last-edit")).not_to_be_empty()
    entry, html = report(folder)
    assert ("grown", False) in [(one["change"], one["change_suggested"]) for one in entry["findings"]]
    assert "Grown (suggested)" not in html


def test_a_dismissal_does_not_swallow_a_clear_picture_of_the_same_place(page, tmp_path):
    folder = tmp_path / "all"
    for name, score, utc_s in ("faint", 0.4, NOON), ("clear", 0.95, NOON + 60):
        card(folder / name, [shot(f"{name}.jpg", 1, found(NOSE, score=score), utc_s=utc_s)])
        with ground_station(folder, farm=FARM) as station:
            page.goto(station.url)
            page.locator("#tabs").get_by_text("1 to review").click()
            expect(page.locator("#panel h2")).to_contain_text("T1-001")
            if name == "clear":
                expect(page.locator("#suggestion")).to_contain_text("dismissed before")
            page.keyboard.press("d")
            expect(page.locator("#news")).to_have_text("1 to sign off")
