import pytest

from edge.doctor.source import check_source
from edge.errors import HubwatchError
from tests.video.clips import h20t_frames, keyframed_frames, need_gstreamer, panning, refreshing
from tests.video.servers import H264Server

need_gstreamer()


@pytest.mark.parametrize(
    ("make", "renewal"),
    [
        (lambda: h20t_frames()[:55], "no keyframes in 50 frames, refresh period 10 frames"),
        (lambda: refreshing(panning(80), 17), "one keyframe in 80 frames, refresh period 17 frames"),
        (lambda: keyframed_frames(35), "a keyframe every 10 frames"),
    ],
)
def test_a_recording(tmp_path, make, renewal):
    (tmp_path / "a.h264").write_bytes(b"".join(make()))
    text = check_source(str(tmp_path / "a.h264"))
    assert text.startswith("320x180, 30.0 FPS, H.264 at 0.")
    assert renewal in text


@pytest.mark.parametrize(("fault", "message"), [("stall", "nothing came"), ("rubbish", "not H.264")])
def test_faults_are_named(fault, message):
    server = H264Server([])
    server.fault = fault
    with pytest.raises(HubwatchError, match=r"not there \(Connection refused"):
        check_source(server.source)
    with server, pytest.raises(HubwatchError, match=message):
        check_source(server.source, seconds=0.7)


def test_lost_frames_are_counted_and_a_new_size_loses_none(tmp_path):
    frames = [*h20t_frames()[:30], *h20t_frames()[33:55], *h20t_frames(80, size=(240, 180))[5:30]]
    (tmp_path / "a.h264").write_bytes(b"".join(frames))
    text = check_source(str(tmp_path / "a.h264"))
    assert text.startswith("320x180 then 240x180") and ", 3 frames lost" in text
