import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge.imaging.pose import Pose, Position
from edge.video.containers import has_blank_frames
from edge.video.files import read_video
from edge.video.source import VideoSource
from edge.video.subtitles import VideoPoses, parse_srt
from tests.video.clips import encode, ffmpeg, panning

H20T_CUE = """<font size="28">FrameCnt: 1, DiffTime: 33ms
2026-06-01 10:00:05.395
[iso: 100] [fnum: 2.8] [focal_len: 120.50] [dzoom: 2.00]
[latitude: 55.5123] [longitude: -8.2567] [rel_alt: 90.500 abs_alt: 120.250]
[drone_yaw: -20.4 drone_pitch: 2.4 drone_roll: -2.1]
[gb_yaw: -130.5 gb_pitch: -29.9 gb_roll: 0.0]

0
[dzoom_ratio: 10000, delta:0] </font>"""
H20T_POSE = Pose(
    position=Position(55.5123, -8.2567, 90.5, 120.25),
    local_time="2026-06-01T10:00:05",
    gimbal_yaw=-130.5,
    gimbal_pitch=-29.9,
    gimbal_roll=0,
    aircraft_yaw=-20.4,
    focal_35mm=241,
)


def cue(second, text):
    return f"{second + 1}\n00:00:{second:02},000 --> 00:00:{second + 1:02},000\n{text}\n\n"


def poses_in(text):
    return VideoPoses(parse_srt(text))


def test_an_m300_writes_latitude_first(shared_data):
    poses = poses_in((shared_data / "dji" / "matrice_300.srt").read_text())
    assert poses.at(0.5) == Pose(position=Position(36.6146, -6.1120, 0.3), local_time="2022-06-21T16:06:17")
    assert poses.at(200.9).position == Position(36.6167, -6.1142, height_m=82.0)
    assert len(poses.route(step_s=10)) == 39


def test_a_cut_off_file_with_longitude_first_gives_nothing_past_its_end(shared_data):
    poses = poses_in((shared_data / "dji" / "broken_incomplete.SRT").read_text())
    assert poses.at(1.5).position == Position(-34.7383, -58.4563, height_m=20.1)
    assert poses.at(30) is None


def test_an_h20t_gives_gimbal_and_focal_length():
    assert poses_in(cue(0, H20T_CUE)).at(0) == H20T_POSE


@pytest.mark.parametrize(
    "text",
    [
        "GPS(55.5,-8.25,0.0M) BAROMETER:90.5M",
        "[latitude : 55.5] [longtitude : -8.25] [rel_alt: 90.5]",
        "[Latitude: 55,5] [Longitude: -8,25] [rel_alt: 90,5]",
        "F/2.8, SS 1000, ISO 100, GPS (-8.25, 55.5, 24), D 10.0m, H 90.50m, H.S 3.2m/s",
    ],
)
def test_dialects_agree(text):
    assert poses_in(cue(0, text)).at(0.5).position == Position(55.5, -8.25, height_m=90.5)


def test_older_firmware_scales_its_numbers():
    assert poses_in(cue(0, "[focal_len : 240] [dzoom_ratio: 20000, delta:0]")).at(0).focal_35mm == 48


def test_no_fix_is_no_position():
    poses = poses_in(cue(0, "GPS(0.0,0.0,0.0M)") + cue(1, "GPS(95.0,1.0,0.0M)") + cue(2, "GPS(5,1,0M)"))
    assert [poses.at(time_s) for time_s in (0.5, 1.5, 2.5)] == [None, None, Pose(position=Position(5, 1))]


def test_subtitles_are_found_as_people_save_them(tmp_path):
    text = "\ufeff" + cue(0, H20T_CUE).replace("\n", " \r\n")
    (tmp_path / "dji [1].Srt").write_bytes(text.encode())
    (tmp_path / "DJI [1].MP4").touch()
    assert VideoPoses.of(tmp_path / "DJI [1].MP4").at(0) == H20T_POSE


def test_with_unreadable_subtitles_the_name_still_gives_time_and_lens(tmp_path, caplog):
    (video := tmp_path / "DJI_20260601235959_0001_T.MP4").touch()
    video.with_suffix(".SRT").write_text(cue(0, H20T_CUE), encoding="utf-16")
    assert VideoPoses.of(video).at(2) == Pose(local_time="2026-06-02T00:00:01", lens="thermal")
    assert "T.SRT has no GPS position" in caplog.text


@pytest.fixture
def subtitled(tmp_path):
    (tmp_path / "cues.srt").write_text("".join(cue(n, f"GPS (8.25, 55.{n}, 19), H 90m") for n in range(3)))
    encode(panning(3), "-vf", "setpts=30*PTS", "-r", 1, to=tmp_path / "bare.mp4")
    inputs = "-i", tmp_path / "bare.mp4", "-i", tmp_path / "cues.srt"
    ffmpeg(*inputs, "-c:v", "copy", "-c:s", "mov_text", tmp_path / "a.mp4")
    return tmp_path / "a.mp4"


def test_subtitles_inside_the_video_reach_the_frames_of_a_file_and_of_the_daemon(subtitled):
    assert [frame.pose.position.latitude for frame in read_video(subtitled)][:3] == [55, 55.1, 55.2]
    with VideoSource(str(subtitled)) as source:
        assert source.take(30).pose.position.longitude == 8.25


@pytest.mark.parametrize(("created", "utc_s"), [("2026-06-01T10:00:00Z", 1780308002), ("1980-01-01", None)])
def test_a_video_with_no_other_date_has_its_own_unless_the_clock_was_never_set(tmp_path, created, utc_s):
    encode(panning(1), "-metadata", f"creation_time={created}", to=tmp_path / "a.mp4")
    assert (VideoPoses.of(tmp_path / "a.mp4").at(2) or Pose()).utc_s == utc_s


def test_a_damaged_index_never_raises(subtitled):
    data, chance, found = subtitled.read_bytes(), random.Random(0), set()
    for _ in range(300):
        damaged = bytearray(data)
        for _ in range(4):
            damaged[chance.randrange(data.index(b"moov"), len(data))] = chance.choice([0, 1, 9, 255])
        subtitled.write_bytes(damaged)
        has_blank_frames(subtitled)
        found |= {pose.position.longitude for pose in VideoPoses.of(subtitled).route(1)}
    assert found == {8.25}


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.integers(0, len(H20T_CUE)), st.text(max_size=5))
def test_a_cut_never_gives_a_wrong_number(length, rubbish):
    pose = poses_in(cue(0, H20T_CUE)[:length] + "\0" + rubbish).at(0.5) or Pose()
    assert pose.gimbal_yaw in (None, -130.5)
    assert not pose.position or (pose.position.latitude, pose.position.longitude) == (55.5123, -8.2567)
