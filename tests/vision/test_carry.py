"""Between runs of the network the mask moves with the hub, and never outlasts it."""

import cv2
import numpy as np
import pytest

from edge.imaging.picture import PackedPicture
from edge.vision.follower import Follower
from edge.vision.mask import union
from edge.vision.segmenter import Segmenter
from tests.vision.discs import discs, geometry_runners, iou

SIZE = 640, 360
HUB = 300, 180, 70


class Film:
    def __init__(self, fps=30):
        self.runners, self.fps, self.frames = geometry_runners(), fps, 0
        self.follower = Follower(Segmenter(self.runners))

    def show(self, picture, refused_track=None):
        self.frames += 1
        return self.follower.step(picture, self.frames / self.fps, refused_track)

    def hold(self, *circles):
        """Until the network has just run on a hub that it was following."""
        return [self.show(discs(SIZE, *circles)[0]) for _ in range(2)][-1]


@pytest.mark.parametrize(("fps", "share"), [(300, 1 / 3), (30, 1 / 3), (15, 1 / 2), (10, 1)])
def test_a_hub_that_drifts_and_grows_needs_the_network_only_so_often(fps, share):
    film = Film(fps)
    for n in range(61):
        picture, true = discs(SIZE, (150 + 4 * n, 200 - n // 2, 60 + n))
        assert iou(union([film.show(picture)], picture), true) > 0.94
    assert film.runners["track"].calls == 60 * share


@pytest.mark.parametrize("seed", range(5))
def test_a_carried_mask_takes_its_roots_and_places_along(seed):
    def with_root(x, y, radius):
        picture, _ = discs(SIZE, (x, y, radius))
        cv2.rectangle(
            picture.pixels,
            (x + radius, y - radius // 2),
            (x + 3 * radius // 2, y + radius // 2),
            (0, 255, 0),
            -1,
        )
        return picture

    film, (right, down) = Film(), np.random.default_rng(seed).integers(-5, 6, 2).tolist()
    before = [film.show(with_root(*HUB)) for _ in range(2)][-1]
    after = film.show(with_root(HUB[0] + right, HUB[1] + down, HUB[2]))
    assert film.runners["track"].calls == 1
    for box in (lambda hub: hub.box), (lambda hub: hub.roots.box), (lambda hub: hub.surface.window):
        assert np.subtract(box(after), box(before)) == pytest.approx([right, down, 0, 0], abs=1)


def test_a_hub_that_vanishes_has_no_mask_in_that_very_frame():
    film = Film()
    assert film.hold(HUB)
    assert film.show(discs(SIZE)[0]) is None


def test_what_comes_in_front_of_it_is_left_out_in_that_very_frame():
    film, (picture, true) = Film(), discs(SIZE, HUB)
    film.hold(HUB)
    picture.pixels[:, 345:] = true[:, 345:] = 0
    assert iou(union([film.show(picture)], picture), true) > 0.94


def test_a_jerk_of_the_gimbal_is_left_to_the_network():
    film, (picture, true) = Film(), discs(SIZE, (HUB[0] + 35, *HUB[1:]))
    film.hold(HUB)
    assert iou(union([film.show(picture)], picture), true) > 0.94


def test_no_mask_is_carried_over_the_edge_or_into_a_smaller_frame():
    film = Film()
    film.hold((562, 180, 70))
    picture, _ = discs(SIZE, (572, 180, 70))
    assert film.show(picture).box.lies_in(picture.box)
    film.hold(HUB)
    assert film.show(PackedPicture(np.zeros((90, 160, 3), np.uint8))) is None


def test_what_the_judge_has_refused_is_not_carried_on_under_another_id():
    film, other = Film(), (520, 100, 40)
    refused = film.hold(HUB, other).track_id
    hubs = [film.show(discs(SIZE, HUB, other)[0], refused) for _ in range(15)]
    assert {(hub.track_id == refused, hub.box.centre[0] < 400) for hub in hubs} == {
        (True, True),
        (False, False),
    }
