"""The drop-in for the Payload SDK, from the SDK's calls to the frames that the daemon gets."""

import itertools
import json
import math
import socket
import subprocess
import time
from datetime import datetime, timezone

import pytest

from edge.imaging.pose import Position
from edge.video.source import VideoSource
from edge.video.telemetry import receiver
from edge.video.telemetry.receiver import TelemetryReceiver
from tests.forwarder import fake_aircraft
from tests.video.clips import h20t_frames, need_gstreamer
from tests.video.servers import Camera
from tests.video.watching import next_frame
from tests.waiting import wait_for


@pytest.fixture(scope="module")
def aircraft(tmp_path_factory):
    return fake_aircraft.FakeAircraft(tmp_path_factory.mktemp("psdk"))


@pytest.fixture
def telemetry(aircraft, monkeypatch):
    monkeypatch.setattr(receiver, "RETRY_S", 0.05)
    with TelemetryReceiver(aircraft.telemetry) as opened:
        yield opened
    assert not opened.bad_lines, opened.last_fault


def pose_where(telemetry, condition, push=lambda: None):
    def look():
        push()
        return (pose := telemetry.history.pose_at(time.monotonic())) and condition(pose) and pose

    return wait_for(look)


def test_video_and_telemetry_reach_a_frame_in_our_units(aircraft, telemetry):
    need_gstreamer()
    seconds = itertools.cycle([91205, 91206])

    def push(frame):
        aircraft.push("altitude", 120.0)
        aircraft.push("home_altitude", 30.0)
        aircraft.fly(55.5, -8.25)
        aircraft.push("gimbal", -12.5, 0.5, 170.0)
        aircraft.push("attitude", math.cos(math.radians(-60)), 0, 0, math.sin(math.radians(-60)))
        aircraft.push("date", 20270314)
        aircraft.push("time", next(seconds))
        aircraft.video(frame)

    with aircraft.powered(), Camera(h20t_frames(), push):
        aircraft.tell("zoom 4 17.55\nrange 253 55.5001 -8.2501")
        pose_where(telemetry, lambda pose: pose.range_m and pose.focal_35mm and pose.utc_s and pose.position)
        with VideoSource(aircraft.source, poses=telemetry.history) as video:
            pose = next_frame(video, lambda frame: frame.pose and frame.pose.range_m).pose
    assert pose.position == Position(55.5, -8.25, height_m=90.0, altitude_m=131.5)
    assert (pose.gimbal_pitch, pose.gimbal_roll, pose.gimbal_yaw) == (-12.5, 0.5, 170.0)
    assert pose.aircraft_yaw == -120
    assert (pose.range_m, pose.target) == (25.3, Position(55.5001, -8.2501, altitude_m=123.4))
    assert pose.utc_s == pytest.approx(
        datetime(2027, 3, 14, 9, 12, 5, tzinfo=timezone.utc).timestamp(), abs=10
    )
    # A 4:3 sensor is 34.6 mm wide in 35 mm terms, and a 16:9 picture keeps that width.
    assert pose.mm_per_px(1920, 1080) == pytest.approx(25_300 * 34.6 / (4 * 31.7) / 1920, rel=0.01)


def test_rtk_wins_while_it_has_corrections_and_few_satellites_give_no_position(aircraft, telemetry):
    def push(state, satellites):
        aircraft.push("gimbal", 0, 0, 0)
        aircraft.push("rtk_state", state)
        aircraft.push("rtk", 8.3, 55.6, 90.0)
        aircraft.fly(55.5, 8.25, satellites)

    with aircraft.powered():
        pose_where(
            telemetry, lambda pose: pose.position == Position(55.6, 8.3, None, 131.5), lambda: push(50, 3)
        )
        pose_where(telemetry, lambda pose: pose.position.latitude == 55.5, lambda: push(16, 17))
        pose_where(telemetry, lambda pose: not pose.position, lambda: push(16, 3))


