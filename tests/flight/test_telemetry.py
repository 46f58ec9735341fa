"""From the Payload SDK's calls to the link and the record."""

import itertools
from datetime import datetime, timezone

import pytest

from edge.flight.record.mcap_file import read_entries
from edge.flight.record.reader import find_segments
from edge.link.clock import utc_is_trusted
from edge.link.messages import HealthMessage, MaskMessage
from tests.flight.rig import Flight, disc_stream
from tests.forwarder.fake_aircraft import FakeAircraft
from tests.video.clips import need_gstreamer
from tests.video.servers import Camera

NOON_S = datetime(2031, 6, 1, 12, tzinfo=timezone.utc).timestamp()


def test_masks_have_a_pose_while_telemetry_comes_and_gps_dates_the_flight(tmp_path):
    need_gstreamer()
    aircraft, seconds, has_gps = FakeAircraft(tmp_path), itertools.cycle([120000, 120001]), True

    def push(frame):
        if has_gps:
            aircraft.fly(55.5, 8.25)
            aircraft.push("date", 20310601)
            aircraft.push("time", next(seconds))
        aircraft.video(frame)

    with (
        aircraft.powered(),
        Camera(disc_stream(), push),
        Flight(tmp_path, aircraft.source, telemetry=aircraft.telemetry) as flight,
    ):
        pose = flight.next(MaskMessage, lambda mask: mask.pose and mask.pose.utc_s).pose
        has_gps = False
        flight.next(HealthMessage, lambda health: "no position" in " ".join(health.warnings))
        last = flight.next(MaskMessage, lambda mask: not mask.pose)
        assert flight.stop() == 0
    assert (pose.position.latitude, pose.position.longitude) == (55.5, 8.25)
    assert pose.utc_s == pytest.approx(NOON_S, abs=120)
    if not utc_is_trusted():
        *_, entry = read_entries(find_segments(flight.state)[-1])
        assert (last.utc_s, entry.time_ns / 1e9) == pytest.approx((NOON_S, NOON_S), abs=600)
        assert [run.name[:17] for run in (flight.state / "flights").iterdir()] == ["000001_2031-06-01"]
