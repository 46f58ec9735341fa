import contextlib
import json
import random

import pytest

from edge.imaging.pose import Pose, Position
from edge.video.telemetry.history import STALE_S, BadTelemetry, PoseHistory

HERE = {"latitude": 55.5, "longitude": 8.25}


def history_of(*lines):
    history = PoseHistory()
    for at_s, fields in lines:
        history.add(json.dumps(fields).encode(), at_s)
    return history


def test_each_value_goes_stale_by_itself_and_the_clock_does_not():
    history = history_of((100, {"range_m": 20, "utc_s": 1.8e9}), (101, {"position": HERE, "gimbal_yaw": 0}))
    place = {"position": Position(**HERE), "gimbal_yaw": 0}
    assert history.pose_at(101) == Pose(**place, range_m=20, utc_s=1.8e9 + 1)
    assert history.pose_at(102) == Pose(**place, utc_s=1.8e9 + 2)
    assert history.pose_at(101.1 + STALE_S) is None
    assert history.utc_lead_s == 1.8e9 - 100


def test_a_frame_that_waited_gets_the_pose_of_its_own_moment():
    history = history_of(*((100 + step / 10, {"gimbal_yaw": step}) for step in range(50)))
    assert [history.pose_at(at_s).gimbal_yaw for at_s in (100.05, 102.55, 105)] == [0, 25, 49]
    assert history.pose_at(99) is None


@pytest.mark.parametrize("unknown", [(None, None), ({"latitude": 0, "longitude": 0}, 0)])
def test_null_and_zero_withdraw_a_value_at_once(unknown):
    known = {"position": HERE, "range_m": 20, "lens": "zoom"}
    history = history_of((1, known), (1.1, {"position": unknown[0], "range_m": unknown[1]}))
    assert history.pose_at(1.2) == Pose(lens="zoom")


def test_the_focal_length_is_cropped_only_where_the_sensor_is_given():
    assert history_of((0, {"focal_35mm": 100})).pose_at(0, 16 / 9).focal_35mm == 100
    cropped = history_of((0, {"focal_35mm": 100, "sensor_aspect": 4 / 3}))
    assert [cropped.pose_at(0, aspect).focal_35mm for aspect in (4 / 3, 16 / 9, 1)] == [100, 108.9, 117.9]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"range_m": 5, "position": {"latitude": 91, "longitude": 0}}', "position.latitude"),
        (b'{"lat": 55.5, "lon": 8.25}', "none of the fields position"),
        (b'{"utc_s": 0}', "utc_s"),
        (b'{"gimbal_yaw": nan}', "malformed"),
        (b'{"version": 2, "range_m": 5}', "format 2"),
    ],
)
def test_a_bad_line_is_refused_whole_with_the_reason(line, reason):
    history = PoseHistory()
    with pytest.raises(BadTelemetry, match=reason):
        history.add(line, 0)
    assert history.pose_at(0) is None


def test_a_damaged_line_raises_nothing_else_and_gives_no_impossible_place():
    rng, history = random.Random(0), PoseHistory()
    sound = json.dumps(
        {"position": HERE, "lens": "zoom", "utc_s": 1.8e9, "range_m": 20, "version": 1}
    ).encode()
    for step in range(3000):
        line = bytearray(sound)
        for _ in range(rng.randrange(3)):
            line[rng.randrange(len(line))] = rng.choice([rng.randrange(256), *b'0123456789e-"{[,'])
        with contextlib.suppress(BadTelemetry):
            history.add(bytes(line), step / 100)
        if (pose := history.pose_at(step / 100)) and pose.position:
            assert abs(pose.position.latitude) <= 90
