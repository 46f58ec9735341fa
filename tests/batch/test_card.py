import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest

from edge.batch import card as card_module
from edge.batch.card import segment_card
from edge.batch.results import InputState, read_folder
from edge.batch.writer import open_for_writing
from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.imaging.pose import Position
from edge.runtime.bundle import SHIPPED_BUNDLE
from edge.vision.geometry import Viewpoint
from edge.vision.mask import HubMask
from edge.vision.segmenter import Segmenter
from tests.batch.scenes import save_video, scene
from tests.runtime.fake_gpu import TINY_BUNDLE
from tests.video.clips import encode
from tests.video.tagged import TAG, dji_xmp, save_tagged
from tests.waiting import wait_for

run = partial(segment_card, model=TINY_BUNDLE, backend="onnxruntime", workers=1)


@pytest.fixture
def card(tmp_path):
    (tmp_path / "card").mkdir()
    return tmp_path / "card"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def photo(path, x=100, latitude=None):
    return save_tagged(path, scene(x), xmp=dji_xmp(GpsLatitude=latitude, GpsLongitude=8) if latitude else "")


def cut(path):
    path.write_bytes(path.read_bytes()[:-300])
    return path


def states(out):
    return [(entry.name, entry.state.value) for entry in read_folder(out).inputs]


def hubs(out):
    """Where each line says that its hub is, after a check that its mask agrees."""
    found = {}
    for line in read_folder(out).results():
        assert line.hub_box == cv2.boundingRect(cv2.imread(str(out / line.mask), cv2.IMREAD_GRAYSCALE))
        found[line.mask.removeprefix("masks/")] = round(line.hub_box.centre[0], -2)
    return found


def command(card, out):
    return [
        sys.executable,
        "-m",
        "edge",
        "segment",
        card,
        "--out",
        out,
        "--model",
        TINY_BUNDLE,
        "--workers=1",
    ]


def test_a_card_as_the_h20t_writes_it_and_people_copy_it(card):
    flight, out = card / "DCIM" / "DJI_202606011000_001", card / "out"
    for time, lens, x in ("100005", "Z", 100), ("100006", "W", 200), ("100005", "T", 110):
        photo(flight / f"DJI_20260601{time}_0001_{lens}.JPG", x, latitude=55)
    cut(photo(flight / "DJI_20260601100100_0002_Z.JPG", latitude=56))
    (flight / "DJI_20260601100005_0001_Z.DNG").write_bytes(b"II*\0")
    shutil.copytree(flight, card / "copy")
    (card / "copy" / "ring").symlink_to(card)
    for junk in "MISC/THM/1.THM", "._a.JPG", "__MACOSX/b.JPG", "renamed.JPG.bak":
        (card / junk).parent.mkdir(parents=True, exist_ok=True)
        photo(card / "x.jpg").rename(card / junk)
    (card / "phone.HEIC").write_bytes(b"\0\0\0\x18ftypheic")
    (card / "notes.txt").write_text("windy")

    for _ in range(2):  # The second time, the results are on the card too.
        inputs = {
            entry.name.replace("DCIM/DJI_202606011000_001", "DCIM"): entry for entry in run(card, out).inputs
        }
        assert [(name[:4] + name[-10:], entry.state.value) for name, entry in inputs.items()] == [
            ("phonphone.HEIC", "failed"),
            ("renaed.JPG.bak", "done"),
            ("copy0001_T.JPG", "done"),
            ("copy0001_Z.DNG", "skipped"),
            ("copy0001_Z.JPG", "done"),
            ("copy0001_W.JPG", "done"),
            ("copy0002_Z.JPG", "failed"),
            *((f"DCIM0001_{end}", "skipped") for end in ("T.JPG", "Z.DNG", "Z.JPG", "W.JPG")),
            ("DCIM0002_Z.JPG", "skipped"),
        ]
    assert inputs["copy/DJI_20260601100100_0002_Z.JPG"].pose.position == Position(56, 8)
    assert len(read_folder(out).inputs) == 12
    lines = [line for line in read_folder(out).results() if line.shot == "20260601100005_0001"]
    assert [line.pose.lens for line in lines] == ["thermal", "zoom", "wide"]
    assert (lines[1].mask, lines[1].run) == ("masks/copy/DJI_20260601100005_0001_Z.png", 1)
    assert Path(lines[1].path) == card / "copy" / lines[1].name


def test_any_number_of_workers_gives_the_same_folder(card, tmp_path):
    save_video(card / "pass.avi", 8)
    for number in range(6):
        photo(card / f"pass_00000{number}.jpg", 60 + 30 * (number % 5))

    def written(workers):
        folder = run(card, tmp_path / str(workers), workers=workers).path
        return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}

    assert (files := written(1)) == written(3)
    assert sum(path.parts[0] == "masks" for path in files) == 14


