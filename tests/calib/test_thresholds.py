import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from calib.cli import app
from calib.thresholds import LOWEST_THRESHOLD, choose_thresholds
from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.runtime.model import open_model
from edge.video.photo import read_photo
from edge.vision.finding import FindingKind
from edge.vision.inspection.scanner import Mark
from edge.vision.pipeline import Pipeline

BOX = Box(0, 0, 8, 8)
MARKS = st.builds(Mark, st.sampled_from(FindingKind), st.floats(0.3, 1), st.just(BOX))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(MARKS, max_size=30, unique_by=lambda mark: mark.score), st.integers(0, 12))
def test_the_allowance_is_used_and_never_exceeded(marks, allowed):
    thresholds = choose_thresholds(marks, allowed, FindingKind)
    passing = sum(mark.score > thresholds[mark.kind] for mark in marks)
    assert passing == min(allowed, sum(mark.score > LOWEST_THRESHOLD for mark in marks))


def test_a_persistent_lookalike_costs_no_other_kind():
    logo = [Mark(FindingKind.PAINT_LOSS, 0.95 + n / 1000, BOX) for n in range(20)]
    thresholds = choose_thresholds([*logo, Mark(FindingKind.CRACK, 0.9, BOX)], 2, FindingKind)
    assert thresholds[FindingKind.PAINT_LOSS] > 0.96
    assert thresholds[FindingKind.CRACK] == LOWEST_THRESHOLD


def calibrate(*arguments):
    return CliRunner().invoke(app, ["thresholds", *map(str, arguments)], catch_exceptions=False)


def count_findings(bundle, photos):
    with open_model(bundle) as model:
        return sum(len(Pipeline.of(model).photo(photo).findings) for photo in map(read_photo, photos))


def test_the_written_bundle_keeps_to_the_rate(shared_data, tmp_path):
    # This hub's chips stand in for look-alikes that fool the network.
    photos = [shared_data / f"hubs/val/images/dtu_098{n}.jpg" for n in range(4)]
    assert count_findings(None, photos) > 2
    calibrate(*photos, "--rate", 0.5, "--out", tmp_path / "mine")
    assert count_findings(tmp_path / "mine", photos) <= 2


@pytest.mark.parametrize(("rate", "complaint"), [(0.05, "Only 0 pictures"), (0, "range"), ("nan", "range")])
def test_nothing_is_written_without_evidence_for_the_rate(tmp_path, rate, complaint):
    cv2.imwrite(str(tmp_path / "sky.png"), np.full((90, 160, 3), (200, 150, 90), np.uint8))
    with pytest.raises(HubwatchError, match=complaint):
        calibrate(tmp_path / "sky.png", "--rate", rate, "--out", tmp_path / "mine")
    assert not (tmp_path / "mine").exists()
