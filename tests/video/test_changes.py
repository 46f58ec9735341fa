import cv2
import numpy as np
import pytest

from edge.imaging.picture import PackedPicture
from edge.video.changes import ChangeWatcher
from tests.video.clips import SIZE, panning


def watch(pictures, what, fps=30):
    watcher, seen = ChangeWatcher(), []
    for number, picture in enumerate(pictures):
        watcher.see(PackedPicture(picture), number / fps)
        seen += [number] * getattr(watcher, what)
    return seen


@pytest.mark.parametrize("speed_px", [0, 1, 10])
def test_a_change_of_lens_is_a_cut_and_a_pan_is_not(speed_px):
    pictures = panning(20, speed_px=speed_px)
    pictures[10:] = [cv2.resize(picture[45:135, 80:240], SIZE) for picture in pictures[10:]]
    assert watch(pictures, "cut") == [0, 10]


def test_a_new_size_is_a_cut_and_a_new_exposure_is_not():
    picture = panning(1)[0] // 2
    assert watch([picture, picture + 30, cv2.resize(picture + 30, (240, 180))], "cut") == [0, 2]


def test_frozen_after_two_seconds_despite_coding_noise():
    rng, moving = np.random.default_rng(0), panning(5, speed_px=3)
    still = [cv2.add(moving[-1], rng.integers(0, 3, moving[0].shape, np.uint8)) for _ in range(25)]
    assert watch([*moving, *still, moving[0]], "frozen", fps=10) == list(range(24, 30))


def test_a_hover_drifting_a_pixel_in_two_seconds_is_not_frozen():
    assert watch(panning(120, speed_px=0.05), "frozen", fps=10) == []


@pytest.mark.parametrize(("corner", "text_px", "ticks_per_s"), [((8, 20), 12, 1), ((110, 100), 16, 10)])
def test_a_clock_on_the_screen_does_not_hide_a_freeze(corner, text_px, ticks_per_s):
    def with_clock(picture, number):
        text = f"12:04:{number * ticks_per_s // 10:03}"
        return cv2.putText(picture.copy(), text, corner, cv2.FONT_HERSHEY_SIMPLEX, text_px / 25, (255,) * 3)

    moving = panning(5, speed_px=3)
    pictures = [with_clock(picture, n) for n, picture in enumerate([*moving, *[moving[-1]] * 150, moving[0]])]
    assert watch(pictures, "frozen", fps=10) == list(range(24, 155))


def test_a_small_turbine_that_sways_on_a_plain_sky_is_not_frozen():
    sky = np.full((*SIZE[::-1], 3), 160, np.uint8)
    pictures = [cv2.circle(sky.copy(), (160 + n % 3, 90), 12, (240,) * 3, -1) for n in range(120)]
    assert watch(pictures, "frozen", fps=10) == []