def test_another_photo_of_the_same_name_is_kept_too(card, out):
    run(photo(card / "100" / "a.jpg", 100), out)
    run(photo(card / "101" / "a.jpg", 200), out)
    assert hubs(out) == {"a.png": 100, "a_jpg.png": 200}


def test_the_next_card_at_the_same_path_takes_the_plain_stem_and_erases_nothing(card, out):
    run(photo(card / "a.jpg", 100), out)
    run(photo(card / "a.jpg", 200), out)
    assert hubs(out) == {"a_jpg.png": 100, "a.png": 200}
    assert [line.path for line in read_folder(out).results()] == [None, str(card / "a.jpg")]
    run(photo(card / "a.jpg", 100), out)
    assert hubs(out) == {"a_jpg_2.png": 200, "a.png": 100}
    assert len(list(out.glob("masks/*"))) == 2


def test_a_photo_that_was_tagged_or_moved_later_is_still_one_photo(card, out):
    run(photo(card / "a.jpg"), out)
    run(photo(card / "a.jpg", latitude=55), out)
    run(card.rename(card.with_name("moved")), out)
    (line,) = read_folder(out).results()
    assert (line.position, line.run, line.path) == (
        Position(55, 8),
        2,
        str(card.with_name("moved") / "a.jpg"),
    )
    assert states(out) == [("a.jpg", "done")]


@pytest.mark.parametrize("again", ["a.jpg", "again/a.jpg"])
def test_a_whole_copy_clears_a_failure_and_another_photo_does_not(card, out, again):
    tags = {"exif": {0x9003: "2026:06:01 10:00:00"}}
    run(cut(save_tagged(card / "a.jpg", scene(), **tags)), out)
    run(save_tagged(card / "other" / "a.jpg", scene(200), exif={0x9003: "2026:06:02 10:00:00"}), out)
    assert states(out) == [("a.jpg", "failed"), ("a.jpg", "done")]
    run(save_tagged(card / again, scene(), **tags), out)
    assert states(out) == [("a.jpg", "done")] * 2


def test_a_video_with_a_hole_keeps_its_frames_until_a_whole_copy_replaces_them(card, out):
    encode([scene(100 + number) for number in range(20)], "-g", 2, to=(path := card / "a.mp4"))
    whole = path.read_bytes()
    middle = whole.index(b"moov") * 2 // 3
    path.write_bytes(whole[:middle] + bytes(600) + whole[middle + 600 :])
    (entry,) = run(card, out).inputs
    assert (entry.state, 0 < len(hubs(out)) < 20) == (InputState.FAILED, True)
    path.write_bytes(whole)
    run(card, out)
    assert (states(out), list(hubs(out))) == ([("a.mp4", "done")], [f"a_{n:06}.png" for n in range(20)])


def test_roots_and_a_viewpoint_are_written_where_the_bundle_gives_them(card, out, monkeypatch):
    solid = np.full((4, 4), 255, np.uint8)
    roots = HubMask(Box(140, 20, 30, 40), solid, 1)
    hub = HubMask(Box(120, 50, 80, 80), solid, 1, roots=roots, viewpoint=Viewpoint(90, 10, 1))
    monkeypatch.setattr(Segmenter, "hubs", lambda *_: [hub])
    tags = {"exif": {TAG.FocalLengthIn35mmFilm: 100}, "xmp": dji_xmp(LRFTargetDistance=25)}
    (line,) = run(save_tagged(card / "a.jpg", scene(), **tags), out).results()
    assert (line.roots, line.viewpoint.yaw, line.mm_per_px) == (
        "roots/a.png",
        90,
        pytest.approx(29.5, abs=0.1),
    )
    assert cv2.boundingRect(cv2.imread(str(out / line.roots), cv2.IMREAD_GRAYSCALE)) == roots.box


def test_a_failed_run_leaves_the_earlier_results(card, out):
    run(photo(card / "a.jpg"), out)
    run(cut(card / "a.jpg"), out)
    assert list(hubs(out).values()) == [100]
    run(photo(card / "a.jpg"), out)
    assert (hubs(out), states(out)) == ({"a.png": 100}, [("a.jpg", "done")])


