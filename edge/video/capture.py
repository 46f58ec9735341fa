"""What OpenCV reads: video files, cameras, and network streams where there is no GStreamer."""

import math
import os
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2

from edge.errors import HubwatchError
from edge.imaging.picture import PackedPicture
from edge.video.containers import is_cut_off
from edge.video.h264.quantiser import QuantiserMeter
from edge.video.h264.splitter import FrameSplitter
from edge.video.reading import Decoded, Disconnected, FellBehind, Readings

OPEN_TIMEOUT_MS = 5000
READ_TIMEOUT_MS = 2000
_WAITED_OVER_WORK = 3
_RETRIES_AFTER_BAD_FRAME = 100
_H264_CODES = [int.from_bytes(code, "little") for code in (b"h264", b"H264", b"avc1")]
_SEQUENCE_PARAMETERS = re.compile(b"\0\0\1[\x27\x47\x67]")
_PACKET_HEAD_BYTES = 2048
_TEXT_AS_VIDEO = int.from_bytes(b"ansi", "little")
# Each further decoding thread holds a frame back.
_ONE_THREAD = [cv2.CAP_PROP_N_THREADS, 1]

# FFmpeg and OpenCV write straight to stderr, URLs and their passwords included.
os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
(getattr(cv2, "setLogLevel", None) or cv2.utils.logging.setLogLevel)(0)  # It moved in OpenCV 4.13.


def read_file(path: Path, threads: int = 1) -> Readings:
    if is_cut_off(path):
        raise HubwatchError(f"{path} is cut off: copy it again, or mend it with ffmpeg -i IN -c copy OUT")
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, threads])
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
    count, quantisers = 0, QuantiserMeter()
    coded_sizes = _coded_sizes(path, quantisers)
    try:
        if capture.get(cv2.CAP_PROP_FOURCC) != _TEXT_AS_VIDEO:
            first_size = next(coded_sizes, None)
            while decoded := _read(capture):
                count += 1
                yield replace(decoded, quantiser=quantisers.mean)
                if next(coded_sizes, first_size) != first_size:
                    raise HubwatchError(
                        f"{path} changes size near frame {count}, which OpenCV would stretch: "
                        "read it as raw H.264, after ffmpeg -i IN -c copy OUT.h264"
                    )
        if not count:
            raise HubwatchError(f"{path} holds no video that can be read (raw H.264 must be named *.h264)")
        if any(capture.grab() for _ in range(_RETRIES_AFTER_BAD_FRAME)):
            raise HubwatchError(f"{path} is damaged after frame {count - 1}: copy it again")
    finally:
        capture.release()


def _coded_sizes(path: Path, quantisers: QuantiserMeter) -> Iterator[tuple[int, ...]]:
    """The true size of each frame of an H.264 file, from its undecoded packets, which the meter sees too."""
    packets = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG, [cv2.CAP_PROP_FORMAT, -1])
    splitter = FrameSplitter()
    is_h264 = packets.get(cv2.CAP_PROP_FOURCC) in _H264_CODES
    latest = None
    while is_h264 and (packet := packets.read()[1]) is not None:
        # A new size comes with parameters, at the head of a packet, so the rest need no parsing.
        data = packet.data.cast("B")
        if latest is None or _SEQUENCE_PARAMETERS.search(data, 0, _PACKET_HEAD_BYTES):
            for frame in splitter.feed(packet.tobytes(), 0.0, ends_frame=True):
                latest = frame
        if latest:
            quantisers.see(latest.sequence, latest.parameters, data)
            yield latest.sequence.macroblocks + latest.sequence.crop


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
