import cv2
import numpy as np

from edge.imaging.box import Box
from edge.imaging.frame import Frame
from edge.vision.finding import FindingKind
from edge.vision.inspection import video
from edge.vision.inspection.scanner import Mark
from edge.vision.inspection.tracks import FORGET_AFTER_FRAMES
from edge.vision.inspection.video import LOOK_EVERY_FRAMES, VideoInspector
from edge.vision.inspection.view import ViewJudge
from tests.vision.inspection.hubs import blurred, drawn_hub, red_detector

SPOT = (0.15, 0.1, 0.06)
OTHER_SPOT = (-0.2, 0.05, 0.06)


class Flight:
    def __init__(self):
        self.judge, self.inspector = ViewJudge(), VideoInspector(red_detector())
        self.index, self.findings = 0, []

    def fly(self, *views):
        """Each view lasts one look."""
        for picture, hub in views:
            for _ in range(LOOK_EVERY_FRAMES):
                self.show(picture, hub)
            self.findings += self.inspector.work()
        return self

    def show(self, picture, hub):
        self.inspector.offer(Frame(self.index, picture, self.index / 30), hub, self.judge.judge(picture, hub))
        self.index += 1


def test_an_approach_raises_a_defect_once_also_when_the_hub_overfills_the_frame():
    sides = np.geomspace(120, 900, 30).astype(int).tolist()
    flight = Flight().fly(
        *(drawn_hub(side, (200 + 4 * n, 180), spots=[SPOT]) for n, side in enumerate(sides))
    )
    (finding,) = flight.findings
    assert finding.frame < 30
    assert finding.captured_s == finding.frame / 30


def test_a_glimpse_is_not_confirmed():
    clean, marked = drawn_hub(), drawn_hub(spots=[SPOT])
    assert Flight().fly(*[marked, marked, clean, clean, clean, clean] * 3).findings == []


def test_a_second_defect_that_looks_like_the_first_is_raised_too():
    flight = Flight().fly(*[drawn_hub(spots=[SPOT])] * 4, *[drawn_hub(spots=[SPOT, OTHER_SPOT])] * 6)
    assert [finding.box.centre[0] > 320 for finding in flight.findings] == [True, False]


def test_losing_the_hub_for_a_moment_raises_nothing_again():
    picture, _ = before = drawn_hub(200, (200, 180), spots=[SPOT])
    after = drawn_hub(260, (420, 170), spots=[SPOT])
    assert len(Flight().fly(*[before] * 4, *[(picture, None)] * 10, *[after] * 8).findings) == 1


def test_a_defect_that_shows_elsewhere_after_a_long_loss_is_the_same_one():
    picture, _ = before = drawn_hub(spots=[SPOT])
    turned = drawn_hub(spots=[(-0.05, 0.2, 0.03), (-0.05, 0.25, 0.03), (-0.05, 0.3, 0.03)])
    assert len(Flight().fly(*[before] * 4, *[(picture, None)] * 15, *[turned] * 8).findings) == 1


def test_a_mark_that_never_shows_clearly_is_not_raised(monkeypatch):
    def raised(score):
        mark = Mark(FindingKind.CORROSION, score, Box(300, 200, 24, 24))
        monkeypatch.setattr(video, "scan", lambda *_: [mark])
        return len(Flight().fly(*[drawn_hub()] * 8).findings)

    assert (raised(0.75), raised(0.85)) == (0, 1)


def test_a_cut_to_the_zoom_lens_raises_nothing_again():
    flight = Flight().fly(*[drawn_hub(150, spots=[SPOT])] * 4)
    flight.inspector.restart()
    assert len(flight.fly(*[drawn_hub(800, (100, 40), spots=[SPOT])] * 6).findings) == 1


def test_the_next_turbine_gets_findings_of_its_own():
    marked = [drawn_hub(spots=[SPOT])] * 4
    flight = Flight().fly(*marked)
    flight.index += FORGET_AFTER_FRAMES
    assert len(flight.fly(*marked).findings) == 2


def test_the_evidence_is_the_sharpest_sighting():
    picture, hub = drawn_hub(spots=[SPOT])
    soft = blurred(picture, 1.5)
    flight = Flight()
    for index in range(3 * LOOK_EVERY_FRAMES):
        flight.show(picture if index == 9 else soft, hub)
        if flight.index % LOOK_EVERY_FRAMES == 0:
            flight.findings += flight.inspector.work()
    (finding,) = flight.findings
    assert finding.frame == 9
    assert cv2.imdecode(np.frombuffer(finding.evidence_jpeg, np.uint8), cv2.IMREAD_COLOR).size


def test_blurred_frames_confirm_nothing_while_the_flags_still_lag():
    picture, hub = drawn_hub(spots=[SPOT])
    assert Flight().fly((picture, hub), *[(blurred(picture, 4), hub)] * 5).findings == []
