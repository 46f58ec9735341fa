"""Which turbine and which occasion a picture belongs to."""

import random
from datetime import date

import pytest
from msgspec.structs import replace

from benchmarks.made_up.cards import (
    NOON,
    SITE,
    aimed,
    card,
    flying,
    found,
    hear,
    listed,
    looks_round,
    orbit,
    photo,
    results,
    spot,
    video,
)
from benchmarks.made_up.messages import finding, health
from edge.imaging.pose import Pose
from edge.logbook.book import Logbook

FARM = [listed("T1", SITE), listed("T2", spot(0, 111)), listed("T10", spot(600))]


def pictures(logbook):
    return [
        (one.name, [picture.source for picture in logbook.pictures(one.id)]) for one in logbook.inspections()
    ]


@pytest.mark.parametrize("tags", ["range", "focal", "gimbal"])
def test_a_picture_goes_to_the_turbine_aimed_at_not_the_nearest(tmp_path, tags):
    files = [photo("a.jpg", pose=aimed(SITE, 180, 90, tags))]
    with Logbook.of([card(tmp_path, files)], FARM) as logbook:
        assert pictures(logbook) == [("T1", ["a.jpg"])]
        assert [one.name for one in logbook.not_flown(logbook.inspections())] == ["T2", "T10"]


def test_a_beam_that_passed_the_hub_misleads_neither_place_nor_size(tmp_path):
    pose = replace(aimed(SITE), range_m=141.0)
    with Logbook.of(
        [card(tmp_path, [photo("a.jpg", 0, found(), pose=pose, mm_per_px=23.5)])], FARM
    ) as logbook:
        (inspection,) = logbook.inspections()
        assert (inspection.name, logbook.defects(inspection.id)[0].size_mm) == ("T1", None)


@pytest.mark.parametrize("tags", ["range", "focal", "gimbal", "gps"])
@pytest.mark.parametrize("seed", range(5))
def test_with_no_list_all_sides_are_one_turbine_and_neighbours_stay_apart(tmp_path, tags, seed):
    chance, files = random.Random(seed), []
    for index, metres in enumerate([(0, 0), (111, 0), (0, 111)]):
        for number in range(chance.randint(2, 8)):
            target = spot(*(chance.gauss(each, 2) for each in metres))
            range_m = chance.uniform(*{"gps": (12, 25), "gimbal": (20, 50)}.get(tags, (20, 100)))
            files.append(
                photo(f"{index}_{number}.jpg", pose=aimed(target, chance.uniform(-180, 180), range_m, tags))
            )
    with Logbook.of([card(tmp_path, files)]) as logbook:
        assert [{name[0] for name in names} for _, names in pictures(logbook)] == [{"0"}, {"1"}, {"2"}]


def test_photos_and_video_of_a_day_are_one_inspection_and_december_is_another(tmp_path):
    flight = [photo("", pose=aimed(place, 90, utc_s=NOON + 60)) for place in [SITE] * 5 + [spot(600)] * 5]
    december = photo("december.jpg", pose=aimed(SITE, local_time="2027-12-01T23:30:00"))
    with Logbook.of([card(tmp_path, [*orbit("a", SITE, NOON), video("v.mp4", flight), december])]) as logbook:
        rows = [(one.name, one.photos, one.unit, one.total) for one in logbook.inspections()]
        assert rows == [
            ("Turbine 1", 3, "seconds", 5),
            ("Turbine 2", 0, "seconds", 4),
            ("Turbine 1", 1, "photos", 1),
        ]
        assert [one.photos for one in logbook.inspections(day=date(2027, 12, 1))] == [1]


@pytest.mark.parametrize("tags", ["gps", "gimbal"])
def test_a_wide_orbit_on_video_is_one_turbine(tmp_path, tags):
    frames = [photo("", pose=aimed(SITE, bearing, 90, tags)) for bearing in range(0, 360, 6)]
    with Logbook.of([card(tmp_path / "T1", [video("v.mp4", frames)])]) as logbook:
        assert [one.total for one in logbook.inspections()] == [59]