def test_zoom_on_either_scale_and_a_rangefinder_that_answers_with_zeros(aircraft, telemetry):
    with aircraft.powered():
        aircraft.tell("zoom 10 200\nrange 400 0 0")
        pose = pose_where(telemetry, lambda pose: pose.range_m and pose.focal_35mm)
        assert (pose.focal_35mm, pose.range_m, pose.target) == (237.5, 40.0, None)
        aircraft.tell("zoom 10 175.4\nrange 0 0 0")
        pose_where(telemetry, lambda pose: pose.focal_35mm == 317 and pose.range_m is None)


def test_no_time_is_sent_without_a_date_or_round_midnight(aircraft, telemetry):
    with aircraft.powered():
        pose_where(telemetry, lambda pose: pose.position, lambda: aircraft.fly(1, 1))
        for date, times in (0, [120000, 120001]), (20270314, [235958, 235959, 0, 1]):
            aircraft.push("date", date)
            for moment in times:
                aircraft.push("time", moment)
        pose = pose_where(telemetry, lambda pose: pose.position.latitude == 2, lambda: aircraft.fly(2, 2))
    assert pose.utc_s is None


def test_a_call_that_fails_holds_up_no_other_and_is_tried_again(aircraft, telemetry, capfd):
    with aircraft.powered(fake_aircraft.STREAM | fake_aircraft.RTK | fake_aircraft.RANGE):
        aircraft.tell("zoom 2 17.5\nrange 100 0 0")
        pose = pose_where(
            telemetry, lambda pose: pose.position and pose.focal_35mm, lambda: aircraft.fly(1, 2)
        )
        assert pose.range_m is None
        aircraft.tell("fail 0")
        pose_where(telemetry, lambda pose: pose.range_m == 10)
        log = []
        wait_for(lambda: log.append(capfd.readouterr().err) or "StartH264Stream works now" in "".join(log))
    assert "".join(log).count("StartH264Stream failed with 0x000000E1") == 1


def test_neither_a_call_that_hangs_nor_a_deaf_client_holds_up_the_sdk(aircraft, telemetry):
    with aircraft.powered():
        pose_where(telemetry, lambda pose: pose.position, lambda: aircraft.fly(1, 1))
        aircraft.tell("hang")
        say(aircraft, b"This one never comes back.")
        with socket.create_connection(("127.0.0.1", int(aircraft.source.rpartition(":")[2]))):
            for _ in range(150):
                aircraft.video(bytes(30_000))
            aircraft.tell("topic 0 0102")  # Too short.
            pose_where(telemetry, lambda pose: pose.position.latitude == 2, lambda: aircraft.fly(2, 2))


def say(aircraft, line):
    with socket.socket(type=socket.SOCK_DGRAM) as daemon:
        daemon.sendto(line, ("127.0.0.1", aircraft.controller_port))


def test_the_window_shows_the_newest_line_within_its_limits_and_then_the_silence(aircraft):
    with aircraft.powered():
        wait_for(lambda: aircraft.window[1:])
        layout, first, *_ = aircraft.window
        assert json.loads(layout)["main_interface"]["floating_window"]["is_enable"] and "SILENT" in first
        for number in range(40):
            say(aircraft, b"%d" % number * 300)
        say(aircraft, b"100%s\n\xff" + b"x" * 300)
        said_s = time.monotonic()
        wait_for(lambda: aircraft.window[-1] == "100%s  " + "x" * 247)
        wait_for(lambda: say(aircraft, b"") or "SILENT" in aircraft.window[-1])
        assert time.monotonic() - said_s > 2.9


@pytest.mark.parametrize("fault", [fake_aircraft.WIDGET, fake_aircraft.WINDOW, fake_aircraft.PREPARING])
def test_without_the_window_the_rest_works_and_the_log_says_so(aircraft, telemetry, capfd, fault):
    with aircraft.powered(fault):
        pose_where(telemetry, lambda pose: pose.position, lambda: aircraft.fly(1, 1))
        wait_for(lambda: "status line" in capfd.readouterr().err)
        assert not aircraft.window[1:]


def test_a_second_copy_says_that_the_address_is_taken(aircraft, telemetry):
    with aircraft.powered():
        pose_where(telemetry, lambda pose: pose.position, lambda: aircraft.fly(1, 1))
        second = subprocess.run([aircraft.program], input="", capture_output=True, text=True)
    assert second.returncode == 1 and "Address already in use" in second.stderr
