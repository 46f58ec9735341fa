"""What the station says and keeps, on clocks that the tests turn."""

import sqlite3
from contextlib import closing

import msgspec
import pytest

from benchmarks.made_up.aircraft import JPEG
from benchmarks.made_up.cards import aimed, flying, listed, looks_round, spot
from benchmarks.made_up.messages import finding, health, mask, preview
from edge.errors import HubwatchError
from edge.ground import station as station_module
from edge.ground.page_api import PageApi
from edge.ground.station import LinkStatus, Station
from edge.logbook.book import Logbook
from edge.vision.geometry import Viewpoint

NOON = 1_800_000_000


class Clocks:
    now_s, wall_lead_s = 0.0, NOON

    def monotonic(self):
        return self.now_s

    def time(self):
        return self.now_s + self.wall_lead_s


@pytest.fixture
def clocks(monkeypatch):
    monkeypatch.setattr(station_module, "time", clocks := Clocks())
    return clocks


@pytest.fixture
def start(tmp_path, clocks):
    logbooks = []

    def start():
        logbooks.append(Logbook(tmp_path / "logbook.sqlite"))
        return Station(logbooks[-1])

    yield start
    for logbook in logbooks:
        logbook.close()


def title(station):
    return station.state().banner.title


def flight_view(station):
    return msgspec.to_builtins(PageApi(station.logbook, station).view("flight", {}))


def visits(station):
    return flight_view(station)["content"]["visits"]


def turbine_of(station, message):
    station.hear(message, None)
    inspection = station.logbook.inspection(station.logbook.defect(message.id).inspection)
    return inspection.name if inspection.named else ""


def failing(station):
    return [check.name for check in station.state().checks if not check.ok]


def test_a_lost_link_is_told_within_two_seconds(start, clocks):
    station = start()
    assert title(station) == "Waiting for the aircraft"
    station.hear(health("a", 5), 0.0)
    station.hear(mask("a", 5), 0.1)
    titles = []
    for clocks.now_s in 0.5, 1.2, 1.55, 1.8:
        titles.append(title(station))
    assert titles == ["Inspecting the hub", "Picture delayed", "LINK LOST", "LINK LOST"]
    assert [check.name for check in station.state().checks if check.ok] == ["Logbook"]


def test_video_is_lost_when_masks_stop_whatever_health_says(start, clocks):
    station = start()
    station.hear(mask("a", 5), 0.0)
    clocks.now_s = 1.7
    station.hear(health("a", 6.7), 0.0)
    assert title(station) == "VIDEO LOST"
    station.hear(health("a", 6.7, "no_video"), 0.0)
    station.hear(mask("a", 6.7), 0.0)
    assert title(station) == "Inspecting the hub"


@pytest.mark.parametrize(
    "message, age_s, level, words",
    [
        (mask("a", 1), 12.0, "alarm", "PICTURE TOO OLD"),
        (mask("a", 1), None, "waiting", "Measuring the link's delay"),
        (mask("a", 1, ("no_hub",)), 0.1, "advice", "No hub in view"),
        (mask("a", 1, hub_px=30), 0.1, "advice", "Zoom in"),
        (mask("a", 1, viewpoint=Viewpoint(90, 0, 1, roll=180)), 0.1, "advice", "Picture rolled"),
        (mask("a", 1, ("iced_lens",)), 0.1, "advice", "Iced lens"),
        (health("a", 1, "starting"), 0.1, "waiting", "Starting up"),
        (health("a", 1, "a_later_state"), 0.1, "alarm", "VIDEO LOST"),
    ],
)
def test_only_a_fresh_good_view_is_green(start, message, age_s, level, words):
    station = start()
    station.hear(message, age_s)
    banner = station.state().banner
    assert (banner.level, banner.title) == (level, words)


@pytest.mark.parametrize(
    "fields, check",
    [
        ({"fps": 2}, "Model"),
        ({"throttled": True}, "Computer"),
        ({"warnings": ("Inspection has given way.",)}, "Computer"),
        ({"recording": False}, "Recording"),
        ({"disk_free_mb": 200}, "Recording"),
        ({"unsaved_findings": 1}, "Recording"),
        ({"undelivered_findings": 1}, "Findings"),
    ],
)
def test_each_fault_fails_its_check(start, fields, check):
    station = start()
    station.start_inspection("T1")
    station.hear(health("a", 1, **fields), 0.0)
    station.hear(mask("a", 1), 0.0)
    assert failing(station) == [check]


def test_a_thermal_picture_is_not_ready(start):
    station = start()
    station.start_inspection("T1")
    station.hear(health("a", 1), 0.0)
    station.hear(mask("a", 1, ("no_hub",)), 0.0)
    assert failing(station) == []
    station.hear(mask("a", 1, ("thermal",)), 0.0)
    assert failing(station) == ["Video"]


def test_a_second_aircraft_is_never_under_a_green_banner(start):
    station = start()
    station.link = LinkStatus("A second aircraft (bravo) is calling.", True, ("bravo",))
    station.hear(health("a", 1), 0.0)
    station.hear(mask("a", 1), 0.0)
    state = station.state()
    assert (state.banner.level, state.banner.title) == ("advice", "Second aircraft calling")
    assert "bravo" in state.notice and failing(station) == ["Link", "Turbine"]


def fly(station, clocks, messages):
    for message in messages:
        clocks.now_s = message.sent_s
        station.hear(message, 0.0)


def test_a_link_that_drops_for_good_leaves_the_inspection_short_of_green(start, clocks):
    station = start()
    station.start_inspection("T1")
    fly(station, clocks, [*flying("a", 1, 3), *looks_round("a", 3), *flying("a", 6, 8)])
    assert [(one["result"], one["shortfalls"]) for one in visits(station)] == [("being_flown", [])]
    clocks.now_s += 60
    (visit,) = visits(station)
    assert (visit["result"], visit["shortfalls"][0]["cause"]) == ("partly_inspected", "unheard_end")


