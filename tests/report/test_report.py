import csv
import json
import shutil
from datetime import date

import pytest
from playwright.sync_api import expect

from edge.errors import HubwatchError
from edge.logbook.book import Logbook
from edge.report.writing import write_report
from tests.ground.flown import finding, health, mask, preview, record
from tests.logbook.made import looks_round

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
    with Logbook(tmp_path / "ground" / "logbook.sqlite") as logbook:
        for battery, boot in enumerate("abcd"):
            logbook.hear(health(boot, 0), NOON + 1000 * battery)
            messages = []
            for stop in range(3):
                at_s, name = 10 * stop, f"T{3 * battery + stop + 1}"
                logbook.start_visit(name, NOON + 1000 * battery + at_s)
                messages += looks_round(boot, at_s + 6, findings=stop + 1)
                messages += masks(boot, at_s, at_s + 2, ("too_small",)) + masks(boot, at_s + 2, at_s + 10)
                messages += [
                    preview(mask(boot, at_s + 1, ("too_small",), 170)),
                    preview(mask(boot, at_s + 3)),
                ]
                messages += [preview(mask(boot, at_s + 4, hub_px=90)), finding(boot, stop + 1, at_s + 5)]
                logbook.hear(messages[-1])
            messages += [mask(boot, 30), health(boot, 30, "stopped", findings=3)]
            record(tmp_path / "air" / "flights" / boot / "000000", messages)
            record(tmp_path / "ground" / "flights" / boot / "000000", messages[:13] + messages[33:])
        logbook.edit.set_verdict("a-1", "confirmed")
        logbook.edit.set_note("a-1", NOTE, logbook.defect("a-1").note_revision)
        logbook.edit.set_verdict("a-2", "dismissed")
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
    assert turbines["T1"]["outcomes"] == {"inspected": 2.5, "too_small": 2, "not_recorded": 5.5}


def test_a_day_keeps_only_its_own_visits(day):
    with Logbook(day / "ground" / "logbook.sqlite") as logbook:
        logbook.start_visit("T3", NOON + 7 * 86_400)
    assert len(report(day, day, day=date.fromtimestamp(NOON))) == 12
    next_week = report(day, day, day=date.fromtimestamp(NOON + 7 * 86_400))
    assert [turbine["result"] for turbine in next_week.values()] == ["could_not_inspect"]


def test_wrong_inputs_are_named(tmp_path):
    for inputs, out, words in [
        ([tmp_path / "typo"], "report.html", "typo does not exist"),
        ([tmp_path], "report.html", "holds no flight record"),
        ([tmp_path], "report.csv", "not an HTML file"),
    ]:
        with pytest.raises(HubwatchError, match=words):
            write_report(inputs, tmp_path / out)
    assert not list(tmp_path.iterdir())
