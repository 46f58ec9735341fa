import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.vision.finding import FindingKind
from edge.vision.geometry import GEOMETRY_GAIN, PlaceMap
from edge.vision.inspection.detector import Detector
from edge.vision.inspection.evidence import finding_of
from edge.vision.inspection.scanner import KINDS, Mark, proposals_in
from edge.vision.mask import HubMask
from tests.vision.inspection.hubs import (
    RED,
    JudgeRunner,
    RedRunner,
    checking_detector,
    drawn_hub,
    format_2_detector,
    red_detector,
)

ROOT = Box(455, 130, 70, 100)
"""15 px from the hub's edge."""


def raised(detector, picture, hub):
    return [mark for mark in detector.marks(picture, hub) if detector.is_convincing(mark)]


@pytest.mark.parametrize("detector", [checking_detector, format_2_detector])
def test_the_second_look_turns_down_what_the_first_was_sure_of(detector):
    picture, hub = drawn_hub(spots=[(0.2, 0.1, 0.06)])
    cv2.rectangle(picture.pixels, (260, 190), (290, 220), RED, -1)
    (mark,) = raised(detector(), picture, hub)
    assert math.dist(mark.box.centre, (368, 204)) < 5
    assert len(raised(red_detector(), picture, hub)) == 2


@pytest.mark.parametrize(
    ("x", "has_roots", "parts"),
    [
        (380, True, ["spinner"]),
        (447, True, ["root"]),
        (505, True, ["root"]),
        (560, True, []),
        (380, False, ["spinner"]),
        (452, False, ["root"]),
        (505, False, []),
    ],
)
def test_the_seam_and_the_roots_are_inspected_or_else_a_band(x, has_roots, parts):
    picture, hub = drawn_hub()
    picture.pixels[130:230, 400:] = 200
    cv2.circle(picture.pixels, (x, 180), 9, RED, -1)
    hub = replace(hub, roots=HubMask(ROOT, np.full((20, 20), 255, np.uint8), 1.0) if has_roots else None)
    assert [
        finding_of(mark, picture, hub).part for mark in raised(checking_detector(), picture, hub)
    ] == parts


@pytest.mark.parametrize(("forward", "part"), [(0.2, "root"), (1.2, "spinner")])
def test_a_mark_on_the_nose_stays_on_the_spinner_with_a_root_behind_it(forward, part):
    picture, hub = drawn_hub()
    places = np.full((3, 8, 8), forward * GEOMETRY_GAIN, np.float32)
    surface = PlaceMap(places, np.ones((8, 8), np.uint8), picture.box)
    hub = replace(hub, roots=HubMask(ROOT, np.full((20, 20), 255, np.uint8), 1.0), surface=surface)
    mark = Mark(FindingKind.STAIN, 0.9, Box.around((447, 180), 18, 18))
    assert finding_of(mark, picture, hub).part == part


def test_a_batch_gives_the_same_marks_in_fewer_calls_and_blank_paint_is_skipped():
    drawing = drawn_hub(1500, size=(1000, 1000), spots=[(-0.2, 0.1, 0.01), (0.25, 0.2, 0.007), (0, 0, 0.01)])
    alone, together = checking_detector(), checking_detector(batch=4)
    assert len(marks := raised(alone, *drawing)) == 3
    assert raised(together, *drawing) == marks
    assert together.runner.calls == math.ceil(alone.runner.calls / 4)
    assert alone.runner.calls < 20


def test_a_faint_hairline_keeps_a_tile_from_counting_as_blank():
    picture, hub = drawn_hub(1500, size=(1000, 1000))
    blank, cracked = checking_detector(), checking_detector()
    blank.marks(picture, hub)
    cv2.line(picture.pixels, (480, 720), (520, 740), (180, 180, 180))
    cracked.marks(picture, hub)
    assert cracked.runner.calls > blank.runner.calls


