import csv
import shutil

import cv2
import pytest
from typer.testing import CliRunner

from tests.needs import need
from train.scenes.__main__ import app


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def read_frames(path):
    video = cv2.VideoCapture(str(path))
    return [video.retrieve()[1] for _ in iter(video.grab, False)]


def test_the_pool_holds_each_kind_and_a_second_run_adds_only_what_is_missing(tmp_path):
    assert "Rendered 7 " in run("pool", "--out", tmp_path, "--seeds", "0:7").output
    counts = {folder.name: len(list(folder.iterdir())) for folder in tmp_path.iterdir()}
    assert counts == {"near": 12, "close": 8, "wide": 4, "backgrounds": 1}
    lost = tmp_path / "near" / "0.png"
    before = lost.read_bytes()
    assert cv2.imread(str(lost), cv2.IMREAD_UNCHANGED).shape == (288, 288, 4)
    lost.unlink()
    assert "Rendered 1 " in run("pool", "--out", tmp_path, "--seeds", "0:7").output
    assert lost.read_bytes() == before


@pytest.mark.parametrize("seeds", ["7", "9:3", "a:b"])
def test_a_bad_seed_range_is_refused(tmp_path, seeds):
    result = run("pool", "--out", tmp_path, "--seeds", seeds)
    assert result.exit_code == 2
    assert "rising range" in result.output


def test_a_clip_comes_with_a_mask_and_a_row_for_each_frame(tmp_path):
    need(shutil.which("ffmpeg"), "ffmpeg")
    options = "--seed 27 --size 320 180 --seconds 0.2 --hub-px 60 70 --defect corrosion"
    assert run("flyby", "--out", tmp_path / "a clip.mp4", *options.split()).exit_code == 0
    masks = read_frames(tmp_path / "a clip.hub.mkv")
    rows = list(csv.DictReader((tmp_path / "a clip.csv").read_text().splitlines()))
    assert len(read_frames(tmp_path / "a clip.mp4")) == len(masks) == len(rows) == 6
    box = tuple(int(rows[-1][f"hub_{field}"]) for field in ("x", "y", "width", "height"))
    assert cv2.boundingRect(masks[-1][..., 0].copy()) == box
    assert int(rows[-1]["defect_width"]) > 0
