import itertools

import cv2
import numpy as np
import pytest

from edge.imaging.picture import OUTSIDE_GREY, PackedPicture
from edge.vision.follower import Follower
from edge.vision.geometry import GEOMETRY_GAIN
from edge.vision.segmenter import Segmenter
from tests.vision.discs import GeometryRunner, RedRunner, discs, geometry_runners, red_runners, red_segmenter

SIZE = 640, 360


CLOCK = itertools.count(0, 1 / 30)


def follow(follower, *frames):
    return [follower.step(discs(SIZE, *circles)[0], next(CLOCK)) for circles in frames]


def test_a_moving_hub_is_followed_under_one_id_with_few_searches():
    runners = red_runners()
    hubs = follow(Follower(Segmenter(runners)), *([(100 + 6 * n, 180, 20 + n // 2)] for n in range(70)))
    assert {hub.track_id for hub in hubs} == {1}
    assert all(abs(hub.box.centre[0] - (100 + 6 * n)) < 3 for n, hub in enumerate(hubs))
    assert runners["find"].calls <= 7


def test_it_starts_on_the_largest_and_stays_when_a_neighbour_grows_past_it():
    frames = [[(200, 180, 40), (480 - 2 * n, 180, 25 + n // 2)] for n in range(70)]
    hubs = follow(Follower(red_segmenter()), *frames)
    assert all(abs(hub.box.centre[0] - 200) < 3 and hub.box.width < 86 for hub in hubs)


def test_a_neighbour_inside_the_window_is_not_merged():
    hubs = follow(Follower(red_segmenter()), *[[(200, 180, 60), (290, 180, 18)]] * 5)
    assert all(hub.box.right < 266 for hub in hubs)


def test_it_lets_go_at_once_and_finds_the_hub_again_within_a_quarter_of_a_second():
    follower = Follower(red_segmenter())
    first, *gone = follow(follower, [(100, 100, 30)], *[[]] * 41)
    assert gone == [None] * 41
    back = follow(follower, *[[(500, 250, 9)]] * 7)[-1]
    assert abs(back.box.centre[0] - 500) < 3
    assert back.track_id != first.track_id


def test_a_hub_hidden_for_a_moment_keeps_its_id_and_is_not_swapped_for_a_neighbour():
    near, far = (200, 180, 40), (500, 100, 25)
    hubs = follow(Follower(red_segmenter()), *[[near, far]] * 3, *[[far]] * 5, *[[near, far]] * 3)
    assert hubs[3:8] == [None] * 5
    assert hubs[-1].track_id == hubs[0].track_id
    assert abs(hubs[-1].box.centre[0] - 200) < 3


@pytest.mark.parametrize(("near_radius", "far_radius"), [(60, 12), (120, 40)])
def test_a_distant_hub_gives_way_when_the_near_one_comes_back(near_radius, far_radius):
    near, far = (200, 180, near_radius), (500, 100, far_radius)
    hubs = follow(Follower(red_segmenter()), *[[far]] * 4, *[[near, far]] * 31)
    assert abs(hubs[-1].box.centre[0] - 200) < 3
    assert hubs[-1].track_id != hubs[0].track_id


def test_a_restart_gives_a_new_id():
    follower = Follower(red_segmenter())
    (before,) = follow(follower, [(200, 180, 40)])
    follower.restart()
    (after,) = follow(follower, [(200, 180, 40)])
    assert after.track_id == before.track_id + 1


def test_a_whole_frame_network_stays_on_its_hub_too():
    frames = [[(200, 180, 40), (480, 180, 25 + 3 * n)] for n in range(10)]
    hubs = follow(Follower(Segmenter({"whole": RedRunner(320, 192)})), *frames)
    assert all(abs(hub.box.centre[0] - 200) < 4 for hub in hubs)


def test_an_empty_sky_is_searched_now_and_then_but_slow_video_in_every_frame():
    runners = red_runners()
    follower = Follower(Segmenter(runners))
    for number in range(70):
        picture = discs(SIZE)[0]
        picture.pixels[:, 8 * number :][:, :20] = 250
        assert not follower.step(picture, next(CLOCK))
    assert runners["find"].calls == 10
    assert follower.step(discs(SIZE, (500, 250, 9))[0], next(CLOCK) + 1)


@pytest.mark.parametrize("frames", range(64, 71))
def test_a_still_sky_is_searched_seldom_and_yet_a_small_hub_is_found_in_a_fifth_of_a_second(frames):
    runners = red_runners()
    follower = Follower(Segmenter(runners))
    follow(follower, *[[]] * frames)
    assert runners["find"].calls == 2
    assert follow(follower, *[[(500, 250, 9)]] * 7)[-1]


@pytest.mark.parametrize("step_px", [0, 20])
def test_a_mask_on_bare_paint_moves_with_the_scene_and_leaves_with_it(step_px):
    follower = Follower(Segmenter(geometry_runners()))
    (first,) = follow(follower, [(60, 180, 200)])
    paint = np.zeros((360, 1200, 3), np.uint8)
    paint[..., 0] = GeometryRunner.BARE_PAINT
    paint[..., 1] = cv2.resize(np.random.default_rng(0).integers(0, 100, (36, 120), np.uint8), (1200, 360))
    hubs = [
        follower.step(PackedPicture(paint[:, step_px * n :][:, :640].copy()), next(CLOCK)) for n in range(20)
    ]
    assert hubs[5].box.right == pytest.approx(first.box.right - 5 * step_px, abs=15)
    assert (hubs[-1] is None) == (step_px > 0)


class OneWayRunner(RedRunner):
    """It sees nothing in a window that leaves the picture on the right alone, as a mirrored one can."""

    def infer(self):
        logits = super().infer()
        left, right = (self.picture[len(self.picture) // 2, [0, -1]] == OUTSIDE_GREY).all(axis=1)
        logits[1] -= 50 * (right and not left)
        return logits


@pytest.mark.parametrize(("doubts", "x", "starts"), [(True, 320, True), (True, 20, False), (False, 20, True)])
def test_it_starts_on_a_hub_that_is_cut_off_only_if_mirrored_looks_agree(doubts, x, starts):
    runners = red_runners() | ({"follow": OneWayRunner(128, 128)} if doubts else {})
    (hub,) = follow(Follower(Segmenter(runners)), [(x, 180, 50)])
    assert bool(hub) == starts


class DoubtfulRunner(GeometryRunner):
    """It is about 94% sure of a hub."""

    def infer(self):
        logits = super().infer()
        logits[1] = logits[1].clip(-2.8, 2.8)
        logits[3] = GEOMETRY_GAIN
        return logits


@pytest.mark.parametrize(
    ("disc", "is_followed"), [((320, 180, 100), True), ((100, 180, 300), True), ((0, 180, 100), False)]
)
def test_a_doubtful_hub_is_followed_whole_or_close_up_but_not_as_a_sliver(disc, is_followed):
    shapes = {name: runner.picture.shape for name, runner in geometry_runners().items()}
    runners = {name: DoubtfulRunner(width, height, deep) for name, (height, width, deep) in shapes.items()}
    hubs = follow(Follower(Segmenter(runners)), *[[disc]] * 3)
    assert [bool(hub) for hub in hubs] == [is_followed] * 3
