"""A farm that was flown twice, as its owner reads of it."""

import csv
import json
import re
from datetime import date

import openpyxl
import pytest
from PIL import Image
from playwright.sync_api import expect
from typer import Typer
from typer.testing import CliRunner

from benchmarks.made_up.cards import NOON, aimed, card, found, orbit, photo, spot
from edge.commands.report import report
from edge.logbook.book import Logbook
from edge.logbook.locating.farm_list import read_farm_list
from edge.logbook.storing.database import FILE_NAME
from edge.report.writing import write_report

JUNE, DECEMBER = NOON, NOON + 180 * 86_400
LONG_NAME = "T11-" + "Nordøst" * 12
NAMES = ["007", "T2", "T3", "T4", "T5", "T9", "T10", LONG_NAME]
AT = {name: spot(500 * index, 100 * (index % 2)) for index, name in enumerate(NAMES)}
CLIENT = '=1+1 </style><script>fail()</script> "A/S"'
NOTE = "=SUM(A1)\x07\nSee the photo"
GROWS, STAYS, GOES, COMES = (1.2, 0.0, 0.6), (1.0, 0.7, -0.3), (0.8, -0.8, -0.2), (1.6, 0.0, 0.0)


def shot(name, utc_s, *findings, yaw=0, **fields):
    return photo(f"{name}-{utc_s}.jpg", yaw, *findings, pose=aimed(AT[name], yaw, utc_s=utc_s), **fields)


def front(utc_s, size, third, zoom):
    marks = found(GROWS, size=size * zoom), found(STAYS, "paint_loss", 40 * zoom, (1200, 800)), third
    whole = orbit(f"{utc_s}-", AT["T10"], utc_s, mm_per_px=5.0)[1:]
    return [shot("T10", utc_s, *marks, mm_per_px=5.0 / zoom, hub_diameter_px=800.0 * zoom), *whole]


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("farm")
    rows = [f"{name},{at.latitude},{at.longitude}" for name, at in AT.items()]
    (folder / "list.csv").write_text("\n".join(["name,latitude,longitude", *rows]), encoding="utf-8")
    june = [*front(JUNE, 40, found(GOES, "stain", at=(650, 800)), 1), shot("T9", JUNE, found(STAYS, "crack"))]
    december = [
        *front(DECEMBER, 80, found(COMES, "crack", at=(700, 400)), 2),
        *orbit("sound", AT["007"], DECEMBER),
        shot("T2", DECEMBER, flags=("underexposed",)),
        shot("T3", DECEMBER),
        shot("T4", DECEMBER, state="failed"),
        shot("T9", DECEMBER, flags=("too_small",)),
        shot(LONG_NAME, DECEMBER, found(STAYS, "stain")),
    ]
    card(folder / "in" / "june", june), card(folder / "in" / "december", december)
    with Logbook(folder / "in" / FILE_NAME) as logbook:
        logbook.add([folder / "in"], read_farm_list(folder / "list.csv"))
        latest = [one for one in logbook.inspections() if one.name == "T10"][-1]
        by_kind = {one.kind: one for one in logbook.defects(latest.id)}
        grown, (gone,) = by_kind["corrosion"], logbook.earlier_defects(latest.id)
        for kind, change in ("corrosion", "grown"), ("crack", "new"), ("paint_loss", "unchanged"):
            logbook.edit.set_change(by_kind[kind].id, change)
        logbook.edit.set_state(gone.defect.id, latest.id, "no_longer_seen")
        logbook.edit.set_verdict(grown.id, "confirmed")
        logbook.edit.set_severity(grown.id, 5)
        logbook.edit.set_note(grown.id, NOTE, grown.note_revision)
    Image.new("CMYK", (3000, 600)).save(folder / "logo.JPG")
    (app := Typer()).command()(report)
    options = {"out": folder / "r.html", "turbines": folder / "list.csv", "client": CLIENT, "site": CLIENT}
    options["logo"] = folder / "logo.JPG"
    ran = CliRunner().invoke(
        app, [str(folder / "in"), *(f"--{key}={value}" for key, value in options.items())]
    )
    assert ran.exit_code == 0, ran.exception
    assert "T2: could not inspect. Too dark. Raise the exposure" in ran.output
    return folder


def texts(locator):
    return [" ".join(text.split()) for text in locator.all_text_contents()]


