from contextlib import closing

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from calib.cli import app
from calib.frames import VIDEO_STEP_FRAMES, choose_frames
from calib.recording import Recording
from edge.errors import HubwatchError
from edge.imaging.picture import PackedPicture
from edge.options import Backend
from edge.runtime.model import open_model
from edge.vision.segmenter import Segmenter
from tests.runtime.fake_gpu import TINY_BUNDLE


def scene(radius=30, light=120, x=96, noise=0):
    picture = np.full((128, 192, 3), light, np.uint8)
    if radius:
        cv2.circle(picture, (x, 64), radius, (40, 60, 220), -1)
    return picture + np.random.default_rng(noise).integers(0, 3, picture.shape, np.uint8)


@pytest.fixture
def runners():
    with open_model(TINY_BUNDLE, Backend.ONNXRUNTIME) as model:
        yield model.runners


@pytest.fixture
def choose(runners, tmp_path):
    def names(pictures, count):
        for folder in ("in", "out"):
            (tmp_path / folder).mkdir(exist_ok=True)
        for name, picture in pictures.items():
            cv2.imwrite(str(tmp_path / "in" / f"{name}.PNG"), picture)
        choices = choose_frames([tmp_path / "in"], Segmenter(runners), count, tmp_path / "out")
        assert {choice.path for choice in choices} == set((tmp_path / "out").iterdir())
        return [choice.path.stem.partition("-")[2] for choice in choices]

    return names


def test_near_duplicates_are_left_out_even_with_room_to_spare(choose):
    assert choose({f"hover{seed}": scene(noise=seed) for seed in range(10)}, 8) == ["hover0"]


def test_rare_views_outlast_a_common_one(choose):
    rare = {
        "a-far": scene(radius=6),
        "b-dark": scene(light=15),
        "y-near": scene(radius=62),
        "z-bright": scene(light=240),
    }
    chosen = choose({f"common{x}": scene(x=x) for x in range(60, 130, 4)} | rare, 6)
    assert len(chosen) == 5 and set(rare) < set(chosen)


def test_frames_without_a_hub_get_a_quarter_of_the_places(choose):
    skies = {f"sky{light}": scene(0, light) for light in range(20, 240, 20)}
    chosen = choose(skies | {f"hub{x}": scene(x=x) for x in range(40, 160, 10)}, 8)
    assert [name[:3] for name in chosen] == ["sky"] * 2 + ["hub"] * 6


def test_a_bad_photo_is_skipped_and_footage_without_hubs_refused(choose, tmp_path, caplog):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "broken.jpg").write_bytes(b"\xff\xd8")
    with pytest.raises(HubwatchError, match="finds no hub"):
        choose({"sky": scene(0)}, 8)
    assert "broken.jpg" in caplog.text


def test_the_command_takes_frames_from_video_and_draws_a_sheet(tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "flight.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (192, 128))
    for index in range(3 * VIDEO_STEP_FRAMES):
        video.write(scene(radius=10 + index))
    video.release()
    arguments = [
        "frames",
        str(tmp_path / "flight.avi"),
        "--out",
        str(tmp_path / "o"),
        "--model",
        str(TINY_BUNDLE),
    ]
    CliRunner().invoke(app, arguments, catch_exceptions=False)

    assert [path.name[6:] for path in sorted((tmp_path / "o" / "frames").iterdir())] == [
        f"flight-{index}.png" for index in (0, 15, 30)
    ]
    sheet = cv2.imread(str(tmp_path / "o" / "contact-sheet.jpg"))
    reds = [np.count_nonzero(cell[:144, :, 2] > 200) for cell in np.hsplit(sheet, 3)]
    assert 0 < reds[0] < reds[1] < reds[2]
    with pytest.raises(HubwatchError, match="is not empty"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_a_recording_holds_just_what_flight_fed_the_network(runners):
    with closing(Recording(runners["whole"])) as recording:
        fed = []
        for radius in (10, 20, 30):
            assert Segmenter({"whole": recording}).hubs(PackedPicture(scene(radius)))
            fed.append(runners["whole"].picture.copy())
        np.testing.assert_array_equal(list(recording), fed)
        np.testing.assert_array_equal(list(recording.spread(2)), fed[::2])
