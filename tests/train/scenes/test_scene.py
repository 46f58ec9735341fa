import numpy as np
import pytest

from train.scenes.backgrounds import generate_background
from train.scenes.clutter import generate_clutter
from train.scenes.scene import render_scene

SIZE = (160, 90)


@pytest.mark.parametrize("generate", [generate_background, generate_clutter])
def test_backgrounds_repeat_by_seed_and_differ_between_seeds(generate):
    pictures = [generate(seed, SIZE) for seed in range(16)]
    assert all(picture.shape == (90, 160, 3) and picture.dtype == np.uint8 for picture in pictures)
    assert len({picture.tobytes() for picture in pictures}) == 16
    assert all(np.array_equal(pictures[seed], generate(seed, SIZE)) for seed in range(6))


def test_the_turbine_covers_the_given_background_where_the_mask_is():
    green = np.full((30, 40, 3), (0, 255, 0), np.uint8)
    bgr, hub = render_scene(3, SIZE, green, hub_px=50)
    is_green = bgr[..., 1].astype(int) - bgr[..., 2] > 150
    assert set(np.unique(hub)) == {0, 255}
    assert is_green[hub > 0].mean() < 0.02
    assert is_green[hub == 0].mean() > 0.3


def test_a_scene_with_no_turbine_is_its_background_with_an_empty_mask():
    bgr, hub = render_scene(5, SIZE, framing="no turbine")
    assert not hub.any()
    assert 0 < np.abs(bgr.astype(int) - generate_background(5, SIZE)).mean() < 8