def test_the_json_has_each_inspection_with_its_change(farm):
    document = json.loads((farm / "r.json").read_text(encoding="utf-8"))
    names = [one["turbine"] for one in document["turbines"]]
    assert names == ["007", "T2", "T3", "T4", "T9", "T9", "T10", "T10", LONG_NAME]
    assert [one["turbine"] for one in document["not_flown"]] == ["T5"]
    june, december = document["turbines"][6:8]
    assert {one["change"] for one in june["findings"]} == {None}
    assert december["sides_seen"] == ["front", "left", "right"]
    fields = "change", "size_mm", "severity", "severity_suggested"
    assert {one["kind"]: [one[field] for field in fields] for one in december["findings"]} == {
        "corrosion": ["grown", 400, 5, False],
        "paint_loss": ["unchanged", 200, 2, True],
        "crack": ["new", 100, 3, True],
    }
    (grown,) = (one for one in december["findings"] if one["change"] == "grown")
    assert "12 o'clock" in grown["place"]
    assert [one["size_mm"] for one in grown["history"]] == [200]
    assert [one["box"] for one in grown["sightings"]] == [grown["box"]]
    assert [(one["kind"], one["state"]) for one in december["earlier_defects"]] == [
        ("stain", "no_longer_seen")
    ]


def test_a_day_is_reported_as_it_stood_then(farm, tmp_path):
    written = write_report([farm / "in"], tmp_path / "r.html", date.fromtimestamp(JUNE))
    assert written.results == {"findings_to_review": 2, "not_flown": 6}
    assert str(date.fromtimestamp(DECEMBER)) not in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_spreadsheets_keep_text_and_every_turbine(farm):
    with (farm / "r.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["turbine"]: row for row in csv.DictReader(file)}
    assert list(rows) == NAMES
    assert (rows["T5"]["result"], rows["T9"]["earlier_not_checked"]) == ("not_flown", "1")
    book = openpyxl.load_workbook(farm / "r.xlsx")
    assert list(dict.fromkeys(cell.value for cell in book["Turbines"]["A"][1:])) == NAMES
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if str(cell.value).startswith("=")} == {"s"}
    assert any(str(cell.value).startswith("=SUM(A1)") for cell in cells)


def test_the_summary_is_worst_first_and_says_why(farm, page):
    page.goto((farm / "r.html").as_uri())
    expect(page.locator(".heading dd").first).to_have_text(CLIENT)
    expect(page.locator("#changed tbody tr")).to_contain_text([re.compile("Grown.*200.*400", re.S), "Crack"])
    rows = texts(page.locator("#turbines tbody tr"))
    order = ["T10", "T9", LONG_NAME, "T2", "T4", "T3", "T5", "007"]
    assert texts(page.locator("#turbines td:first-child > :first-child")) == order
    whys = (
        "Critical",
        "1 open from before",
        "(suggested)",
        "Too dark",
        "T4",
        "left side, right",
        "Not flown",
        "Nothing flagged, not yet checked",
    )
    assert [why for why, row in zip(whys, rows, strict=False) if why not in row] == []
    assert texts(page.locator("#totals tr").last.locator("th")) == ["All", "1", "·", "2", "1", "1", "5"]
    assert sorted(texts(page.locator("#map g"))) == ["1", "3", "5"]
    expect(page.locator("#logo")).to_have_js_property("naturalWidth", 900)
    expect(page.locator("body")).not_to_contain_text(re.compile("Raise the|fly it again|Run edge", re.I))
    expect(page.locator("#map a")).to_have_count(len(NAMES))
    assert page.eval_on_selector_all(
        "a[href]", "all => all.every((link) => document.querySelector(link.getAttribute('href')))"
    )
    with Logbook.of([farm / "in"]) as logbook:
        ids = [one.id for each in logbook.inspections() for one in (each, *logbook.defects(each.id))]
    assert [one for one in ids if one in page.content()] == []


def test_a_grown_defect_is_boxed_at_one_scale_though_the_zoom_differs(farm, page):
    page.goto((farm / "r.html").as_uri())
    entry = page.locator("article", has=page.locator(".grown"))
    entry.scroll_into_view_if_needed()
    then, now = entry.locator(".evidence .box").evaluate_all(
        "all => all.map(box => parseFloat(box.style.width))"
    )
    assert now / then == pytest.approx(2, rel=0.05)
    section = page.locator("section", has=entry)
    for place in ".diagram", ".views":
        assert sorted(texts(section.locator(f"{place} .marker"))) == sorted(texts(section.locator(".disc")))


def test_nothing_is_wider_than_a_phone(farm, page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((farm / "r.html").as_uri())
    widest = """Math.max(...[...document.querySelectorAll('body *:not(svg *)')]
        .map((element) => element.getBoundingClientRect().right))"""
    assert 350 < page.evaluate(widest) <= 390
    assert page.evaluate("document.documentElement.scrollWidth") == 390
