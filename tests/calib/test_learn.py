from dataclasses import replace

import cv2
import numpy as np
import pytest

from calib.learn import taught_memory
from calib.teaching import STRENGTHS, Lesson, Teacher
from edge.errors import HubwatchError
from edge.logbook.entries import ReviewedSighting, Sighting
from edge.logbook.evidence import mark_in
from edge.vision.inspection.evidence import evidence_region, finding_of
from edge.vision.inspection.memory import VerdictMemory
from tests.vision.inspection.hubs import RED, checking_detector, drawn_hub, red_detector


def hub_with(shape, side):
    """A spot, or a triangular hatch that passes for one."""
    picture, hub = drawn_hub(side, spots=[(0, 0.15, 0.07)] * (shape == "spot"))
    if shape == "hatch":
        cv2.fillPoly(picture.pixels, [np.int32([[-1, 1], [1, 1], [-1, -1]]) * side // 14 + (320, 210)], RED)
    return picture, hub


def reviewed(shape, verdict, turbine, side):
    picture, hub = hub_with(shape, side)
    (mark,) = checking_detector().marks(picture, hub)
    finding, name = finding_of(mark, picture, hub), f"{shape} {turbine} {side}"
    sighting = Sighting(
        id=name,
        input=name,
        at_s=0,
        source=name,
        kind=mark.kind.value,
        score=mark.score,
        box=mark.box,
        relative_size=finding.relative_size,
        mark=mark_in(evidence_region(mark.box, picture.box), mark.box),
    )
    return ReviewedSighting(
        sighting=sighting,
        evidence_jpeg=finding.evidence_jpeg,
        kind="other",
        verdict=verdict,
        defect=name,
        turbine=turbine,
    )


def unsure_detector():
    return checking_detector(check_weight=0.1, proposal_weight=0.1)


@pytest.mark.parametrize("turbines", ["ABCD", "AAAA"])
def test_a_hatch_that_is_dismissed_a_few_times_is_raised_no_more(turbines, tmp_path, capsys):
    verdicts = [reviewed("hatch", "dismissed", name, 230 + 20 * n) for n, name in enumerate(turbines)]
    verdicts += [reviewed("spot", "confirmed", name, 240 + 20 * n) for n, name in enumerate(turbines[:2])]
    before = unsure_detector()
    (tmp_path / "memory.npz").write_bytes(taught_memory(verdicts, before).packed())
    after = replace(
        before, checker=replace(before.checker, memory=VerdictMemory.read(tmp_path / "memory.npz"))
    )

    def is_raised(detector, shape):
        return any(map(detector.is_convincing, detector.marks(*hub_with(shape, 320))))

    assert [is_raised(each, shape) for each in (before, after) for shape in ("spot", "hatch")] == [1, 1, 1, 0]
    printed = capsys.readouterr().out
    assert "before: hits 2 of 2 real defects, false findings 4 of 4" in printed
    assert "after:  hits 2 of 2 real defects, false findings 0 of 4" in printed


def test_verdicts_that_would_lose_a_hit_on_another_turbine_are_refused():
    verdicts = [reviewed("spot", "dismissed", "A", side) for side in range(230, 330, 10)]
    with pytest.raises(HubwatchError, match="does worse"):
        taught_memory([*verdicts, reviewed("spot", "confirmed", "B", 260)], unsure_detector())


@pytest.mark.parametrize(
    ("detector", "words"), [(red_detector, "no judge"), (unsure_detector, "two reviewed")]
)
def test_nothing_to_teach_or_to_learn_from_is_said(detector, words):
    with pytest.raises(HubwatchError, match=words):
        taught_memory([reviewed("spot", "confirmed", "A", 260)], detector())


def test_added_defects_raise_their_like_and_leave_the_unrelated_alone():
    rng = np.random.default_rng(0)
    usual, unrelated = rng.standard_normal((2, 200), np.float32)
    lessons = [
        Lesson(f"{n}", f"{n}", True, usual + 0.5 * rng.standard_normal(200, np.float32), -1.5)
        for n in range(4)
    ]
    teacher = Teacher(lessons)
    assert (teacher.before.hits, teacher.trial(STRENGTHS[0], range(4)).hits) == (0, 4)
    memory = teacher.memory(STRENGTHS[0])
    assert (memory.shift(unrelated), memory.shift(usual) > 1.5) == (0, True)


def test_many_dismissals_and_no_confirmation_leave_other_marks_as_they_were():
    rng = np.random.default_rng(0)
    common, hatch, crack = rng.standard_normal((3, 2000), np.float32)
    others = [hatch + 0.5 * rng.standard_normal(2000, np.float32) for _ in range(20)]
    others += list(rng.standard_normal((200, 2000), np.float32))
    lessons = [Lesson(f"{n}", f"{n}", False, 0.5 * common + own, 1.0) for n, own in enumerate(others)]
    memory = Teacher(lessons).memory(STRENGTHS[0])
    assert (memory.shift(0.5 * common + hatch) < -1, memory.shift(0.5 * common + crack)) == (True, 0)
