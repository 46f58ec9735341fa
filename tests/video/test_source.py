import os
import subprocess
import sys
import time

import cv2
import pytest

from edge.errors import HubwatchError
from edge.imaging.frame import Frame
from edge.video import changes, source
from edge.video.newest import NewestFrame
from edge.video.source import VideoSource
from tests.video.clips import encode, h20t_frames, need_gstreamer, panning, refreshing
from tests.video.servers import Camera, H264Server
from tests.video.watching import all_frames, next_frame, reach
from tests.waiting import wait_for


@pytest.fixture
def frames():
    need_gstreamer()
    return h20t_frames()


def test_a_file_plays_at_its_own_rate_and_ends(tmp_path):
    encode(panning(15), to=tmp_path / "a.mp4")
    started_s = time.monotonic()
    with VideoSource(str(tmp_path / "a.mp4")) as video:
        frames = all_frames(video)
    assert time.monotonic() - started_s > 14 / 30
    assert frames[-1].index == 14
    assert len(frames) + video.status().dropped == 15
    assert (video.live, video.status().state) == (False, "ended")


def test_a_folder_drops_nothing_and_skips_a_bad_photo(tmp_path, caplog):
    for name in ("1.png", "3.png", "4.png"):
        cv2.imwrite(str(tmp_path / name), panning(1)[0])
    (tmp_path / "2.png").touch()
    with VideoSource(str(tmp_path)) as video:
        time.sleep(0.4)
        assert [(frame.index, frame.restart) for frame in all_frames(video)] == [
            (0, True),
            (1, True),
            (2, True),
        ]
    assert "2.png" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("missing.mp4", "cannot read missing.mp4"),
        ("", "empty"),
        ("ftp://127.0.0.1/a", "no known kind"),
        ("udp://127.0.0.1", "HOST:PORT"),
        ("rtsp://a:s3cret@127.0.0.1:99999/", r"a:\*\*\*@.*HOST:PORT"),
        ("rtsp//a:s3cret@127.0.0.1/", "^the source is a mistyped URL"),
        ("rtsp://", "lacks an address"),
    ],
)
def test_what_waiting_cannot_mend_is_refused_at_once(text, message):
    with pytest.raises(HubwatchError, match=message):
        VideoSource(text)


@pytest.mark.parametrize(
    "text",
    [
        "pilot:s3cret@cam/live",
        ":s3cret@cam",
        "//a:/s3cret@cam:554",
        "a: s3cret@cam",
        "cam/live?password=s3cret",
    ],
)
def test_a_source_with_no_scheme_keeps_its_password(text):
    with pytest.raises(HubwatchError, match="mistyped URL") as refusal:
        VideoSource(text)
    assert "s3cret" not in str(refusal.value)


def test_a_missing_camera_is_waited_for():
    with VideoSource("/dev/v4l/by-id/hubwatch-test") as video:
        assert "plugged in" in reach(video, "absent").detail


def test_a_restart_survives_the_frame_being_dropped():
    newest = NewestFrame()
    newest.put(Frame(0, None, 0.0, restart=True))
    newest.put(Frame(1, None, 0.0))
    assert (newest.take(0), newest.dropped) == (Frame(1, None, 0.0, restart=True), 1)


@pytest.mark.parametrize("unix", [False, True])
def test_absent_then_closed(frames, impatient, tmp_path, unix):
    server = H264Server(frames, tmp_path / "s" if unix else None)
    with VideoSource(server.source) as video:
        reach(video, "absent")
        progress_s = video.progress_s
        wait_for(lambda: video.progress_s > progress_s)
        with server:
            first = next_frame(video)
            server.close()
            reach(video, "closed")
            server.listen()
            resumed = next_frame(video)
    assert first.restart and resumed.restart and resumed.index > first.index


@pytest.mark.parametrize(("fault", "state"), [("stall", "stalled"), ("rubbish", "rubbish")])
def test_a_bad_sender_is_named_and_retried(frames, impatient, fault, state):
    with H264Server(frames) as server, VideoSource(server.source) as video:
        next_frame(video)
        server.fault = fault
        reach(video, state)
        reconnects = video.status().reconnects
        wait_for(lambda: video.status().reconnects > reconnects)
        reach(video, state)
        server.fault = None
        assert next_frame(video).restart


def test_a_frozen_picture_is_withheld_and_retried(frames, monkeypatch):
    monkeypatch.setattr(changes, "_FROZEN_WITHIN", [(3, 0.3)])
    monkeypatch.setattr(source, "REOPEN_FROZEN_AFTER_S", 0.3)
    with (
        H264Server(refreshing(panning(160, speed_px=0))[10:-6]) as server,
        VideoSource(server.source) as video,
    ):
        reach(video, "frozen")
        wait_for(lambda: server.connections > 1)
        assert (video.take(0.1), video.status().state) == (None, "frozen")
        server.frames = frames
        assert next_frame(video).restart


def test_losses_drops_a_new_size_and_the_tap(frames):
    tapped = bytearray()
    with H264Server(frames) as server, VideoSource(server.source, tapped.extend) as video:
        first = next_frame(video)
        wait_for(lambda: video.status().dropped >= 5)
        assert next_frame(video).index > first.index + 5
        assert tapped[:3000] in b"".join(frames)

        damaged, server.skip = video.status().damaged, 2
        wait_for(lambda: video.status().damaged > damaged)
        server.frames = h20t_frames(80, size=(240, 180))
        assert next_frame(video, lambda frame: frame.picture.width == 240).restart


def test_a_fifo_outlives_its_writers_and_never_breaks_one(frames, impatient, tmp_path):
    os.mkfifo(fifo := tmp_path / "video")
    with VideoSource(str(fifo)) as video:
        for _ in range(2):
            with fifo.open("wb", buffering=0) as writer, Camera(frames, writer.write) as camera:
                assert next_frame(video).restart
                camera.fault, reconnects = "stall", video.status().reconnects
                wait_for(lambda before=reconnects: video.status().reconnects > before)
                writer.write(b"\0")
            reach(video, "closed")


def test_standard_input_ends_with_its_writer(frames):
    script = (
        "from edge.video.source import VideoSource\n"
        "with VideoSource('-') as video:\n"
        "    while not video.ended: video.take(1)\n"
        "print(video.status().decoded)"
    )
    result = subprocess.run([sys.executable, "-c", script], input=b"".join(frames[:35]), capture_output=True)
    assert (result.stdout, result.stderr) == (b"30\n", b"")


def test_a_dead_thread_is_not_mistaken_for_silence(frames):
    with H264Server(frames) as server, VideoSource(server.source, lambda _: 1 / 0) as video:
        with pytest.raises(ZeroDivisionError):
            all_frames(video)
        assert not video.ended
