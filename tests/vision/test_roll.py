"""The shipped hub network on a rendered photo, with each kind of tag."""

import numpy as np
import pytest

from edge.demo import FOLDER, LAST_YEAR
from edge.imaging.frame import Frame
from edge.imaging.picture import PackedPicture
from edge.imaging.pose import Pose
from edge.runtime.installed import default_bundle
from edge.runtime.model import open_model
from edge.video.photo import list_photos, read_photo
from edge.vision.pipeline import Pipeline, VideoRun
from edge.vision.segmenter import Segmenter
from edge.vision.sides import sides_in_view


@pytest.fixture(scope="module")
def pipeline():
    model = open_model(default_bundle())
    yield Pipeline(Segmenter(model.runners, model.hub_class), None)
    model.close()


def left_side(turns):
    pixels = read_photo(list_photos(FOLDER / LAST_YEAR)[-1]).pixels[::2, ::2]
    return PackedPicture(np.rot90(pixels, turns).copy())


def tagged(roll):
    return Pose(gimbal_yaw=30, gimbal_pitch=0, gimbal_roll=roll)


@pytest.mark.parametrize(
    "turns, pose, sides",
    [
        (0, None, ["left"]),
        (2, None, []),
        (0, tagged(180), ["left"]),
        (2, tagged(-179), []),
        (0, tagged(60), []),
        (2, Pose(gimbal_yaw=0, gimbal_pitch=0, gimbal_roll=0), []),
        (2, tagged(0), []),
    ],
    ids=["level", "upside down", "DJI's flip", "truly flipped", "tilted", "zeros", "turned since"],
)
def test_only_a_level_picture_shows_a_side(pipeline, turns, pose, sides):
    assert sides_in_view(pipeline.photo(left_side(turns), pose).viewpoint) == sides


def test_a_video_follows_its_cameras_roll(pipeline):
    run, shown = VideoRun(pipeline), []
    for index, turns in enumerate([0, 0, 2, 2, 0]):
        result = run.segment(Frame(index, left_side(turns), index, restart=index % 2 == 0), index)
        shown.append(sides_in_view(result.viewpoint))
    assert shown == [["left"], ["left"], [], [], ["left"]]
