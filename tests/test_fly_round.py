"""A rendered fly-round, through the drop-in and the daemon, to the floating window of the stand-in SDK."""

import itertools

import numpy as np
import pytest

from edge.errors import HubwatchError
from edge.flight.controller import check_controller
from edge.flight.record.reader import read_record
from edge.imaging.aims import moved
from edge.link.messages import HealthMessage
from edge.runtime.bundle import SHIPPED_BUNDLE
from edge.vision.finding import FindingKind
from tests.flight.rig import PATIENCE_S, Flight
from tests.forwarder.fake_aircraft import FakeAircraft
from tests.video.clips import encode, need_gstreamer, split_frames
from tests.video.servers import Camera
from tests.waiting import wait_for
from train.defects.painter import paint_decal
from train.scenes.orbit import Damage, Orbit

SWAY_PX = [0, 2, 4, 6, 8, 10, 8, 6, 4, 2]


def hover(orbit, yaw):
    shot = orbit.shot(yaw, 8, (1290, 720))
    pictures = [shot.bgr[:, x : x + 1280] for x in SWAY_PX]
    return split_frames(encode(pictures, "-bf", 0, "-crf", 18, "-vf", "unsharp")), shot.pose


def test_the_controller_leads_round_a_hub_and_starts_afresh_at_the_next(tmp_path):
    need_gstreamer()
    rust = Damage(paint_decal(FindingKind.CORROSION, 128, np.random.default_rng(6)), 30, 201, 0.7)
    orbit, aircraft = Orbit(100005, 18, [rust], 520), FakeAircraft(tmp_path)
    right, front, left = (hover(orbit, yaw) for yaw in (-75, 0, 75))

    def route():
        """The pilot holds at each side until the controller says that it is done."""
        for (frames, pose), east_m, words in (
            (right, 0, "| right done | fly left to the front |"),
            (front, 0, "| front, right done | fly left |"),
            (left, 0, "| sides done |"),
            (front, 400, "to the end"),
        ):
            while not any(words in line for line in aircraft.window):
                yield from itertools.product(frames, [pose], [moved(pose.position, east_m, 0)])

    def push(_, shots=route()):  # noqa: B008
        frame, pose, place = next(shots)
        aircraft.fly(place.latitude, place.longitude)
        aircraft.push("gimbal", pose.gimbal_pitch, 0, pose.gimbal_yaw)
        aircraft.video(frame)

    settings = {"telemetry": aircraft.telemetry, "controller": aircraft.controller}
    settings["model"] = {"bundle": str(SHIPPED_BUNDLE)}
    with aircraft.powered(), Camera([b""], push, fps=6):
        with Flight(tmp_path, aircraft.source, ["unhindered"], **settings) as flight:
            wait_for(lambda: any("| front done |" in line for line in aircraft.window), PATIENCE_S)
            assert "takes the status line" in check_controller(aircraft.controller)
            assert flight.stop() == 0
        wait_for(lambda: "SILENT" in aircraft.window[-1])
    shown = {line for line in aircraft.window[1:] if "SILENT" not in line}
    assert any("sides done" in line and "(corrosion)" in line for line in shown)
    assert shown <= {one.status_line for one in read_record(flight.state) if isinstance(one, HealthMessage)}
    assert any("sides done" in health.status_line for health in flight.heard(HealthMessage))
    assert any(notice.startswith("STATUS=") and "sides done" in notice for notice in flight.notices)
    with pytest.raises(HubwatchError, match="Nothing takes the status line"):
        check_controller(aircraft.controller)