def test_bare_positions_near_each_other_are_kept_apart_with_a_doubt(tmp_path):
    files = [photo(f"{north_m}.jpg", pose=Pose(position=spot(0, north_m))) for north_m in (0, 111, 900)]
    with Logbook.of([card(tmp_path, files)]) as logbook:
        assert [len(one.doubts) for one in logbook.inspections()] == [1, 1, 0]


def test_a_name_lasts_for_next_years_card(tmp_path):
    with Logbook.of([card(tmp_path / "2027", orbit("a", SITE, NOON))]) as logbook:
        logbook.edit.rename(logbook.inspections()[0].id, "WTG 7")
        logbook.add([card(tmp_path / "2028", orbit("a", SITE, NOON + 365 * 86_400))])
        assert [one.name for one in logbook.inspections()] == ["WTG 7"] * 2


def test_it_says_where_nothing_tells_turbines_apart(tmp_path):
    card(tmp_path / "plain", orbit("a"))
    card(tmp_path / "t 10", orbit("b"))
    card(
        tmp_path / "tagged",
        [photo("c.jpg", pose=Pose(position=spot(0, 50))), photo("d.jpg", pose=aimed(spot(3000)))],
    )
    with Logbook.of([tmp_path], FARM) as logbook:
        doubts = {one.name: " ".join(one.doubts) for one in logbook.inspections()}
    assert (
        "no position" in doubts["plain"] and "may be of T2" in doubts["T1"] and "list" in doubts["Turbine 1"]
    )
    assert doubts["T10"] == ""


def arrival(from_s, place, findings=0, yaws=(0, 90, -90)):
    """Twenty seconds on the way, and twenty at the hub."""
    on_the_way = flying("a", from_s, from_s + 20, ("no_hub",), findings)
    at_hub = flying(
        "a", from_s + 20, from_s + 40, (), findings, from_s + 1, pose=aimed(place, 90, focal_35mm=50)
    )
    return sorted(
        [*on_the_way, *at_hub, *looks_round("a", from_s + 25, yaws, findings, track_id=from_s + 1)],
        key=lambda one: one.sent_s,
    )


@pytest.mark.parametrize("typed", [None, "t1", "the first"])
def test_telemetry_names_and_starts_live_inspections_even_if_one_was_left_open(typed):
    with Logbook() as logbook:
        logbook.set_farm(FARM)
        if typed:
            logbook.start_inspection(typed, NOON)
        hear(logbook, arrival(0, SITE))
        assert logbook.inspection_at("a", 40).name == "T1"
        hear(
            logbook,
            [
                *arrival(40, spot(600)),
                replace(finding("a", 1, 70), track_id=41),
                health("a", 80, "stopped", findings=1),
            ],
        )
        assert logbook.inspection_at("a", 80).name == "T10"
        assert results(logbook) == {"T1": "nothing_found", "T10": "findings_to_review"}


def test_telemetry_ties_a_hub_that_was_left_to_the_one_that_came_back():
    with Logbook() as logbook:
        logbook.start_inspection("T1", NOON)
        hear(
            logbook,
            [*arrival(0, SITE, yaws=[0]), *arrival(40, SITE, yaws=[90, -90]), health("a", 80, "stopped")],
        )
        assert results(logbook) == {"T1": "nothing_found"}


def test_a_hub_seen_after_the_telemetry_failed_is_not_given_to_the_last_turbine():
    with Logbook() as logbook:
        logbook.set_farm(FARM)
        later = [*flying("a", 40, 60, ("no_hub",)), *flying("a", 60, 70), *looks_round("a", 62)]
        hear(logbook, [*arrival(0, SITE, yaws=[0]), *later, health("a", 70, "stopped")])
        assert results(logbook) == {"T1": "partly_inspected", "Unnamed 1": "nothing_found"}
