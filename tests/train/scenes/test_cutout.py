import cv2
import numpy as np
import pytest

from train.scenes.components import Component
from train.scenes.cutout import render_cutout, render_tower_foot

SIZE = (128, 96)


def test_a_seed_always_gives_the_same_picture_and_another_seed_a_different_one():
    first, other, again = (render_cutout(seed, SIZE, 40) for seed in (1, 2, 1))
    assert np.array_equal(first.bgr, again.bgr)
    assert np.array_equal(first.hub, again.hub)
    assert not np.array_equal(first.hub, other.hub)


def test_hubs_have_the_asked_size_sit_near_the_centre_and_lie_on_the_turbine():
    cutouts = [render_cutout(seed, SIZE, 40) for seed in range(40)]
    x, y, width, height = np.array([cv2.boundingRect(cv2.inRange(c.hub, 128, 255)) for c in cutouts]).T
    assert np.median(np.maximum(width, height)) == pytest.approx(40, abs=2)
    assert np.median(np.hypot(x + width / 2 - 64, y + height / 2 - 48)) < 4
    for cutout in cutouts:
        assert (cutout.hub <= cutout.alpha).all()
        assert cutout.hub.sum() < 0.8 * cutout.alpha.sum()


@pytest.mark.parametrize("seed", range(12))
def test_a_hub_free_view_has_no_hub(seed):
    cutout = render_cutout(seed, SIZE, framing="no hub")
    assert not cutout.hub.any()
    assert cutout.alpha.any()


@pytest.mark.parametrize("seed", range(6))
def test_a_towers_foot_is_all_tower_and_no_hub(seed):
    cutout = render_tower_foot(seed, SIZE, 40)
    assert not cutout.hub.any()
    assert set(np.unique(cutout.survey[..., 0])) == {Component.NONE, Component.TOWER}


def test_edges_are_soft_and_keep_the_turbines_colour_on_both_sides():
    cutout = render_cutout(3, SIZE, 40)
    rim = (cutout.alpha > 0) & (cutout.alpha < 255)
    outside = (cv2.dilate(cutout.alpha, np.ones((3, 3))) > 0) & (cutout.alpha == 0)
    solid = cutout.bgr[cutout.alpha == 255].mean()
    assert rim.sum() > 50
    assert cutout.bgr[rim].mean() > 0.85 * solid  # premultiplied, it would be about half
    assert cutout.bgr[outside].mean() > 0.85 * solid
