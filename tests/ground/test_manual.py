"""The commands on the inspector's page, as they are printed there."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path

import openpyxl
from PIL import Image

from edge.demo import FARM_LIST, FOLDER, LAST_YEAR, TURBINE
from tests.ground.asking import page_state
from tests.ground.test_command import EDGE, edge_ground

PAGE = Path(__file__).parents[2] / "docs" / "ground.md"


def test_from_card_to_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("card").mkdir()
    shutil.copy(min((FOLDER / LAST_YEAR).glob("*.JPG")), "card")
    book = openpyxl.Workbook()
    for line in (FOLDER / FARM_LIST).read_text().splitlines():
        book.active.append(line.split(","))
    book.save("turbines.xlsx")
    Image.new("RGB", (60, 20)).save("logo.png")
    lines = PAGE.read_text(encoding="utf-8").replace("/media/card", "card").splitlines()
    segment, ground, report = (shlex.split(line)[1:] for line in lines if line.startswith("    edge "))

    subprocess.run([*EDGE, *segment], check=True)
    with edge_ground(*ground[1:]) as (_, url):
        assert [one["name"] for one in page_state(url, "turbines")["content"]["visits"]] == [TURBINE]
    subprocess.run([*EDGE, *report], check=True)
    assert [one["turbine"] for one in json.loads(Path("report.json").read_bytes())["turbines"]] == [TURBINE]
    assert 'id="logo"' in Path("report.html").read_text(encoding="utf-8")
