"""No single reading places a picture, and a turbine that a finding may belong to is not cleared."""

import time
from datetime import datetime, timezone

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
    look,
    looks_round,
    orbit,
    photo,
    results,
    spot,
    video,
)
from benchmarks.made_up.messages import finding, health, record
from edge.batch.listing import describe_files, find_files
from edge.imaging.pose import Pose, Position
from edge.logbook.book import Logbook
from edge.logbook.locating.farm_list import read_farm_list
from edge.vision.geometry import Viewpoint

NEXT = spot(0, 100)
FARM = [listed("T1", SITE), listed("T2", NEXT)]
DAY_S = 86_400


def findings(logbook):
    return {one.name: len(logbook.defects(one.id)) for one in logbook.inspections()}


def named(logbook, name):
    return next(one for one in logbook.inspections() if one.name == name)


@pytest.mark.parametrize("farm", [FARM, None])
@pytest.mark.parametrize("range_m, hub_m", [(50, 4), (60, 2.5), (30, None)])
def test_a_beam_that_strikes_the_next_turbine_does_not_take_the_defect_there(tmp_path, farm, range_m, hub_m):
    def pose(yaw, at_s):
        focal = hub_m and 43.27 * range_m / hub_m * 0.32
        return aimed(SITE, yaw, range_m, utc_s=NOON + at_s, focal_35mm=focal)

    stray = replace(pose(0, 40), range_m=range_m + 100.0, target=NEXT)
    files = [photo(f"a{yaw}.jpg", yaw, pose=pose(yaw, 40 + yaw / 3)) for yaw in (-90, -30, 30, 90)]
    files += [photo("stray.jpg", 0, found(), pose=stray), *orbit("b", NEXT, NOON + 300)]
    with Logbook.of([card(tmp_path, files)], farm) as logbook:
        ours, other = logbook.inspections()
        assert (ours.photos, ours.result, other.photos, other.unreviewed) == (5, "findings_to_review", 3, 0)
        assert other.name in " ".join(ours.doubts)
        assert other.result == "nothing_found" or not hub_m


@pytest.mark.parametrize("farm", [FARM, None])
@pytest.mark.parametrize(
    "spoil",
    [
        lambda yaw: {"gimbal_yaw": 0.0, "gimbal_pitch": 0.0, "gimbal_roll": 0.0, "aircraft_yaw": yaw},
        lambda yaw: {"gimbal_yaw": yaw + 40, "aircraft_yaw": yaw},
        lambda yaw: {"gimbal_yaw": yaw - 40},
        lambda yaw: {"gimbal_yaw": yaw + 180, "gimbal_roll": 180.0},
        lambda yaw: {"gimbal_roll": 180.0, "aircraft_yaw": yaw},
    ],
    ids=["zeros", "40 off", "40 off alone", "flipped", "upside down"],
)
def test_a_wrong_yaw_is_outweighed(tmp_path, farm, spoil):
    files = [
        photo(f"{at}.jpg", pose=aimed(SITE, 100 + 40 * at, 35, "focal", **spoil(100 + 40 * at)))
        for at in range(5)
    ]
    with Logbook.of([card(tmp_path / "T1", files)], farm) as logbook:
        assert [(one.name, one.photos, one.doubts) for one in logbook.inspections()] == [("T1", 5, ())]


def from_tags(folder):
    """Made-up results with these files' own tags."""
    return [
        video(entry.name, [photo("", pose=pose) for pose in entry.route])
        if entry.is_video
        else photo(entry.name, pose=entry.pose)
        for _, entry in describe_files(folder, find_files(folder))
    ]


def test_photos_whose_gimbal_angles_are_all_zero(shared_data, tmp_path):
    case = shared_data / "cases" / "zero-gimbal"
    with Logbook.of([card(tmp_path, from_tags(case / "card"))], read_farm_list(case / "farm.csv")) as logbook:
        assert [(one.name, one.photos, one.doubts) for one in logbook.inspections()] == [("T01", 5, ())]


def test_a_finding_that_fits_two_turbines_clears_neither_until_a_person_says(tmp_path):
    between = photo("c.jpg", 0, found(), pose=Pose(position=spot(0, 48), utc_s=NOON + 9000))
    last_year = orbit("d", NEXT, NOON - 365 * DAY_S)
    with Logbook.of(
        [card(tmp_path, [*orbit("a", SITE, NOON), *orbit("b", NEXT, NOON + 300), between, *last_year])], FARM
    ) as logbook:
        old, ours, other = logbook.inspections()
        assert "T2" in ours.doubts[0] and "T1" in other.doubts[0]
        assert (old.result, other.result) == ("nothing_found", "partly_inspected")
        logbook.edit.rename(ours.id, "T1")
        assert results(logbook) == {"T1": "findings_to_review", "T2": "nothing_found"}


