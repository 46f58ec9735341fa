from dataclasses import replace

import cv2
import numpy as np
import pytest

from train.scenes.camera import Camera, direction
from train.scenes.chance import Chance
from train.scenes.light import random_light
from train.scenes.raycast import LitTurbine
from train.scenes.turbine.assembly import TurbineModel

LIGHT = random_light(Chance(0))


def camera_at(azimuth):
    return Camera.aimed(direction(azimuth, 0) * 100, np.zeros(3), 2400, (160, 160))


@pytest.mark.parametrize("seed", range(6))
def test_from_the_front_the_mask_spans_the_hubs_own_points(seed):
    lit, camera = LitTurbine(TurbineModel(Chance(seed), 60), 0.4, LIGHT), camera_at(0)
    x, y, width, height = cv2.boundingRect(lit.render(camera).marks[..., 0].copy())
    pixels = camera.project(lit.mesh.hub_points)[0]
    # The outermost points of a spinner can lie inside a blade's root.
    assert (x, y, x + width - 1, y + height - 1) == pytest.approx((*pixels.min(0), *pixels.max(0)), abs=4)


def test_the_nacelle_hides_the_hub_from_behind():
    lit = LitTurbine(TurbineModel(Chance(1), 60), 0, LIGHT)
    front, back = (lit.render(camera_at(azimuth)) for azimuth in (0, np.pi))
    assert front.marks[80, 80, 0] == 255
    assert back.marks[80, 80, 0] == 0
    assert back.bgra[80, 80, 3] == 255


def test_what_the_sun_cannot_see_is_dark_even_where_it_faces_the_sun():
    dark = np.zeros(3, np.float32)
    light = replace(LIGHT, to_sun=direction(0, 0), sun=dark + 1, sky=dark, ground=dark, glow=dark, haze=0)
    turbine = TurbineModel(Chance(1), 60)
    # With the sun dead ahead, a blade that hangs straight down shades the front of the tower.
    camera = Camera.aimed(direction(0.9, 0) * 100, np.array([-2, 0, -4]), 2400, (64, 8))
    clear, shaded = (LitTurbine(turbine, angle, light).render(camera).bgra for angle in (0, np.pi))
    tower = clear[..., 3] == 255
    assert shaded[tower, 1].mean() < 0.6 * clear[tower, 1].mean()


def test_a_camera_that_faces_away_sees_nothing():
    lit = LitTurbine(TurbineModel(Chance(1), 20), 0, LIGHT)
    camera = Camera.aimed(np.array([20.0, 0, 0]), np.array([30.0, 0, 0]), 100, (32, 32))
    assert not lit.render(camera).bgra.any()
