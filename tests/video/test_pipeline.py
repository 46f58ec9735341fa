import os
import signal
import socket
import subprocess
import sys
import time

import pytest

from edge.errors import HubwatchError
from edge.video import pipeline, reading
from edge.video.source import VideoSource
from tests.video.clips import encode, h20t_frames, keyframed_frames, need_gstreamer, panning
from tests.video.servers import (
    ROOT,
    H264Server,
    ffmpeg_sender,
    free_port,
    rtmp_server,
    rtsp_launch,
    rtsp_server,
)
from tests.video.watching import all_frames, next_frame, reach
from tests.waiting import wait_for

need_gstreamer()
PASSWORD = "s3cret@h/ub"


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    (folder / "h20t.h264").write_bytes(b"".join(h20t_frames()))
    (folder / "keyframed.h264").write_bytes(b"".join(keyframed_frames()))
    return folder


@pytest.mark.parametrize(("clip", "decoder"), [("h20t", "avdec_h264"), ("keyframed", "opencv")])
def test_rtsp_absent_stalled_and_closed(clips, impatient, monkeypatch, clip, decoder):
    monkeypatch.setattr(pipeline, "can_read_streams", lambda: decoder != "opencv")
    port = free_port()
    with VideoSource(f"rtsp://pilot:{PASSWORD}@127.0.0.1:{port}/live") as video:
        assert "s3cret" not in reach(video, "absent").detail
        with rtsp_server(rtsp_launch(clips / f"{clip}.h264"), port, ("pilot", PASSWORD)) as (_, server):
            assert next_frame(video).picture.width == 320
            assert video.status().decoder == decoder
            server.send_signal(signal.SIGSTOP)
            reach(video, "stalled")
            server.send_signal(signal.SIGCONT)
            next_frame(video)
        reach(video, "closed")


def test_rtsp_with_another_codec_and_sound():
    launch = (
        "audiotestsrc is-live=true ! alawenc ! rtppcmapay name=pay0 "
        "videotestsrc is-live=true pattern=ball ! video/x-raw,format=I420 ! jpegenc ! rtpjpegpay name=pay1"
    )
    with rtsp_server(launch) as (url, _), VideoSource(url) as video:
        assert next_frame(video).picture.width == 320


def test_rtsp_from_a_server_that_offers_only_udp(clips):
    in_namespace = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if subprocess.run([*in_namespace, "true"], capture_output=True).returncode:
        pytest.skip("needs a network namespace")
    script = """
import sys
from edge.video.source import VideoSource
from tests.video.servers import rtsp_launch, rtsp_server
from tests.video.watching import next_frame
with rtsp_server(rtsp_launch(sys.argv[1]), protocol="udp") as (url, _), VideoSource(url) as video:
    print(next_frame(video).picture.width)
"""
    command = [*in_namespace, sys.executable, "-c", script, clips / "h20t.h264"]
    assert subprocess.check_output(command, cwd=ROOT) == b"320\n"


def test_video_that_gstreamer_decodes_too_slowly_has_its_true_age_and_is_opened_anew(monkeypatch):
    monkeypatch.setattr(reading, "MAX_LIBRARY_LAG_S", 0.6)
    slow = "videotestsrc is-live=true pattern=ball ! queue ! identity sleep-time=100000"
    with VideoSource(f"gst:{slow}") as video:
        next_frame(video, lambda frame: time.monotonic() - frame.captured_s > 0.3)
        wait_for(lambda: video.status().reconnects)
        assert "cannot decode" in video.status().warning


def test_no_library_prints_the_password(clips):
    script = """
import sys
from edge.video import pipeline
from edge.doctor.source import check_source
for pipeline.can_read_streams in (lambda: True, lambda: False):
    for url in sys.argv[1:]:
        try:
            print(check_source(url, 0.1))
        except Exception as error:
            print(error)
"""
    with rtsp_server(rtsp_launch(clips / "keyframed.h264"), login=("pilot", "other")) as (url, _):
        urls = [url.replace("other", PASSWORD), f"rtmp://pilot:{PASSWORD}@127.0.0.1:{free_port()}/a/b"]
        debug = {"GST_DEBUG": "rtsp*:6,rtmp*:6,uridecodebin:6,GST_PIPELINE:6", "OPENCV_LOG_LEVEL": "DEBUG"}
        command = [sys.executable, "-c", script, *urls]
        printed = subprocess.check_output(
            command, env=os.environ | debug, stderr=subprocess.STDOUT, text=True
        )
    assert "gstrtspsrc.c" in printed
    assert printed.count("start the sender") + printed.count("no usable picture") == 4
    assert "s3cret" not in printed


def test_rtmp(clips, tmp_path):
    with (
        rtmp_server(tmp_path) as url,
        VideoSource(url) as video,
        ffmpeg_sender(clips / "keyframed.h264", "flv", url),
    ):
        assert next_frame(video).picture.width == 320


@pytest.mark.parametrize(
    ("muxer", "scheme"), [("mpegts", "udp"), ("h264", "udp"), ("rtp", "rtp"), ("rtp_mpegts", "rtp")]
)
def test_udp(clips, muxer, scheme):
    address = f"127.0.0.1:{free_port(socket.SOCK_DGRAM)}"
    with (
        VideoSource(f"udp://{address}") as video,
        ffmpeg_sender(
            clips / "h20t.h264", muxer, f"{scheme}://{address}?localaddr=127.0.0.1&rtpflags=skip_rtcp"
        ),
    ):
        next_frame(video)
        assert video.status().damaged > 0


def test_a_custom_pipeline_of_h264_gets_the_damage_checks():
    with H264Server(h20t_frames()) as server:
        text = f"gst:tcpclientsrc host=127.0.0.1 port={server.address[1]} ! h264parse ! appsink drop=true"
        with VideoSource(text) as video:
            next_frame(video)
            assert video.live and video.status().damaged > 0


def test_a_pipeline_that_reads_a_file_ends(tmp_path):
    encode(panning(8), to=tmp_path / "a.mp4")
    with VideoSource(f"gst:filesrc location={tmp_path / 'a.mp4'}") as video:
        assert all_frames(video)[-1].index == 7


@pytest.mark.parametrize(
    "text", ["gst:", "gst:nosuchsrc", "gst:videotestsrc nosuch=1", "gst:videotestsrc ! !"]
)
def test_a_bad_pipeline_is_refused_at_once(text):
    with pytest.raises(HubwatchError, match="bad GStreamer pipeline"):
        VideoSource(text)