def test_a_finding_on_a_hub_in_the_background_warns_that_turbine(tmp_path):
    entry, (line,) = photo("c.jpg", 0, found(), pose=aimed(SITE, utc_s=NOON, tags="focal"))
    far = look(
        track_id=1, hub_box=line.hub_box._replace(x=900, width=185, height=185), picture_size=(2000, 1500)
    )
    line.findings = [replace(one, look=far) for one in line.findings]
    with Logbook.of([card(tmp_path, [(entry, [line]), *orbit("b", NEXT, NOON + 300)])], FARM) as logbook:
        assert "smaller hub" in " ".join(named(logbook, "T1").doubts)
        assert results(logbook)["T2"] == "partly_inspected"


def at_hub(boot, from_s, place, track_id=1, findings=0, seconds=25, **header):
    pose = place and aimed(place, 90, focal_35mm=50)
    looks = [
        replace(one, pose=pose, **header)
        for one in looks_round(boot, from_s + 2, findings=findings, track_id=track_id)
    ]
    messages = flying(boot, from_s, from_s + seconds, (), findings, track_id, pose=pose, **header)
    return sorted([*messages, *looks], key=lambda one: one.sent_s)


def sky(boot, from_s, to_s, findings=0):
    return flying(boot, from_s, to_s, ("no_hub",), findings, None)


def raised(boot, at_s, place, track_id):
    return replace(finding(boot, 1, at_s, pose=place and aimed(place, 90)), track_id=track_id)


@pytest.mark.parametrize("typed", [None, "T1"])
@pytest.mark.parametrize("has_looks", [True, False])
def test_a_turbine_flown_while_the_link_is_down_gets_its_own_findings(typed, has_looks):
    with Logbook() as logbook:
        logbook.set_farm(FARM)
        if typed:
            logbook.start_inspection(typed, NOON)
        hear(logbook, at_hub("a", 0, SITE))
        fetched = [one for one in at_hub("a", 32, NEXT, 2) if has_looks and hasattr(one, "look")]
        hear(
            logbook,
            [
                *sky("a", 90, 92, 1),
                *fetched,
                raised("a", 40, NEXT, 2),
                health("a", 93, "stopped", findings=1),
            ],
        )
        assert results(logbook) == {"T1": "nothing_found", "T2": "findings_to_review"}
        assert bool(named(logbook, "T2").sides_seen) == has_looks


@pytest.mark.parametrize("farm, second", [(FARM, "T2"), ([], "Unnamed 1")])
def test_an_inspection_does_not_swallow_the_turbine_after_a_battery_swap(farm, second):
    with Logbook() as logbook:
        logbook.set_farm(farm)
        logbook.start_inspection("T1", NOON)
        hear(logbook, [*at_hub("a", 0, SITE), health("a", 26, "stopped")])
        hear(logbook, [*at_hub("b", 0, NEXT), raised("b", 24, NEXT, 1)], NOON + 300)
        assert findings(logbook) == {"T1": 0, second: 1}


def test_with_no_telemetry_the_hub_after_a_battery_swap_may_be_another():
    with Logbook() as logbook:
        logbook.start_inspection("T1", NOON)
        hear(logbook, [*flying("a", 0, 9), *looks_round("a", 2, [0]), health("a", 9, "stopped")])
        hear(logbook, [*at_hub("b", 0, None), health("b", 26, "stopped")], NOON + 300)
        assert [one.cause for one in named(logbook, "T1").shortfalls] == ["other_hub"]


def test_a_typed_name_that_telemetry_contradicts_is_in_doubt():
    with Logbook() as logbook:
        logbook.set_farm(FARM)
        logbook.start_inspection("T1", NOON)
        hear(logbook, [*at_hub("a", 0, NEXT), health("a", 26, "stopped")])
        assert results(logbook) == {"T1": "partly_inspected"} and "T2" in named(logbook, "T1").doubts[0]


@pytest.mark.parametrize("farm, places", [(FARM, (SITE, NEXT)), ([], (SITE, NEXT)), ([], (None, None))])
@pytest.mark.parametrize("named_s", [3, 45])
@pytest.mark.parametrize("boot, arrival_s", [("a", 50), ("a", 30), ("b", 50)], ids=["far", "near", "swapped"])
def test_an_inspection_that_is_named_late_gets_its_first_finding(farm, places, named_s, boot, arrival_s):
    with Logbook() as logbook:
        logbook.set_farm(farm)
        logbook.start_inspection("T1", NOON)
        hear(logbook, [*at_hub("a", 0, places[0]), *sky("a", 25, 30)])
        zero_s = NOON + 300 * (boot == "b")
        second = at_hub(boot, arrival_s, places[1], 2, 1, named_s + 8)
        hear(logbook, [*sky(boot, 30, arrival_s), raised(boot, arrival_s + 1, places[1], 2)], zero_s)
        hear(logbook, [one for one in second if one.sent_s < arrival_s + named_s], zero_s)
        logbook.start_inspection("T2", zero_s + arrival_s + named_s)
        hear(logbook, [one for one in second if one.sent_s >= arrival_s + named_s], zero_s)
        assert findings(logbook) == {"T1": 0, "T2": 1}


