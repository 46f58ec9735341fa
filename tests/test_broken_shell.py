"""A real hub with a hole set into it, through each way in and on to the owner's report."""

import json
import subprocess
import sys

import cv2
import numpy as np
import pytest

import edge
from edge.imaging.box import Box
from edge.video.photo import list_photos
from train.defects.large_damage import drawn_hole, set_in
from train.scenes.clutter import generate_clutter


def run_edge(*arguments):
    return subprocess.run([sys.executable, "-m", "edge", *map(str, arguments)], check=True, timeout=200)


@pytest.fixture(scope="module")
def holed(shared_data, tmp_path_factory):
    """The photo's path, and the hole."""
    tune, rng = shared_data / "hubs" / "tune", np.random.default_rng(0)
    bgr = cv2.imread(str(tune / "images" / "makes_13.jpg"))
    mask = cv2.imread(str(tune / "masks" / "makes_13.png"), cv2.IMREAD_GRAYSCALE)
    cover = set_in(bgr, drawn_hole(110, generate_clutter(0, (128, 128)), rng), mask, rng)
    path = tmp_path_factory.mktemp("card") / "hub.jpg"
    cv2.imwrite(str(path), bgr)
    return path, Box(*cv2.boundingRect(np.uint8(cover > 0.5)))


def test_from_python_it_is_one_finding_and_the_sound_hub_has_none(holed, shared_data):
    (finding,) = edge.inspect(holed[0]).findings
    assert finding.kind == "broken_shell" and finding.box.iou(holed[1]) > 0.4
    assert edge.inspect(shared_data / "hubs" / "tune" / "images" / "makes_13.jpg").findings == []


def test_a_hub_too_small_to_clear_still_shows_its_hole(holed):
    result = edge.inspect(
        cv2.resize(cv2.imread(str(holed[0])), None, fx=0.35, fy=0.35, interpolation=cv2.INTER_AREA)
    )
    assert ([one.kind for one in result.findings], result.flags) == (["broken_shell"], ["too_small"])


@pytest.mark.parametrize("road", ["segment", "run"])
def test_from_the_card_or_from_video_it_is_critical_in_the_report(holed, road, tmp_path):
    out, clip = tmp_path / "out", str(tmp_path / "hover.avi")
    if road == "run":
        bgr = cv2.imread(str(holed[0]))
        writer = cv2.VideoWriter(clip, cv2.VideoWriter.fourcc(*"MJPG"), 10, bgr.shape[1::-1])
        for step in range(20):
            writer.write(np.roll(bgr, step, axis=1))
        writer.release()
        run_edge("run", "--source", clip, "--publish", f"ipc://{tmp_path}/link", "--state-dir", out)
    else:
        run_edge("segment", holed[0].parent, "--out", out)
    run_edge("report", out, "--out", tmp_path / "report.html")
    (turbine,) = json.loads((tmp_path / "report.json").read_text())["turbines"]
    assert [(one["kind"], one["severity"]) for one in turbine["findings"]] == [("broken_shell", 5)]
    html = (tmp_path / "report.html").read_text()
    assert "Broken shell" in html and "searched for: broken shell, corrosion, crack, lightning" in html


def test_a_crane_and_a_mast_against_the_sky_are_no_hub(shared_data):
    results = map(edge.inspect, list_photos(shared_data / "cases" / "sky-as-hub" / "card"))
    assert [(result.hubs, result.inspected) for result in results] == [([], False)] * 2
