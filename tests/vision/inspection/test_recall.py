"""Video scans a place of a large hub once, and still sees whatever comes."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from edge.imaging.box import Box
from edge.vision.finding import FindingKind
from edge.vision.inspection.cleared import KEPT_S
from edge.vision.inspection.motion import Snapshot
from edge.vision.inspection.recall import Recall
from edge.vision.inspection.scanner import Mark
from tests.vision.inspection.hubs import RED, checking_detector, drawn_hub

SIZE, SIDE = (1920, 1080), 960
FINE_SPOT = 0.1, 0.15, 0.0035
"""Too small for the coarse level."""


def riveted(x=0, spots=(), side=SIDE):
    """With detail in every tile, so that none is passed over as blank."""
    picture, hub = drawn_hub(side, (SIZE[0] // 2 + x, SIZE[1] // 2), SIZE, spots)
    for dx, dy in np.random.default_rng(0).uniform(-0.48, 0.48, (150, 2)):
        if np.hypot(dx, dy) < 0.48:
            centre = np.rint(np.array(hub.box.centre) + side * np.array([dx, dy])).astype(int)
            cv2.circle(picture.pixels, centre.tolist(), side // 200, (150, 150, 150), -1)
    return picture, hub


@pytest.fixture
def look():
    detector, recall = checking_detector(), Recall()

    def look(picture, hub, time_s, blur_px=3.0):
        before = detector.runner.calls
        recall.carry_to(Snapshot.of(picture, hub), time_s, blur_px)
        marks = list(filter(detector.is_convincing, detector.marks(picture, hub, recall=recall)))
        return SimpleNamespace(tiles=detector.runner.calls - before, marks=marks)

    return look


@pytest.mark.parametrize("step_px", [0, 37], ids=["hover", "pan"])
def test_a_cleared_place_is_not_scanned_again(look, step_px):
    first, *later = (look(*riveted(step_px * n), n / 5).tiles for n in range(5))
    assert np.mean(later) < first / 2


@pytest.mark.parametrize(
    "view",
    [(riveted(), KEPT_S, 3.0), (riveted(), 0.2, 2.3), (riveted(side=1070), 0.2, 2.6)],
    ids=["later", "sharper", "nearer"],
)
def test_it_is_scanned_again_after_a_while_or_when_it_shows_more_finely(look, view):
    first = look(*riveted(), 0.0).tiles
    assert look(*view[0], *view[1:]).tiles >= first


@pytest.mark.parametrize("step_px", [0, 37], ids=["hover", "pan"])
def test_a_fine_mark_that_comes_on_a_cleared_place_is_seen_at_once_and_in_each_look(look, step_px):
    assert not look(*riveted(), 0.0).marks
    for n in 1, 2, 3:
        picture, hub = riveted(step_px * n, [FINE_SPOT])
        (mark,) = look(picture, hub, n / 5).marks
        assert (picture.pixels[mark.box.slices] == RED).all(axis=2).any()


def test_what_a_pan_brings_into_the_frame_is_scanned(look):
    spots = [(0.3, 0.1, 0.0035)]
    assert not look(*riveted(720, spots), 0.0).marks
    assert len(look(*riveted(620, spots), 0.2).marks) == 1


def test_bolts_are_searched_seldom_until_one_is_missing_and_then_in_each_look():
    recall, snapshot, searched = Recall(), Snapshot.of(*drawn_hub()), []
    gap = Mark(FindingKind.MISSING_BOLT, 0.9, Box(300, 200, 12, 12))
    for n in range(10):
        recall.carry_to(snapshot, n / 5, 3.0)
        recall.missing_bolts(lambda n=n: searched.append(n) or [gap] * (n >= 5))
    assert searched == [0, 3, 6, 7, 8, 9]
