"""A network with the pass `track`: the last mask, the blades' roots, and the viewpoint."""

import cv2
import numpy as np
import pytest

from edge.imaging.picture import PackedPicture
from edge.vision.follower import Follower
from edge.vision.mask import union
from edge.vision.segmenter import Segmenter
from tests.vision.discs import GeometryRunner, discs, geometry_runners, iou

SIZE = 640, 360


def rotor(nose_x):
    """A red hub with a green root above it, a neighbour's root apart, and a pink spot for a nose."""
    picture, hub = discs(SIZE, (300, 200, 60))
    root = cv2.rectangle(np.zeros_like(hub), (275, 105), (325, 160), 255, -1) & ~hub
    picture.pixels[..., 1] = cv2.rectangle(root.copy(), (380, 100), (405, 130), 255, -1)
    cv2.circle(picture.pixels, (nose_x, 200), 12, (40, 0, 255), -1)
    return picture, hub, root


@pytest.mark.parametrize(("nose_x", "yaw"), [(340, 60), (260, -60)])
def test_mirrored_looks_agree_on_the_viewpoint(nose_x, yaw):
    (hub,) = Segmenter(geometry_runners()).hubs(rotor(nose_x)[0])
    assert hub.viewpoint.yaw == pytest.approx(yaw, abs=1)
    assert hub.viewpoint.confidence > 0.95


def test_the_roots_are_this_hubs_own_and_no_part_of_its_mask():
    picture, true_hub, true_root = rotor(340)
    segmenter = Segmenter(geometry_runners())
    (found,) = segmenter.hubs(picture)
    for hub in found, segmenter.track(picture, found):
        assert iou(union([hub], picture), true_hub) > 0.93
        assert iou(union([hub.roots], picture), true_root) > 0.8


def test_the_last_mask_carries_a_hub_that_the_picture_alone_does_not_show():
    picture, true = discs(SIZE, (300, 200, 90))
    pale = PackedPicture(np.full_like(picture.pixels, GeometryRunner.BARE_PAINT))
    segmenter = Segmenter(geometry_runners())
    assert segmenter.hubs(pale) == []

    follower = Follower(segmenter)
    first, second = follower.step(picture, 0), follower.step(pale, 1 / 30)
    assert second.track_id == first.track_id
    assert iou(union([second], pale), true) > 0.93
    assert follower.step(discs(SIZE)[0], 2 / 30) is None


def test_a_place_is_read_where_the_box_lies():
    picture, _ = discs(SIZE, (300, 200, 60))
    (hub,) = Segmenter(geometry_runners()).hubs(picture)
    high, low = (hub.surface.place(picture.box.around((300, y), 10, 10)) for y in (170, 230))
    assert high.up == pytest.approx(-low.up, abs=0.05)
    assert high.up > 0.2
