import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image

from edge.batch.results import read_folder
from edge.errors import HubwatchError
from tests.batch.scenes import save_video, scene
from tests.runtime.fake_gpu import TINY_BUNDLE


def segment(path, out, model=TINY_BUNDLE):
    command = [
        sys.executable,
        "-m",
        "edge",
        "segment",
        path,
        "--out",
        out,
        *(["--model", model] if model else []),
    ]
    return subprocess.run(command, capture_output=True, text=True)


def lines(out):
    return [json.loads(line) for line in (out / "results.jsonl").read_text().splitlines()]


def read_mask(path):
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)


@pytest.fixture
def photos(tmp_path):
    (folder := tmp_path / "day one").mkdir()
    cv2.imwrite(str(folder / "a.jpg"), scene())
    return folder


def test_a_folder_as_cameras_leave_it(photos, tmp_path):
    cv2.imwrite(str(photos / "a.png"), scene(220))
    cv2.imwrite(str(photos / "sky.png"), scene(-99))
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(scene())[..., ::-1]).save(photos / "Tür 1.JPG", exif=exif)
    (photos / "cut.jpg").write_bytes((photos / "a.jpg").read_bytes()[:900])
    (photos / "notes.txt").write_text("windy")
    done = segment(photos, out := tmp_path / "out")

    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1
    assert "cut.jpg is cut off" in done.stderr
    results = {line["name"]: line for line in lines(out)}
    assert list(results) == ["a.jpg", "a.png", "sky.png", "Tür 1.JPG"]
    for name, stem, x in [("a.jpg", "a", 65), ("a.png", "a_png", 185), ("Tür 1.JPG", "Tür 1", 65)]:
        mask = read_mask(out / "masks" / f"{stem}.png")
        assert (mask.shape, set(np.unique(mask))) == ((180, 320), {0, 255})
        assert results[name]["hub_box"] == pytest.approx([x, 45, 70, 70], abs=10)
        assert results[name]["hub_box"] == list(cv2.boundingRect(mask))
    sky = results["sky.png"]
    assert (sky["hub_box"], sky["inspected"], sky["flags"], sky["findings"]) == (None, False, ["no_hub"], [])


def test_a_video_gives_every_frame(tmp_path):
    save_video(tmp_path / "pass.avi", 20)
    out = tmp_path / "out"
    assert segment(tmp_path / "pass.avi", out).returncode == 0
    results = lines(out)
    assert [line["frame"] for line in results] == list(range(20))
    assert [line["hub_box"][0] for line in results] == pytest.approx(range(65, 145, 4), abs=10)
    assert {line["track_id"] for line in results} == {1}
    assert read_mask(out / "masks" / "pass_000019.png")[80, 176] == 255


def test_a_folder_of_labels_is_never_overwritten(photos, tmp_path):
    (tmp_path / "masks").mkdir()
    (tmp_path / "masks" / "a.png").write_bytes(b"a label")
    done = segment(photos, tmp_path)
    assert (done.returncode, (tmp_path / "masks" / "a.png").read_bytes()) == (1, b"a label")
    assert "choose another --out" in done.stderr


@pytest.mark.parametrize("name", ["missing.jpg", "text.jpg", "text.mp4", "empty.mp4", "empty", "bundle"])
def test_what_cannot_be_read_is_one_line(name, photos, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "empty.mp4").touch()
    for text in "text.jpg", "text.mp4":
        (tmp_path / text).write_text("not a picture")
    out = tmp_path / "out"
    done = segment(photos, out, tmp_path / name) if name == "bundle" else segment(tmp_path / name, out)
    assert (done.returncode, len(done.stderr.splitlines()), out.exists()) == (1, 1, False)
    assert str(tmp_path / name) in done.stderr


def test_results_of_a_newer_release_ask_for_an_upgrade(tmp_path):
    (tmp_path / "results.jsonl").write_text('{"format_version": 2}\n')
    with pytest.raises(HubwatchError, match="upgrade"):
        read_folder(tmp_path)


def test_the_shipped_bundle_outlines_real_hubs(shared_data, tmp_path):
    val, ious = shared_data / "hubs" / "val", []
    assert segment(val / "images", tmp_path, model=None).returncode == 0
    for path in (val / "masks").iterdir():
        true, found = read_mask(path) > 0, read_mask(tmp_path / "masks" / path.name) > 0
        if true.any():
            ious.append((true & found).sum() / (true | found).sum())
    assert len(ious) == 33
    assert np.mean(ious) > 0.85


def test_a_video_with_a_rotation_tag_is_segmented_upright(shared_data, tmp_path):
    shutil.copy(shared_data / "clips" / "rotated.mp4", tmp_path / "DJI_0001.MP4")
    assert segment(tmp_path, tmp_path / "out", model=None).returncode == 0
    assert all(line["hub_box"] and line["width"] > line["height"] for line in lines(tmp_path / "out"))


def test_a_bundle_with_no_defect_network_never_says_all_clear(tmp_path):
    close = cv2.resize(scene(), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    cv2.imwrite(str(tmp_path / "close.png"), close)
    segment(tmp_path / "close.png", tmp_path / "out")
    (line,) = lines(tmp_path / "out")
    assert (line["flags"], line["inspected"]) == ([], False)