@pytest.mark.parametrize("farm, names", [(FARM, ["T1", "T2"]), ([], ["Unnamed 1", "Unnamed 2"])])
def test_the_record_of_a_flight_that_was_partly_heard_gives_each_inspection_once_in_order(
    tmp_path, farm, names
):
    flights = {"z": at_hub("z", 0, SITE), "m": at_hub("m", 0, NEXT), "a": at_hub("a", 0, NEXT)}
    for number, messages in enumerate(flights.values()):
        record(tmp_path / str(number), messages)
    with Logbook() as logbook:
        logbook.set_farm(farm)
        hear(logbook, flights["m"][:20])
        logbook.add([tmp_path])
        assert [(one.name, round(one.total / 25)) for one in logbook.inspections()] == [
            (names[0], 1),
            (names[1], 2),
        ]


@pytest.fixture
def office(monkeypatch):
    def move_to(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    yield move_to
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize("zone", ["UTC", "JST-9", "PST8"])
@pytest.mark.parametrize("apart", [False, True])
def test_a_video_takes_the_time_zone_of_the_photos(shared_data, tmp_path, office, zone, apart):
    office(zone)
    *photos, clip = from_tags(shared_data / "cases" / "video-time-zone" / "card")
    folders = (
        [card(tmp_path / "a", [clip]), card(tmp_path / "b", photos)]
        if apart
        else [card(tmp_path, [*photos, clip])]
    )
    with Logbook.of(folders) as logbook:
        (inspection,) = logbook.inspections()
        assert inspection.started_utc_s == datetime(2025, 6, 12, 15, 31, tzinfo=timezone.utc).timestamp()
        assert logbook.pictures(inspection.id)[-1].source.endswith(".MP4")


def test_a_stored_time_stays_in_another_office(tmp_path, office):
    folder, times = card(tmp_path, [photo("a.jpg", pose=Pose(local_time="2027-06-12T10:31:00"))]), set()
    for zone in "UTC", "JST-9", "PST8":
        office(zone)
        with Logbook(tmp_path / "logbook.sqlite") as logbook:
            logbook.add([folder])
            times.add(logbook.inspections()[0].started_utc_s)
    assert len(times) == 1


def test_flights_within_seven_days_are_one_inspection(tmp_path):
    days = {0: 0, 90: 0.6, -90: 6.9, 5: 7.1}
    files = [
        photo(f"{yaw}.jpg", yaw, pose=aimed(SITE, yaw, utc_s=NOON + day * DAY_S)) for yaw, day in days.items()
    ]
    with Logbook.of([card(tmp_path, files)]) as logbook:
        assert [(one.photos, one.result) for one in logbook.inspections()] == [
            (3, "nothing_found"),
            (1, "partly_inspected"),
        ]


def test_undated_inspections_keep_the_order_given(tmp_path):
    folders = [card(tmp_path / name / "T1", orbit(name)[:count]) for name, count in (("z", 1), ("a", 2))]
    folders.insert(1, card(tmp_path / "dated" / "T1", orbit("m", utc_s=NOON)))
    with Logbook.of(folders, FARM) as logbook:
        assert [(one.name, one.photos) for one in logbook.inspections()] == [("T1", 1), ("T1", 3), ("T1", 2)]


@pytest.mark.parametrize("row", ["-8.25,55.5", "55.5,8.25 O", "55.5,8.25"])
@pytest.mark.parametrize("is_listed_first", [True, False])
def test_the_pictures_settle_a_list_that_is_swapped_or_mirrored(tmp_path, caplog, row, is_listed_first):
    (tmp_path / "farm.csv").write_text(f"name,latitude,longitude\nT1,{row}")
    farm, west = read_farm_list(tmp_path / "farm.csv"), Position(55.5, -8.25)
    with Logbook() as logbook:
        logbook.set_farm(farm * is_listed_first)
        logbook.add([card(tmp_path / "card", orbit("a", west))], farm)
        assert [(one.name, one.position) for one in logbook.turbines()] == [("T1", west)]
    assert "positions show" in caplog.text


@pytest.mark.parametrize("smallest_px, result", [(48, "nothing_found"), (49, "partly_inspected")])
def test_by_default_each_side_must_show_six_percent_of_the_hub(tmp_path, smallest_px, result):
    with Logbook.of([card(tmp_path / "T1", orbit("a", smallest_defect_px=smallest_px))]) as logbook:
        assert results(logbook) == {"T1": result}


def test_a_rolled_picture_earns_no_side(tmp_path):
    entry, (line,) = photo("upside-down.jpg", -90)
    line.looks = [replace(line.looks[0], viewpoint=Viewpoint(-90, 0, 0.9, roll=180))]
    with Logbook.of([card(tmp_path / "T1", [*orbit("a")[:2], (entry, [line])])]) as logbook:
        assert logbook.inspections()[0].advice == ["Right side not seen with the camera level"]
