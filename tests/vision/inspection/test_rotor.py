"""The look at the whole rotor centre, through the pipeline, on drawn photos and video."""

import cv2
import numpy as np
import pytest

from edge.imaging.box import Box
from edge.imaging.picture import PackedPicture
from edge.vision.finding import FindingKind
from tests.vision.inspection.hubs import JudgeRunner, blurred, checking_detector, drawn_hub, drawn_pipeline
from tests.vision.inspection.test_video import CLEAN, EMPTY, MARKED, filmed, gathered

LEAF = (170, 210, 170)
"""The stand-in hub network takes it for a hub, and the stand-in judge does not."""


def holed(side=240, centre=(320, 180)):
    picture = drawn_hub(side, centre)[0]
    hole = Box.around((centre[0], centre[1] + side / 10), side / 3, side / 3)
    picture.pixels[hole.slices] = 0
    return picture, hole


def photo(picture):
    return drawn_pipeline(checking_detector()).photo(picture)


def video(pictures, fps=5, judge=None):
    return list(drawn_pipeline(checking_detector(judge=judge)).video(filmed(pictures, fps)))


def findings_in(results):
    return [finding for result in results for finding in result.findings]


@pytest.mark.parametrize(
    ("side", "sigma", "flags"),
    [(240, 0, []), (400, 0, ["cut_off"]), (60, 0, ["too_small"]), (240, 5, ["blurred"])],
)
def test_a_hole_is_raised_also_in_a_view_that_could_not_clear_the_hub(side, sigma, flags):
    picture, hole = holed(side)
    result = photo(blurred(picture, sigma) if sigma else picture)
    (finding,) = result.findings
    assert finding.kind is FindingKind.BROKEN_SHELL and finding.box.iou(hole) > 0.6
    assert result.flags == flags and finding.look.conclusive == (flags in ([], ["cut_off"]))


def test_a_poor_view_of_a_sound_hub_gives_no_look():
    assert photo(drawn_hub(60)[0]).looks == []


def test_a_wide_stain_is_raised_and_one_on_a_neighbour_is_not():
    picture = drawn_hub(160)[0]
    stain = Box(290, 170, 70, 50)
    picture.pixels[stain.slices] = picture.pixels[20:70, 470:520] = 110, 160, 170
    stains = [one for one in photo(picture).findings if one.kind is FindingKind.STAIN and not one.track_id]
    assert [one.box.iou(stain) > 0.6 for one in stains] == [True]


def test_what_the_judge_refuses_is_no_hub_and_the_next_takes_its_place():
    picture = drawn_hub(260, (170, 180), paint=LEAF)[0]
    assert drawn_pipeline().photo(picture).hubs
    assert (photo(picture).hubs, photo(picture).flags) == ([], ["no_hub"])
    picture.pixels[:, 400:] = drawn_hub(140, (520, 180))[0].pixels[:, 400:]
    assert [(hub.track_id, hub.box.x > 400) for hub in photo(picture).hubs] == [(0, True)]


def test_in_video_what_the_judge_refuses_is_never_a_hub_and_hides_none():
    leaf = drawn_hub(260, (170, 180), paint=LEAF)[0]
    both = PackedPicture(np.hstack([leaf.pixels[:, :400], drawn_hub(140, (520, 180))[0].pixels[:, 400:]]))
    judge = JudgeRunner()
    results = video([leaf] * 10 + [both] * 10, judge=judge)
    assert not any(result.hub or result.inspected or result.looks for result in results[:10])
    assert results[-1].inspected and results[-1].hub.box.x > 400
    assert judge.calls <= 6


def test_a_hub_that_only_flickers_is_not_inspected():
    results = video([EMPTY] * 4 + ([CLEAN] * 4 + [EMPTY] * 4) * 3 + [CLEAN] * 12, fps=15)
    assert any("unsteady" in result.flags for result in results[:28])
    assert not any(result.inspected for result in results[:28]) and results[-1].inspected


@pytest.mark.parametrize(("fps", "count"), [(30, 1), (30, 40), (5, 2), (5, 12), (1, 4)])
@pytest.mark.parametrize("side", [60, 240])
def test_a_hole_is_raised_once_in_any_video(side, fps, count):
    assert [one.kind for one in findings_in(video([holed(side)[0]] * count, fps))] == [
        FindingKind.BROKEN_SHELL
    ]


def test_a_hole_that_was_raised_from_afar_is_raised_again_with_a_good_picture():
    sides = np.geomspace(50, 250, 25).astype(int).tolist()
    findings = findings_in(video([holed(side)[0] for side in sides]))
    assert [one.look.flags for one in findings] == [("too_small",), ()]


def test_a_hole_that_turns_into_view_is_raised_and_a_glimpse_is_not():
    assert len(findings_in(video([CLEAN] * 5 + [holed()[0]] * 15))) == 1
    flight = gathered([one for result in video([holed()[0]] + [CLEAN] * 12) for one in result.finished])
    assert flight.conclusive and not flight.findings


def test_a_hover_of_thirty_looks_asks_the_judge_once_for_each_mark_and_seldom_for_the_rotor():
    judge, square = JudgeRunner(), PackedPicture(MARKED.pixels.copy())
    cv2.rectangle(square.pixels, (260, 190), (290, 220), (20, 40, 150), -1)
    assert len(findings_in(video([square] * 30, judge=judge))) == 1
    # Both marks share a window. The stand-in's mask wobbles, which can pass for one change of view.
    assert judge.calls in (1 + 2, 1 + 4)
