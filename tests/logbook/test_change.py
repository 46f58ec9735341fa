"""What has changed is told from both inspections' pictures, never from the detector's silence."""

import subprocess
import sys

import pytest

from benchmarks.made_up.cards import NOON, SITE, aimed
from edge.imaging.box import Box
from edge.logbook.book import Logbook
from tests.logbook.drawn import Blot, drawn_card, pixel

YEAR_S = 365 * 86_400
KEPT = Blot(0)
"""It shows how far the rotor has turned."""


def year(tmp_path, number, *blots, **fields):
    pose = aimed(SITE, utc_s=NOON + number * YEAR_S)
    return drawn_card(tmp_path / str(number), [{"blots": blots, "pose": pose, **fields}])


def changes(*years):
    """Of the last year's defects by their findings' scores, with whether each was matched."""
    with Logbook.of(years) as logbook:
        defects = logbook.defects(logbook.inspections()[-1].id)
        return {one.best.score: (one.change, bool(one.earlier)) for one in defects}


@pytest.mark.parametrize("turn", [15, 135, 255])
def test_change_is_told_in_other_light_however_the_rotor_is_parked(tmp_path, turn):
    before = year(tmp_path, 0, KEPT, Blot(100, pattern=2))
    grown, new = Blot(100, 90, pattern=2, score=0.8), Blot(200, pattern=3, score=0.7)
    assert changes(before, year(tmp_path, 1, KEPT, grown, new, turn=turn, light=0.6)) == {
        0.9: ("unchanged", True),
        0.8: ("grown", True),
        0.7: ("new", False),
    }


def test_a_mark_that_the_detector_missed_last_year_is_not_new(tmp_path):
    before = year(tmp_path, 0, KEPT, Blot(200, pattern=3, score=0))
    assert changes(before, year(tmp_path, 1, KEPT, Blot(200, pattern=3, score=0.7), turn=50))[0.7] == (
        None,
        False,
    )


@pytest.mark.parametrize("missed, change", [([], "new"), ([Blot(0, score=0)], None)])
def test_with_nothing_to_tell_the_rotors_turn_all_three_thirds_must_have_been_plain(tmp_path, missed, change):
    assert changes(year(tmp_path, 0, *missed), year(tmp_path, 1, KEPT, turn=130)) == {0.9: (change, False)}


def test_a_looser_box_is_not_growth(tmp_path):
    assert changes(year(tmp_path, 0, KEPT), year(tmp_path, 1, Blot(0, box_size=90))) == {0.9: (None, True)}


@pytest.mark.parametrize("poorly", [{"yaw": 150}, {"smallest_defect_px": 120.0}, {}])
def test_nothing_is_new_without_an_earlier_like_view(tmp_path, poorly):
    before = year(tmp_path, 0, **poorly)
    if not poorly:
        (before / "view-0.jpg").unlink()
    assert changes(before, year(tmp_path, 1, KEPT)) == {0.9: (None, False)}


def test_a_mark_seen_only_on_a_cut_off_hub_is_not_new(tmp_path):
    assert changes(year(tmp_path, 0), year(tmp_path, 1, KEPT, flags=("cut_off",))) == {0.9: (None, False)}


def test_a_crack_does_not_take_the_record_of_an_earlier_stain(tmp_path):
    years = year(tmp_path, 0, Blot(0, kind="stain")), year(tmp_path, 1, Blot(0, kind="crack"))
    assert changes(*years) == {0.9: (None, False)}


def test_with_no_places_only_a_matching_pattern_is_matched(tmp_path):
    before = year(tmp_path, 0, KEPT, yaw=None)
    assert changes(before, year(tmp_path, 1, KEPT, turn=90, yaw=None)) == {0.9: ("unchanged", True)}
    assert changes(before, year(tmp_path, 2, Blot(0, 25, 9, kind="stain"), yaw=None)) == {0.9: (None, False)}


@pytest.mark.parametrize(
    "now, is_boxed",
    [([KEPT], True), ([Blot(0, score=0), Blot(200, pattern=3, score=0)], True), ([], False)],
    ids=["repaired", "missed", "no telling which third"],
)
def test_an_earlier_defects_place_is_shown_though_nothing_was_raised_there(tmp_path, now, is_boxed):
    years = year(tmp_path, 0, KEPT, Blot(200, pattern=3, score=0.7)), year(tmp_path, 1, *now, turn=150)
    with Logbook.of(years) as logbook:
        (earlier,) = (
            one
            for one in logbook.earlier_defects(logbook.inspections()[1].id)
            if one.defect.best.score == 0.7
        )
        view = logbook.new_views(logbook.inspections()[1])[earlier.defect.id]
        assert earlier.state == "not_checked" and logbook.picture(view.picture).source == "1-0.jpg"
        assert view.box.iou(Box.around(pixel(350), 60, 60)) > 0.6 if is_boxed else view.box is None


def test_scipy_is_left_out_of_start_up():
    check = "import sys, edge.logbook.book; assert 'scipy' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
