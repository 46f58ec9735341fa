"""Video stops scanning the cleared places of a large hub, and still sees whatever comes."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from edge.imaging.box import Box
from edge.imaging.frame import Frame
from edge.vision.finding import FindingKind
from edge.vision.inspection.cleared import KEPT_S, SIGHTINGS_TO_CONFIRM
from edge.vision.inspection.motion import Snapshot
from edge.vision.inspection.recall import Recall
from edge.vision.inspection.scanner import Mark
from tests.vision.inspection.hubs import RED, checking_detector, drawn_hub, drawn_pipeline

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


class Looks:
    def __init__(self):
        self.detector, self.recall = checking_detector(), Recall()

    def __call__(self, picture, hub, time_s=0.6, blur_px=3.0, smallest_defect_px=24):
        detector, before = self.detector, self.detector.runner.calls
        self.recall.carry_to(Snapshot.of(picture, hub), time_s, blur_px, smallest_defect_px)
        marks = list(filter(detector.is_convincing, detector.marks(picture, hub, recall=self.recall)))
        return SimpleNamespace(tiles=detector.runner.calls - before, marks=marks)

    def clear(self, *view):
        (tiles,) = {self(*view, n / 5).tiles for n in range(SIGHTINGS_TO_CONFIRM)}
        return tiles


@pytest.mark.parametrize("step_px", [0, 37], ids=["hover", "pan"])
def test_a_place_is_scanned_often_enough_to_confirm_a_mark_and_then_left(step_px):
    look = Looks()
    looks = [look(*riveted(step_px * n, [FINE_SPOT]), n / 5) for n in range(8)]
    assert all(len(one.marks) == 1 for one in looks[:SIGHTINGS_TO_CONFIRM])
    assert sum(one.tiles for one in looks[SIGHTINGS_TO_CONFIRM:]) < looks[0].tiles


@pytest.mark.parametrize(
    "view",
    [(*riveted(), KEPT_S, 3.0), (*riveted(), 0.6, 2.3), (*riveted(side=1070), 0.6, 2.6)],
    ids=["later", "sharper", "nearer"],
)
def test_it_is_scanned_again_after_a_while_or_when_it_shows_more_finely(view):
    look = Looks()
    assert look.clear(*riveted()) <= look(*view).tiles


@pytest.mark.parametrize("step_px", [0, 37], ids=["hover", "pan"])
def test_a_fine_mark_that_comes_on_a_cleared_place_is_seen_at_once_and_until_it_is_confirmed(step_px):
    look = Looks()
    look.clear(*riveted())
    for n in range(1, SIGHTINGS_TO_CONFIRM + 1):
        picture, hub = riveted(step_px * n, [FINE_SPOT])
        (mark,) = look(picture, hub).marks
        assert (picture.pixels[mark.box.slices] == RED).all(axis=2).any()


def test_a_flagged_view_clears_nothing():
    look = Looks()
    assert len({look(*riveted(), n / 5, smallest_defect_px=None).tiles for n in range(6)}) == 1


def test_a_look_vouches_for_no_finer_defect_than_the_scans_that_it_leans_on():
    sides = [800] * 3 + [840, 880, 920]
    frames = [Frame(n, riveted(side=side)[0], n / 5, position_s=n / 5) for n, side in enumerate(sides)]
    first, *_, last = (
        look for result in drawn_pipeline(checking_detector()).video(frames) for look in result.looks
    )
    assert last.frame > 3 and last.smallest_defect_px == pytest.approx(
        first.smallest_defect_px * sides[last.frame] / 800, abs=1.5
    )


def test_what_a_pan_brings_into_the_frame_is_scanned():
    look, spots = Looks(), [(0.3, 0.1, 0.0035)]
    look.clear(*riveted(720, spots))
    assert len(look(*riveted(620, spots)).marks) == 1


def test_a_faint_mark_on_a_large_hub_gets_all_the_looks_that_it_needs():
    """It is raised only if five looks in a row show it."""
    pipeline = drawn_pipeline(checking_detector(check_weight=0, proposal_weight=0, score_offset=0.8))
    picture, _ = riveted(spots=[(0.1, 0.15, 0.01)])
    frames = [Frame(n, picture, n / 5, position_s=n / 5) for n in range(8)]
    assert [len(result.findings) for result in pipeline.video(frames)] == [0, 0, 0, 0, 1, 0, 0, 0]


def test_a_mark_that_was_nearly_raised_keeps_its_place_from_being_cleared():
    def tiles(score_offset):
        detector = checking_detector(check_weight=0, proposal_weight=0, score_offset=score_offset)
        views = [riveted(37 * n, [FINE_SPOT])[0] for n in range(10)]
        frames = [Frame(n, view, n / 5, position_s=n / 5) for n, view in enumerate(views)]
        assert not any(result.findings for result in drawn_pipeline(detector).video(frames))
        return detector.runner.calls

    assert tiles(0.2) > tiles(-3)


def test_bolts_are_searched_seldom_until_one_is_missing_and_then_in_each_look():
    recall, snapshot, searched = Recall(), Snapshot.of(*drawn_hub()), []
    gap = Mark(FindingKind.MISSING_BOLT, 0.9, Box(300, 200, 12, 12))
    for n in range(10):
        recall.carry_to(snapshot, n / 5, 3.0, 24)
        recall.missing_bolts(lambda n=n: searched.append(n) or [gap] * (n >= 5))
    assert searched == [0, 3, 6, 7, 8, 9]
