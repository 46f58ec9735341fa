import csv
import json
import shutil
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from benchmarks.made_up.cards import card, flying, found, hear, looks_round, orbit, photo
from benchmarks.made_up.messages import finding, health, mask, preview, record
from edge.errors import HubwatchError
from edge.logbook.book import Logbook
from edge.logbook.storing.database import FILE_NAME
from edge.report.contents import ReportHeading
from edge.report.tables import COLUMNS
from edge.report.writing import write_report
from edge.runtime.bundle import Bundle, read_bundle
from edge.runtime.installed import default_bundle
from edge.vision.inspection.detector import kinds_searched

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
                logbook.start_inspection(name, NOON + 1000 * battery + at_s)
                messages += looks_round(boot, at_s + 6, findings=stop + 1, track_id=stop + 1)
                flown = masks(boot, at_s, at_s + 2, ("too_small",)) + masks(boot, at_s + 2, at_s + 10)
                messages += [replace(one, track_id=stop + 1) for one in flown]
                messages += [
                    preview(mask(boot, at_s + 1, ("too_small",), 170)),
                    preview(mask(boot, at_s + 3)),
                ]
                raised = replace(finding(boot, stop + 1, at_s + 5), track_id=stop + 1)
                messages += [preview(mask(boot, at_s + 4, hub_px=90)), raised]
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
    expect(page.locator("article")).to_have_count(11)
    expect(page.locator("#turbine-2 article")).to_have_count(0)
    expect(page.locator(".view + figcaption").first).to_contain_text("frame 120")
    assert (
        page.evaluate("[...document.images].filter((image) => image.naturalWidth).length")
        == 12 + 11 + page.locator(".urgent").count()
    )


def test_an_outage_is_not_counted_as_inspected(day):
    turbines = report(day, day / "ground")
    assert turbines["T1"]["outcomes"] == {"inspected": 2.5, "too_small": 2, "not_recorded": 5.5}


def test_a_day_keeps_only_its_own_inspections(day):
    with Logbook(day / "ground" / "logbook.sqlite") as logbook:
        logbook.start_inspection("T3", NOON + 8 * 86_400)
    assert len(report(day, day, day=date.fromtimestamp(NOON))) == 12
    next_week = report(day, day, day=date.fromtimestamp(NOON + 8 * 86_400))
    assert [(one["findings"], len(one["earlier_defects"])) for one in next_week.values()] == [([], 1)]
    with pytest.raises(HubwatchError, match=f"latest days with inspections are {date.fromtimestamp(NOON)}"):
        report(day, day, day=date(2020, 1, 1))


def test_wrong_inputs_are_named(tmp_path):
    for inputs, out, words in [
        ([tmp_path / "typo"], "report.html", "typo does not exist"),
        ([tmp_path], "report.html", "holds no flight record"),
        ([tmp_path], "report.csv", "not an HTML file"),
    ]:
        with pytest.raises(HubwatchError, match=words):
            write_report(inputs, tmp_path / out)
    assert not list(tmp_path.iterdir())


def test_two_stations_join_in_one_report(tmp_path):
    """Each flew a turbine of its own and a side of T2, at the same time."""
    for station, own, yaws in ("north", "T1", (0, 90)), ("south", "T3", (-90,)):
        (tmp_path / station).mkdir()
        with Logbook(tmp_path / station / FILE_NAME) as logbook:
            logbook.start_inspection(own, NOON)
            hear(logbook, [*flying(station, 0, 10, findings=1), finding(station, 1, 5)])
            logbook.start_inspection("T2", NOON + 20)
            hear(logbook, flying(station, 20, 30, findings=1, track_id=2))
            hear(logbook, looks_round(station, 22, yaws, findings=1, track_id=2))
            logbook.edit.set_verdict(f"{station}-1", "confirmed")
    for order in ("north", "south"), ("south", "north"):
        turbines = report(tmp_path, *(tmp_path / station for station in order))
        assert {name: [one["id"] for one in turbine["findings"]] for name, turbine in turbines.items()} == {
            "T1": ["north-1"],
            "T2": [],
            "T3": ["south-1"],
        }
        assert turbines["T1"]["result"] == turbines["T3"]["result"] == "findings_confirmed"
        assert turbines["T2"]["sides_seen"] == ["front", "left", "right"]


