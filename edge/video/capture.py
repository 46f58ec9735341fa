"""What OpenCV reads: cameras, and network streams where there is no GStreamer."""

import math
import os
import time
from dataclasses import replace

import cv2

from edge.imaging.picture import PackedPicture
from edge.video.reading import Decoded, Disconnected, FellBehind, Readings

OPEN_TIMEOUT_MS = 5000
READ_TIMEOUT_MS = 2000
_WAITED_OVER_WORK = 3
# Each further decoding thread holds a frame back.
_ONE_THREAD = [cv2.CAP_PROP_N_THREADS, 1]

# FFmpeg and OpenCV write straight to stderr, URLs and their passwords included.
os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
(getattr(cv2, "setLogLevel", None) or cv2.utils.logging.setLogLevel)(0)  # It moved in OpenCV 4.13.


def read_camera(device: int | str) -> Readings:
    capture = cv2.VideoCapture(device, cv2.CAP_V4L2 if isinstance(device, str) else cv2.CAP_ANY)
    # HDMI capture sticks start at 640x480, and reach 1080p at 30 FPS only as MJPEG.
    capture.set(cv2.CAP_PROP_FOURCC, int.from_bytes(b"MJPG", "little"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, 1920)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 1080)
    yield from _read_live(capture, "check that the camera is plugged in and that this user is in group video")


def read_stream(url: str) -> Readings:
    timeouts = [
        *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, OPEN_TIMEOUT_MS),
        *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, READ_TIMEOUT_MS),
    ]
    # By default FFmpeg gathers seconds of video to study it, and then hands them over late.
    os.environ.setdefault("OPENCV_FFMPEG_CAPTURE_OPTIONS", "rtsp_flags;prefer_tcp|analyzeduration;500000")
    capture = cv2.VideoCapture(url, cv2.CAP_FFMPEG, _ONE_THREAD + timeouts)
    yield from _read_live(
        capture, "check the address and password; a stream with no keyframes needs GStreamer"
    )


def _read_live(capture: cv2.VideoCapture, advice: str) -> Readings:
    try:
        if not (decoded := _read(capture)):
            raise Disconnected(f"no picture: {advice}")
        lead_s = math.inf
        while decoded:
            # Our clock's lead over the stream's grows with the backlog. A read that had to wait had none.
            lead_s = min(lead_s, decoded.arrived_s - decoded.position_s)
            arrived_s = decoded.position_s + lead_s
            FellBehind.check(decoded.arrived_s - arrived_s)
            yield replace(decoded, arrived_s=arrived_s)
            asked_s, previous = time.monotonic(), decoded
            if (decoded := _read(capture)) and (
                decoded.position_s <= previous.position_s
                or time.monotonic() - asked_s > _WAITED_OVER_WORK * decoded.decode_ms / 1000
            ):
                lead_s = math.inf
        raise Disconnected("the pictures stopped")  # OpenCV doesn't say whether it timed out.
    finally:
        capture.release()


def _read(capture: cv2.VideoCapture) -> Decoded | None:
    # CPU time, since the call also waits for the frame.
    started_s = time.thread_time()
    found, pixels = capture.read()
    if not found:
        return None
    decode_s = time.thread_time() - started_s
    position_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
    return Decoded(PackedPicture(pixels), time.monotonic() - decode_s, "opencv", decode_s * 1000, position_s)
