"""The whole pipeline on drawn video."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.imaging.frame import Frame
from edge.imaging.picture import PackedPicture
from edge.vision.finding import FindingKind
from edge.vision.inspection.detector import Detector
from edge.vision.inspection.scanner import Mark
from edge.vision.pipeline import VideoRun
from tests.vision.inspection.hubs import SKY, blurred, drawn_hub, drawn_pipeline

SPOT = (0.15, 0.1, 0.06)
OTHER_SPOT = (-0.2, 0.05, 0.06)
CLEAN, MARKED = drawn_hub()[0], drawn_hub(spots=[SPOT])[0]
EMPTY = PackedPicture(np.full((360, 640, 3), SKY, np.uint8))


def filmed(pictures, fps=5, cuts=(), start_s=0.0):
    times_s = (start_s + number / fps for number in range(len(pictures)))
    return [
        Frame(number, picture, time_s, restart=number in cuts, position_s=time_s)
        for number, (picture, time_s) in enumerate(zip(pictures, times_s, strict=True))
    ]


def gathered(finished):
    return SimpleNamespace(
        findings=[finding for one in finished for finding in one.findings],
        looks=[one.look for one in finished],
        conclusive=[one.look.frame for one in finished if one.look.conclusive],
    )


def fly(*pictures, frames=None, **options):
    results = drawn_pipeline().video(frames or filmed(pictures, **options))
    return gathered([one for result in results for one in result.finished])


def test_an_approach_raises_a_defect_once_also_when_the_hub_overfills_the_frame():
    sides = np.geomspace(120, 900, 30).astype(int).tolist()
    (finding,) = fly(
        *(drawn_hub(side, (200 + 4 * n, 180), spots=[SPOT])[0] for n, side in enumerate(sides))
    ).findings
    assert finding.frame < 5 and finding.look.frame == finding.frame
    assert finding.captured_s == finding.frame / 5


@pytest.mark.parametrize(("fps", "count"), [(30, 1), (30, 5), (30, 20), (10, 4), (5, 2), (1, 1), (1, 4)])
def test_slow_video_and_short_clips_raise_a_defect_once_and_clear_a_sound_hub(fps, count):
    damaged, sound = fly(*[MARKED] * count, fps=fps), fly(*[CLEAN] * count, fps=fps)
    assert len(damaged.findings) == 1
    assert sound.conclusive and not sound.findings


def test_at_one_frame_a_second_a_single_sighting_is_raised():
    for shown in range(3):
        flight = fly(*[MARKED if number == shown else CLEAN for number in range(3)], fps=1)
        assert [finding.frame for finding in flight.findings] == [shown]


def test_a_glimpse_is_not_confirmed_and_vouches_for_nothing():
    flight = fly(*[CLEAN, CLEAN, MARKED, MARKED, CLEAN, CLEAN] * 2)
    assert flight.findings == []
    assert flight.conclusive and not {2, 3, 8, 9} & set(flight.conclusive)


def test_a_defect_that_turns_into_view_as_the_video_ends_is_raised():
    assert len(fly(*[CLEAN] * 6, MARKED).findings) == 1


def test_a_video_that_breaks_off_gives_its_findings_before_its_error():
    def broken():
        yield from filmed([MARKED] * 2)
        raise HubwatchError("damaged")

    findings = []
    with pytest.raises(HubwatchError):
        for result in drawn_pipeline().video(broken()):
            findings += result.findings
    assert len(findings) == 1


def test_a_second_defect_that_looks_like_the_first_is_raised_too():
    for later in [SPOT, OTHER_SPOT], [OTHER_SPOT]:
        flight = fly(*[MARKED] * 4, *[drawn_hub(spots=later)[0]] * 6)
        assert [finding.box.centre[0] > 320 for finding in flight.findings] == [True, False]


def test_losing_the_hub_for_a_moment_raises_nothing_again():
    before, after = (drawn_hub(*place, spots=[SPOT])[0] for place in [(200, (280, 180)), (230, (330, 170))])
    assert len(fly(*[before] * 4, EMPTY, *[after] * 8).findings) == 1


@pytest.mark.parametrize(
    "frames",
    [
        filmed([MARKED] * 4 + [EMPTY] * 3 + [MARKED] * 4, fps=1),
        filmed([MARKED] * 8, cuts=[4]),
        filmed([MARKED] * 4) + filmed([MARKED] * 4, start_s=4),
    ],
    ids=["sky", "a cut", "lost video"],
)
def test_the_next_turbine_gets_findings_of_its_own(frames):
    first, second = fly(frames=frames).findings
    assert first.track_id != second.track_id


def test_a_faint_mark_is_raised_only_if_every_look_shows_it(monkeypatch):
    def raised(*scores):
        marks = iter([[Mark(FindingKind.CORROSION, score, Box(300, 200, 24, 24))] for score in scores])
        monkeypatch.setattr(Detector, "marks", lambda *_: next(marks))
        return len(fly(*[CLEAN] * len(scores)).findings)

    assert raised(0.75, 0.75, 0.75, 0.5, 0.75, 0.5) == 0
    assert raised(0.75, 0.85, 0.75, 0.5, 0.75, 0.5) == raised(*[0.75] * 5, 0.5) == 1


def test_the_evidence_is_the_finest_sighting():
    soft = blurred(drawn_hub(130, spots=[SPOT])[0], 1.2)
    (finding,) = fly(soft, drawn_hub(130, spots=[SPOT])[0], soft, soft).findings
    assert finding.frame == 1


@pytest.mark.parametrize("spoiled", [blurred(CLEAN, 5), EMPTY], ids=["blurred", "no hub"])
def test_a_view_that_flickers_vouches_for_nothing(spoiled):
    assert fly(*[*[spoiled] * 4, *[CLEAN] * 3] * 4, fps=15).conclusive == []


def test_a_computer_with_time_for_one_look_spends_it_on_the_best_frame_of_each_hub():
    run, far = VideoRun(drawn_pipeline()), drawn_hub(130)[0]
    for frame in filmed([far, *[MARKED] * 3, far, *[CLEAN] * 3, EMPTY], cuts=[1, 5]):
        run.segment(frame, frame.position_s)
    flight = gathered(run.inspect(5.0))
    assert [finding.frame for finding in flight.findings] == [3]
    assert flight.conclusive[-1] == 7


def test_a_run_that_is_stopped_raises_what_it_has_seen():
    run = VideoRun(drawn_pipeline())
    run.segment(*filmed([MARKED]), 0.0)
    assert gathered(run.inspect(0.1)).findings == []
    assert len(gathered(run.abandon()).findings) == 1


def test_a_hover_is_inspected_less_often_but_at_once_when_something_shows():
    frames = [look.frame for look in fly(*[CLEAN] * 30).looks]
    assert frames[:3] == [0, 1, 2] and len(frames) < 20 and np.diff(frames).max() <= 5
    flight = fly(*[CLEAN] * 4, *[drawn_hub(spots=[(0.15, 0.1, 0.035)])[0]] * 3, CLEAN, CLEAN)
    assert len(flight.findings) == 1


def test_a_slow_drift_is_inspected_less_often_and_a_fast_one_at_every_chance():
    def looks(step_px):
        pictures = [drawn_hub(300)[0] for _ in range(18)]
        for number, picture in enumerate(pictures):
            cv2.circle(picture.pixels, (230 + step_px * number % 180, 200), 12, (90, 90, 90), -1)
        return len(fly(*pictures).looks)

    assert looks(8) <= 9 and looks(70) == 18