def test_junk_is_shown_without_its_folders_and_stops_nothing(day):
    for name in "junk.mcap", "card/results.jsonl":
        (day / "air" / name).parent.mkdir(exist_ok=True)
        (day / "air" / name).write_bytes(b"\xff junk\n" * 99)
    assert len(report(day, day / "air", day / "ground")) == 12
    html = (day / "out" / "report.html").read_text()
    assert all(f"air/{name}" in html for name in ("junk.mcap", "card"))
    assert str(day) not in html


@pytest.mark.parametrize("suffix", [".html", ".csv", ".json", ".xlsx"])
def test_only_an_earlier_report_is_overwritten(tmp_path, suffix):
    results, out = card(tmp_path / "T1", orbit("a")), tmp_path / "out" / "farm.html"
    write_report([results], out)
    write_report([results], out)
    other = out.with_suffix(suffix)
    if suffix == ".xlsx":
        book = openpyxl.load_workbook(other)
        book.properties.created = datetime(2020, 1, 1)  # It is saved again on a later day.
        book.save(other)
    else:
        other.write_text('<!doctype html>{"format": 1} turbine,latitude,longitude')
    before = {path: path.read_bytes() for path in out.parent.iterdir()}
    with pytest.raises(HubwatchError, match=f"farm{suffix} would be overwritten"):
        write_report([results], out, heading=ReportHeading(client="Another"))
    assert {path: path.read_bytes() for path in out.parent.iterdir()} == before


def test_with_no_logbook_refs_are_called_provisional(tmp_path):
    results = card(tmp_path / "T1", [photo("a.jpg", 0, found(kind="broken_shell"))])
    ((shell,),) = (turbine["findings"] for turbine in report(tmp_path, results).values())
    assert (shell["ref"][-4:], shell["ref_provisional"], shell["severity"]) == ("-001", True, 5)
    assert "Refs in this report are provisional" in (tmp_path / "out" / "report.html").read_text()


@pytest.mark.parametrize("name, content", [("none.png", None), ("text.png", b"text"), ("text.svg", b"text")])
def test_a_logo_that_is_no_picture_is_refused(tmp_path, name, content):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(HubwatchError, match=f"{name} as the logo"):
        write_report([card(tmp_path / "T1", orbit("a"))], tmp_path / "r.html", logo=tmp_path / name)


def test_the_csv_of_the_last_release_is_replaced(tmp_path):
    header = ",".join(COLUMNS[: COLUMNS.index("ref")])
    (tmp_path / "r.csv").write_bytes(f"\ufeff{header}\r\n".encode())
    write_report([card(tmp_path / "T1", orbit("a"))], tmp_path / "r.html")
    assert ",ref," in (tmp_path / "r.csv").read_text(encoding="utf-8")


def test_the_method_names_only_the_kinds_that_were_searched_for(tmp_path):
    shipped = read_bundle(default_bundle())
    networks = {name: one for name, one in shipped.manifest.networks.items() if name != "judge"}
    older = Bundle(shipped.folder, replace(shipped.manifest, networks=networks))

    def method(*names):
        report(tmp_path, *(tmp_path / name for name in names))
        return " ".join((tmp_path / "out" / "report.html").read_text().split())

    for name, kinds in ("T1", kinds_searched(shipped)), ("T2", kinds_searched(older)), ("T3", ()):
        card(tmp_path / name, [(replace(entry, kinds=kinds), lines) for entry, lines in orbit(name)])
    assert "searched for: broken shell, corrosion" in method("T1") and "Not searched" not in method("T1")
    assert "searched for: corrosion," in method("T2") and "Not searched for: broken shell." in method("T2")
    assert "do not record which kinds" in method("T3") and "The kinds searched" not in method("T3")
    mixed = method("T1", "T2", "T3")
    assert "Not searched for on 1 turbine: broken shell." in mixed and "<dd>Not recorded" in mixed


@pytest.mark.parametrize("suffix", [".xlsx", ".csv", ".html"])
def test_a_file_that_is_held_open_leaves_all_four_as_they_were(tmp_path, monkeypatch, suffix):
    def as_on_windows(source, target, move=Path.replace):
        if held in (source, target):
            raise PermissionError
        return move(source, target)

    report(tmp_path, card(tmp_path / "T1", orbit("a")))
    held, before = (
        tmp_path / "out" / f"report{suffix}",
        {one: one.read_bytes() for one in tmp_path.glob("out/*")},
    )
    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(PermissionError, match=f"report{suffix} cannot be replaced"):
        report(tmp_path, card(tmp_path / "T2", orbit("b")))
    assert {one: one.read_bytes() for one in tmp_path.glob("out/*")} == before