@pytest.mark.parametrize("change", ["nothing", "release", "a lost mask", "lost lines", "subtitles"])
def test_a_file_is_done_again_only_if_its_results_would_change(card, out, monkeypatch, change):
    run(save_video(card / "a.avi", 3), out)
    if change == "release":
        monkeypatch.setattr(card_module, "__version__", "99")
    elif change == "a lost mask":
        (out / "masks" / "a_000001.png").unlink()
    elif change == "lost lines":
        cut(out / "results.jsonl")
        assert states(out) == [("a.avi", "failed")]
    elif change == "subtitles":
        (card / "a.srt").write_text("1\n00:00:00,000 --> 00:00:01,000\nGPS(55,8,0M)\n")
    run(card, out)
    assert [line.run for line in read_folder(out).results()] == [1 if change == "nothing" else 2] * 3
    assert list(hubs(out)) == [f"a_00000{number}.png" for number in range(3)]
    assert len((out / "results.jsonl").read_bytes().splitlines()) == 3


def test_a_folder_from_the_first_release_is_carried_on(card, out):
    run(photo(card / "a.jpg"), out)
    (out / "inputs.jsonl").unlink()
    cv2.imwrite(str(out / "views" / "a.jpg"), cv2.imread(str(card / "a.jpg")), [cv2.IMWRITE_JPEG_QUALITY, 80])
    line = json.loads((out / "results.jsonl").read_bytes())
    for key in "digest", "run", "path", "looks", "pose", "shot", "roots", "viewpoint", "mm_per_px":
        del line[key]
    (out / "results.jsonl").write_text(json.dumps(line) + "\n")
    assert states(out) == [("a.jpg", "done")]
    run(photo(card / "other" / "a.jpg", 200), out)
    run(card / "a.jpg", out)
    assert (hubs(out), len(states(out))) == ({"a.png": 100, "a_jpg.png": 200}, 2)


def children(process):
    return [
        int(pid)
        for path in Path(f"/proc/{process.pid}/task").glob("*/children")
        for pid in path.read_text().split()
    ]


@pytest.mark.parametrize("how", ["Ctrl-C", "kill", "a worker's death"])
def test_a_run_that_is_cut_off_says_so(card, out, how):
    photo(card / "a.jpg")
    save_video(card / "b.avi", 900)
    save_video(card / "c.avi", 2)
    with subprocess.Popen(command(card, out), stderr=subprocess.PIPE, text=True) as process:
        wait_for(lambda: (out / "masks" / "b_000003.png").exists() and states(out)[0][1] == "done")
        if how == "a worker's death":
            os.kill(*children(process), signal.SIGKILL)
        else:
            process.send_signal(signal.SIGINT if how == "Ctrl-C" else signal.SIGKILL)
        errors = process.communicate()[1]  # It ends only once the worker has.
    assert "Traceback" not in errors
    expected = ["failed", "done"] if how == "a worker's death" else ["waiting", "waiting"]
    assert [state for _, state in states(out)] == ["done", *expected]
    if how == "Ctrl-C":
        assert (process.returncode, "b_000002.png" in hubs(out)) == (130, True)


def test_a_full_disk_ends_the_run_and_the_next_carries_on(card, out):
    for number in range(12):
        photo(card / f"{number}.jpg", 60 + 10 * number)
    run(card / "0.jpg", out)
    for room in 1500, 9000:  # Too little for the list of inputs, and then for the lines.
        limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
        done = subprocess.run(command(card, out), capture_output=True, text=True, preexec_fn=limit)
        assert (done.returncode, done.stderr.count("\n"), "cannot write to" in done.stderr) == (1, 1, True)
        assert any(entry.is_missing for entry in read_folder(out).inputs)
        assert "0.png" in hubs(out)
    run(card, out)
    assert (len(hubs(out)), {state for _, state in states(out)}) == (12, {"done"})


def test_a_photo_too_large_for_the_memory_fails_alone(card, out, monkeypatch):
    monkeypatch.setattr("simplejpeg.decode_jpeg", lambda *_, **__: np.empty(1 << 60, np.uint8))
    (entry,) = run(photo(card / "a.jpg", latitude=55), out).inputs
    assert (entry.state, "not enough memory for a.jpg" in entry.reason) == (InputState.FAILED, True)


def test_two_runs_never_share_a_folder(card, out):
    with open_for_writing(out), pytest.raises(HubwatchError, match="another `edge segment`"):
        run(photo(card / "a.jpg"), out)


def test_each_finding_and_look_of_a_video_has_its_view(out):
    lines = list(segment_card(SHIPPED_BUNDLE.parent / "demo.mp4", out).results())
    found = [(line, finding) for line in lines for finding in line.findings]
    assert found
    for line, finding in found:
        assert (finding.look.frame, len(line.looks), (out / finding.evidence).exists()) == (
            line.frame,
            1,
            True,
        )
    assert all((out / line.view).exists() for line in lines if line.looks)
