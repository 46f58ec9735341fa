"""One entry for each defect, with its size and place."""

import pytest

from benchmarks.made_up.cards import SITE, aimed, card, found, listed, photo
from edge.logbook.book import Logbook
from edge.logbook.matching.surface import place_words, rotated
from edge.vision.geometry import Place

TOP, NEAR_TOP, LOW = (1.3, 0.0, 0.5), (1.3, 0.3, 0.45), (1.2, -0.4, -0.5)
CLOSE = 1.3, 0.22, 0.5


def defects(tmp_path, files, farm=None):
    with Logbook.of([card(tmp_path, files)], farm) as logbook:
        return logbook.defects(logbook.inspections()[0].id)


@pytest.mark.parametrize(
    "first, second, yaws, count",
    [
        pytest.param(found(TOP, pattern=1), found(CLOSE, "stain", pattern=1), (0, 5), 1, id="alike"),
        pytest.param(found(TOP, pattern=1), found(CLOSE, "stain", pattern=2), (0, 5), 2, id="unlike"),
        pytest.param(found(TOP, pattern=1), found(TOP, pattern=2), (-25, 25), 1, id="one place"),
        pytest.param(found(TOP, pattern=1), found(LOW, at=(700, 950), pattern=1), (0, 0), 2, id="twins"),
        pytest.param(found(pattern=1), found(at=(950, 620), pattern=1), (None, None), 1, id="no place"),
        pytest.param(found(pattern=1), found(pattern=2), (None, None), 2, id="no place, unlike"),
        pytest.param(found(pattern=1), found(at=(1300, 900), pattern=1), (None, None), 2, id="no place, far"),
    ],
)
def test_sightings_merge_only_on_good_grounds(tmp_path, first, second, yaws, count):
    assert len(defects(tmp_path, [photo("a.jpg", yaws[0], first), photo("b.jpg", yaws[1], second)])) == count


@pytest.mark.parametrize("grave", ["crack", "broken_shell"])
def test_a_grave_sighting_is_never_hidden_in_a_milder_entry(tmp_path, grave):
    kinds = ["stain"] * 8 + [grave]
    files = [photo(f"{at}.jpg", at, found(TOP, kind, pattern=1, score=0.6)) for at, kind in enumerate(kinds)]
    assert [(one.kind, len(one.sightings)) for one in defects(tmp_path, files)] == [(grave, 1), ("stain", 8)]


def test_a_place_goes_by_its_own_pictures_rotor_angle(tmp_path):
    """The network's error in the one goes with its error in the other."""
    files = [photo(f"{at}.jpg", 0, found(rotated((0.8, 0, 0.9), at)), rotor=float(at)) for at in (0, 24)]
    assert len(defects(tmp_path, files)) == 1


def test_two_marks_in_one_picture_are_never_merged(tmp_path):
    marks = found(TOP, pattern=1), found(NEAR_TOP, at=(1000, 600), pattern=1)
    files = [photo(f"{index}.jpg", 5 * index, *marks) for index in range(6)]
    assert [len(one.sightings) for one in defects(tmp_path, files)] == [6, 6]


def test_a_defect_is_followed_when_the_rotor_turns_during_the_inspection(tmp_path):
    later = found(rotated(TOP, 180), at=(900, 1000), pattern=1)
    files = [photo("a.jpg", 0, found(TOP, pattern=1)), photo("b.jpg", 0, later, rotor=60.0)]
    assert len(defects(tmp_path, files)) == 1


@pytest.mark.parametrize(
    "own, other_photos, hub_m, size_mm",
    [(4.0, None, 5.0, 160), (None, 4.0, 5.0, 160), (None, None, 5.0, 250), (None, None, None, None)],
)
def test_millimetres_come_from_a_range_else_from_the_hubs_size(tmp_path, own, other_photos, hub_m, size_mm):
    pose = aimed(SITE)
    files = [
        photo("a.jpg", 0, found(), pose=pose, mm_per_px=own),
        photo("b.jpg", pose=pose, mm_per_px=other_photos),
    ]
    assert defects(tmp_path, files, [listed("T1", SITE, hub_m)])[0].size_mm == size_mm


@pytest.mark.parametrize(
    "place, part, words",
    [
        ((1.2, 0.6, 0.35), "spinner", "spinner, near the nose, 2 o'clock seen from the front"),
        ((1.6, 0.1, 0.0), "spinner", "spinner, at the tip of the nose"),
        ((0.0, -1.0, 0.0), "spinner", "spinner, between the blades, 9 o'clock seen from the front"),
        ((0.2, -0.5, 1.2), "root", "upper blade's root, 12 o'clock seen from the front"),
        ((0.2, 1.2, -0.4), "root", "lower right blade's root, 4 o'clock seen from the front"),
    ],
)
def test_a_place_in_words(place, part, words):
    assert place_words(Place(*place), part, rotor_angle=5) == words


def test_the_gimbal_corrects_a_stray_yaw(tmp_path):
    def sides(tags):
        yaws = {0: 0, 10: 10, 20: 20, 35: 62}
        poses = {true: aimed(SITE, true + 70, tags=tags, gimbal_pitch=0.0, focal_35mm=100) for true in yaws}
        with Logbook.of(
            [card(tmp_path / tags, [photo(f"{t}.jpg", yaws[t], pose=poses[t]) for t in yaws])]
        ) as logbook:
            return logbook.inspections()[0].sides_seen

    assert (sides("gps"), sides("gimbal")) == (["front", "left"], ["front"])
