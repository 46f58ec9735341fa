import pytest

from edge.errors import HubwatchError
from edge.video.describe import describe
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
    text = describe(str(tmp_path / "a.h264"))
    assert text.startswith("320x180, 30.0 FPS, H.264 at 0.")
    assert renewal in text


@pytest.mark.parametrize(("fault", "message"), [("stall", "nothing came"), ("rubbish", "not H.264")])
def test_faults_are_named(fault, message):
    server = H264Server([])
    server.fault = fault
    with pytest.raises(HubwatchError, match=r"not there \(Connection refused"):
        describe(server.source)
    with server, pytest.raises(HubwatchError, match=message):
        describe(server.source, seconds=0.7)
