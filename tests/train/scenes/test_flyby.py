from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge.errors import HubwatchError
from edge.imaging.box import Box
from train.scenes.flyby import FlightPlan, Flyby

PLAN = FlightPlan(seed=27, size=(320, 180), hub_px=(30, 90))
BLUE = np.full((16, 16, 4), (190, 0, 0, 255), np.uint8)


def hub_box(frame):
    return Box(*cv2.boundingRect(frame.hub))


def test_the_hub_grows_between_the_planned_sizes():
    flyby = Flyby(PLAN)
    assert hub_box(flyby.frame_at(0)).long_side == pytest.approx(30, rel=0.2)
    assert hub_box(flyby.frame_at(9.9)).long_side == pytest.approx(90, rel=0.1)


def test_the_hub_and_its_defect_leave_and_return():
    flyby = Flyby(replace(PLAN, leaves=True), BLUE)
    frames = [flyby.frame_at(seconds) for seconds in (3.5, 5.5, 7.5)]
    assert [frame.hub.any() for frame in frames] == [True, False, True]
    assert [frame.defect is not None for frame in frames] == [True, False, True]


def test_the_defects_box_is_where_the_decal_shows_on_the_hub():
    marked, plain = Flyby(PLAN, BLUE).frame_at(9.1), Flyby(PLAN).frame_at(9.1)
    changed = cv2.inRange(cv2.absdiff(marked.bgr, plain.bgr)[..., 2], 30, 255)
    assert marked.defect.iou(Box(*cv2.boundingRect(changed))) > 0.75
    assert marked.hub[changed > 0].all()
    assert plain.defect is None


def test_a_neighbour_shows_in_the_picture_but_not_in_the_mask():
    alone, beside = (Flyby(replace(PLAN, neighbour=flag)).frame_at(0) for flag in (False, True))
    assert np.array_equal(alone.hub, beside.hub)
    assert (cv2.absdiff(alone.bgr, beside.bgr) > 30).any(axis=2).sum() > 200


def test_a_warped_frame_matches_a_cast_one_whatever_came_before():
    flyby, between = Flyby(PLAN), 152 / 30
    warped = flyby.frame_at(between)
    cast = Flyby(replace(PLAN, keyframe_every=1)).frame_at(between)
    assert (warped.hub & cast.hub).sum() / (warped.hub | cast.hub).sum() > 0.95
    assert not np.array_equal(warped.bgr, cast.bgr)
    flyby.frame_at(1)
    assert np.array_equal(flyby.frame_at(between).bgr, warped.bgr)


@pytest.mark.parametrize("change", [{"hub_px": (0, 90)}, {"size": (0, 180)}, {"hub_px": (30, 900)}])
def test_an_impossible_plan_is_refused(change):
    with pytest.raises(HubwatchError):
        replace(PLAN, **change)
