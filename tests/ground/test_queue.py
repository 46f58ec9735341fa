"""A working day's queue, in Chromium."""

import json
import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from benchmarks.made_up.cards import NOON, aimed, card, found, hear, listed, orbit, photo, spot
from benchmarks.made_up.messages import health
from edge.ground.serving import ground_station
from edge.logbook.book import Logbook
from edge.logbook.storing.database import FILE_NAME
from edge.report.writing import write_report
from tests.ground.test_desk import NOSE, click, open_entry, shot, sign_off
from tests.logbook.drawn import Blot, drawn_card
from tests.logbook.test_which_turbine import at_hub, raised

FARM = [listed(f"T{number}", spot(500 * number)) for number in (1, 2)]
SCORES = [
    ("stain", 0.99),
    ("crack", 0.6),
    ("stain", 0.5),
    ("broken_shell", 0.55),
    ("crack", 0.9),
    ("stain", 0.7),
]


@pytest.fixture
def desk(page, tmp_path):
    marks = [
        replace(found(kind=kind, at=(620 + 120 * index, 320 + 120 * index), pattern=index), score=score)
        for index, (kind, score) in enumerate(SCORES)
    ]
    files = [shot("a.jpg", 1, *marks), *orbit("sound", spot(1000), NOON)]
    with ground_station(card(tmp_path / "results", files), farm=FARM) as station:
        page.goto(station.url)
        yield station


def refs(page):
    return page.locator("#defects .ref").all_text_contents()


def test_the_queue_is_worst_first_and_keeps_its_place(page, desk):
    logbook, position = desk.api.logbook, page.locator("#position")
    by_ref = {one.ref: (one.kind, one.best.score) for one in logbook.defects(logbook.inspections()[0].id)}
    click(page, "6 to review")
    expect(position).to_have_text("1 of 7")
    order = refs(page)
    assert [by_ref[ref] for ref in order] == [SCORES[index] for index in (3, 4, 1, 0, 5, 2)]

    page.keyboard.type("d1c")
    expect(page.locator("#news")).to_have_text("4 to review")
    page.reload()
    expect(position).to_have_text("3 of 7")
    assert refs(page)[:3] == order[:3]

    page.get_by_label("Filter").select_option("Stain")
    page.get_by_label("Sort").select_option("By ref")
    expect(position).to_have_text("1 of 3")
    assert refs(page) == sorted(order[3:])
    page.keyboard.press("Shift+X")
    click(page, "Dismiss 3")
    expect(page.locator("#news")).to_have_text("1 to review")
    click(page, "Review 1 defect")  # The filter hid it.
    expect(page.locator("#panel h2")).to_contain_text(order[2])
    click(page, "Undo")
    expect(page.locator("#news")).to_have_text("4 to review")


def test_only_a_turbine_that_is_signed_off_is_green(page, desk, tmp_path):
    def reported():
        write_report([desk.folder], tmp_path / "r.html")
        entry = json.loads((tmp_path / "r.json").read_bytes())["turbines"][1]
        greens = re.findall(r'class="tag nothing_found"', (tmp_path / "r.html").read_text(encoding="utf-8"))
        return entry["result"], entry["checked_by_inspector"], bool(greens)

    row = page.locator("button.line", has_text="T2")
    expect(row).to_contain_text("Nothing flagged, not yet checked")
    expect(page.locator("[data-state=nothing_found]")).to_have_count(0)
    assert reported() == ("nothing_found", False, False)
    page.route("**/picture?*", lambda route: route.abort())
    row.click()
    click(page, "Check 3 sides")
    expect(page.locator("#layers .picture[data-failed]")).to_be_attached()
    page.keyboard.press("s")  # A picture that is not on show cannot be signed.
    page.unroute_all()
    sign_off(page)
    expect(page.locator("#heading h2")).to_have_text("T1")
    click(page, "Turbines")
    expect(row.locator("[data-state=nothing_found]")).to_have_text("Inspected, nothing found")
    assert reported() == ("nothing_found", True, True)


def test_a_faint_mark_is_drawn_and_listed_but_no_entry_until_it_is_promoted(page, tmp_path):
    looks = [
        photo(f"{index}.jpg", index, pose=aimed(spot(500), index, utc_s=NOON + index))
        for index in range(1, 7)
    ]
    files = [shot("mark.jpg", 1, replace(found(NOSE, "stain"), score=0.5)), *looks]
    with ground_station(card(tmp_path / "results", files), farm=FARM[:1]) as station:
        write_report([station.folder], tmp_path / "r.html")
        (entry,) = json.loads((tmp_path / "r.json").read_bytes())["turbines"]
        assert (entry["findings"], [one["kind"] for one in entry["faint"]]) == ([], ["stain"])
        page.goto(station.url)
        page.locator("button.line").click()
        expect(page.locator("#defects")).to_contain_text("1 faint mark")
        expect(page.locator(".entry[data-verdict]")).to_have_count(0)
        page.get_by_role("button", name="mark.jpg").click()
        page.locator(".mark[data-faint] button").click()
        click(page, "Promote")
        open_entry(page, "Confirmed")
        expect(page.locator("#panel h2")).to_contain_text("StainT1-001")


def test_a_verdict_ranks_the_look_alikes_that_still_wait(page, tmp_path):
    rust = Blot(190, score=0.7, colour=(30, 80, 170), pattern=5)
    shots = [{"blots": [Blot(10, score=0.95), Blot(130), rust], "pose": aimed(spot(500), utc_s=NOON)}]
    with ground_station(drawn_card(tmp_path / "results", shots), farm=FARM) as station:
        page.goto(station.url)
        click(page, "3 to review")
        expect(page.locator("#position")).to_contain_text("1 of")
        first, alike, other = refs(page)
        page.get_by_label(f"Select {first}").check()
        click(page, "This inspection")
        click(page, "Dismiss 1")
        expect(page.locator("#defects .ref")).to_have_text([first, other, alike])


def test_a_doubt_about_the_turbine_is_on_the_finding_until_it_is_settled(page, tmp_path):
    (folder := tmp_path / "ground").mkdir()
    with Logbook(folder / FILE_NAME) as logbook:
        logbook.set_farm(FARM)
        logbook.start_inspection("T1", NOON)
        at_t2 = [*at_hub("a", 0, spot(1000), findings=1), raised("a", 5, spot(1000), 1)]
        hear(logbook, [*at_t2, health("a", 26, "stopped", findings=1)])
    write_report([folder], tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator(".urgent .doubt")).to_contain_text("may be on T2")
    expect(page.locator("body")).not_to_contain_text("Check which")
    with ground_station(folder) as station:
        page.goto(station.url)
        click(page, "1 to review")
        expect(page.locator("#doubt")).to_contain_text("may be on T2")
        click(page, "This inspection")
        click(page, "It is this turbine")
        open_entry(page, "Crack")
        expect(page.locator("#panel h2")).to_contain_text("Crack")
        expect(page.locator("#doubt")).to_have_count(0)
