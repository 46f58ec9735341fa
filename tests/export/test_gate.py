import cv2
import pytest

from export.gate import video_shortfall
from tests.vision.discs import discs, geometry_runners


@pytest.fixture
def shortfall(tmp_path):
    pixels = discs((640, 360), (300, 200, 60))[0].pixels
    cv2.imwrite(str(tmp_path / "hub.png"), cv2.circle(pixels, (340, 200), 12, (40, 0, 255), -1))
    return video_shortfall(geometry_runners(), 1, [tmp_path / "hub.png"])


def with_track_changed(channel, change):
    runners = geometry_runners()
    infer = runners["track"].infer

    def changed():
        logits = infer()
        logits[channel] = change(logits[channel])
        return logits

    runners["track"].infer = changed
    return runners


def test_graphs_that_agree_in_video_pass(shortfall):
    assert shortfall(geometry_runners()) == 0


def test_a_worse_mask_in_video_alone_fails(shortfall):
    assert shortfall(with_track_changed(1, lambda logits: cv2.erode(logits, None, iterations=2))) > 0.1


def test_a_turned_viewpoint_fails(shortfall):
    assert shortfall(with_track_changed(4, lambda yaw_sin: yaw_sin / 2)) > 0.5
