"""One entry for each defect, with its size and place, and what has changed."""

import cv2
import numpy as np
import pytest

from edge.logbook.book import Logbook
from edge.logbook.matching.likeness import likeness, texture_of
from edge.logbook.matching.surface import place_words, turned, vector
from edge.vision.geometry import Place
from tests.logbook.made import NOON, SITE, aimed, card, found, listed, photo

TOP, NEAR_TOP, LOW = (1.3, 0.0, 0.5), (1.3, 0.3, 0.45), (1.2, -0.4, -0.5)
YEAR_S = 365 * 86_400


def defects(tmp_path, files, farm=None):
    with Logbook.of([card(tmp_path, files)], farm) as logbook:
        return logbook.defects(logbook.inspections()[0].id)


def test_evidence_matches_through_other_light_a_slant_and_a_turn():
    patterns = np.random.default_rng(0).integers(60, 200, (2, 48, 48), np.uint8)
    one, other = (cv2.resize(each, (192, 192), interpolation=cv2.INTER_CUBIC) for each in patterns)
    mark = 0.35, 0.35, 0.3, 0.3
    slanted = texture_of(cv2.resize(one, (130, 192)) // 3, (0.37, 0.34, 0.3, 0.33))
    turned_over = texture_of(cv2.warpAffine(one, cv2.getRotationMatrix2D((96, 96), 125, 1), (192, 192)), mark)
    own = texture_of(one, mark)
    assert likeness(own, slanted).correlation > 0.8 and likeness(own, slanted).is_distinctive
    assert (
        likeness(own, turned_over, range(0, 360, 20)).correlation
        > 0.8
        > likeness(own, turned_over).correlation
    )
    assert likeness(own, texture_of(other, mark), range(0, 360, 20)).correlation < 0.45


def test_two_round_spots_match_but_prove_nothing():
    spots = [cv2.circle(np.full((192, 192), 200, np.uint8), (96, 96), size, 60, -1) for size in (20, 22)]
    found_alike = likeness(*(texture_of(spot, (0.38, 0.38, 0.24, 0.24)) for spot in spots))
    assert found_alike.correlation > 0.8 and not found_alike.is_distinctive


@pytest.mark.parametrize(
    "first, second, yaws, count",
    [
        (found(TOP, pattern=1), found(NEAR_TOP, "stain", pattern=1), (0, 30), 1),
        (found(TOP, pattern=1), found(TOP, pattern=2), (0, 10), 2),
        (found(TOP, pattern=1), found(NEAR_TOP, pattern=2), (-25, 25), 1),
        (found(TOP, pattern=1), found(NEAR_TOP, "crack", pattern=2), (-25, 25), 2),
        (found(TOP, pattern=1), found(LOW, at=(700, 950), pattern=1), (0, 0), 2),
        (found(pattern=1), found(at=(950, 620), pattern=1), (None, None), 1),
        (found(pattern=1), found(pattern=2), (None, None), 2),
        (found(pattern=1), found(at=(1300, 900), pattern=1), (None, None), 2),
    ],
    ids=[
        "alike",
        "unlike",
        "one place",
        "two kinds",
        "twins",
        "no place",
        "no place, unlike",
        "no place, far",
    ],
)
def test_sightings_merge_only_on_good_grounds(tmp_path, first, second, yaws, count):
    assert len(defects(tmp_path, [photo("a.jpg", yaws[0], first), photo("b.jpg", yaws[1], second)])) == count


def test_two_marks_in_one_picture_are_never_merged(tmp_path):
    marks = found(TOP, pattern=1), found(NEAR_TOP, at=(1000, 600), pattern=1)
    files = [photo(f"{index}.jpg", 5 * index, *marks) for index in range(6)]
    assert [len(one.sightings) for one in defects(tmp_path, files)] == [6, 6]


def test_a_defect_is_followed_when_the_rotor_turns_during_the_inspection(tmp_path):
    later = found(vector(turned(Place(*TOP), 180)), at=(900, 1000), pattern=1)
    files = [photo("a.jpg", 0, found(TOP, pattern=1)), photo("b.jpg", 0, later, rotor=60.0)]
    assert len(defects(tmp_path, files)) == 1


def test_a_dismissed_finding_swallows_no_other_on_its_place_alone(tmp_path):
    files = [photo("a.jpg", -25, found(TOP, pattern=1))]
    with Logbook.of([card(tmp_path, files)]) as logbook:
        logbook.edit.set_verdict(logbook.defects(logbook.inspections()[0].id)[0].id, "dismissed")
        logbook.add([card(tmp_path, [*files, photo("b.jpg", 25, found(TOP, pattern=2))])])
        assert logbook.inspections()[0].result == "findings_to_review"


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


def year(folder, number, turn, marks, yaws=(0, 90, -90), **of_look):
    """Each mark is its angle on the rotor, its pattern and its size. The first photo shows them all."""
    findings = [
        found(
            vector(turned(Place(1.2, 0, 0.65), angle + turn)),
            size=size,
            at=(650 + angle, 600),
            pattern=pattern,
        )
        for angle, pattern, size in marks
    ]
    fields = {"pose": aimed(SITE, utc_s=NOON + number * YEAR_S), "rotor": float(turn % 120), **of_look}
    return card(
        folder / str(number),
        [photo(f"{yaw}.jpg", yaw, *findings * (yaw == yaws[0]), **fields) for yaw in yaws],
    )


@pytest.mark.parametrize("turn", [15, 135, 255])
def test_change_is_told_however_the_rotor_is_parked(tmp_path, turn):
    with Logbook.of([year(tmp_path, 0, 0, [(0, 1, 40), (120, 2, 40), (200, 3, 40)])]) as logbook:
        kept, grown, repaired = before = logbook.defects(logbook.inspections()[0].id)
        logbook.edit.set_verdict(kept.id, "confirmed")
        logbook.add([year(tmp_path, 1, turn, [(0, 1, 42), (120, 2, 60), (290, 4, 40)])])
        later = logbook.inspections()[1]
        now = logbook.defects(later.id)
        assert [one.change for one in before] == [None] * 3
        assert [(one.change, one.earlier) for one in now] == [
            ("unchanged", kept.id),
            ("grown", grown.id),
            ("new", None),
        ]
        assert (now[0].verdict, now[0].suggested_verdict) == ("unreviewed", "confirmed")
        assert [(one.defect, one.state) for one in later.unseen] == [(repaired.id, "no_longer_seen")]
        assert [one.id for one in logbook.history(now[1])] == [grown.id, now[1].id]
        assert logbook.open_defects(later.turbine) == now
        assert len(logbook.open_defects(later.turbine, before=later)) == 3

        logbook.edit.match(now[2].id, repaired.id)
        logbook.edit.match(now[0].id, None)
        assert [one.change for one in logbook.defects(later.id)] == ["new", "grown", "unchanged"]


def one_mark_in_two_years(tmp_path, *years):
    """Each year's photos, as the mark's kind and size. The defects of the second."""
    for number, marks in enumerate(years):
        pose = aimed(SITE, utc_s=NOON + number * YEAR_S)
        photos = [
            photo(f"{index}.jpg", 3 * index, found((1.2, 0, 0.65), kind, size), pose=pose)
            for index, (kind, size) in enumerate(marks)
        ]
        card(tmp_path / str(number), photos)
    with Logbook.of([tmp_path / "0", tmp_path / "1"]) as logbook:
        return logbook.defects(logbook.inspections()[1].id)


@pytest.mark.parametrize(
    ("before", "now", "change"),
    [([40], [46], "unchanged"), ([40], [50], "grown"), ([40] * 5 + [56], [52], None)],
)
def test_a_defect_has_grown_only_if_no_earlier_view_showed_it_as_large(tmp_path, before, now, change):
    (defect,) = one_mark_in_two_years(tmp_path, *([("stain", px) for px in each] for each in (before, now)))
    assert defect.earlier and defect.change == change


def test_a_repeat_of_another_kind_is_not_new_and_leaves_the_match_to_the_better_seen(tmp_path):
    now = [("stain", 40), ("paint_loss", 40), ("paint_loss", 40)]
    repeat, best_seen = sorted(
        one_mark_in_two_years(tmp_path, [("stain", 40)], now), key=lambda one: len(one.sightings)
    )
    assert (repeat.change, best_seen.change) == (None, "unchanged")


def test_a_glimpse_of_a_well_seen_defect_is_not_matched_to_its_neighbour(tmp_path):
    old, neighbour = (1.2, 0, 0.65), (1.2, -0.35, 0.65)
    years = [
        [(0, [found(old)]), (3, [found(old)]), (6, [found(old)]), (70, [found((1.2, -0.1, 0.65), "stain")])],
        [(0, [found(old), found(neighbour, "stain", at=(700, 600))])],
    ]
    for number, shots in enumerate(years):
        pose = aimed(SITE, utc_s=NOON + number * YEAR_S)
        card(tmp_path / str(number), [photo(f"{yaw}.jpg", yaw, *marks, pose=pose) for yaw, marks in shots])
    with Logbook.of([tmp_path / "0", tmp_path / "1"]) as logbook:
        before, now = (logbook.defects(one.id) for one in logbook.inspections())
        assert len(before) == 2
        assert {one.kind: bool(one.earlier) for one in now} == {"corrosion": True, "stain": False}


@pytest.mark.parametrize("poorly", [{"yaws": [90]}, {"smallest_defect_px": 60.0}, {"flags": ("cut_off",)}])
def test_what_was_not_looked_at_as_finely_is_neither_gone_nor_new(tmp_path, poorly):
    folders = [year(tmp_path, 0, 0, [(0, 1, 40)]), year(tmp_path, 1, 0, [], **poorly)]
    with Logbook.of(folders) as logbook:
        later = logbook.inspections()[1]
        assert [one.state for one in later.unseen] == ["not_checked"] and logbook.open_defects(later.turbine)
    poorly = poorly | ({"yaws": [180]} if "yaws" in poorly else {})
    with Logbook.of([year(tmp_path, 2, 0, [], **poorly), year(tmp_path, 3, 0, [(0, 1, 40)])]) as logbook:
        assert logbook.defects(logbook.inspections()[1].id)[0].change is None


def test_with_no_places_only_a_matching_pattern_is_compared(tmp_path):
    for number, patterns in enumerate([(1, 2), (3, 1)]):
        marks = [
            found(at=(700 + 200 * index, 600), pattern=pattern) for index, pattern in enumerate(patterns)
        ]
        card(
            tmp_path / str(number),
            [photo("a.jpg", None, *marks, pose=aimed(SITE, utc_s=NOON + number * YEAR_S))],
        )
    with Logbook.of([tmp_path]) as logbook:
        later = logbook.inspections()[1]
        assert [one.change for one in logbook.defects(later.id)] == [None, "unchanged"]
        assert [one.state for one in later.unseen] == ["not_checked"]
