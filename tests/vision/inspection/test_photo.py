import math
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from edge.imaging.pose import Pose
from edge.vision.finding import FindingKind, View, ViewFlag
from edge.vision.geometry import GEOMETRY_GAIN, PlaceMap, Viewpoint
from edge.vision.pipeline import Pipeline
from tests.vision.inspection.hubs import RED, blurred, drawn_hub, drawn_pipeline, red_detector


def result_of(picture, *hubs, pose=None, **settings):
    known = SimpleNamespace(hubs=lambda _: hubs, parts=lambda *_: None, follows=False)
    return Pipeline(known, red_detector(**settings)).photo(picture, pose)


def inspect(picture, *hubs, **settings):
    result = result_of(picture, *hubs, **settings)
    return result.view, result.findings


@pytest.mark.parametrize("side", [110, 240, 300, 700, 1400])
def test_a_mark_is_found_once_where_it_is_at_any_scale(side):
    picture, hub = drawn_hub(side, size=(side + 100, side + 60), spots=[(0.2, 0.1, 0.06)])
    _, (finding,) = inspect(picture, hub)
    centre = picture.width / 2 + 0.2 * side, picture.height / 2 + 0.1 * side
    assert finding.kind is FindingKind.CORROSION
    assert math.dist(finding.box.centre, centre) < 0.025 * side
    assert finding.relative_size == pytest.approx(0.13, abs=0.06)


def test_a_large_photo_is_seen_at_full_detail_in_every_tile():
    picture, hub = drawn_hub(1600, size=(1700, 1700))
    centres = [(x, y) for x in range(400, 1400, 104) for y in (421, 850, 1270)]
    for centre in centres:
        cv2.circle(picture.pixels, centre, 8, RED, -1)
    _, findings = inspect(picture, hub)
    assert len(findings) == len(centres)
    assert all(any(math.dist(found.box.centre, centre) < 8 for found in findings) for centre in centres)


def test_the_evidence_shows_the_mark():
    _, (finding,) = inspect(*drawn_hub(spots=[(0, 0.1, 0.06)]))
    evidence = cv2.imdecode(np.frombuffer(finding.evidence_jpeg, np.uint8), cv2.IMREAD_COLOR)
    assert evidence[len(evidence) // 2, evidence.shape[1] // 2].tolist() == pytest.approx(RED, abs=10)


def test_ground_at_the_edge_of_a_loose_mask_is_no_finding():
    picture, _ = drawn_hub(294, sky=RED)
    _, loose = drawn_hub(298)
    view, findings = inspect(picture, loose)
    assert view.smallest_defect_px is not None
    assert findings == []


def test_a_dark_hub_is_brightened_first():
    picture, hub = drawn_hub(spots=[(0, 0.1, 0.06)])
    picture.pixels //= 4
    assert len(inspect(picture, hub, corrosion_threshold=0.9999)[1]) == 1


def test_a_threshold_bars_its_own_kind_only():
    drawing = drawn_hub(spots=[(0, 0.1, 0.06)])
    assert inspect(*drawing, corrosion_threshold=1.0)[1] == []
    assert len(inspect(*drawing, crack_threshold=1.0)[1]) == 1


def test_what_cannot_be_inspected_gives_no_findings():
    picture, hub = drawn_hub(spots=[(0, 0.1, 0.1)])
    assert inspect(blurred(picture, 5), hub) == (View((ViewFlag.BLURRED,), None), [])
    assert inspect(picture) == (View((ViewFlag.NO_HUB,), None), [])


def test_a_small_sharp_hub_does_not_answer_for_a_large_blurred_one():
    picture = blurred(drawn_hub(300, (180, 180))[0], 6)
    picture.pixels[:, 400:] = drawn_hub(140, (520, 180), spots=[(0, 0.1, 0.1)])[0].pixels[:, 400:]
    result = drawn_pipeline().photo(picture)
    assert result.view == View((ViewFlag.BLURRED,), None)
    assert [look.track_id for look in result.looks] == [one.track_id for one in result.findings] == [1]


def test_a_finding_has_its_look_its_pose_and_its_place():
    picture, hub = drawn_hub(spots=[(0.25, 0, 0.06)])
    right, up = np.meshgrid(*[np.linspace(-1, 1, 33)[:-1] + 1 / 32] * 2)
    places = GEOMETRY_GAIN * np.float32([np.ones_like(up), right, -up])
    hub = replace(hub, viewpoint=Viewpoint(0, 0, 1), surface=PlaceMap(places, hub.pixels((32, 32)), hub.box))
    pose = Pose(range_m=30, focal_35mm=200)
    result = result_of(picture, hub, pose=pose)
    (look,), (finding,) = result.looks, result.findings
    assert (finding.look, finding.pose) == (look, pose)
    assert (finding.place.right, finding.place.up) == pytest.approx((0.5, 0), abs=0.06)
    assert look.conclusive and look.viewpoint == hub.viewpoint
    assert (look.hub_diameter_px, look.mm_per_px) == pytest.approx((240, 8.84), rel=0.01)


@pytest.mark.parametrize(
    ("centre", "range_m"), [((220, 80), 30), ((500, 180), 30), ((320, 180), 900), ((320, 180), 5)]
)
def test_a_range_to_something_else_gives_no_millimetres(centre, range_m):
    (look,) = result_of(*drawn_hub(centre=centre), pose=Pose(range_m=range_m, focal_35mm=200)).looks
    assert look.mm_per_px is None


def test_the_thermal_lens_is_believed():
    result = result_of(*drawn_hub(), pose=Pose(lens="thermal"))
    assert (result.view, result.looks) == (View((ViewFlag.THERMAL,), None), [])


def test_a_hazy_hub_is_searched_with_the_haze_taken_off_but_never_cleared():
    picture, hub = drawn_hub(spots=[(0, 0.1, 0.06)])
    picture.pixels = cv2.convertScaleAbs(picture.pixels, alpha=0.3, beta=90)
    result = result_of(picture, hub, corrosion_threshold=0.9999999)
    assert result.view == View((ViewFlag.HAZY,), None)
    assert len(result.findings) == 1 and not result.looks[0].conclusive
