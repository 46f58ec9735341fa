"""The commands of the README and of each reader's page, run as they are printed there."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from edge.demo import FOLDER, LAST_YEAR
from tests.ground.asking import page_state, until
from tests.ground.test_command import EDGE, edge_ground
from tests.link.rig import free_address
from tests.manual import commands, examples

PHOTO = min((FOLDER / LAST_YEAR).glob("*.JPG"))


def command(page, name):
    """The page's first of that name, without the program's own."""
    return next(words[1:] for words in commands(page) if words[:2] == ["edge", name])


def turbines(url):
    return page_state(url, "turbines")["content"]["visits"]


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("CARD").mkdir()
    shutil.copy(PHOTO, "CARD")
    Path("farm.csv").write_text(examples("inspector", "csv")[0])
    Image.new("RGB", (60, 20)).save("logo.png")


def test_the_pilots_checklist_makes_the_inspectors_folder():
    assert commands("checklist") == commands("inspector")[:2]


@pytest.mark.parametrize("page", ["README", "inspector"])
def test_from_card_to_report(page):
    subprocess.run([*EDGE, *command(page, "segment")], check=True)
    with edge_ground(*command(page, "ground")[1:]) as (_, url):
        assert [one["name"] for one in turbines(url)] == ["WTG01"]
    subprocess.run([*EDGE, *command(page, "report")], check=True)
    assert [one["turbine"] for one in json.loads(Path("report.json").read_bytes())["turbines"]] == ["WTG01"]
    assert ('id="logo"' in Path("report.html").read_text(encoding="utf-8")) == (page == "inspector")


def test_a_flight_over_the_radio_and_its_records():
    """The engineer's steps, with loopback for the radio, and a copy for rsync."""
    address = free_address()
    subprocess.run([*EDGE, *command("link", "keys")], check=True)
    Path("keys/hubwatch.yaml").write_text(examples("link", "yaml")[0].replace("tcp://0.0.0.0:5555", address))
    _, _, *options = command("link", "ground")
    with edge_ground(address, *options) as (_, url):
        flight = "run", "--config", "keys/hubwatch.yaml", "--source", PHOTO, "--state-dir", "aboard"
        subprocess.run([*EDGE, *flight], check=True)
        until(lambda: turbines(url))
    shutil.copytree("aboard", "farm/m300-a")
    with edge_ground(*command("aircraft", "ground")[1:]) as (_, url):
        assert len(turbines(url)) == 1