def test_telemetry_names_each_inspection_and_one_left_half_seen_is_to_be_flown_again(start, clocks):
    station = start()
    station.logbook.set_farm([listed("T1", spot(0), 4.0), listed("T2", spot(500), 4.0)])
    for name, east_m, from_s in ("T1", 0, 0), ("T2", 500, 20):
        frames = flying("a", from_s, from_s + 20, track_id=from_s + 1, pose=aimed(spot(east_m)))
        fly(station, clocks, [*frames, *looks_round("a", from_s + 19.7, [0], track_id=from_s + 1)])
        assert station.state().checks[-1].text == name
    assert station.state().banner.detail == "Defects of 60 mm and larger can be seen."
    content = flight_view(station)["content"]
    assert content["fly_again"] == ["T1"]


def test_a_preview_keeps_its_own_outline(start):
    station = start()
    station.hear(preview(mask("a", 1, hub_px=11)), 0.1)
    station.hear(mask("a", 1.1, hub_px=99), 0.0)
    assert station.state().picture.outline == "M0 0 10 0 10 10 0 10Z"


def test_late_findings_go_to_the_inspection_of_their_capture(start, clocks):
    station = start()
    station.start_inspection("T1")  # before the aircraft is switched on
    clocks.now_s = 100
    station.hear(health("a", 20), 0.0)
    clocks.now_s = 200
    station = start()  # restarted, with the link down
    station.start_inspection("T2")
    clocks.now_s = 500  # The battery was changed at 400, out of earshot.
    station.start_inspection("T3")
    clocks.now_s = 600
    station.hear(health("b", 198), 2.0)
    station.start_inspection("")
    late = [("a", 119), ("a", 121), ("b", 99), ("b", 101), ("b", 201)]
    names = [turbine_of(station, finding(boot, seq, at_s)) for seq, (boot, at_s) in enumerate(late)]
    assert names == ["T1", "T2", "T2", "T3", ""]


@pytest.mark.parametrize("step_s", [-3600, 3600])
def test_a_step_of_the_laptops_clock_moves_no_finding(start, clocks, step_s):
    station = start()
    station.hear(health("a", 0), 0.0)
    station.start_inspection("T1")
    clocks.now_s, clocks.wall_lead_s = 50, NOON + step_s
    station.hear(health("a", 50), 0.0)
    assert station.state().checks[-1].text == "T1"
    station.start_inspection("T2")
    assert [turbine_of(station, finding("a", at_s, at_s)) for at_s in (49, 51)] == ["T1", "T2"]


def test_a_flight_never_heard_goes_by_utc_or_waits_for_a_name(start, clocks):
    station = start()
    station.start_inspection("T1")
    clocks.now_s = 100
    station.start_inspection("T2")
    assert turbine_of(station, finding("a", 1, 7, utc_s=NOON + 50)) == "T1"
    assert turbine_of(station, finding("b", 1, 7)) == ""
    assert [visit["name"] for visit in visits(station)] == ["T2", "Unnamed 1", "T1"]
    assert flight_view(station)["tally"]["to_review"] == 2
    station.logbook.edit.rename(visits(station)[1]["id"], "T9")
    assert turbine_of(start(), finding("b", 2, 8)) == "T9"


def test_yesterdays_inspection_takes_none_of_todays_findings(start, clocks):
    start().start_inspection("T1")
    clocks.now_s = 15 * 3600
    station = start()
    station.hear(health("a", 30), 0.0)
    assert turbine_of(station, finding("a", 1, 29)) == ""
    assert not station.state().checks[-1].ok


def test_a_failing_disk_loses_no_finding(start, tmp_path):
    station = start()
    with closing(sqlite3.connect(tmp_path / "logbook.sqlite")) as other:
        other.execute(
            "CREATE TRIGGER full BEFORE INSERT ON inputs BEGIN SELECT RAISE(FAIL, 'disk is full'); END"
        )
        station.hear(finding("a", 1, 5), None)
        assert not station.all_saved and station.logbook.evidence("a-1") == JPEG
        view = flight_view(station)
        assert [one["id"] for one in view["content"]["unsaved"]] == ["a-1"]
        other.execute("DROP TRIGGER full")
    station.hear(health("a", 6), 0.0)
    assert station.all_saved
    assert start().logbook.evidence("a-1") == JPEG
    assert [one["verdict"] for one in visits(start())[0]["findings"]] == ["unreviewed"]


def test_findings_after_a_gap_are_asked_for_again(start, tmp_path):
    station = start()
    for boot, seq in ("a", 1), ("a", 2), ("a", 4), ("b", 2):
        station.hear(finding(boot, seq, 1), None)
    with closing(Logbook(tmp_path / "logbook.sqlite")) as logbook:
        assert logbook.cursors() == {"a": 2}


def test_newer_and_damaged_logbooks_are_refused_untouched(start, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "logbook.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(HubwatchError, match="newer hubwatch"):
        start()
    path.write_text("notes " * 100)
    with pytest.raises(HubwatchError, match="Cannot read"):
        start()
    assert path.read_text() == "notes " * 100


def test_no_name_is_demanded_where_telemetry_will_give_it(start):
    station, pose = start(), aimed(spot(2000))
    station.hear(mask("a", 1, ("no_hub",), pose=pose), 0.1)
    assert "Turbine" in failing(station)
    station.logbook.set_farm([listed("T1", spot(0))])
    assert "Turbine" not in failing(station)
    station.hear(mask("a", 2, ("no_hub",)), 0.1)
    assert "Turbine" in failing(station), "with no position"
