"""Review at the desk, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.made_up.cards import NOON, aimed, card, found, listed, orbit, photo, spot
from edge.ground.serving import ground_station
from edge.logbook.book import Logbook
from tests.ground.test_page import fits_every_screen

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


def open_entry(page, words):
    page.locator("#defects .entry", has_text=words).first.locator("button").click()


def sign_off(page):
    for side in "Front", "Left", "Right":
        expect(page.locator("#panel h2")).to_have_text(f"{side}to check")
        expect(page.locator("#layers .picture")).not_to_have_js_property("naturalWidth", 0)
        page.keyboard.press("s")


def draw_box(page):
    click(page, "Draw a defect")
    picture = page.locator("#layers .picture").bounding_box()
    for share, press in (0.4, page.mouse.down), (0.5, page.mouse.up):
        page.mouse.move(picture["x"] + share * picture["width"], picture["y"] + share * picture["height"])
        press()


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
    page.locator("button.line", has_text="T1").first.click()
    open_entry(page, "Corrosion")
    expect(page.locator("#panel h2")).to_contain_text("CorrosionT1-001")
    expect(page.locator("#place")).to_have_text("Spinner, at the tip of the nose")
    expect(page.locator("#grade")).to_contain_text("Suggested")
    expect(page.locator("#suggestion")).to_have_text("It was confirmed at an earlier inspection.")
    then, now = (box.bounding_box()["width"] for box in page.locator("#change i").all())
    assert now / then == pytest.approx(2, abs=0.05)
    fits_every_screen(page)

    page.keyboard.type("4nflaking, dry\naBlast and coat it\nc")  # These letters are also keys.
    expect(page.locator("#panel h2")).to_contain_text("Stain")
    page.keyboard.press("c")
    expect(page.locator("#panel h2")).to_contain_text("Front")
    page.keyboard.press("z")
    expect(page.locator("#panel h2")).to_have_text(re.compile("Stain.*To review"))
    page.keyboard.type("dcd")  # Neither verdict signs a side off.
    sign_off(page)
    expect(page.locator("#heading h2")).to_have_text("T2")
    page.get_by_role("button", name="Dismiss").dblclick()
    expect(page.locator("#news")).to_have_text("1 to review")
    page.get_by_label("Kind").select_option("broken_shell")
    page.keyboard.press("c")
    expect(page.locator("#ungraded")).to_have_text("1 confirmed with no grade")
    sign_off(page)
    expect(page.locator("#all-done")).to_be_visible()
    with page.expect_popup() as report:
        page.locator("#verdicts").get_by_text("Open the report").click()
    expect(report.value.locator(".urgent")).to_contain_text(["Broken shell", "Blast and coat it"])
    assert reported(desk.folder) == {
        "T1": [("corrosion", "confirmed", 4, "flaking, dry"), ("stain", "dismissed", None, "")],
        "T2": [("broken_shell", "confirmed", None, ""), ("crack", "dismissed", None, "")],
        "T3": [],
    }


def test_drawing_merging_and_moving(page, desk):
    logbook, entries = desk.api.logbook, page.locator(".entry[data-verdict]")
    page.locator("button.line", has_text="T2").click()
    for side in "Front", "Left", "Right":
        page.locator(".ticks").get_by_text(side, exact=True).click()
    expect(page.locator("#panel .shortfalls")).to_have_count(0)

    draw_box(page)
    for choice in "Paint loss", "Blade":
        page.get_by_label(choice).check()
    page.get_by_label("Place").fill("B, 3 m out")
    click(page, "Add the defect")
    expect(page.locator("#panel")).to_contain_text("Drawn by the inspector")
    expect(page.locator("#place")).to_have_text("Blade · B, 3 m out")
    (drawn,) = (
        one for each in logbook.inspections() for one in logbook.defects(each.id) if one.best.drawn_by
    )
    assert (drawn.kind, drawn.component, drawn.size_mm) == ("paint_loss", "blade", None)
    assert drawn.best.box == pytest.approx((800, 600, 200, 150), abs=5)

    for number in 1, 2:
        page.get_by_label(f"Select T2-00{number}").check()
    click(page, "Merge")
    expect(entries).to_have_count(2)
    page.get_by_label("Select sighting 2").check()
    click(page, "Split off 1")
    expect(entries).to_have_count(3)
    click(page, "Move")
    page.locator("#sheet").get_by_text("T10").click()
    expect(entries).to_have_count(2)
    assert len(reported(desk.folder)["T10"]) == 1

    click(page, "Turbines")
    page.locator("button.line", has=page.get_by_text("T1", exact=True)).click()
    open_entry(page, "Corrosion")
    click(page, "Correct the match")
    assert page.locator("#sheet button .evidence").bounding_box()["width"] >= 230
    click(page, "None of these")
    expect(page.locator(".entry", has_text="To look for")).to_contain_text("CorrosionT1-001")
    click(page, "This inspection")
    page.get_by_label("Select picture 1").check()
    click(page, "Move 1 picture")
    page.locator("#sheet input").fill("007")
    click(page, "Name the turbine this")
    expect(page.locator(".frame")).to_have_count(3)
    click(page, "Merge into another")
    page.locator("#sheet").get_by_text("T3").click()
    expect(page.locator("#heading h2")).to_have_text("T3")
    expect(entries).to_have_count(2)
    assert set(reported(desk.folder)) == {"007", "T1", "T2", "T3", "T10"}


def test_a_deleted_inspection_is_restored_and_a_rename_that_would_merge_asks(page, desk):
    row = page.locator("button.line", has_text="T2")
    row.click()
    click(page, "Delete")
    expect(page.locator("#sheet")).to_contain_text("2 defects that nobody has reviewed")
    page.locator("#sheet").get_by_role("button", name="Delete").click()
    expect(row).to_contain_text("Not flown")
    page.evaluate("sessionStorage.clear()")  # On another day, Undo has nothing.
    page.reload()
    page.get_by_text("1 deleted inspection").click()
    click(page, "Restore T2")
    expect(row).to_contain_text("2 to review")

    row.click()
    for choice, names in ("Cancel", {"T1", "T2", "T3"}), ("Merge them", {"T1", "T3"}):
        page.get_by_label("New name").fill("T3")
        click(page, "Rename")
        click(page, choice)
        expect(page.locator("#heading h2")).to_have_text("T2" if "T2" in names else "T3")
        expect(page.locator("#messages")).to_be_empty()
        assert set(reported(desk.folder)) == names
