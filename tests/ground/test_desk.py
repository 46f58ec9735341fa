"""Review at the desk, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from edge.ground.serving import ground_station
from edge.logbook.book import Logbook
from tests.ground.test_page import fits_every_screen
from tests.logbook.made import NOON, aimed, card, found, listed, orbit, photo, spot

YEAR_S = 365 * 86_400
LEFT, RIGHT, NOSE = (0.6, -0.9, 0), (0.6, 0.9, 0), (1.6, 0, 0)


def shot(name, turbine, *findings, yaw=0, utc_s=NOON, **fields):
    return photo(name, yaw, *findings, pose=aimed(spot(500 * turbine), utc_s=utc_s), **fields)


@pytest.fixture
def desk(page, tmp_path):
    """T1 has corrosion that has doubled since last year, T2 two cracks and no viewpoints, and T3 was dark."""
    files = [
        *orbit("old", spot(500), NOON - YEAR_S),
        shot("old.jpg", 1, found(NOSE), utc_s=NOON - YEAR_S),
        *orbit("new", spot(500), NOON),
        shot("new.jpg", 1, found(NOSE, size=80), found(LEFT, "stain", at=(640, 900))),
        shot("b.jpg", 2, found(kind="crack"), found(kind="crack", at=(1200, 400)), yaw=None),
        shot("c.jpg", 3, flags=("underexposed",)),
    ]
    farm = [listed(f"T{number}", spot(500 * number)) for number in (1, 2, 3, 10)]
    with ground_station(card(tmp_path / "results", files), farm=farm) as station:
        logbook = station.api.logbook
        logbook.edit.set_verdict(logbook.defects(logbook.inspections()[0].id)[0].id, "confirmed")
        page.goto(station.url)
        yield station


def click(page, name):
    page.get_by_role("button", name=name).first.click()


def reported(folder):
    """As `edge report` finds them."""
    with Logbook.of([folder]) as logbook:
        return {
            visit.name: sorted(
                (one.kind, one.verdict, one.severity, one.note) for one in logbook.defects(visit.id)
            )
            for visit in logbook.inspections()
        }


def test_a_review_by_keyboard(page, desk):
    expect(page.locator("button.line b")).to_have_text(["T1", "T2", "T3", "T10"])
    expect(page.locator("button.line").nth(2)).to_contain_text(re.compile("Fly again.*Too dark"))
    fits_every_screen(page)
    click(page, "4 to review")
    page.locator("#defects").get_by_text("Corrosion").click()
    expect(page.locator("#panel h2")).to_contain_text("Corrosiongrown")
    expect(page.locator("#place")).to_have_text("Spinner, at the tip of the nose")
    expect(page.locator("#grade")).to_contain_text("Suggested")
    expect(page.locator("#suggestion")).to_have_text("It was confirmed at an earlier visit.")
    then, now = (box.bounding_box()["width"] for box in page.locator("#change i").all())
    assert now / then == pytest.approx(2, abs=0.05)
    fits_every_screen(page)

    page.keyboard.type("4nflaking, dry\nc")  # The note's letters are also keys.
    expect(page.locator("#panel h2")).to_contain_text("Stainnew")
    page.keyboard.press("c")
    expect(page.locator("#heading h2")).to_have_text("T2")
    page.keyboard.press("z")
    expect(page.locator("#panel h2")).to_contain_text("Stainnewto review")
    page.keyboard.press("d")
    expect(page.locator("#heading h2")).to_have_text("T2")
    page.get_by_role("button", name="Dismiss").dblclick()
    expect(page.locator("#news")).to_have_text("1 to review")
    page.get_by_label("Kind").select_option("paint_loss")
    page.keyboard.press("c")
    expect(page.locator("#all-done")).to_be_visible()
    with page.expect_popup() as report:
        page.locator("#verdicts").get_by_text("Open the report").click()
    expect(report.value.locator("body")).to_contain_text("flaking, dry")
    assert reported(desk.folder) == {
        "T1": [("corrosion", "confirmed", 4, "flaking, dry"), ("stain", "dismissed", None, "")],
        "T2": [("crack", "dismissed", None, ""), ("paint_loss", "confirmed", None, "")],
        "T3": [],
    }


def test_drawing_merging_and_moving(page, desk):
    logbook, entries = desk.api.logbook, page.locator(".entry[data-verdict]")
    page.locator("button.line", has_text="T2").click()
    for side in "Front", "Left", "Right":
        page.locator(".ticks").get_by_text(side, exact=True).click()
    expect(page.locator("#panel .shortfalls")).to_have_count(0)

    click(page, "Draw a defect")
    picture = page.locator("#layers .picture").bounding_box()
    for share, press in (0.2, page.mouse.down), (0.3, page.mouse.up):
        page.mouse.move(picture["x"] + share * picture["width"], picture["y"] + share * picture["height"])
        press()
    expect(page.locator("#panel")).to_contain_text("Drawn by the inspector")
    (drawn,) = [one.sighting for one in logbook.reviewed_sightings() if one.sighting.drawn_by]
    assert drawn.box == pytest.approx((400, 300, 200, 150), abs=5)

    for number in 1, 2:
        page.get_by_label(f"Tick defect {number}").check()
    click(page, "Merge")
    expect(entries).to_have_count(2)
    page.get_by_label("Tick sighting 2").check()
    click(page, "Split off 1")
    expect(entries).to_have_count(3)
    click(page, "Move")
    page.locator("#sheet").get_by_text("T10").click()
    expect(entries).to_have_count(2)
    assert len(reported(desk.folder)["T10"]) == 1

    click(page, "Turbines")
    page.locator("button.line", has_text="T1").filter(has_text="grown").click()
    page.locator("#defects").get_by_text("Corrosion").click()
    click(page, "Correct the match")
    click(page, "None: it is new")
    expect(page.locator("#panel h2")).to_contain_text("Corrosionnew")
    click(page, "This visit")
    expect(page.locator("#unseen")).to_contain_text("Corrosion")
    page.get_by_label("Tick picture 1").check()
    click(page, "Move 1 picture")
    page.locator("#sheet input").fill("007")
    click(page, "Name the turbine this")
    expect(page.locator(".frame")).to_have_count(3)
    click(page, "Merge into another visit")
    page.locator("#sheet").get_by_text("T3").click()
    expect(page.locator("#heading h2")).to_have_text("T3")
    expect(entries).to_have_count(2)
    click(page, "Delete this visit")
    page.locator("#sheet").get_by_role("button", name="Delete").click()
    expect(page.locator("button.line", has_text="T3")).to_contain_text("Not flown")
    click(page, "Undo")
    expect(page.locator("#heading h2")).to_be_visible()
    expect(page.locator("#heading h2")).to_have_text("T3")
    expect(entries).to_have_count(2)
    assert set(reported(desk.folder)) == {"007", "T1", "T2", "T3", "T10"}