@pytest.mark.parametrize("order", [[0, 1, 2, 3, 4], [0, 4, 2], [0, 2, 5, 1]])
def test_a_bundle_s_own_list_says_which_output_is_which_kind(order):
    class Reordered(RedRunner):
        def infer(self):
            return super().infer()[order]

    classes = np.array(["sound", "crack", "corrosion", "paint_loss", "stain", "lightning"])[order].tolist()
    detector = Detector.running({"inspect": Reordered()}, {"inspect": classes}, {})
    (mark,) = raised(detector, *drawn_hub(spots=[(0, 0.1, 0.06)]))
    assert mark.kind is FindingKind.CORROSION


def test_a_kind_from_a_later_release_is_refused_by_name():
    with pytest.raises(HubwatchError, match=r"ice.*Upgrade"):
        Detector.running({"inspect": RedRunner()}, {"inspect": ["sound", "ice"]}, {})


def test_only_a_mark_near_its_threshold_gets_further_looks():
    drawing, plain, close = drawn_hub(spots=[(0, 0.1, 0.06)]), JudgeRunner(), JudgeRunner()
    checking_detector(judge=plain).marks(*drawing)
    checking_detector(judge=close, check_weight=0.02, proposal_weight=0).marks(*drawing)
    assert (plain.calls, close.calls) == (1, 4)


@pytest.mark.parametrize("grave", [FindingKind.CRACK, FindingKind.BROKEN_SHELL])
def test_a_grave_mark_is_never_merged_into_a_milder_one_that_scores_higher(grave):
    marks = [Mark(FindingKind.STAIN, 0.99, Box(0, 0, 60, 60)), Mark(grave, 0.8, Box(10, 10, 50, 50))]
    assert [mark.kind for mark in red_detector().merged(marks)] == [grave]


def test_a_faint_seam_does_not_join_two_marks_into_one():
    chances, window = np.zeros((len(KINDS), 32, 32), np.float32), Box(0, 0, 256, 256)
    chances[0, 10, 6:20] = 0.28
    chances[2, 9:12, 3:6] = chances[2, 9:12, 20:23] = 0.7
    boxes = [proposal.box for proposal in proposals_in(chances, KINDS, window, window, 0.2)]
    assert boxes == [Box(24, 72, 24, 24), Box(160, 72, 24, 24)]


def test_a_crack_s_pieces_are_one_mark_and_a_chip_in_a_stain_is_its_own():
    pieces = [
        Mark(FindingKind.CRACK, score, Box(x, 0, 40, 10)) for score, x in ((0.95, 0), (0.9, 90), (0.8, 45))
    ]
    others = [
        Mark(FindingKind.STAIN, 0.94, Box(0, 100, 200, 200)),
        Mark(FindingKind.PAINT_LOSS, 0.7, Box(50, 150, 20, 20)),
    ]
    assert red_detector().merged(pieces + others) == [replace(pieces[0], box=Box(0, 0, 130, 10)), *others]


@pytest.mark.parametrize("count", [24, 48])
@pytest.mark.parametrize("missing", [(), (7,)])
@pytest.mark.parametrize(("side", "level"), [(300, 40), (900, 40), (600, 250)])
def test_a_gap_in_a_ring_of_bolts_is_a_missing_bolt(side, level, missing, count):
    picture, hub = drawn_hub(side, size=(1000, 1000), paint=(170, 170, 170))
    ring = 500 + 500j + 0.00875 * count * side * np.exp(2j * np.pi * np.arange(count) / count)
    for bolt in np.delete(ring, missing):
        cv2.circle(
            picture.pixels, (round(bolt.real), round(bolt.imag)), side // 80, (level,) * 3, -1, cv2.LINE_AA
        )
    marks = raised(checking_detector(missing_bolt_threshold=0.5), picture, hub)
    assert [mark.kind for mark in marks] == [FindingKind.MISSING_BOLT] * len(missing)
    assert all(abs(complex(*mark.box.centre) - ring[7]) < side / 80 for mark in marks)
    assert raised(checking_detector(), picture, hub) == []
