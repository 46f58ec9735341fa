import math

import cv2
import numpy as np
import pytest

from edge.imaging.box import Box
from edge.vision.geometry import GEOMETRY_GAIN, PlaceMap
from train.scenes.components import PLACE_LEVELS, Component
from train.scenes.cutout import render_cutout
from train.scenes.orbit import HUB_RADIUS_M, SITE, Damage, Orbit

BLOT = np.full((32, 32, 4), (0, 0, 0, 255), np.uint8)


def test_a_defect_turns_with_the_rotor_and_shows_from_its_own_side_alone():
    places = []
    for day in (0, 1):
        orbit = Orbit(3, day, [Damage(BLOT, 50, 60, 0.3)], hub_px=80)
        (place,) = orbit.places
        yaw, pitch = -math.degrees(math.atan2(place.right, place.forward)), 40 * place.up
        near, far = (orbit.shot(*angles, (160, 120)) for angles in ((yaw, pitch), (yaw + 180, -pitch)))
        assert far.defects == [None]
        size_m = near.defects[0].long_side * near.pose.mm_per_px(160, 120) / 1000
        assert size_m == pytest.approx(0.3 * HUB_RADIUS_M, rel=0.45)
        places.append(place)
    assert places[0].forward == pytest.approx(places[1].forward, abs=0.02)
    assert math.dist(*[(place.right, place.up) for place in places]) > 0.1


def test_from_the_left_the_aircraft_is_east_of_a_turbine_that_faces_north():
    shot = Orbit(3, 0, hub_px=40).shot(90, 0, (96, 64))
    assert shot.viewpoint.yaw == pytest.approx(90, abs=0.1)
    assert shot.pose.position.longitude > SITE.longitude
    assert shot.pose.gimbal_yaw == pytest.approx(-90)


def test_a_survey_s_places_lie_in_the_picture_where_its_viewpoint_says():
    ratios = []
    for seed in range(8):
        cutout = render_cutout(seed, (128, 128), 60)
        components = cutout.survey[..., 0]
        hub = cv2.resize(cutout.hub, (64, 64)) > 127
        assert ((components == Component.HUB) & hub).sum() > 0.8 * (components == Component.HUB).sum()
        places = (cutout.survey[..., 1:].transpose(2, 0, 1) - np.float32(128)) * GEOMETRY_GAIN / PLACE_LEVELS
        rotor = np.isin(components, (Component.HUB, Component.ROOT)).view(np.uint8)
        ratios.append(PlaceMap(places, rotor, Box(0, 0, 128, 128)).diameter_px(cutout.viewpoint) / 60)
        rows, columns = np.nonzero(rotor)
        yaw = math.radians(cutout.viewpoint.yaw)
        rightward = places[0, rows, columns] * math.sin(yaw) + places[1, rows, columns] * math.cos(yaw)
        assert np.corrcoef(rightward, columns)[0, 1] > 0.9
    assert 0.65 < np.median(ratios) < 1
